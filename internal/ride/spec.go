package ride

import (
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/jsonschema-go/jsonschema"
	"go.starlark.net/starlark"
)

// An ActionSpec tells an agent all that it needs to form one type of action.
type ActionSpec struct {
	Type        string
	Description string
	// Schema is the JSON Schema of the arguments, to be served as it is.
	Schema jsontext.Value
	// Arguments is Schema for code that draws a form. Its PropertyOrder is the
	// order of declaration. In engine 2 it is only an outline: each top-level
	// property has its description, and its type, choices and items where plain.
	Arguments *jsonschema.Schema
	// Example is a whole action, with its type and its required arguments.
	Example jsontext.Value

	// Prose marks the step that carries an engine 2 agent's words. It is no tool.
	Prose bool
	// Title, Annotations and OutputSchema are for MCP clients, if the ride gives them.
	Title                     string
	Annotations, OutputSchema jsontext.Value

	do        *starlark.Function
	arguments []*argument // of engine 1
	encoded   []byte
}

// MarshalJSON gives {type, description, arguments, example}, encoded once at load.
func (s *ActionSpec) MarshalJSON() ([]byte, error) { return s.encoded, nil }

func (s *ActionSpec) encode(options ...json.Options) (err error) {
	s.encoded, err = json.Marshal(struct {
		Type        string         `json:"type"`
		Description string         `json:"description"`
		Arguments   jsontext.Value `json:"arguments"`
		Example     jsontext.Value `json:"example"`
		Prose       bool           `json:"prose,omitzero"`
	}{s.Type, s.Description, s.Schema, s.Example, s.Prose}, options...)
	return err
}
