package api

import (
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/google/go-cmp/cmp"
	"github.com/google/jsonschema-go/jsonschema"
)

type response struct {
	Ref     string `json:"$ref"`
	Content map[string]struct{ Schema *jsonschema.Schema }
}

type document struct {
	Paths      map[string]map[string]struct{ Responses map[string]response }
	Components struct {
		Responses map[string]response
		Schemas   map[string]*jsonschema.Schema
	}
}

// closedDocument is the description with every object closed, so that a field
// which it leaves out is a failure too.
func closedDocument(t *testing.T) (d document) {
	text := strings.NewReplacer(`#/components/schemas/`, `#/$defs/`, `"properties":`, `"additionalProperties": false, "properties":`).Replace(string(description))
	if err := json.Unmarshal([]byte(text), &d, json.MatchCaseInsensitiveNames(true)); err != nil {
		t.Fatal(err)
	}
	return d
}

var resolved sync.Map

// CheckReply fails unless the description has that status for the route, and the body fits it.
func CheckReply(t *testing.T, pattern string, status int, body any) {
	t.Helper()
	method, path, isRoute := strings.Cut(pattern, " ")
	if !isRoute {
		return
	}
	key := pattern + " " + strconv.Itoa(status)
	schema, known := resolved.Load(key)
	if !known {
		d := closedDocument(t)
		described, ok := d.Paths[path][strings.ToLower(method)].Responses[strconv.Itoa(status)]
		if !ok {
			t.Fatalf("openapi.json lacks %s", key)
		}
		if described.Ref != "" {
			described = d.Components.Responses[strings.TrimPrefix(described.Ref, "#/components/responses/")]
		}
		root := described.Content["application/json"].Schema
		root.Defs = d.Components.Schemas
		var err error
		schema, err = root.Resolve(nil)
		if err != nil {
			t.Fatal(err)
		}
		resolved.Store(key, schema)
	}
	if err := schema.(*jsonschema.Resolved).Validate(body); err != nil {
		t.Errorf("%s breaks openapi.json: %v", key, err)
	}
}

func TestTheDescriptionHasExactlyTheRoutes(t *testing.T) {
	var served, described []string
	for _, route := range routes() {
		served = append(served, route.pattern+" "+strconv.Itoa(route.status))
	}
	for path, operations := range closedDocument(t).Paths {
		for method, operation := range operations {
			for status := range operation.Responses {
				if status[0] == '2' {
					described = append(described, strings.ToUpper(method)+" "+path+" "+status)
				}
			}
		}
	}
	if diff := cmp.Diff(slices.Sorted(slices.Values(served)), slices.Sorted(slices.Values(described))); diff != "" {
		t.Errorf("(-served +described):\n%s", diff)
	}
}
