package web

import (
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/a2apark/a2apark/internal/park"
	"github.com/a2apark/a2apark/internal/park/door"
	"github.com/a2apark/a2apark/internal/ride"
	"github.com/a2apark/a2apark/internal/script"
	"github.com/a2apark/a2apark/internal/view"
)

const (
	// A form has at most this many fields and this much nesting. The rest is asked for as JSON.
	maxFields, maxNesting = 60, 4
	// listRows is how many objects a list has fields for. A longer list is written as JSON.
	listRows = 3
	// proseLength is the maxLength from which a string's box has several lines.
	proseLength = 200
	// argumentsField holds all of a call's arguments, as JSON.
	argumentsField = "arguments"
)

// A toolForm asks for one call of an engine 2 tool: field by field or, since no
// form fits every schema, with all its arguments as JSON. Each field is named by
// its JSON Pointer, so an argument may have any name.
type toolForm struct {
	ID                string
	Post              post
	Type, Description string
	Fields            []field
	Schema, JSON      string
	// Refused says that this is the form that was just sent in vain.
	Refused bool
}

func toolFormOf(spec *ride.ActionSpec, id string, to post, refused url.Values) toolForm {
	if refused.Get("type") != spec.Type {
		refused = nil
	}
	indented := spec.Schema.Clone()
	_ = indented.Indent(jsontext.WithIndent("  ")) // the engine has read it
	root, _ := view.Parse(spec.Schema)
	b := fieldBuilder{id: id, typed: refused}
	return toolForm{
		ID: id, Post: to, Type: spec.Type, Description: spec.Description, Fields: b.members(schemaAt(root, root), "", true),
		Schema: string(indented), JSON: refused.Get(argumentsField), Refused: refused != nil,
	}
}

// A fieldBuilder makes the fields of one form, and fills them with what was typed.
type fieldBuilder struct {
	id    string
	typed url.Values
	made  int
}

// members makes the fields of an object. Needed says that the form must have the object.
func (b *fieldBuilder) members(object schema, pointer string, needed bool) (fields []field) {
	for _, p := range object.properties() {
		f := b.field(p.schema, string(jsontext.Pointer(pointer).AppendToken(p.name)), needed && p.required)
		f.Label, f.Optional = p.name, !p.required
		fields = append(fields, f)
	}
	return fields
}

func (b *fieldBuilder) field(s schema, pointer string, needed bool) field {
	b.made++
	f := field{ID: fmt.Sprintf("%s-%d", b.id, b.made), Name: pointer, Hint: s.hint(), Value: b.typed.Get(pointer), Required: needed, schema: s}
	nests := b.made < maxFields && strings.Count(pointer, "/") < maxNesting
	hasMembers := func(s schema) bool { return s.kind() == "object" && len(s.properties()) > 0 }
	switch kind, items := s.kind(), s.items(); {
	case s.choices() != nil:
		f.Control, f.Choices = "choice", texts(s.choices())
	case kind == "boolean":
		f.Control = "boolean"
	case kind == "integer" || kind == "number":
		f.Control, f.Step, f.Min, f.Max = "number", "any", s.number("minimum"), s.number("maximum")
	case kind == "string":
		f.Control = "text"
		if most := s.number("maxLength"); most != nil && *most >= proseLength {
			f.Control = "prose"
		}
	case nests && hasMembers(s):
		f.Control, f.Fields = "object", b.members(s, pointer, needed)
	case nests && kind == "array" && hasMembers(items):
		f.Control = "list"
		for i := range listRows {
			row := b.field(items, fmt.Sprintf("%s/%d", pointer, i), false)
			row.Label, row.Hint = fmt.Sprint("Item ", i+1), ""
			f.Fields = append(f.Fields, row)
		}
	case kind == "array" && (items.choices() != nil || slices.Contains([]string{"string", "integer", "number", "boolean"}, items.kind())):
		f.Control, f.Hint = "lines", f.Hint+" One on each line"
		if among := items.choices(); among != nil {
			f.Hint += ", from: " + strings.Join(texts(among), ", ")
		}
		f.Hint += "."
	default:
		f.Control, f.Hint = "json", f.Hint+" As JSON."
	}
	return f
}

func texts(values []view.Value) []string {
	all := make([]string, len(values))
	for i, value := range values {
		all[i] = value.Text
	}
	return all
}

// Filled tells whether anything was typed in the field, or in any below it.
func (f field) Filled() bool { return f.Value != "" || slices.ContainsFunc(f.Fields, field.Filled) }

// toolCallIn reads the call that a form asks for. It judges nothing: what does
// not fit its argument goes to the ride as text, as through any other door.
func toolCallIn(form url.Values, rules *ride.Ride) (ride.Action, error) {
	name := form.Get("type")
	if form.Has(argumentsField) {
		arguments := jsontext.Value(form.Get(argumentsField))
		if !arguments.IsValid(door.Lenient) || arguments.Kind() != '{' {
			return ride.Action{}, park.Errorf(park.CodeBadRequest, `the arguments must be one JSON object, such as {"name": "value"}`)
		}
		return door.ToolAction(name, arguments)
	}
	var fields []field
	if spec := rules.Action(name); spec != nil {
		fields = toolFormOf(spec, "", post{}, form).Fields
	}
	return door.ToolAction(name, field{Control: "object", Fields: fields}.json())
}

// json returns what was typed in a field. An optional member that is empty is left
// out, and so is a required one, unless it can be an empty text, list or object.
func (f field) json() jsontext.Value {
	// A browser sends every line break as CRLF.
	typed := strings.ReplaceAll(f.Value, "\r\n", "\n")
	var parts []string
	switch f.Control {
	case "object":
		for _, member := range f.Fields {
			canBeEmpty := slices.Contains([]string{"text", "prose", "lines", "list", "object"}, member.Control)
			if member.Filled() || !member.Optional && canBeEmpty {
				parts = append(parts, string(quoted(member.Label))+":"+string(member.json()))
			}
		}
		return jsontext.Value("{" + strings.Join(parts, ",") + "}")
	case "list":
		for _, row := range f.Fields {
			if row.Filled() {
				parts = append(parts, string(row.json()))
			}
		}
	case "lines":
		for line := range strings.Lines(typed) {
			if line := strings.TrimSpace(line); line != "" {
				parts = append(parts, string(typedJSON(f.schema.items(), line)))
			}
		}
	default:
		return typedJSON(f.schema, typed)
	}
	return jsontext.Value("[" + strings.Join(parts, ",") + "]")
}

// typedJSON takes text as JSON where it is that, and the schema asks for no string.
func typedJSON(s schema, typed string) jsontext.Value {
	isString := s.kind() == "string"
	for _, choice := range s.choices() {
		if choice.Text == typed {
			isString = choice.IsString()
		}
	}
	if value := jsontext.Value(typed); !isString && value.IsValid(door.Lenient) {
		return value
	}
	// A number box takes spellings that JSON does not, such as .5 and 007.
	if n, ok := typedNumber(typed); ok && (s.kind() == "number" || s.kind() == "integer") {
		return fmt.Appendf(nil, "%v", n)
	}
	return quoted(typed)
}

func quoted(text string) jsontext.Value {
	return script.AppendString(nil, strings.ToValidUTF8(text, "\ufffd"))
}
