package study

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/jsonschema-go/jsonschema"
	lru "github.com/hashicorp/golang-lru/v2"
)

// Schemas checks answers, and remembers the schemas that it has compiled:
// compiling costs far more than checking, and the stages of a round share a few.
type Schemas struct {
	compiled *lru.Cache[string, *jsonschema.Resolved]
}

// NewSchemas is for a caller that may have no Study, which has its own.
func NewSchemas() *Schemas {
	compiled, _ := lru.New[string, *jsonschema.Resolved](256) // only a size below 1 fails
	return &Schemas{compiled}
}

// Fits returns an error if the JSON text value does not fit a stage's schema.
// The error's wording is not stable, so it must never reach a prompt.
func (s *Schemas) Fits(schema, value jsontext.Value) error {
	resolved, err := s.compile(schema)
	if err != nil {
		return err
	}
	var instance any
	if err := json.Unmarshal(value, &instance); err != nil {
		return err
	}
	return resolved.Validate(instance)
}

// compile gives the resolver no loader, so a $ref can reach nothing outside the schema.
func (s *Schemas) compile(text jsontext.Value) (*jsonschema.Resolved, error) {
	if resolved, ok := s.compiled.Get(string(text)); ok {
		return resolved, nil
	}
	var schema jsonschema.Schema
	if err := json.Unmarshal(Written(text), &schema); err != nil {
		return nil, fmt.Errorf("not a JSON Schema: %w", err)
	}
	resolved, err := schema.Resolve(nil)
	if err != nil {
		return nil, fmt.Errorf("not a usable JSON Schema: %w", err)
	}
	s.compiled.Add(string(text), resolved)
	return resolved, nil
}

// schemaFields checks a stage's schema, and returns its top-level fields, sorted.
func (s *Schemas) schemaFields(text []byte) ([]string, error) {
	resolved, err := s.compile(text)
	if err != nil {
		return nil, err
	}
	schema := resolved.Schema()
	if schema.Type != "object" {
		return nil, errors.New("an answer must be an object; build the schema with fields(...)")
	}
	return slices.Sorted(maps.Keys(schema.Properties)), checkSpelling(schema)
}

// checkSpelling finds what a validator lets pass: an unknown keyword checks
// nothing, and an unknown type refuses every answer after it has been paid for.
func checkSpelling(schema *jsonschema.Schema) error {
	if schema == nil {
		return nil
	}
	if unknown := slices.Sorted(maps.Keys(schema.Extra)); len(unknown) > 0 {
		return fmt.Errorf("%q is not a JSON Schema keyword", unknown[0])
	}
	types := []string{"array", "boolean", "integer", "null", "number", "object", "string"}
	for _, name := range append([]string{schema.Type}, schema.Types...) {
		if name != "" && !slices.Contains(types, name) {
			return fmt.Errorf("%q is not a type; the types are %s", name, strings.Join(types, ", "))
		}
	}
	inner := slices.Concat([]*jsonschema.Schema{schema.Items, schema.AdditionalProperties}, schema.AnyOf, schema.OneOf, schema.AllOf)
	for _, name := range slices.Sorted(maps.Keys(schema.Properties)) {
		inner = append(inner, schema.Properties[name])
	}
	for _, part := range inner {
		if err := checkSpelling(part); err != nil {
			return err
		}
	}
	return nil
}
