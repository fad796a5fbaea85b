package schema

import (
	"cmp"
	"math"
	"slices"

	"github.com/google/jsonschema-go/jsonschema"
	"go.starlark.net/starlark"

	"github.com/a2apark/a2apark/internal/script"
)

// flat sees through the wrappers that generators write: a $ref or allOf of one
// part, and a choice between one schema and null.
func (s *Schema) flat() *Schema {
	inner := slices.DeleteFunc(slices.Concat(s.allOf, s.anyOf, s.oneOf), func(part *Schema) bool { return slices.Equal(part.types, []string{"null"}) })
	if len(inner) != 1 || s.properties != nil || s.types != nil && !slices.Equal(s.types, []string{"object"}) {
		return s
	}
	flat := *inner[0].flat()
	flat.description, flat.example, flat.fallback = cmp.Or(s.description, flat.description), cmp.Or(s.example, flat.example), cmp.Or(s.fallback, flat.fallback)
	return &flat
}

// kind returns the one type that a value other than null must have, or "".
func (s *Schema) kind() string {
	types := slices.Clone(s.types)
	if types == nil {
		for _, choice := range s.choices {
			types = append(types, typeOf(choice))
		}
	}
	if types = slices.Compact(slices.DeleteFunc(types, func(kind string) bool { return kind == "null" })); len(types) == 1 {
		return types[0]
	}
	return ""
}

// Names lists the top-level properties, wherever the schema declares them.
func (s *Schema) Names() []string {
	var names []string
	for _, p := range s.topProperties(map[*Schema]bool{}) {
		if !slices.Contains(names, p.name) {
			names = append(names, p.name)
		}
	}
	return names
}

func (s *Schema) topProperties(seen map[*Schema]bool) []property {
	if s == nil || seen[s] {
		return nil
	}
	seen[s] = true
	properties := slices.Clone(s.properties)
	for _, part := range slices.Concat(s.allOf, s.anyOf, s.oneOf, []*Schema{s.then, s.otherwise}) {
		properties = append(properties, part.topProperties(seen)...)
	}
	return properties
}

// Outline returns as much of the schema as a form can show.
func (s *Schema) Outline() *jsonschema.Schema {
	outline := &jsonschema.Schema{Type: "object", Properties: map[string]*jsonschema.Schema{}, PropertyOrder: s.Names()}
	for _, p := range slices.Backward(s.topProperties(map[*Schema]bool{})) {
		outline.Properties[p.name] = p.schema.flat().outline(true)
	}
	outline.Required = slices.DeleteFunc(slices.Clone(s.flat().required), func(name string) bool { return outline.Properties[name] == nil })
	return outline
}

func (s *Schema) outline(withItems bool) *jsonschema.Schema {
	outline := &jsonschema.Schema{Type: s.kind(), Description: s.description}
	for _, choice := range s.choices {
		if text, ok := choice.(starlark.String); ok && outline.Type == "string" {
			outline.Enum = append(outline.Enum, string(text))
		}
	}
	for _, b := range s.bounds {
		limit, _ := b.limit.Float64()
		*map[string]**float64{
			"minimum": &outline.Minimum, "maximum": &outline.Maximum, "exclusiveMinimum": &outline.ExclusiveMinimum, "exclusiveMaximum": &outline.ExclusiveMaximum,
		}[b.keyword] = &limit
	}
	if outline.Type == "array" {
		if outline.Items = new(jsonschema.Schema); withItems && s.items != nil {
			outline.Items = s.items.flat().outline(false)
		}
	}
	return outline
}

// A Chooser steers Sample. It is asked about each plain value, with its type,
// the choices if there are any, and a value that would do.
type Chooser func(kind string, choices []starlark.Value, usual starlark.Value) starlark.Value

// Sample returns arguments that show the form: those that are required, or all
// of them. They fit a plain schema, and may miss one with patterns or conditions.
func (s *Schema) Sample(all bool, choose Chooser) *starlark.Dict {
	room := 500
	return s.flat().sampleObject(all, choose, 0, &room)
}

const sampleDepth = 4

func (s *Schema) sampleObject(all bool, choose Chooser, depth int, room *int) *starlark.Dict {
	object := new(starlark.Dict)
	for _, p := range s.properties {
		if *room--; *room > 0 && depth < sampleDepth && (all || slices.Contains(s.required, p.name)) {
			_ = object.SetKey(starlark.String(p.name), p.schema.sample(all, choose, depth+1, room)) // a string is a sound key
		}
	}
	return object
}

func (s *Schema) sample(all bool, choose Chooser, depth int, room *int) starlark.Value {
	s = s.flat()
	if alternatives := slices.Concat(s.anyOf, s.oneOf); s.types == nil && alternatives != nil {
		s = alternatives[0].flat()
	}
	var usual starlark.Value
	switch kind := s.kind(); {
	case s.example != nil:
		usual = s.example
	case s.choices != nil:
		usual = s.choices[0]
	case kind == "object":
		return s.sampleObject(all, choose, depth, room)
	case kind == "array" && s.ofItem(0) != nil && depth < sampleDepth:
		return starlark.NewList([]starlark.Value{s.ofItem(0).sample(all, choose, depth+1, room)})
	case kind == "array":
		return starlark.NewList(nil)
	case kind == "boolean":
		usual = starlark.False
	case kind == "number" || kind == "integer":
		usual = s.sampleNumber()
	default:
		usual = starlark.String("text")
	}
	if choose == nil {
		return usual
	}
	return choose(typeOf(usual), s.choices, usual)
}

func (s *Schema) sampleNumber() starlark.Value {
	n := 1.0
	for _, b := range s.bounds {
		switch limit, _ := b.limit.Float64(); b.keyword {
		case "minimum":
			n = max(n, limit)
		case "maximum":
			n = min(n, limit)
		case "exclusiveMinimum":
			n = max(n, math.Floor(limit)+1)
		case "exclusiveMaximum":
			n = min(n, math.Ceil(limit)-1)
		}
	}
	return script.Number(n)
}
