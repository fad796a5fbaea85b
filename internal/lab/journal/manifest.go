package journal

import (
	"encoding/hex"
	"fmt"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/a2apark/a2apark/internal/agent"
	"github.com/a2apark/a2apark/internal/lab/study"
	"github.com/a2apark/a2apark/internal/sign"
)

// Versions of the stored formats.
const (
	ManifestFormat   = "a2apark-lab/1"
	AmendmentFormat  = "a2apark-lab-amendment/1"
	CheckpointFormat = "a2apark-lab-checkpoint/1"
	SetupFormat      = "a2apark-lab-setup/1"
	CallFormat       = "a2apark-lab-call/1"
)

// SecondManifestFormat is that of a run with a study of engine 2, with casts, or
// that is a fork. Any other keeps ManifestFormat, so that every release can audit it.
const SecondManifestFormat = "a2apark-lab/2"

// PastFormat is that of a SharedPast.
const PastFormat = "a2apark-lab-past/1"

// ExtendingAmendmentFormat is that of an amendment that adds trials, which a reader of AmendmentFormat would miss.
const ExtendingAmendmentFormat = "a2apark-lab-amendment/2"

// Orders in which trials start.
const (
	OrderSeeded = "seeded"
	OrderListed = "listed"
)

// Parse rules.
const (
	ParseFence  = "fence"
	ParseStrict = "strict"
)

// A Manifest is the design of a run, frozen before any agent is called.
type Manifest struct {
	Format          string            `json:"format"`
	ID              string            `json:"id"`
	CreatedAt       time.Time         `json:"createdAt"`
	Study           Study             `json:"study"`
	Files           map[string]string `json:"files"` // hashes by path
	Preregistration string            `json:"preregistration,omitzero"`
	Settings        map[string][]any  `json:"settings"`
	Repetitions     int               `json:"repetitions"`
	Seed            int64             `json:"seed"`
	Order           string            `json:"order"`
	Trials          []study.Trial     `json:"trials"`   // in the order in which they start
	Agents          map[string]Agent  `json:"agents"`   // by seat
	Sampling        agent.Settings    `json:"sampling"` // but for headers, which are in Setup
	Rules           Rules             `json:"rules"`
	History         int               `json:"history"`
	KeyID           string            `json:"keyId"`
	Stamped         bool              `json:"stamped"`
	Program         Program           `json:"program"`
	Fork            *Fork             `json:"fork,omitzero"`
}

// A Fork names the run that another comes from, and whose answer it forces.
type Fork struct {
	Run      string `json:"run"`
	Manifest string `json:"manifest"`
	Round    int    `json:"round"`
	Role     string `json:"role"`
}

// A SharedPast is what one trial of a fork takes from the log of its parent.
type SharedPast struct {
	Format  string         `json:"format"`
	Log     Citation       `json:"log"`
	Forced  Forced         `json:"forced"`
	Answers []SharedAnswer `json:"answers"`
}

// Forced is the answer that a fork gives in an agent's place.
type Forced struct {
	Stage string         `json:"stage"`
	Value jsontext.Value `json:"value"`
}

// A SharedAnswer is one try at a stage. Seq and Hash are those of its record in the parent's log.
type SharedAnswer struct {
	Stage        string `json:"stage"`
	Try          int    `json:"try"`
	PromptSHA256 string `json:"promptSha256"`
	Text         string `json:"text"`
	Parse        string `json:"parse"`
	Invocation   string `json:"invocation"`
	Seq          int    `json:"seq"`
	Hash         string `json:"hash"`
}

// Study names the study whose source is in StudyFile.
type Study struct {
	ID      string `json:"id"`
	Version int    `json:"version"`
	Engine  int    `json:"engine"`
	Title   string `json:"title"`
}

// An Agent is what may be published about whoever plays a role.
type Agent struct {
	Label          string `json:"label"`
	Kind           string `json:"kind"`
	Model          string `json:"model,omitzero"`
	ProgramVersion string `json:"programVersion,omitzero"`
	Fingerprint    string `json:"fingerprint,omitzero"`
}

// Rules are the part of a design that an Amendment may change.
type Rules struct {
	Parse    string `json:"parse"`
	Retries  int    `json:"retries"`
	MaxCalls int    `json:"maxCalls"` // 0 is no cap
}

// A Program is the build that froze a manifest.
type Program struct {
	Version      string       `json:"version"`
	SHA256       string       `json:"sha256"`
	Go           string       `json:"go"`
	Platform     string       `json:"platform"`
	Dependencies []Dependency `json:"dependencies"`
}

// A Dependency is a Go module in a Program.
type Dependency struct {
	Path    string `json:"path"`
	Version string `json:"version"`
	Sum     string `json:"sum,omitzero"`
}

// An Amendment is a change made at a resume, with what was known by then.
type Amendment struct {
	Format string            `json:"format"`
	Number int               `json:"number"`
	At     time.Time         `json:"at"`
	Prev   string            `json:"prev"`
	Before Rules             `json:"before"`
	After  Rules             `json:"after"`
	Moved  map[string]string `json:"moved,omitempty"` // new fingerprints by seat
	Note   string            `json:"note,omitzero"`
	Known  []Known           `json:"known"`

	// Repetitions is the new total, Trials those that it adds, and Files the hashes of their plans.
	Repetitions int               `json:"repetitions,omitzero"`
	Trials      []study.Trial     `json:"trials,omitempty"`
	Files       map[string]string `json:"files,omitempty"`
}

// Known is an attempt that ran before an Amendment.
type Known struct {
	Trial   string   `json:"trial"`
	Attempt int      `json:"attempt"`
	Seq     int      `json:"seq"`
	Head    string   `json:"head"`
	Answers []string `json:"answers"` // invocations
}

// Setup is what a resume needs and a reader must not see.
type Setup struct {
	Format  string            `json:"format"`
	Salt    string            `json:"salt"`
	Agents  map[string]string `json:"agents"`            // specs by fingerprint
	Headers []string          `json:"headers,omitempty"` // each NAME=ENV_VAR
	TSA     string            `json:"tsa,omitzero"`
}

// Fingerprint returns what stands for text in published files.
func (s *Setup) Fingerprint(text string) string { return hex.EncodeToString(sign.MAC(s.Salt, text)) }

// A Call is the private side of a CallFinished.
type Call struct {
	Format    string   `json:"format"`
	Raw       []byte   `json:"raw"`
	NativeIDs []string `json:"nativeIds,omitempty"`
	Error     string   `json:"error,omitzero"`
}

// A Document is the content of one JSON file, or of a checkpoint's payload.
type Document interface {
	Manifest | Amendment | Checkpoint | Setup | Call | SharedPast
	format() (has, want string)
}

func (p SharedPast) format() (string, string) { return p.Format, PastFormat }
func (c Checkpoint) format() (string, string) { return c.Format, CheckpointFormat }
func (s Setup) format() (string, string)      { return s.Format, SetupFormat }
func (c Call) format() (string, string)       { return c.Format, CallFormat }

func (m Manifest) format() (string, string) {
	if m.Format == SecondManifestFormat {
		return m.Format, m.Format
	}
	return m.Format, ManifestFormat
}

func (a Amendment) format() (string, string) {
	if len(a.Trials) > 0 {
		return a.Format, ExtendingAmendmentFormat
	}
	return a.Format, AmendmentFormat
}

// writing replaces bytes that are not UTF-8, so that no agent can make a record unwritable.
var writing = json.JoinOptions(json.Deterministic(true), jsontext.AllowInvalidUTF8(true))

// Marshal returns the bytes of a document's file.
func Marshal[T Document](document *T) ([]byte, error) {
	text, err := json.Marshal(document, writing, jsontext.WithIndent("  "))
	return append(text, '\n'), err
}

// Unmarshal reads a document, and refuses one of another format.
func Unmarshal[T Document](text []byte) (*T, error) {
	var document T
	err := json.Unmarshal(text, &document)
	if has, want := document.format(); has != want && (err == nil || has != "") {
		return nil, fmt.Errorf("its format is %.60q, and this program reads %q", has, want)
	}
	if err != nil {
		return nil, err
	}
	return &document, nil
}
