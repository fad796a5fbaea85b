package schema

import (
	"slices"
	"strings"

	"go.starlark.net/starlark"

	"github.com/a2apark/a2apark/internal/script/stdlib"
)

// A Reading is what a schema makes of a call's arguments.
type Reading struct {
	// Arguments are mended and have their defaults. They are nil if there is a Complaint.
	Arguments *starlark.Dict
	Complaint string
	// Work counts the checks that were made.
	Work int
}

// ReadResult checks the JSON of a tool's result, and mends nothing. One that is
// too complex to check passes.
func (s *Schema) ReadResult(text []byte) Reading {
	value, err := stdlib.Decode(text)
	if err != nil {
		return Reading{Complaint: "the result is not valid JSON"}
	}
	c := &checker{}
	problems := c.check(s, value, "result")
	if problems == nil || c.work > mostWork {
		return Reading{Work: c.work}
	}
	return Reading{Complaint: problems[0].String(), Work: c.work}
}

// Read checks the JSON of a call's arguments.
func (s *Schema) Read(text []byte) Reading {
	value, err := stdlib.Decode(text)
	if err != nil {
		return Reading{Complaint: "the arguments are not valid JSON"}
	}
	if sent, isText := value.(starlark.String); isText {
		if value, err = stdlib.Decode([]byte(sent)); err != nil && strings.TrimSpace(string(sent)) != "" {
			return Reading{Complaint: "the arguments are not valid JSON"}
		}
	}
	if value == nil || value == starlark.None {
		value = new(starlark.Dict)
	}
	c := &checker{}
	problems := c.check(s, value, "")
	if problems != nil {
		value = c.mend(s, value)
		problems = c.check(s, value, "")
	}
	arguments, isObject := value.(*starlark.Dict)
	if problems == nil && !isObject {
		problems = wrongType("", []string{"object"}, value)
	}
	if problems == nil {
		c.fill(s, arguments)
	}
	switch {
	case c.work > mostWork:
		return Reading{Complaint: "the arguments are too complex", Work: c.work}
	case problems == nil:
		return Reading{Arguments: arguments, Work: c.work}
	}
	var sentences []string
	for _, p := range problems {
		if !slices.Contains(sentences, p.String()) {
			sentences = append(sentences, p.String())
		}
	}
	return Reading{Complaint: strings.Join(sentences, "; "), Work: c.work}
}

// mend returns value with the habits of clients undone. It leaves alone what
// fits already, and changes nothing in place.
func (c *checker) mend(s *Schema, value starlark.Value) starlark.Value {
	if c.fits(s, value) || c.work > mostWork {
		return value
	}
	if text, isText := value.(starlark.String); isText && !s.takes(value) {
		if word := strings.ToLower(strings.TrimSpace(string(text))); word == "true" || word == "false" {
			text = starlark.String(word)
		}
		if meant, err := stdlib.Decode([]byte(text)); err == nil && s.takes(meant) {
			value = meant
		}
	}
	switch sent := value.(type) {
	case *starlark.List:
		items := make([]starlark.Value, sent.Len())
		for i := range items {
			items[i] = c.mend(s.ofItem(i), sent.Index(i))
		}
		value = starlark.NewList(items)
	case *starlark.Dict:
		value = c.mendObject(s, sent)
	}
	for _, part := range s.allOf {
		value = c.mend(part, value)
	}
	return c.mendForAny(s.oneOf, c.mendForAny(s.anyOf, value))
}

func (c *checker) mendObject(s *Schema, sent *starlark.Dict) *starlark.Dict {
	mended := new(starlark.Dict)
	for key, value := range sent.Entries() {
		name, _ := starlark.AsString(key)
		absent := false
		for _, inner := range s.ofProperty(name) {
			value = c.mend(inner, value)
			absent = absent || value == starlark.None && !c.fits(inner, value) && !slices.Contains(s.required, name)
		}
		if !absent {
			_ = mended.SetKey(key, value) // a string is a sound key
		}
	}
	return mended
}

func (c *checker) mendForAny(alternatives []*Schema, value starlark.Value) starlark.Value {
	if slices.ContainsFunc(alternatives, func(s *Schema) bool { return c.fits(s, value) }) {
		return value
	}
	for _, alternative := range alternatives {
		if mended := c.mend(alternative, value); c.fits(alternative, mended) {
			return mended
		}
	}
	return value
}

// fill gives absent properties their defaults, in place. Defaults are not
// checked, and nothing is filled in within one, so this always ends.
func (c *checker) fill(s *Schema, value starlark.Value) {
	type gap struct {
		object *starlark.Dict
		property
	}
	var gaps []gap
	var find func(*Schema, starlark.Value)
	find = func(s *Schema, value starlark.Value) {
		if c.work++; s == nil || c.work > mostWork {
			return
		}
		switch value := value.(type) {
		case *starlark.List:
			for i := range value.Len() {
				find(s.ofItem(i), value.Index(i))
			}
		case *starlark.Dict:
			for _, p := range s.properties {
				if given := field(value, p.name); given != nil {
					find(p.schema, given)
				} else if p.schema.flat().fallback != nil {
					gaps = append(gaps, gap{value, p})
				}
			}
		default:
			return
		}
		for _, part := range s.allOf {
			find(part, value)
		}
		for _, alternatives := range [][]*Schema{s.anyOf, s.oneOf} {
			if i := slices.IndexFunc(alternatives, func(s *Schema) bool { return c.fits(s, value) }); i >= 0 {
				find(alternatives[i], value)
			}
		}
	}
	find(s, value)
	for _, g := range gaps {
		if field(g.object, g.name) == nil {
			_ = g.object.SetKey(starlark.String(g.name), g.schema.flat().fallback) // a string is a sound key
		}
	}
}
