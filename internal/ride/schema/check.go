package schema

import (
	"fmt"
	"math/big"
	"slices"
	"strings"
	"unicode/utf8"

	"go.starlark.net/starlark"

	"github.com/a2apark/a2apark/internal/script"
	"github.com/a2apark/a2apark/internal/script/stdlib"
)

var typeNames = map[string]string{
	"string": "a string", "number": "a number", "integer": "an integer", "boolean": "true or false",
	"array": "an array", "object": "an object", "null": "null",
}

const (
	mostProblems = 5
	// mostWork stops alternatives within alternatives, whose cost can double at each level.
	mostWork = 500_000
)

// A checker holds one call's arguments against a schema.
type checker struct{ work int }

// A problem is a sentence about a place in the arguments, which is "" for the whole.
type problem struct {
	place, sentence string
	wrongType       bool
}

func (p problem) String() string {
	if p.place == "" {
		return "the arguments " + p.sentence
	}
	return p.place + " " + p.sentence
}

func complain(place, format string, args ...any) []problem {
	return []problem{{place: place, sentence: fmt.Sprintf(format, args...)}}
}

func (c *checker) fits(s *Schema, value starlark.Value) bool { return c.check(s, value, "") == nil }

func (c *checker) check(s *Schema, value starlark.Value, place string) []problem {
	if s == nil {
		return nil
	}
	if c.work++; c.work > mostWork || s.never {
		return complain(place, "is not allowed")
	}
	if !s.takes(value) {
		return wrongType(place, s.types, value)
	}
	var problems []problem
	if s.choices != nil {
		key := keyOf(value)
		if c.work += len(s.choices) / 16; !slices.ContainsFunc(s.choices, func(choice starlark.Value) bool { return keyOf(choice) == key }) {
			problems = complain(place, "must be one of %s, not %s", listed(s.choices), excerpt(value))
		}
	}
	switch value := value.(type) {
	case starlark.Int, starlark.Float:
		problems = append(problems, s.checkNumber(value, place)...)
	case starlark.String:
		problems = append(problems, s.checkSize("Length", "character", utf8.RuneCountInString(string(value)), place)...)
		if s.pattern != nil && !s.pattern.MatchString(string(value)) {
			problems = append(problems, complain(place, "must match the pattern %.200s", s.pattern)...)
		}
	case *starlark.List:
		problems = append(problems, c.checkArray(s, value, place)...)
	case *starlark.Dict:
		problems = append(problems, c.checkObject(s, value, place)...)
	}
	problems = append(problems, c.checkParts(s, value, place)...)
	return problems[:min(len(problems), mostProblems)]
}

// takes looks only at the type.
func (s *Schema) takes(value starlark.Value) bool {
	kind := typeOf(value)
	return s.types == nil || slices.Contains(s.types, kind) || kind == "integer" && slices.Contains(s.types, "number")
}

func typeOf(value starlark.Value) string {
	switch value := value.(type) {
	case starlark.String:
		return "string"
	case starlark.Bool:
		return "boolean"
	case starlark.Int:
		return "integer"
	case starlark.Float:
		if stdlib.Decimal(value).IsInt() {
			return "integer"
		}
		return "number"
	case *starlark.List:
		return "array"
	case *starlark.Dict:
		return "object"
	}
	return "null"
}

func wrongType(place string, types []string, value starlark.Value) []problem {
	var names []string
	for _, kind := range types {
		if !slices.Contains(names, typeNames[kind]) {
			names = append(names, typeNames[kind])
		}
	}
	return []problem{{place, fmt.Sprintf("must be %s, not %s", strings.Join(names, " or "), excerpt(value)), true}}
}

func (s *Schema) checkNumber(value starlark.Value, place string) (problems []problem) {
	if s.bounds == nil && s.multipleOf == nil {
		return nil
	}
	n := stdlib.Decimal(value)
	for _, b := range s.bounds {
		switch order := n.Cmp(b.limit); {
		case b.keyword == "minimum" && order < 0:
			problems = append(problems, complain(place, "must be at least %s", excerpt(b.written))...)
		case b.keyword == "maximum" && order > 0:
			problems = append(problems, complain(place, "must be at most %s", excerpt(b.written))...)
		case b.keyword == "exclusiveMinimum" && order <= 0:
			problems = append(problems, complain(place, "must be greater than %s", excerpt(b.written))...)
		case b.keyword == "exclusiveMaximum" && order >= 0:
			problems = append(problems, complain(place, "must be less than %s", excerpt(b.written))...)
		}
	}
	if s.multipleOf != nil && !new(big.Rat).Quo(n, stdlib.Decimal(s.multipleOf)).IsInt() {
		problems = append(problems, complain(place, "must be a multiple of %s", excerpt(s.multipleOf))...)
	}
	return problems
}

// checkSize checks the keywords "min" + measure and "max" + measure.
func (s *Schema) checkSize(measure, noun string, size int, place string) []problem {
	if len(s.sizes) == 0 {
		return nil
	}
	counted := func(n int) string {
		if n == 1 {
			return "1 " + noun
		}
		return fmt.Sprintf("%d %ss", n, noun)
	}
	if least := s.sizes["min"+measure]; size < least {
		return complain(place, "must have at least %s", counted(least))
	}
	if most, limited := s.sizes["max"+measure]; limited && size > most {
		return complain(place, "must have at most %s", counted(most))
	}
	return nil
}

func (s *Schema) ofItem(i int) *Schema {
	if i < len(s.prefixItems) {
		return s.prefixItems[i]
	}
	return s.items
}

func (c *checker) checkArray(s *Schema, list *starlark.List, place string) []problem {
	problems := s.checkSize("Items", "item", list.Len(), place)
	seen, matching := map[string]bool{}, 0
	for i := 0; i < list.Len() && len(problems) < mostProblems; i++ {
		item, at := list.Index(i), fmt.Sprintf("%s[%d]", place, i)
		problems = append(problems, c.check(s.ofItem(i), item, at)...)
		if s.uniqueItems {
			key := keyOf(item)
			if seen[key] {
				problems = append(problems, complain(at, "repeats an earlier item")...)
			}
			seen[key] = true
		}
		if s.contains != nil && c.fits(s.contains, item) {
			matching++
		}
	}
	if s.contains == nil {
		return problems
	}
	if _, given := s.sizes["minContains"]; !given && matching == 0 {
		return append(problems, complain(place, "must have at least 1 matching item")...)
	}
	return append(problems, s.checkSize("Contains", "matching item", matching, place)...)
}

// ofProperty returns the schemas that hold of one property.
func (s *Schema) ofProperty(name string) []*Schema {
	var schemas []*Schema
	if i := slices.IndexFunc(s.properties, func(p property) bool { return p.name == name }); i >= 0 {
		schemas = append(schemas, s.properties[i].schema)
	}
	mayMatch := false // a pattern that is not enforced
	for _, p := range s.patternProperties {
		if mayMatch = mayMatch || p.pattern == nil; p.pattern != nil && p.pattern.MatchString(name) {
			schemas = append(schemas, p.schema)
		}
	}
	if schemas == nil && !mayMatch && s.otherProperties != nil {
		return []*Schema{s.otherProperties}
	}
	return schemas
}

func within(place, name string) string {
	return strings.TrimPrefix(fmt.Sprintf("%s.%.60s", place, name), ".")
}

func (c *checker) checkObject(s *Schema, object *starlark.Dict, place string) []problem {
	problems := s.checkSize("Properties", "field", object.Len(), place)
	for _, name := range s.required {
		if field(object, name) == nil {
			problems = append(problems, complain(within(place, name), "is required")...)
		}
	}
	for key, value := range object.Entries() {
		name, _ := starlark.AsString(key)
		if !c.fits(s.propertyNames, key) {
			problems = append(problems, complain(within(place, name), "is not allowed")...)
		}
		for _, inner := range s.ofProperty(name) {
			problems = append(problems, c.check(inner, value, within(place, name))...)
		}
	}
	for _, dependent := range s.dependents {
		if field(object, dependent.name) != nil {
			problems = append(problems, c.check(dependent.schema, object, place)...)
		}
	}
	return problems
}

// checkParts checks the schemas that hold of the same value.
func (c *checker) checkParts(s *Schema, value starlark.Value, place string) (problems []problem) {
	for _, part := range s.allOf {
		problems = append(problems, c.check(part, value, place)...)
	}
	_, nearest := c.checkAlternatives(s.anyOf, value, place)
	problems = append(problems, nearest...)
	fitting, nearest := c.checkAlternatives(s.oneOf, value, place)
	if problems = append(problems, nearest...); fitting > 1 {
		problems = append(problems, complain(place, "must match exactly one of the allowed forms, and not %d", fitting)...)
	}
	if s.not != nil && c.fits(s.not, value) {
		problems = append(problems, complain(place, "may not be %s", excerpt(value))...)
	}
	if s.when == nil {
		return problems
	}
	if c.fits(s.when, value) {
		return append(problems, c.check(s.then, value, place)...)
	}
	return append(problems, c.check(s.otherwise, value, place)...)
}

// checkAlternatives counts those that fit. If none does, it gives the problems
// of the one that was most likely meant: of the right type, and with fewest.
func (c *checker) checkAlternatives(alternatives []*Schema, value starlark.Value, place string) (fitting int, nearest []problem) {
	var types []string
	for _, alternative := range alternatives {
		switch problems := c.check(alternative, value, place); {
		case problems == nil:
			fitting++
		case problems[0].wrongType && problems[0].place == place:
			types = append(types, alternative.flat().types...)
		case nearest == nil || len(problems) < len(nearest):
			nearest = problems
		}
	}
	switch {
	case fitting > 0 || alternatives == nil:
		return fitting, nil
	case nearest != nil:
		return 0, nearest
	case types == nil:
		return 0, complain(place, "must match one of the allowed forms")
	}
	return 0, wrongType(place, types, value)
}

// keyOf returns the same text for two values just when they are the same JSON value.
func keyOf(value starlark.Value) string {
	var parts []string
	switch value := value.(type) {
	case *starlark.List:
		for item := range value.Elements() {
			parts = append(parts, keyOf(item))
		}
		return "[" + strings.Join(parts, ",") + "]"
	case *starlark.Dict:
		for key, item := range value.Entries() {
			parts = append(parts, keyOf(key)+":"+keyOf(item))
		}
		slices.Sort(parts)
		return "{" + strings.Join(parts, ",") + "}"
	}
	return value.String()
}

// excerpt quotes the start of a JSON value.
func excerpt(value starlark.Value) string {
	const most = 60
	text, _ := stdlib.Encoder{Limit: script.MaxTextBytes}.Append(nil, value) // it came from JSON of less than that
	if len(text) > most {
		return strings.ToValidUTF8(string(text[:most]), "") + "…"
	}
	return string(text)
}

func listed(choices []starlark.Value) string {
	const most = 20
	var texts []string
	for _, choice := range choices[:min(len(choices), most)] {
		texts = append(texts, excerpt(choice))
	}
	if len(choices) > most {
		texts = append(texts, "…")
	}
	return strings.Join(texts, ", ")
}
