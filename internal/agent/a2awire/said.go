package a2awire

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// content is a message or an artifact.
type content struct {
	MessageID, ArtifactID, Name string
	Role, Metadata              jsontext.Value
	// Content is what the protobuf of version 0.3 calls a message's parts.
	Parts, Content []part
}

func (c content) isUsers() bool {
	return strings.HasSuffix(letters(string(c.Role)), "user") || string(c.Role) == "1"
}

type part struct {
	Kind, Text     string
	Thought        bool
	Data, Metadata jsontext.Value
}

func (p part) equal(other part) bool {
	return p.Text == other.Text && canonical(p.Data) == canonical(other.Data)
}

// canonical writes data in one way, since a server's order of keys can change
// from one reply to the next.
func canonical(data jsontext.Value) string {
	data = data.Clone()
	// What is no I-JSON stays as it was, for its reader to refuse.
	_ = data.Canonicalize(jsontext.CanonicalizeRawInts(false))
	return string(data)
}

// A Piece is the text of one message or artifact, or the JSON of one data part.
type Piece struct {
	Text   string
	IsData bool
	// From counts the messages and artifacts, so that pieces of one can be told.
	From int
}

// Said is what a reply holds.
type Said struct {
	// Spoken is the agent's answer, in order. The message or artifact that counts
	// most comes last: a question if the task asks one, and else the latest artifact.
	Spoken []Piece
	// Thoughts are its reasoning, its reports of progress and its own tool calls.
	Thoughts []string
}

// Said sorts the reply's parts.
func (r *Reply) Said() (said Said) {
	answers := slices.Clone(r.artifacts)
	if r.status != nil && !r.status.isUsers() {
		if r.State == Completed {
			answers = slices.Insert(answers, 0, *r.status)
		} else {
			answers = append(answers, *r.status)
		}
	}
	var thoughts []string
	for i, answer := range answers {
		spoken, thought := r.split(answer, i)
		said.Spoken, thoughts = append(said.Spoken, spoken...), append(thoughts, thought...)
	}
	for i, message := range r.history {
		spoken, thought := r.split(message, 0)
		said.Thoughts = append(said.Thoughts, thought...)
		// Some agents leave their answer only as the last message of the history.
		if len(said.Spoken) == 0 && i == len(r.history)-1 {
			said.Spoken = spoken
		}
		for _, piece := range spoken {
			if !slices.ContainsFunc(said.Spoken, func(other Piece) bool { return other.Text == piece.Text }) {
				said.Thoughts = append(said.Thoughts, piece.Text)
			}
		}
	}
	said.Thoughts = slices.Compact(append(said.Thoughts, thoughts...))
	said.Spoken = slices.CompactFunc(said.Spoken, func(a, b Piece) bool { return a.Text == b.Text })
	return said
}

// split joins the text parts of a message or artifact, which may be the chunks
// of a stream, and sets its thoughts apart.
func (r *Reply) split(c content, from int) (spoken []Piece, thoughts []string) {
	var text, thought strings.Builder
	allThought := thoughtName.MatchString(c.Name) || marksThought(c.Metadata)
	for _, p := range slices.Concat(c.Parts, c.Content) {
		data := r.dataOf(p)
		isThought := allThought || p.Thought || marksThought(p.Metadata)
		switch {
		case data != "" && isThought:
			thoughts = append(thoughts, data)
		case data != "":
			spoken = append(spoken, Piece{data, true, from})
		case isThought:
			thought.WriteString(p.Text)
		default:
			text.WriteString(p.Text)
		}
	}
	if thought.Len() > 0 {
		thoughts = slices.Insert(thoughts, 0, thought.String())
	}
	if strings.TrimSpace(text.String()) != "" {
		spoken = slices.Insert(spoken, 0, Piece{text.String(), false, from})
	}
	return spoken, thoughts
}

// dataOf returns a part's data without the wrapper that version 0.3's protobuf
// puts round it, or that fasta2a puts round a typed result.
func (r *Reply) dataOf(p part) string {
	if len(p.Data) == 0 || p.Data.Kind() == 'n' {
		return ""
	}
	unwrap := func(name string) {
		var members map[string]jsontext.Value
		if decode(p.Data, &members) == nil && len(members) == 1 {
			p.Data = jsontext.Value(cmp.Or(string(members[name]), string(p.Data)))
		}
	}
	if r.Route.Version == Previous && r.Route.Binding != JSONRPC && p.Kind == "" {
		unwrap("data")
	}
	var marks struct{ JSONSchema jsontext.Value }
	if decode(p.Metadata, &marks) == nil && marks.JSONSchema != nil {
		unwrap("result")
	}
	return canonical(p.Data)
}

// A2A has no field for thought, so each framework marks it in metadata, under its
// own prefix: adk_thought is true, or type is "thinking". Its own calls of tools
// and their results are marked in the second way.
var (
	thoughtName = regexp.MustCompile(`(?i)^(agent[ _-]?)?(thoughts?|thinking|reasoning)$`)
	thoughtFlag = regexp.MustCompile(`(?i)(thought|thinking|reasoning)$`)
	typeKey     = regexp.MustCompile(`(?i)(type|kind)$`)
	thoughtType = regexp.MustCompile(`(?i)^"(thought|thinking|reasoning|(function|tool)[_-]?(call|use|response|result)|executable_code|code_execution_result)"$`)
)

func marksThought(metadata jsontext.Value) bool {
	var members map[string]jsontext.Value
	if len(metadata) == 0 || decode(metadata, &members) != nil {
		return false
	}
	for name, value := range members {
		if thoughtFlag.MatchString(name) && letters(string(value)) == "true" || typeKey.MatchString(name) && thoughtType.Match(value) {
			return true
		}
	}
	return false
}
