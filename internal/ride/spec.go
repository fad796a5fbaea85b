package ride

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	json "github.com/go-json-experiment/json/v1"
	"github.com/google/jsonschema-go/jsonschema"
	"go.starlark.net/starlark"

	"github.com/a2apark/a2apark/internal/script"
)

var argumentPattern = regexp.MustCompile(`^[a-z][A-Za-z0-9_]{0,39}$`)

// An ActionSpec tells an agent all that it needs to form one type of action.
type ActionSpec struct {
	Type        string
	Description string
	// Arguments is an object schema whose PropertyOrder is the order of declaration.
	Arguments *jsonschema.Schema
	// Example is a whole action, with its type and its required arguments.
	Example jsontext.Value

	arguments []*argument
	do        *starlark.Function
	encoded   []byte
}

// MarshalJSON gives {type, description, arguments, example}, encoded once at load.
func (s *ActionSpec) MarshalJSON() ([]byte, error) { return s.encoded, nil }

func (s *ActionSpec) declareArguments(declared []starlark.Tuple) (err error) {
	s.Arguments = &jsonschema.Schema{Type: "object", Properties: map[string]*jsonschema.Schema{}}
	s.Example = script.AppendString([]byte(`{"type":`), s.Type)
	for _, pair := range declared {
		name, _ := starlark.AsString(pair[0])
		if !argumentPattern.MatchString(name) || name == "type" || isEnvelopeKey(name) {
			return fmt.Errorf("an argument may not be called %q", name)
		}
		typed, ok := pair[1].(*opaque[*argument])
		if !ok {
			return fmt.Errorf("%s must be text(...), number(...), integer(...), boolean(...), choice(...) or list_of(...)", name)
		}
		a := *typed.value
		a.name = name
		s.arguments = append(s.arguments, &a)
		s.Arguments.Properties[name] = a.schema()
		s.Arguments.PropertyOrder = append(s.Arguments.PropertyOrder, name)
		if !a.optional {
			s.Arguments.Required = append(s.Arguments.Required, name)
			s.Example = fmt.Appendf(s.Example, `,"%s":%s`, name, a.exampleJSON())
		}
	}
	s.Example = append(s.Example, '}')

	parameters := make([]string, s.do.NumParams())
	for i := range parameters {
		parameters[i], _ = s.do.Param(i)
	}
	if len(parameters) == 0 || !slices.Equal(parameters[1:], s.Arguments.PropertyOrder) {
		want := strings.Join(append([]string{"s"}, s.Arguments.PropertyOrder...), ", ")
		return fmt.Errorf("its function must be def %s(%s), with the arguments in the order declared", s.do.Name(), want)
	}
	s.encoded, err = json.Marshal(struct {
		Type        string             `json:"type"`
		Description string             `json:"description"`
		Arguments   *jsonschema.Schema `json:"arguments"`
		Example     jsontext.Value     `json:"example"`
	}{s.Type, s.Description, s.Arguments, s.Example})
	return err
}

// bind returns the values of the declared arguments, None for an absent
// optional one, or else a complaint that says how to fix the action.
func (s *ActionSpec) bind(action Action) (values starlark.Tuple, complaint string) {
	var problems []string
	for _, a := range s.arguments {
		given := action.fields.Field(a.name)
		if given == nil || given == starlark.None {
			if !a.optional {
				problems = append(problems, fmt.Sprintf(`"%s" is missing and must be %s`, a.name, a.wants()))
			}
			values = append(values, starlark.None)
			continue
		}
		value, ok := a.read(given)
		if !ok {
			problems = append(problems, fmt.Sprintf(`"%s" must be %s, not %s`, a.name, a.wants(), excerpt(given)))
		}
		values = append(values, value)
	}
	if problems != nil {
		return nil, fmt.Sprintf("%s: %s. Example: %s", s.Type, strings.Join(problems, "; "), s.Example)
	}
	return values, ""
}

// excerpt quotes the start of something that an agent sent.
func excerpt(value starlark.Value) string {
	const most = 60
	text, _ := script.AppendJSON(nil, value)
	if len(text) > most {
		return strings.ToValidUTF8(string(text[:most]), "") + "…"
	}
	return string(text)
}
