package starter

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// MaxSourceBytes is the size of the largest list of tools or transcript.
const MaxSourceBytes = 32 << 20

// A Source is what a team has to start a ride from: tools, a conversation, or both.
type Source struct {
	Tools []Tool
	// Recording is nil unless a transcript was read.
	Recording *Recording
}

// A Tool is a team's tool. Its JSON is the options of the word tool().
type Tool struct {
	Name         string         `json:"-"`
	Title        string         `json:"title,omitzero"`
	Description  string         `json:"description"`
	Schema       jsontext.Value `json:"schema"`
	OutputSchema jsontext.Value `json:"output_schema,omitzero"`
	Annotations  jsontext.Value `json:"annotations,omitzero"`
}

// Add takes in another source. Where both have a tool, the first stands.
func (s *Source) Add(other Source) error {
	if s.Recording != nil && other.Recording != nil {
		return errors.New("a ride is made from one transcript; make another ride for the second")
	}
	if other.Recording != nil {
		s.Recording = other.Recording
	}
	for _, tool := range other.Tools {
		if !s.has(tool.Name) {
			s.Tools = append(s.Tools, tool)
		}
	}
	return nil
}

func (s *Source) has(name string) bool {
	return slices.ContainsFunc(s.Tools, func(tool Tool) bool { return tool.Name == name })
}

// lenient reads what other programs wrote, in whatever case they spell names.
var lenient = json.JoinOptions(json.MatchCaseInsensitiveNames(true), jsontext.AllowInvalidUTF8(true))

// A document is any JSON object that holds tools or messages.
type document struct {
	SchemaVersion string           `json:"schema_version"` // ATIF
	Result        jsontext.Value   `json:"result"`         // a JSON-RPC response
	NextCursor    string           `json:"nextCursor"`
	Tools         []jsontext.Value `json:"tools"`
	Functions     []jsontext.Value `json:"functions"`
	Messages      []jsontext.Value `json:"messages"`
	// Instructions and Input are the system prompt and the messages of OpenAI's Responses.
	Instructions jsontext.Value `json:"instructions"`
	Input        jsontext.Value `json:"input"`
}

var errUnknownSource = errors.New("it holds neither tools nor messages; give a saved tools/list, a list of OpenAI or Anthropic tools, chat messages or an ATIF transcript")

// Read takes a saved tools/list, a list of tools in OpenAI's or Anthropic's form,
// a transcript as transcript.Import reads them, or a request that has both.
// A list may be saved as JSON Lines.
func Read(text []byte) (Source, error) {
	values, err := valuesIn(text)
	if err != nil {
		return Source{}, err
	}
	var source Source
	switch {
	case slices.ContainsFunc(values, isTool):
		source.Tools, err = readTools(values)
	case len(values) > 1 && memberNamed(values[0], "messages") != nil:
		err = fmt.Errorf("it holds %d conversations, and a ride is made from one; save that one in a file of its own", len(values))
	case len(values) > 1 || len(values) == 1 && memberNamed(values[0], "role") != nil:
		source, err = readTranscript(text)
	case len(values) == 1:
		source, err = readDocument(values[0])
	}
	if err == nil && source.Tools == nil && source.Recording == nil {
		err = errUnknownSource
	}
	return source, err
}

// valuesIn returns the members of a JSON array, or else each value in text.
func valuesIn(text []byte) (values []jsontext.Value, err error) {
	decoder := jsontext.NewDecoder(bytes.NewReader(text), lenient)
	for {
		value, err := decoder.ReadValue()
		if errors.Is(err, io.EOF) {
			break
		}
		if bad, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
			line := 1 + bytes.Count(text[:min(int(bad.ByteOffset), len(text))], []byte("\n"))
			return nil, fmt.Errorf("line %d is not valid JSON: %w", line, bad.Err)
		}
		if err != nil {
			return nil, err
		}
		values = append(values, value.Clone())
	}
	if len(values) == 1 && values[0].Kind() == '[' {
		err = json.Unmarshal(values[0], &values, lenient)
	}
	return values, err
}

func readDocument(text jsontext.Value) (source Source, err error) {
	var d document
	if err := json.Unmarshal(text, &d, lenient); err != nil {
		return source, misfit(err)
	}
	switch {
	case d.SchemaVersion != "":
		return readTranscript(text)
	case d.Result.Kind() == '{':
		return readDocument(d.Result)
	case d.NextCursor != "":
		return source, errors.New(`it is one page of a longer list of tools, as its "nextCursor" shows; give the server's URL, or save all the tools in one list`)
	}
	source.Tools, err = readTools(slices.Concat(d.Tools, d.Functions))
	if err != nil || d.Messages == nil && d.Input.Kind() != '[' {
		return source, err
	}
	if d.Messages == nil {
		text = d.Input
	}
	conversation, err := readTranscript(text)
	if err != nil {
		return source, err
	}
	source.Recording = conversation.Recording
	source.Recording.System = joined(textOf(d.Instructions), source.Recording.System)
	return source, nil
}

// misfit says where a JSON value is not of the kind that its place needs.
func misfit(err error) error {
	if bad, ok := errors.AsType[*json.SemanticError](err); ok && bad.JSONPointer != "" {
		return fmt.Errorf("%.100s has a value of the wrong kind", bad.JSONPointer)
	}
	return errors.New("it is not a JSON object of the usual form")
}
