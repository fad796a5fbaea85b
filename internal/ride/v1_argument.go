package ride

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/jsonschema-go/jsonschema"
	"go.starlark.net/starlark"

	"github.com/a2apark/a2apark/internal/script"
)

// An argument's kind is its JSON Schema type.
const (
	kindText    = "string"
	kindNumber  = "number"
	kindInteger = "integer"
	kindBoolean = "boolean"
	kindList    = "array"
)

// An argument is one typed argument of an action. Its schema says what is
// accepted; read also mends what clients habitually send, and says how to fix
// the rest, which a schema validator can do neither of.
type argument struct {
	name, kind, description string
	optional, positive      bool
	low, high               *float64
	choices                 []string
	item                    *argument // of a list
	example                 starlark.Value
}

func scalarArgument(kind string) func(script.Call) (starlark.Value, error) {
	return func(c script.Call) (starlark.Value, error) {
		a := &argument{kind: kind}
		parameters := []any{"description", &a.description, "example??", &a.example, "optional?", &a.optional}
		var low, high starlark.Value
		if kind == kindNumber || kind == kindInteger {
			parameters = append(parameters, "positive?", &a.positive, "min??", &low, "max??", &high)
		}
		if err := c.Unpack(parameters...); err != nil {
			return nil, err
		}
		var lowErr, highErr error
		a.low, lowErr = bound(low)
		a.high, highErr = bound(high)
		if err := errors.Join(lowErr, highErr); err != nil {
			return nil, err
		}
		if kind == kindBoolean && a.example == nil {
			a.example = starlark.False
		}
		return a.declared(c)
	}
}

func bound(value starlark.Value) (*float64, error) {
	if value == nil {
		return nil, nil
	}
	n, ok := starlark.AsFloat(value)
	if !ok || math.IsNaN(n) || math.IsInf(n, 0) {
		return nil, fmt.Errorf("min and max are numbers, not %s", value)
	}
	return &n, nil
}

func choiceArgument(c script.Call) (starlark.Value, error) {
	a := &argument{kind: kindText}
	if err := c.Unpack("description", &a.description, "among", (*script.StringList)(&a.choices), "example??", &a.example, "optional?", &a.optional); err != nil {
		return nil, err
	}
	if len(a.choices) == 0 {
		return nil, errors.New("choice: there is nothing to choose among")
	}
	if a.example == nil {
		a.example = starlark.String(a.choices[0])
	}
	return a.declared(c)
}

func listArgument(c script.Call) (starlark.Value, error) {
	a := &argument{kind: kindList}
	var of starlark.Value
	if err := c.Unpack("description", &a.description, "of", &of, "optional?", &a.optional); err != nil {
		return nil, err
	}
	item, ok := of.(*script.Opaque[*argument])
	if !ok || item.Value.kind == kindList {
		return nil, errors.New("list_of: of must be text(...), number(...), integer(...), boolean(...) or choice(...)")
	}
	a.item, a.example = item.Value, starlark.NewList([]starlark.Value{item.Value.example})
	return a.declared(c)
}

func (a *argument) declared(c script.Call) (starlark.Value, error) {
	a.description = prose(a.description)
	if a.example == nil {
		return nil, fmt.Errorf("%s: give an example, which shows the form and not the answer", c.Word)
	}
	example, ok := a.read(a.example)
	if !ok {
		return nil, fmt.Errorf("%s: the example %s is not %s", c.Word, a.example, a.wants())
	}
	a.example = example
	a.example.Freeze()
	return &script.Opaque[*argument]{Word: c.Word, Value: a}, nil
}

// read returns the value as the ride's function gets it.
func (a *argument) read(value starlark.Value) (starlark.Value, bool) {
	text, isText := value.(starlark.String)
	switch a.kind {
	case kindText:
		return value, isText && (a.choices == nil || slices.Contains(a.choices, string(text)))
	case kindBoolean:
		if word := strings.ToLower(strings.TrimSpace(string(text))); word == "true" || word == "false" {
			return starlark.Bool(word == "true"), true
		}
		_, ok := value.(starlark.Bool)
		return value, ok
	case kindList:
		return a.readList(value)
	}
	if isText {
		var err error
		if value, err = script.FromJSON([]byte(text)); err != nil {
			return nil, false
		}
	}
	n, ok := starlark.AsFloat(value)
	ok = ok && math.Abs(n) <= script.MaxExactInt &&
		(a.kind == kindNumber || n == math.Trunc(n)) && (!a.positive || n > 0) &&
		(a.low == nil || n >= *a.low) && (a.high == nil || n <= *a.high)
	return script.Number(n), ok
}

func (a *argument) readList(value starlark.Value) (starlark.Value, bool) {
	if text, ok := value.(starlark.String); ok {
		value, _ = script.FromJSON([]byte(text))
	}
	list, ok := value.(*starlark.List)
	if !ok {
		return nil, false
	}
	items := make([]starlark.Value, list.Len())
	for i := range items {
		if items[i], ok = a.item.read(list.Index(i)); !ok {
			return nil, false
		}
	}
	return starlark.NewList(items), true
}

// wants completes the sentence "It must be …".
func (a *argument) wants() string {
	switch {
	case a.choices != nil:
		quoted := make([]string, len(a.choices))
		for i, choice := range a.choices {
			quoted[i] = string(script.AppendString(nil, choice))
		}
		return "one of " + strings.Join(quoted, ", ")
	case a.kind == kindText:
		return "a string"
	case a.kind == kindBoolean:
		return "true or false"
	case a.kind == kindList:
		return "a list in which each item is " + a.item.wants()
	}
	wants := "number"
	if a.kind == kindInteger {
		wants = "whole number"
	}
	if a.positive {
		wants = "positive " + wants
	}
	if a.low != nil {
		wants += ", at least " + strconv.FormatFloat(*a.low, 'f', -1, 64)
	}
	if a.high != nil {
		wants += ", at most " + strconv.FormatFloat(*a.high, 'f', -1, 64)
	}
	return "a " + wants
}

// schema uses no $ref, anyOf or oneOf, on which some clients choke.
func (a *argument) schema() *jsonschema.Schema {
	schema := &jsonschema.Schema{Type: a.kind, Description: a.description, Minimum: a.low, Maximum: a.high}
	if a.positive {
		schema.ExclusiveMinimum = new(0.0)
	}
	for _, choice := range a.choices {
		schema.Enum = append(schema.Enum, choice)
	}
	if a.item != nil {
		schema.Items = a.item.schema()
	}
	return schema
}

func (a *argument) exampleJSON() jsontext.Value {
	// An example has passed read, so it has a JSON form.
	text, _ := script.AppendJSON(nil, a.example)
	return text
}
