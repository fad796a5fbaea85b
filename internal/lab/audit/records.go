package audit

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/a2apark/a2apark/internal/agent"
	"github.com/a2apark/a2apark/internal/lab/cast"
	"github.com/a2apark/a2apark/internal/lab/study"
	"github.com/a2apark/a2apark/internal/sign"
)

// These types follow docs/reference/lab-records.md, and not the code that writes the records.

const (
	runFormat    = "a2apark-lab/1"
	secondFormat = "a2apark-lab/2"
	manifestFile = "manifest.json"
	studyFile    = "study.star"
	keysFile     = "jwks.json"
	privateDir   = "private/"

	maxLineBytes     = 16 << 20
	maxDocumentBytes = 128 << 20
	maxTokenBytes    = 1 << 20
)

// A Manifest is a run's frozen design. After an audit, Trials and Repetitions are as amended.
type Manifest struct {
	Format    string    `json:"format"`
	ID        string    `json:"id"`
	CreatedAt time.Time `json:"createdAt"`
	Study     struct {
		ID      string `json:"id"`
		Version int    `json:"version"`
		Engine  int    `json:"engine"`
		Title   string `json:"title"`
	} `json:"study"`
	Files           map[string]string `json:"files"`
	Preregistration string            `json:"preregistration"`
	Settings        map[string][]any  `json:"settings"`
	Repetitions     int               `json:"repetitions"`
	Seed            int64             `json:"seed"`
	Order           string            `json:"order"`
	Trials          []study.Trial     `json:"trials"`
	Agents          map[string]Agent  `json:"agents"`
	Sampling        jsontext.Value    `json:"sampling,omitzero"`
	Rules           Rules             `json:"rules"`
	History         int               `json:"history"`
	KeyID           string            `json:"keyId"`
	Stamped         bool              `json:"stamped"`
	Program         struct {
		Version string `json:"version"`
		SHA256  string `json:"sha256"`
	} `json:"program"`
	Fork *Fork `json:"fork,omitzero"`
}

// Agent returns who plays a role in a trial.
func (m *Manifest) Agent(trial study.Trial, role string) Agent {
	return m.Agents[cast.Seat(m.Agents, trial, role)]
}

// An Agent is who plays a role.
type Agent struct {
	Label          string     `json:"label"`
	Kind           agent.Kind `json:"kind"`
	Model          string     `json:"model,omitempty"`
	ProgramVersion string     `json:"programVersion,omitempty"`
	Fingerprint    string     `json:"fingerprint,omitempty"`
}

// Rules are what an amendment may change.
type Rules struct {
	Parse    string `json:"parse"`
	Retries  int    `json:"retries"`
	MaxCalls int    `json:"maxCalls"`
}

func (r Rules) String() string {
	limit := "no cap"
	if r.MaxCalls != 0 {
		limit = fmt.Sprintf("at most %d calls", r.MaxCalls)
	}
	return fmt.Sprintf("parse rule %s, retries %d, %s", printable(r.Parse), r.Retries, limit)
}

// A record is one line of a log, of any type.
type record struct {
	Seq  int       `json:"seq"`
	Prev string    `json:"prev"`
	Type string    `json:"type"`
	At   time.Time `json:"at"`

	Trial     string   `json:"trial"`
	Attempt   int      `json:"attempt"`
	Manifest  string   `json:"manifest"`
	Plan      string   `json:"plan"`
	Amendment string   `json:"amendment"`
	Program   string   `json:"program"`
	Rules     Rules    `json:"rules"`
	Previous  citation `json:"previous"`

	Role       string            `json:"role"`
	URL        string            `json:"url"`
	Card       jsontext.Value    `json:"card"`
	Exchange   int               `json:"exchange"`
	Method     string            `json:"method"`
	Headers    map[string]string `json:"headers"`
	Body       string            `json:"body"`
	BodyBase64 string            `json:"bodyBase64"`
	Status     any               `json:"status"` // a number in a response, a word at the close

	TaskID    string         `json:"taskId"`
	ContextID string         `json:"contextId"`
	MessageID string         `json:"messageId"`
	State     string         `json:"state"`
	Task      jsontext.Value `json:"task"`

	Stage          string         `json:"stage"`
	Try            int            `json:"try"`
	Invocation     string         `json:"invocation"`
	Agent          string         `json:"agent"`
	Model          string         `json:"model"`
	Prompt         string         `json:"prompt"`
	PromptSHA256   string         `json:"promptSha256"`
	Error          string         `json:"error"`
	Text           string         `json:"text"`
	TextSHA256     string         `json:"textSha256"`
	CutOff         bool           `json:"cutOff"`
	ModelsReported []string       `json:"modelsReported"`
	Usage          usage          `json:"usage"`
	ToolUse        []string       `json:"toolUse"`
	NativeIDs      []string       `json:"nativeIds"`
	Raw            string         `json:"raw"`
	Reading        int            `json:"reading"`
	From           origin         `json:"from"`
	Parse          string         `json:"parse"`
	Value          jsontext.Value `json:"value"`
	Reason         string         `json:"reason"`

	Delivery jsontext.Value `json:"delivery"`
	Sender   string         `json:"sender"`
	To       string         `json:"to"`
	Measures study.Values   `json:"measures"`

	MeasuresFailed bool     `json:"measuresFailed"`
	Ended          string   `json:"ended"`
	Phase          int      `json:"phase"`
	Stages         []string `json:"stages"`
	Meaning        string   `json:"meaning"`
	Remote         string   `json:"remote"`
	Parts          []string `json:"parts"`
	Declined       bool     `json:"declined"`

	at   place
	hash string
}

type usage struct {
	InputTokens  int `json:"inputTokens"`
	OutputTokens int `json:"outputTokens"`
}

// A citation is how an attempt names the one before.
type citation struct {
	Attempt    int    `json:"attempt"`
	Seq        int    `json:"seq"`
	Head       string `json:"head"`
	TornBytes  int    `json:"tornBytes"`
	TornSHA256 string `json:"tornSha256"`
}

func (c citation) String() string {
	return fmt.Sprintf("attempt %d to record %d (%.64s) and %d torn bytes", c.Attempt, c.Seq, c.Head, c.TornBytes)
}

// An origin is the record that an import comes from.
type origin struct {
	Attempt int    `json:"attempt"`
	Seq     int    `json:"seq"`
	Hash    string `json:"hash"`
}

func (o origin) String() string {
	return fmt.Sprintf("attempt %d record %d (%.64s)", o.Attempt, o.Seq, o.Hash)
}

// Hash returns the hex SHA-256 of content.
func Hash[T string | []byte](content T) string {
	sum := sha256.Sum256([]byte(content))
	return hex.EncodeToString(sum[:])
}

// decode refuses repeated names and matches letter case, so that no two
// readers can see different things in one record.
func decode[T string | []byte | jsontext.Value](text T, into any) error {
	return json.Unmarshal([]byte(text), into)
}

// canonical returns the RFC 8785 form of text, or nil if it has none.
func canonical(text []byte) []byte {
	form, _ := sign.Canonical(text)
	return form
}

func sameJSON(a, b []byte) bool {
	if len(a) > 0 && bytes.Equal(a, b) {
		return true
	}
	form := canonical(a)
	return form != nil && bytes.Equal(form, canonical(b))
}

// encode returns the RFC 8785 form of a value that was decoded from JSON.
func encode(value any) string {
	text, _ := study.Encode(value)
	return string(text)
}
