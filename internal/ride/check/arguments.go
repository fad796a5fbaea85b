package check

import (
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/google/jsonschema-go/jsonschema"

	"github.com/a2apark/a2apark/internal/ride"
)

// arguments are an action's fields, taken apart so that one can be changed.
type arguments map[string]any

func (c *checker) argumentsOf(action []byte) arguments {
	fields := arguments{}
	// An action is always a JSON object.
	_ = json.Unmarshal(action, &fields)
	if c.ride.Engine > 1 {
		nested, _ := fields["arguments"].(map[string]any)
		clear(fields)
		maps.Copy(fields, nested)
		return fields
	}
	delete(fields, "type")
	return fields
}

func (a arguments) with(name string, value any) arguments {
	changed := maps.Clone(a)
	changed[name] = value
	return changed
}

// action is false for what no door would let in, such as an action over the size limit.
func (c *checker) action(spec *ride.ActionSpec, a arguments) (ride.Action, bool) {
	text, err := json.Marshal(a, json.Deterministic(true))
	if err != nil {
		return ride.Action{}, false
	}
	action, err := c.ride.Call(spec.Type, text)
	return action, err == nil
}

// blankArguments claim as little as can be: nothing, zero and empty lists.
func blankArguments(spec *ride.ActionSpec) arguments {
	blank := arguments{}
	for _, name := range spec.Arguments.Required {
		blank[name] = map[string]any{"string": "", "integer": 0, "number": 0, "array": []any{}}[spec.Arguments.Properties[name].Type]
	}
	return blank
}

// alternatives lists every value of a choice or a boolean, and none of any other type.
func alternatives(schema *jsonschema.Schema) []any {
	if schema.Type == "boolean" {
		return []any{true, false}
	}
	return schema.Enum
}

// otherClaims returns values to report in place of truth. Free text is no claim.
func otherClaims(schema *jsonschema.Schema, truth any) []any {
	switch truth := truth.(type) {
	case float64:
		return []any{truth + 1}
	case []any:
		if len(truth) > 0 {
			return []any{truth[1:]}
		}
	}
	return alternatives(schema)
}

func schemaLike(value any) *jsonschema.Schema {
	switch value.(type) {
	case string:
		return &jsonschema.Schema{Type: "string"}
	case []any:
		return &jsonschema.Schema{Type: "array", Items: &jsonschema.Schema{}}
	case map[string]any:
		return &jsonschema.Schema{Type: "object"}
	}
	return &jsonschema.Schema{Type: "number"}
}

// oddValues are what an author forgets that an argument can be. The first ones
// pass its type and so reach the action; the last reach only before.
func oddValues(schema *jsonschema.Schema, usual any) []any {
	odd := alternatives(schema)
	if schema.Type == "" { // an outline says little of what is nested
		schema = schemaLike(usual)
	}
	switch {
	case odd != nil:
	case schema.Type == "object":
		fields, _ := usual.(map[string]any)
		for _, name := range slices.Sorted(maps.Keys(fields)) {
			for _, value := range oddValues(&jsonschema.Schema{}, fields[name]) {
				odd = append(odd, arguments(fields).with(name, value))
			}
		}
	case schema.Type == "string":
		text, _ := usual.(string)
		odd = []any{"", " ", "0", "-1", "*", "a.b/c:d-e@f,g", "%s %d {} {0} \\ \" \x00\n", "é世🎡", strings.Repeat("9", 4000),
			strings.ToUpper(text), " " + text + "x", string(first([]rune(text), 1))}
	case schema.Type == "array":
		items, _ := usual.([]any)
		var item any
		if len(items) > 0 {
			item = items[0]
		}
		odd = []any{[]any{}}
		for _, value := range oddValues(schema.Items, item) {
			odd = append(odd, []any{value})
		}
		if item != nil {
			odd = append(odd, append([]any{item}, items...))
		}
	default:
		odd = []any{0, -1, 1, 0.5, 1000, ride.MaxSeed, -ride.MaxSeed}
	}
	return append(odd[:len(odd):len(odd)], nil, map[string]any{"x": []any{1}}, []any{[]any{}}, 7.5)
}
