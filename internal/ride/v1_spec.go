package ride

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/jsonschema-go/jsonschema"
	"go.starlark.net/starlark"

	"github.com/a2apark/a2apark/internal/script"
)

var argumentPattern = regexp.MustCompile(`^[a-z][A-Za-z0-9_]{0,39}$`)

func (s *ActionSpec) declareArguments(declared []starlark.Tuple) (err error) {
	s.Arguments = &jsonschema.Schema{Type: "object", Properties: map[string]*jsonschema.Schema{}}
	s.Example = script.AppendString([]byte(`{"type":`), s.Type)
	for _, pair := range declared {
		name, _ := starlark.AsString(pair[0])
		if !argumentPattern.MatchString(name) || name == "type" || isEnvelopeKey(name) {
			return fmt.Errorf("an argument may not be called %q", name)
		}
		typed, ok := pair[1].(*script.Opaque[*argument])
		if !ok {
			return fmt.Errorf("%s must be text(...), number(...), integer(...), boolean(...), choice(...) or list_of(...)", name)
		}
		a := *typed.Value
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
	if s.Schema, err = json.Marshal(s.Arguments, releasedEscapes()); err != nil {
		return err
	}
	return s.encode(releasedEscapes())
}

// releasedEscapes keeps the bytes with which engine 1's actions were first served.
func releasedEscapes() json.Options {
	return json.JoinOptions(jsontext.EscapeForHTML(true), jsontext.EscapeForJS(true), jsontext.PreserveRawStrings(true), jsontext.AllowInvalidUTF8(true))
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
