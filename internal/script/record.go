package script

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"
)

// A Record is a JSON object as a script holds it: named fields in a fixed
// order, read as r.name or r["name"]. Its fields can be changed but not added
// to, so a misspelt assignment is a fault. It has no methods, so no key that an
// agent sends can shadow one; len, in, for, dict(r) and getattr all work.
type Record struct {
	names  []string
	values []starlark.Value
	frozen bool
}

// NewRecord returns a record with the given fields. It keeps both slices, and
// never changes names.
func NewRecord(names []string, values []starlark.Value) *Record {
	return &Record{names: names, values: values}
}

func makeRecord(_ *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	if len(args) > 0 {
		return nil, errors.New("record takes named fields only, as in record(paid = 0)")
	}
	record := NewRecord(make([]string, len(kwargs)), make([]starlark.Value, len(kwargs)))
	for i, field := range kwargs {
		name, _ := starlark.AsString(field[0])
		if slices.Contains(record.names[:i], name) {
			return nil, fmt.Errorf("record has two fields named %s", name)
		}
		record.names[i], record.values[i] = name, field[1]
	}
	return record, nil
}

// Field returns the named field, or nil.
func (r *Record) Field(name string) starlark.Value {
	if i := slices.Index(r.names, name); i >= 0 {
		return r.values[i]
	}
	return nil
}

// Attr implements starlark.HasAttrs.
func (r *Record) Attr(name string) (starlark.Value, error) { return r.Field(name), nil }

// AttrNames implements starlark.HasAttrs.
func (r *Record) AttrNames() []string { return slices.Clone(r.names) }

// SetField implements starlark.HasSetField.
func (r *Record) SetField(name string, value starlark.Value) error {
	i := slices.Index(r.names, name)
	switch {
	case r.frozen:
		return fmt.Errorf("cannot set .%s of a frozen record; copy what is defined at the top level before changing it", name)
	case i < 0:
		return starlark.NoSuchAttrError(fmt.Sprintf("record has no .%s field; give every field when the record is made", name))
	}
	r.values[i] = value
	return nil
}

// Get implements starlark.Mapping.
func (r *Record) Get(key starlark.Value) (starlark.Value, bool, error) {
	name, ok := starlark.AsString(key)
	if !ok {
		return nil, false, nil
	}
	value := r.Field(name)
	return value, value != nil, nil
}

// SetKey implements starlark.HasSetKey.
func (r *Record) SetKey(key, value starlark.Value) error {
	name, ok := starlark.AsString(key)
	if !ok {
		return fmt.Errorf("a record's field is named by a string, not by %s", key.Type())
	}
	return r.SetField(name, value)
}

// Items implements starlark.IterableMapping.
func (r *Record) Items() []starlark.Tuple {
	items := make([]starlark.Tuple, len(r.names))
	for i, name := range r.names {
		items[i] = starlark.Tuple{starlark.String(name), r.values[i]}
	}
	return items
}

// Iterate implements starlark.Iterable, over the names of the fields.
func (r *Record) Iterate() starlark.Iterator {
	names := make(starlark.Tuple, len(r.names))
	for i, name := range r.names {
		names[i] = starlark.String(name)
	}
	return names.Iterate()
}

// Len implements starlark.Sequence.
func (r *Record) Len() int { return len(r.names) }

// CompareSameType implements starlark.Comparable. The order of fields does not count.
func (r *Record) CompareSameType(op syntax.Token, value starlark.Value, depth int) (bool, error) {
	if op != syntax.EQL && op != syntax.NEQ {
		return false, errors.New("records have no order; compare one of their fields")
	}
	other, _ := value.(*Record)
	equal := len(r.names) == len(other.names)
	for i := 0; equal && i < len(r.names); i++ {
		theirs := other.Field(r.names[i])
		if equal = theirs != nil; equal {
			var err error
			if equal, err = starlark.EqualDepth(r.values[i], theirs, depth-1); err != nil {
				return false, err
			}
		}
	}
	return equal == (op == syntax.EQL), nil
}

// String prints the record as JSON, whose depth limit stops a record that holds itself.
func (r *Record) String() string {
	text, err := AppendJSON(nil, r)
	if err != nil {
		return "record(" + strings.Join(r.names, ", ") + ")"
	}
	return string(text)
}

// Type implements starlark.Value.
func (r *Record) Type() string { return "record" }

// Truth implements starlark.Value.
func (r *Record) Truth() starlark.Bool { return len(r.names) > 0 }

// Hash implements starlark.Value.
func (r *Record) Hash() (uint32, error) { return 0, errors.New("unhashable type: record") }

// Freeze implements starlark.Value.
func (r *Record) Freeze() {
	if r.frozen {
		return
	}
	r.frozen = true
	for _, value := range r.values {
		value.Freeze()
	}
}

// FreezeFields is Freeze for a record whose values are all frozen already.
func (r *Record) FreezeFields() { r.frozen = true }
