package web

import (
	"math"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/jsonschema-go/jsonschema"

	"github.com/a2apark/a2apark/internal/park"
	"github.com/a2apark/a2apark/internal/ride"
	"github.com/a2apark/a2apark/internal/script"
	"github.com/a2apark/a2apark/internal/view"
)

// An actionForm asks for one type of engine 1 action. Its own fields are "type" and
// "requestId", which no argument may be called.
type actionForm struct {
	Post              post
	Type, Description string
	Fields            []field
}

// A field asks for one argument. None is filled in beforehand: a default would
// be an answer that the rider did not give.
type field struct {
	ID, Name, Label, Hint, Value string
	// Control is "choice", "boolean", "number", "lines", "prose" or "text". Engine 2
	// also has "json", and "object" and "list", which are made of Fields.
	Control string
	// Optional says that the object around the field may lack it, and Required that the form may not.
	Optional, Required bool
	Choices            []string
	// Step, Min and Max are those of a number.
	Step     string
	Min, Max *float64

	Fields []field
	schema schema
}

// proseWords is the length of an example from which its field has several lines.
const proseWords = 4

func formOf(spec *ride.ActionSpec, to post, refused url.Values) actionForm {
	form := actionForm{Post: to, Type: spec.Type, Description: spec.Description}
	example, _ := view.Parse(spec.Example) // the engine wrote it
	for _, name := range spec.Arguments.PropertyOrder {
		f := fieldOf(spec.Arguments.Properties[name], example.Get(name))
		f.ID, f.Name, f.Required = spec.Type+"-"+name, name, slices.Contains(spec.Arguments.Required, name)
		f.Label, f.Optional = words(name), !f.Required
		if refused.Get("type") == spec.Type {
			f.Value = refused.Get(name)
		}
		form.Fields = append(form.Fields, f)
	}
	return form
}

func fieldOf(schema *jsonschema.Schema, example view.Value) field {
	f := field{Control: "text", Hint: schema.Description, Choices: choices(schema), Min: schema.Minimum, Max: schema.Maximum}
	switch {
	case f.Choices != nil:
		f.Control = "choice"
	case schema.Type == "boolean":
		f.Control = "boolean"
	case schema.Type == "integer":
		f.Control, f.Step = "number", "1"
	case schema.Type == "number":
		f.Control, f.Step = "number", "any"
	case schema.Type == "array":
		f.Control, f.Hint = "lines", f.Hint+" One on each line"
		if among := choices(schema.Items); among != nil {
			f.Hint += ", from: " + strings.Join(among, ", ")
		} else if len(example.Parts) > 0 {
			f.Hint += ", like “" + example.Parts[0].Text + "”"
		}
		f.Hint += ". Leave it empty for none."
	case len(strings.Fields(example.Text)) >= proseWords:
		f.Control = "prose"
	case example.Text != "":
		f.Hint += " Written like “" + example.Text + "”."
	}
	return f
}

func choices(schema *jsonschema.Schema) (among []string) {
	for _, choice := range schema.Enum {
		if text, ok := choice.(string); ok {
			among = append(among, text)
		}
	}
	return among
}

// actionIn reads the action that a form asks for. It judges nothing: what does
// not fit its argument goes to the ride as text, as through any other door.
func actionIn(form url.Values, rules *ride.Ride) (ride.Action, error) {
	actionType := strings.ToValidUTF8(form.Get("type"), "\ufffd")
	if actionType == "" {
		return ride.Action{}, park.Errorf(park.CodeBadRequest, `the form names no action: its "type" is missing`)
	}
	if rules.Engine > 1 {
		return toolCallIn(form, rules)
	}
	text := script.AppendString([]byte(`{"type":`), actionType)
	if spec := rules.Action(actionType); spec != nil {
		for _, name := range spec.Arguments.PropertyOrder {
			schema := spec.Arguments.Properties[name]
			// A browser sends every line break as CRLF.
			typed := strings.ReplaceAll(form.Get(name), "\r\n", "\n")
			canBeEmpty := (schema.Type == "string" || schema.Type == "array") && slices.Contains(spec.Arguments.Required, name)
			if !form.Has(name) || typed == "" && !canBeEmpty {
				continue
			}
			value, err := json.Marshal(typedValue(schema, typed), jsontext.AllowInvalidUTF8(true))
			if err != nil {
				return ride.Action{}, err
			}
			text = append(append(script.AppendString(append(text, ','), name), ':'), value...)
		}
	}
	action, err := ride.ParseAction(append(text, '}'))
	if err != nil {
		return ride.Action{}, park.BadAction(err)
	}
	return action, nil
}

func typedValue(schema *jsonschema.Schema, typed string) any {
	switch schema.Type {
	case "boolean":
		if typed == "true" || typed == "false" {
			return typed == "true"
		}
	case "number", "integer":
		if n, ok := typedNumber(typed); ok {
			return n
		}
	case "array":
		items := []any{}
		for line := range strings.Lines(typed) {
			line = strings.TrimSpace(line)
			if line != "" {
				items = append(items, typedValue(schema.Items, line))
			}
		}
		return items
	}
	return typed
}

func typedNumber(typed string) (float64, bool) {
	n, err := strconv.ParseFloat(strings.TrimSpace(typed), 64)
	return n, err == nil && math.Abs(n) <= script.MaxExactInt
}
