// Package schema holds a tool's arguments against its JSON Schema, as a lenient
// server would. It knows nothing of rides.
//
// It uses no validator library because what it decides is signed and replayed:
// which arguments pass, how they are mended, and the words of each complaint can
// never change, as a library's do between releases.
package schema

import (
	"errors"
	"fmt"
	"math/big"
	"net/url"
	"regexp"
	"regexp/syntax"
	"slices"
	"strconv"
	"strings"

	"go.starlark.net/starlark"

	"github.com/a2apark/a2apark/internal/script/stdlib"
)

// A Schema is a compiled JSON Schema. It never changes, and may be shared by goroutines.
type Schema struct {
	never bool // the schema false

	description string
	example     starlark.Value
	fallback    starlark.Value // its default
	types       []string
	choices     []starlark.Value // of enum or const

	bounds     []bound
	multipleOf starlark.Value
	sizes      map[string]int // by keyword
	pattern    *regexp.Regexp

	properties        []property
	patternProperties []property
	required          []string
	dependents        []property // each holds of the whole object if that property is there
	otherProperties   *Schema
	propertyNames     *Schema

	prefixItems     []*Schema
	items, contains *Schema
	uniqueItems     bool

	allOf, anyOf, oneOf        []*Schema // allOf takes in $ref
	not, when, then, otherwise *Schema
}

type property struct {
	name    string
	pattern *regexp.Regexp
	schema  *Schema
}

// A bound is a limit on a number.
type bound struct {
	keyword string
	written starlark.Value
	limit   *big.Rat
}

// Compile reads the schema of an object. An error names the place in it.
func Compile(text []byte) (*Schema, error) {
	root, err := stdlib.Decode(text)
	if err != nil {
		return nil, fmt.Errorf("it is not valid JSON: %s", strings.TrimPrefix(err.Error(), "jsontext: "))
	}
	root.Freeze()
	if field(root, "type") != starlark.String("object") {
		return nil, errors.New(`it must have "type": "object"`)
	}
	c := &compiler{root: root, done: map[*starlark.Dict]*Schema{}}
	schema := c.compile(root, "")
	sound := map[*Schema]bool{}
	for i := 0; c.err == nil && i < len(c.all); i++ {
		if c.all[i].loops(nil, sound) {
			return nil, errors.New("a $ref leads back to itself without passing through a property or an item")
		}
	}
	return schema, c.err
}

// field returns nil unless object is a dict that has the name.
func field(object starlark.Value, name string) starlark.Value {
	if dict, ok := object.(*starlark.Dict); ok {
		if value, found, _ := dict.Get(starlark.String(name)); found {
			return value
		}
	}
	return nil
}

type compiler struct {
	root starlark.Value
	done map[*starlark.Dict]*Schema
	all  []*Schema
	err  error // the first
}

func (c *compiler) refuse(place, want string, got starlark.Value) {
	if c.err == nil {
		c.err = fmt.Errorf("%s must be %s, not %s", strings.TrimPrefix(place, "/"), want, excerpt(got))
	}
}

func (c *compiler) compile(value starlark.Value, place string) *Schema {
	if allowed, ok := value.(starlark.Bool); ok {
		return &Schema{never: !bool(allowed)}
	}
	object, ok := value.(*starlark.Dict)
	if !ok {
		c.refuse(place, `a schema, such as {"type": "string"}`, value)
		return &Schema{}
	}
	if s := c.done[object]; s != nil {
		return s
	}
	s := &Schema{sizes: map[string]int{}}
	c.done[object], c.all = s, append(c.all, s)
	for key, value := range object.Entries() {
		keyword, _ := starlark.AsString(key)
		c.readValueKeyword(s, object, keyword, value, place+"/"+keyword)
		c.readSchemaKeyword(s, object, keyword, value, place+"/"+keyword)
	}
	if field(object, "nullable") == starlark.True && s.types != nil {
		s.types = append(s.types, "null")
	}
	return s
}

// readValueKeyword reads the keywords that hold no schema.
func (c *compiler) readValueKeyword(s *Schema, object *starlark.Dict, keyword string, value starlark.Value, place string) {
	switch keyword {
	case "description":
		s.description, _ = starlark.AsString(value)
	case "default":
		s.fallback = value
	case "examples":
		if list, ok := value.(*starlark.List); ok && list.Len() > 0 {
			s.example = list.Index(0)
		}
	case "type":
		if _, one := value.(starlark.String); one {
			value = starlark.NewList([]starlark.Value{value})
		}
		for _, name := range c.names(value, place) {
			if s.types = append(s.types, name); typeNames[name] == "" {
				c.refuse(place, "string, number, integer, boolean, array, object or null", starlark.String(name))
			}
		}
	case "enum":
		s.allow(c.list(value, place))
	case "const":
		s.allow([]starlark.Value{value})
	case "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum":
		c.readBound(s, object, keyword, value, place)
	case "multipleOf":
		if s.multipleOf = value; stdlib.Decimal(value) == nil || stdlib.Decimal(value).Sign() <= 0 {
			c.refuse(place, "a number above 0", value)
		}
	case "minLength", "maxLength", "minItems", "maxItems", "minProperties", "maxProperties", "minContains", "maxContains":
		size := stdlib.Decimal(value)
		if size == nil || !size.IsInt() || size.Sign() < 0 {
			c.refuse(place, "a whole number, 0 or more", value)
		} else if n, err := starlark.AsInt32(value); err == nil { // no call is large enough to meet a larger one
			s.sizes[keyword] = n
		}
	case "pattern":
		s.pattern = c.pattern(value, place)
	case "required":
		s.required = c.names(value, place)
	case "uniqueItems":
		s.uniqueItems = value == starlark.True
	}
}

// allow adds choices. With both enum and const, a value must be in each.
func (s *Schema) allow(choices []starlark.Value) {
	switch {
	case len(choices) == 0:
		s.never = true
	case s.choices == nil:
		s.choices = choices
	default:
		s.allOf = append(s.allOf, &Schema{choices: choices})
	}
}

func (c *compiler) readBound(s *Schema, object *starlark.Dict, keyword string, value starlark.Value, place string) {
	// In draft 4 and OpenAPI 3.0, exclusiveMinimum is a flag on minimum.
	if _, isFlag := value.(starlark.Bool); isFlag && strings.HasPrefix(keyword, "exclusive") {
		return
	}
	if exclusive := "exclusiveM" + keyword[1:]; field(object, exclusive) == starlark.True {
		keyword = exclusive
	}
	limit := stdlib.Decimal(value)
	if limit == nil {
		c.refuse(place, "a number", value)
	}
	s.bounds = append(s.bounds, bound{keyword, value, limit})
}

// readSchemaKeyword reads the keywords that hold schemas.
func (c *compiler) readSchemaKeyword(s *Schema, object *starlark.Dict, keyword string, value starlark.Value, place string) {
	single := map[string]**Schema{
		"additionalProperties": &s.otherProperties, "propertyNames": &s.propertyNames, "items": &s.items, "contains": &s.contains,
		"not": &s.not, "if": &s.when, "then": &s.then, "else": &s.otherwise,
	}
	several := map[string]*[]*Schema{"allOf": &s.allOf, "anyOf": &s.anyOf, "oneOf": &s.oneOf, "prefixItems": &s.prefixItems}
	// Before draft 2020-12, a list under items was the prefix, and additionalItems was the rest.
	if _, tuple := field(object, "items").(*starlark.List); tuple {
		several["items"], single["additionalItems"] = &s.prefixItems, &s.items
	}
	switch {
	case several[keyword] != nil:
		for i, item := range c.list(value, place) {
			*several[keyword] = append(*several[keyword], c.compile(item, place+"/"+strconv.Itoa(i)))
		}
	case single[keyword] != nil:
		*single[keyword] = c.compile(value, place)
	case keyword == "$ref":
		s.allOf = append(s.allOf, c.resolve(value, place))
	case keyword == "properties":
		s.properties = c.properties(value, place, false)
	case keyword == "patternProperties":
		for _, p := range c.properties(value, place, false) {
			p.pattern = c.pattern(starlark.String(p.name), place)
			s.patternProperties = append(s.patternProperties, p)
		}
	case keyword == "dependentRequired" || keyword == "dependentSchemas" || keyword == "dependencies":
		s.dependents = append(s.dependents, c.properties(value, place, true)...)
	}
}

func (c *compiler) list(value starlark.Value, place string) []starlark.Value {
	list, ok := value.(*starlark.List)
	if !ok {
		c.refuse(place, "a list", value)
		return nil
	}
	return slices.Collect(list.Elements())
}

func (c *compiler) names(value starlark.Value, place string) []string {
	var names []string
	for _, item := range c.list(value, place) {
		name, ok := starlark.AsString(item)
		if !ok {
			c.refuse(place, "a list of names", value)
		}
		names = append(names, name)
	}
	return names
}

func (c *compiler) properties(value starlark.Value, place string, namesAllowed bool) []property {
	object, ok := value.(*starlark.Dict)
	if !ok {
		c.refuse(place, "an object", value)
		return nil
	}
	var properties []property
	for key, item := range object.Entries() {
		name, _ := starlark.AsString(key)
		if _, isList := item.(*starlark.List); isList && namesAllowed {
			properties = append(properties, property{name: name, schema: &Schema{required: c.names(item, place+"/"+name)}})
		} else {
			properties = append(properties, property{name: name, schema: c.compile(item, place+"/"+name)})
		}
	}
	return properties
}

var unicodeEscape = regexp.MustCompile(`\\u([0-9A-Fa-f]{4})|\\.`)

// pattern returns nil for one that is sound in JavaScript and beyond RE2.
func (c *compiler) pattern(value starlark.Value, place string) *regexp.Regexp {
	source, ok := starlark.AsString(value)
	pattern, err := regexp.Compile(unicodeEscape.ReplaceAllStringFunc(source, func(escape string) string {
		if len(escape) == len(`\u0000`) {
			return `\x{` + escape[2:] + `}`
		}
		return escape
	}))
	if malformed, _ := errors.AsType[*syntax.Error](err); !ok || malformed != nil && (malformed.Code == syntax.ErrMissingParen || malformed.Code == syntax.ErrUnexpectedParen) {
		c.refuse(place, "a regular expression", value)
	}
	return pattern
}

func (c *compiler) resolve(value starlark.Value, place string) *Schema {
	reference, _ := starlark.AsString(value)
	id, _ := starlark.AsString(field(c.root, "$id"))
	document, fragment, _ := strings.Cut(reference, "#")
	fragment, err := url.PathUnescape(fragment)
	var target starlark.Value
	switch {
	case err != nil || reference == "" || document != "" && document != id:
	case fragment == "" || fragment[0] == '/':
		target = follow(c.root, fragment)
	default:
		target = anchored(c.root, fragment)
	}
	if target == nil {
		c.refuse(place, `a place within the schema, such as "#/$defs/item"`, value)
		return &Schema{}
	}
	return c.compile(target, fragment)
}

// follow returns what a JSON Pointer names, or nil.
func follow(value starlark.Value, pointer string) starlark.Value {
	for _, name := range strings.Split(pointer, "/")[1:] {
		list, isList := value.(*starlark.List)
		if i, err := strconv.Atoi(name); isList && err == nil && 0 <= i && i < list.Len() {
			value = list.Index(i)
		} else {
			value = field(value, strings.NewReplacer("~1", "/", "~0", "~").Replace(name))
		}
	}
	return value
}

func anchored(value starlark.Value, anchor string) starlark.Value {
	if field(value, "$anchor") == starlark.String(anchor) || field(value, "$id") == starlark.String("#"+anchor) {
		return value
	}
	var inner []starlark.Value
	switch value := value.(type) {
	case *starlark.List:
		inner = slices.Collect(value.Elements())
	case *starlark.Dict:
		for _, item := range value.Entries() {
			inner = append(inner, item)
		}
	}
	for _, item := range inner {
		if found := anchored(item, anchor); found != nil {
			return found
		}
	}
	return nil
}

// loops tells whether checking one value could come back to a schema on the path.
func (s *Schema) loops(path []*Schema, sound map[*Schema]bool) bool {
	if s == nil || sound[s] {
		return false
	}
	if slices.Contains(path, s) {
		return true
	}
	inPlace := slices.Concat(s.allOf, s.anyOf, s.oneOf, []*Schema{s.not, s.when, s.then, s.otherwise})
	for _, dependent := range s.dependents {
		inPlace = append(inPlace, dependent.schema)
	}
	sound[s] = !slices.ContainsFunc(inPlace, func(inner *Schema) bool { return inner.loops(append(path, s), sound) })
	return !sound[s]
}
