package ride

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"go.starlark.net/starlark"

	"github.com/a2apark/a2apark/internal/script"
)

// A form is a short way to write the JSON Schema of one argument.
type form struct {
	keywords []string
	values   []starlark.Value
	optional bool
}

// with adds a keyword, unless its value is nil.
func (f form) with(keyword string, value starlark.Value) form {
	if value != nil {
		f.keywords, f.values = append(slices.Clip(f.keywords), keyword), append(slices.Clip(f.values), value)
	}
	return f
}

func (f form) schema() starlark.Value { return script.NewRecord(f.keywords, f.values) }

func newForm(kind, description string) form {
	f := form{}.with("type", starlark.String(kind))
	if description = folded(description); description != "" {
		f = f.with("description", starlark.String(description))
	}
	return f
}

// readForm unpacks what every form takes, and after the description the form's own parameters.
func readForm(c script.Call, kind string, own ...any) (form, error) {
	if len(c.Args) > 0 && c.Args[0].Type() != "string" { // the description is left out
		c.Args = slices.Concat(starlark.Tuple{starlark.String("")}, c.Args)
	}
	var description string
	var example, fallback starlark.Value
	var optional bool
	err := c.Unpack(slices.Concat([]any{"description?", &description}, own, []any{"example??", &example, "default??", &fallback, "optional?", &optional})...)
	f := newForm(kind, description).with("default", fallback)
	if f.optional = optional || fallback != nil; example != nil {
		f = f.with("examples", starlark.Tuple{example})
	}
	return f, err
}

func plainForm(kind string) func(script.Call) (form, error) {
	return func(c script.Call) (form, error) {
		if kind != "number" && kind != "integer" {
			return readForm(c, kind)
		}
		var low, high starlark.Value
		var positive bool
		f, err := readForm(c, kind, "min??", &low, "max??", &high, "positive?", &positive)
		if positive {
			f = f.with("exclusiveMinimum", starlark.MakeInt(0))
		}
		return f.with("minimum", low).with("maximum", high), err
	}
}

func choiceForm(c script.Call) (form, error) {
	var among script.StringList
	f, err := readForm(c, "string", "among?", &among)
	if err == nil && among == nil {
		err = errors.New("choice: there is nothing to choose among")
	}
	var choices starlark.Tuple
	for _, choice := range among {
		choices = append(choices, starlark.String(choice))
	}
	return f.with("enum", choices), err
}

func listForm(c script.Call) (form, error) {
	var of starlark.Value
	f, err := readForm(c, "array", "of?", &of)
	item, ok := of.(*script.Opaque[form])
	if err != nil || !ok {
		return f, cmp.Or(err, errors.New("list_of: of must be a short form, such as text()"))
	}
	return f.with("items", item.Value.schema()), nil
}

func objectForm(c script.Call) (form, error) {
	var fields []starlark.Tuple
	fields, c.Kwargs = splitForms(c.Kwargs)
	var description string
	var optional bool
	if err := c.Unpack("description?", &description, "optional?", &optional); err != nil {
		return form{}, fmt.Errorf("%w; a field must be a short form, such as text()", err)
	}
	f := objectOf(description, fields)
	f.optional = optional
	return f, nil
}

// splitForms parts named arguments into those that are short forms, and the options.
func splitForms(kwargs []starlark.Tuple) (forms, options []starlark.Tuple) {
	for _, pair := range kwargs {
		if _, isForm := pair[1].(*script.Opaque[form]); isForm {
			forms = append(forms, pair)
		} else {
			options = append(options, pair)
		}
	}
	return forms, options
}

func objectOf(description string, fields []starlark.Tuple) form {
	var properties form
	var required starlark.Tuple
	for _, pair := range fields {
		name, _ := starlark.AsString(pair[0])
		field, _ := pair[1].(*script.Opaque[form])
		if properties = properties.with(name, field.Value.schema()); !field.Value.optional {
			required = append(required, pair[0])
		}
	}
	f := newForm("object", description).with("properties", properties.schema())
	if required != nil {
		f = f.with("required", required)
	}
	return f
}
