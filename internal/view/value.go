package view

import (
	"bytes"
	"fmt"
	"html/template"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

const (
	terseBytes = 24
	indexParts = 8
)

// A Value is free-form JSON whose members keep the order in which a ride wrote them.
type Value struct {
	// Name is the member's name, if the value is part of an object.
	Name string
	// Text is a string's content, or the literal of a number, true, false or null.
	Text string
	// Parts are an object's members or an array's items.
	Parts []Value

	kind jsontext.Kind
}

// Parse reads one JSON value. No bytes at all read as null.
func Parse(text jsontext.Value) (Value, error) {
	if len(text) == 0 {
		text = jsontext.Value("null")
	}
	value, err := readValue(jsontext.NewDecoder(bytes.NewBuffer(text)))
	if err != nil {
		return Value{}, fmt.Errorf("read JSON to draw: %w", err)
	}
	return value, nil
}

func readValue(decoder *jsontext.Decoder) (Value, error) {
	token, err := decoder.ReadToken()
	if err != nil {
		return Value{}, err
	}
	value := Value{kind: token.Kind()}
	if !value.IsObject() && !value.IsList() {
		value.Text = token.String()
		return value, nil
	}
	for decoder.PeekKind() != '}' && decoder.PeekKind() != ']' {
		var name Value
		if value.IsObject() {
			name, err = readValue(decoder)
			if err != nil {
				return Value{}, err
			}
		}
		part, err := readValue(decoder)
		if err != nil {
			return Value{}, err
		}
		part.Name = name.Text
		value.Parts = append(value.Parts, part)
	}
	_, err = decoder.ReadToken()
	return value, err
}

// Data lays out any JSON value for reading.
func Data(text jsontext.Value) (template.HTML, error) {
	value, err := Parse(text)
	if err != nil {
		return "", err
	}
	return value.HTML()
}

// HTML lays the value out for reading. Names are shown as they are, since an
// agent may have to type one back.
func (v Value) HTML() (template.HTML, error) { return render("value", v) }

// IsObject tells whether the value is a JSON object.
func (v Value) IsObject() bool { return v.kind == '{' }

// IsList tells whether the value is a JSON array.
func (v Value) IsList() bool { return v.kind == '[' }

// IsString tells whether the value is a JSON string.
func (v Value) IsString() bool { return v.kind == '"' }

// IsEmpty tells whether there is nothing to show: null, "", [] or {}.
func (v Value) IsEmpty() bool { return v.kind == 'n' || v.Text == "" && len(v.Parts) == 0 }

// IsNested tells whether the value needs a row's full width.
func (v Value) IsNested() bool {
	return slices.ContainsFunc(v.Parts, func(part Value) bool { return v.IsObject() || len(part.Parts) > 0 })
}

// IsTerse tells whether every part is a word or two, so that several fit on a line.
func (v Value) IsTerse() bool {
	return !slices.ContainsFunc(v.Parts, func(part Value) bool { return len(part.Parts) > 0 || len(part.Name)+len(part.Text) > terseBytes })
}

// IsIndex tells whether the value is long and terse, and reads best in columns.
func (v Value) IsIndex() bool { return len(v.Parts) >= indexParts && v.IsTerse() }

// Get returns an object's member, or an empty value.
func (v Value) Get(name string) Value {
	for _, part := range v.Parts {
		if part.Name == name {
			return part
		}
	}
	return Value{}
}

// Without returns an object less the named members.
func (v Value) Without(names ...string) Value {
	v.Parts = slices.DeleteFunc(slices.Clone(v.Parts), func(part Value) bool { return slices.Contains(names, part.Name) })
	return v
}

// Scene returns an observation less the park's bookkeeping, which pages show in other ways.
func (v Value) Scene() Value { return v.Without("allowedActions", "_step", "_memory", "rideId") }

func (v Value) equal(other Value) bool {
	return v.kind == other.kind && v.Text == other.Text &&
		slices.EqualFunc(v.Parts, other.Parts, func(a, b Value) bool { return a.Name == b.Name && a.equal(b) })
}

// A change is one difference between two values. Before is nil where something
// came, and After where something went.
type change struct {
	Path          string
	Before, After *Value
}

// changes lists the differences at the deepest paths that both values share.
func changes(path string, before, after Value) []change {
	switch {
	case before.equal(after):
		return nil
	case before.IsObject() && after.IsObject():
		return memberChanges(path, before, after)
	case before.IsList() && after.IsList():
		return itemChanges(path, before.Parts, after.Parts)
	case before.IsEmpty():
		return []change{{Path: path, After: &after}}
	}
	return []change{{path, &before, &after}}
}

func memberChanges(path string, before, after Value) (found []change) {
	at := func(part Value) string { return strings.TrimPrefix(path+"."+part.Name, ".") }
	for _, part := range after.Parts {
		found = append(found, changes(at(part), before.Get(part.Name), part)...)
	}
	for _, part := range before.Parts {
		if after.Get(part.Name).kind == 0 {
			found = append(found, change{Path: at(part), Before: &part})
		}
	}
	return found
}

// itemChanges sets aside the items that end both lists, so that taking one from
// the middle is one change and not a change of all that follow.
func itemChanges(path string, before, after []Value) (found []change) {
	for len(before) > 0 && len(after) > 0 && before[len(before)-1].equal(after[len(after)-1]) {
		before, after = before[:len(before)-1], after[:len(after)-1]
	}
	for i := range max(len(before), len(after)) {
		switch at := fmt.Sprintf("%s[%d]", path, i); {
		case i >= len(before):
			found = append(found, change{Path: at, After: &after[i]})
		case i >= len(after):
			found = append(found, change{Path: at, Before: &before[i]})
		default:
			found = append(found, changes(at, before[i], after[i])...)
		}
	}
	return found
}
