package web

import (
	"cmp"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/a2apark/a2apark/internal/view"
)

// maxSchemaHops bounds the following of references, which may go round.
const maxSchemaHops = 32

// A schema is one node of a JSON Schema, as far as a form needs it. It judges
// nothing, and what it cannot follow is a schema of no type.
type schema struct {
	root view.Value
	// parts all hold at once: the node, and those that it refers to.
	parts []view.Value
}

// schemaAt follows $ref and allOf from node, and a choice between one schema and null.
func schemaAt(root, node view.Value) schema {
	parts := []view.Value{node}
	for i := 0; i < len(parts) && i < maxSchemaHops; i++ {
		part := parts[i]
		if pointer, ok := strings.CutPrefix(part.Get("$ref").Text, "#"); ok {
			parts = append(parts, pointedAt(root, pointer))
		}
		parts = append(parts, part.Get("allOf").Parts...)
		options := slices.DeleteFunc(slices.Concat(part.Get("anyOf").Parts, part.Get("oneOf").Parts), func(option view.Value) bool {
			return option.Get("type").Text == "null"
		})
		if len(options) == 1 {
			parts = append(parts, options[0])
		}
	}
	return schema{root, parts}
}

// pointedAt follows the JSON Pointer in a URL's fragment.
func pointedAt(root view.Value, fragment string) view.Value {
	pointer, _ := url.PathUnescape(fragment) // a bad one leads to the root
	for _, token := range strings.Split(pointer, "/")[1:] {
		if i, err := strconv.Atoi(token); err == nil && root.IsList() && i >= 0 && i < len(root.Parts) {
			root = root.Parts[i]
			continue
		}
		root = root.Get(strings.NewReplacer("~1", "/", "~0", "~").Replace(token))
	}
	return root
}

// get returns a keyword's value from the first part that has one.
func (s schema) get(keyword string) view.Value {
	for _, part := range s.parts {
		if value := part.Get(keyword); !value.IsEmpty() {
			return value
		}
	}
	return view.Value{}
}

// number returns nil unless the keyword has a number.
func (s schema) number(keyword string) *float64 {
	if n, err := strconv.ParseFloat(s.get(keyword).Text, 64); err == nil {
		return &n
	}
	return nil
}

// kind returns the one type, null aside, that the schema allows, or "".
func (s schema) kind() string {
	declared := s.get("type")
	kinds := slices.DeleteFunc(slices.Clone(declared.Parts), func(kind view.Value) bool { return kind.Text == "null" })
	switch {
	case len(kinds) == 1:
		return kinds[0].Text
	case declared.IsEmpty() && !s.get("properties").IsEmpty():
		return "object"
	}
	return declared.Text
}

// choices returns the values that the schema lists, if each has a text of its own to be chosen by.
func (s schema) choices() []view.Value {
	listed := s.get("enum").Parts
	if only := s.get("const"); !only.IsEmpty() {
		listed = []view.Value{only}
	}
	var choices []view.Value
	for _, choice := range listed {
		switch {
		case choice.Text == "" || slices.ContainsFunc(choices, func(other view.Value) bool { return other.Text == choice.Text }):
			return nil
		case !choice.IsEmpty(): // null is had by leaving the argument out
			choices = append(choices, choice)
		}
	}
	return choices
}

func (s schema) items() schema { return schemaAt(s.root, s.get("items")) }

// A property is one member of an object's schema.
type property struct {
	name     string
	schema   schema
	required bool
}

// properties returns those of all the parts, in the order in which they were written.
func (s schema) properties() (found []property) {
	var required []string
	for _, part := range s.parts {
		for _, name := range part.Get("required").Parts {
			required = append(required, name.Text)
		}
	}
	for _, part := range s.parts {
		for _, member := range part.Get("properties").Parts {
			if !slices.ContainsFunc(found, func(p property) bool { return p.name == member.Name }) {
				found = append(found, property{member.Name, schemaAt(s.root, member), slices.Contains(required, member.Name)})
			}
		}
	}
	return found
}

// hint says what the schema's author did, and what else helps to fill it in.
func (s schema) hint() string {
	words := []string{cmp.Or(s.get("description").Text, s.get("title").Text)}
	for _, keyword := range []string{"format", "pattern", "default"} {
		if value := s.get(keyword).Text; value != "" {
			words = append(words, "("+keyword+": "+value+")")
		}
	}
	return strings.TrimSpace(strings.Join(words, " "))
}
