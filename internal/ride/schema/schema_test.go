package schema_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/google/jsonschema-go/jsonschema"

	"github.com/a2apark/a2apark/internal/must"
	"github.com/a2apark/a2apark/internal/ride/schema"
	"github.com/a2apark/a2apark/internal/script"
)

func around(property string) []byte {
	return []byte(`{"type":"object","properties":{"x":` + property + `},"$defs":{"a/b":{"$anchor":"item","type":"object","properties":{"n":{"type":"integer","default":1},"next":{"$ref":"#item"}}}}}`)
}

func outcome(reading schema.Reading) string {
	if reading.Arguments == nil {
		return reading.Complaint
	}
	return string(must.Get(script.AppendJSON(nil, reading.Arguments)))
}

// These answers are in signed traces, so none may change.
func TestArgumentsAreMendedOrAnswered(t *testing.T) {
	for _, c := range [][3]string{
		{`{"type":"number"}`, `"25"`, `{"x":25}`},
		{`{"type":"boolean"}`, `" True"`, `{"x":true}`},
		{`{"type":"array","items":{"type":"integer"}}`, `"[1, \"2\"]"`, `{"x":[1,2]}`},
		{`{"type":["string","integer"]}`, `"25"`, `{"x":"25"}`},
		{`{"type":"string"}`, `null`, `{}`},
		{`{"type":"string","default":"d"}`, `null`, `{"x":"d"}`},
		{`{"type":"string","nullable":true}`, `null`, `{"x":null}`},
		{`{"anyOf":[{"type":"integer"},{"type":"null"}]}`, `"7"`, `{"x":7}`},
		{`{"anyOf":[{"$ref":"#/$defs/a~1b"},{"type":"null"}]}`, `{"next":{"n":"5"}}`, `{"x":{"next":{"n":5},"n":1}}`},
		{`{"type":"string","pattern":"^(?!\\.)a$"}`, `"b"`, `{"x":"b"}`},
		{`{"type":"string","format":"email"}`, `"b"`, `{"x":"b"}`},
		{`{"multipleOf":0.01}`, `19.99`, `{"x":19.99}`},
		{`{"enum":[{"a":1,"b":2}]}`, `{"b":2.0,"a":1}`, `{"x":{"b":2,"a":1}}`},

		{`{"type":"string"}`, `1042`, `x must be a string, not 1042`},
		{`{"type":"integer"}`, `"1.5"`, `x must be an integer, not "1.5"`},
		{`{"type":"boolean"}`, `"` + strings.Repeat("é", 40) + `"`, `x must be true or false, not "` + strings.Repeat("é", 29) + `…`},
		{`{"anyOf":[{"type":"array"},{"type":"object"},{"type":"null"}]}`, `1`, `x must be an array or an object or null, not 1`},
		{`{"anyOf":[{"type":"null"},{"type":"number","minimum":1}]}`, `0`, `x must be at least 1`},
		{`{"oneOf":[{"type":"number"},{"type":"integer"}]}`, `1`, `x must match exactly one of the allowed forms, and not 2`},
		{`{"enum":["a","b"]}`, `"A"`, `x must be one of "a", "b", not "A"`},
		{`{"maximum":1.5,"exclusiveMaximum":2,"multipleOf":3}`, `2`, `x must be at most 1.5; x must be less than 2; x must be a multiple of 3`},
		{`{"minimum":0,"exclusiveMinimum":true}`, `0`, `x must be greater than 0`},
		{`{"maxLength":1,"pattern":"^\\u0041"}`, `"éé"`, `x must have at most 1 character; x must match the pattern ^\x{0041}`},
		{`{"minItems":3,"uniqueItems":true,"contains":{"const":2}}`, `[1,1.0]`, `x must have at least 3 items; x[1] repeats an earlier item; x must have at least 1 matching item`},
		{`{"items":[{"type":"string"}],"additionalItems":false}`, `["a","b"]`, `x[1] is not allowed`},
		{`{"items":{"required":["sku"],"additionalProperties":false}}`, `[{"SKU":1}]`, `x[0].sku is required; x[0].SKU is not allowed`},
		{`{"dependentRequired":{"a":["b"]},"maxProperties":0}`, `{"a":1}`, `x must have at most 0 fields; x.b is required`},
		{`{"if":{"const":1},"then":{"not":{}}}`, `1`, `x may not be 1`},
		{`{"items":{"type":"null"}}`, `[1,2,3,4,5,6]`, `x[0] must be null, not 1; x[1] must be null, not 2; x[2] must be null, not 3; x[3] must be null, not 4; x[4] must be null, not 5`},
		{`{"anyOf":[{"items":{"$ref":"#/properties/x"},"maxItems":0},{"items":{"$ref":"#/properties/x"}}]}`, strings.Repeat("[", 30) + strings.Repeat("]", 30), `the arguments are too complex`},
	} {
		if got := outcome(must.Get(schema.Compile(around(c[0]))).Read([]byte(`{"x":` + c[1] + `}`))); got != c[2] {
			t.Errorf("%s under %s gives\n     %s\nwant %s", c[1], c[0], got, c[2])
		}
	}
	for sent, want := range map[string]string{
		`null`: `{}`, `""`: `{}`, `"{\"x\":1}"`: `{"x":1}`, `"{\"x\":"`: "the arguments are not valid JSON", `[1]`: "the arguments must be an object, not [1]",
	} {
		if got := outcome(must.Get(schema.Compile(around(`{}`))).Read([]byte(sent))); got != want {
			t.Errorf("the arguments %s give %s, want %s", sent, got, want)
		}
	}
}

func TestABadSchemaIsRefusedWithItsPlace(t *testing.T) {
	for property, want := range map[string]string{
		`{"type":"str"}`:                        `properties/x/type must be string, number, integer, boolean, array, object or null, not "str"`,
		`"string"`:                              `properties/x must be a schema, such as {"type": "string"}, not "string"`,
		`{"required":true}`:                     `properties/x/required must be a list, not true`,
		`{"anyOf":[{"minimum":"1"}]}`:           `properties/x/anyOf/0/minimum must be a number, not "1"`,
		`{"pattern":"(a"}`:                      `properties/x/pattern must be a regular expression, not "(a"`,
		`{"$ref":"#/$defs/none"}`:               `properties/x/$ref must be a place within the schema`,
		`{"$ref":"https://example.com/s"}`:      `properties/x/$ref must be a place within the schema`,
		`{"allOf":[{"$ref":"#/properties/x"}]}`: `a $ref leads back to itself`,
		`{`:                                     `it is not valid JSON`,
	} {
		if _, err := schema.Compile(around(property)); !strings.HasPrefix(fmt.Sprint(err), want) {
			t.Errorf("%s gives %v, want %s", property, err, want)
		}
	}
}

// generator draws schemas and values that mending leaves alone: no null, and no string that is JSON.
type generator struct{ *rand.Rand }

func (g generator) pick(choices ...any) any { return choices[g.IntN(len(choices))] }

func (g generator) value(depth int) any {
	switch kind := g.IntN(4); {
	case depth == 0 || kind < 2:
		return g.pick(0, 1, 2, 6, -1, 1.5, "", "a", "ab", "éb", true, false)
	case kind == 2:
		return []any{g.value(depth - 1), g.value(depth - 1), g.value(0)}[:g.IntN(4)]
	}
	object := map[string]any{}
	for range g.IntN(3) {
		object[fmt.Sprint(g.pick("a", "b", "ab"))] = g.value(depth - 1)
	}
	return object
}

func (g generator) schema(depth int) any {
	s := map[string]any{}
	for range 1 + g.IntN(3) {
		switch kind := g.IntN(8 + 5*min(depth, 1)); kind {
		case 0:
			s["type"] = g.pick("string", "number", "integer", "boolean", "array", "object", []any{"string", "array"})
		case 1:
			s["enum"] = []any{g.value(1), g.value(0), g.value(0)}
		case 2:
			s[fmt.Sprint(g.pick("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"))] = g.pick(1, 1.5, 2)
		case 3:
			s[fmt.Sprint(g.pick("min", "max"), "", g.pick("Length", "Items", "Properties", "Contains"))] = g.IntN(3)
		case 4:
			s["pattern"] = g.pick("^a", "b$")
		case 5:
			s["required"] = []any{g.pick("a", "b")}
		case 6:
			s["uniqueItems"] = true
		case 7:
			s["dependentRequired"] = map[string]any{"a": []any{"b"}}
		case 8, 9:
			s[fmt.Sprint(g.pick("items", "contains", "additionalProperties", "propertyNames", "not", "if", "then", "else"))] = g.schema(depth - 1)
		case 10, 11:
			s[fmt.Sprint(g.pick("allOf", "anyOf", "oneOf", "prefixItems"))] = []any{g.schema(depth - 1), g.schema(depth - 1)}
		default:
			s[fmt.Sprint(g.pick("properties", "patternProperties", "dependentSchemas"))] = map[string]any{"a": g.schema(depth - 1)}
		}
	}
	return s
}

func TestItAgreesWithTheValidatorOfTheMCPSDK(t *testing.T) {
	g := generator{rand.New(rand.NewPCG(1, 2))}
	verdicts := map[bool]int{}
	for range 500 {
		text := around(string(must.Get(json.Marshal(g.schema(2), json.Deterministic(true)))))
		var theirs jsonschema.Schema
		must.OK(t, json.Unmarshal(text, &theirs))
		ours, resolved := must.Get(schema.Compile(text)), must.Get(theirs.Resolve(nil))
		for range 8 {
			sent := must.Get(json.Marshal(map[string]any{"x": g.value(2)}, json.Deterministic(true)))
			var instance any
			must.OK(t, json.Unmarshal(sent, &instance))
			reading, err := ours.Read(sent), resolved.Validate(instance)
			if verdicts[err == nil]++; (reading.Arguments != nil) != (err == nil) {
				t.Fatalf("%s under %s: ours says %q, and theirs %v", sent, text, reading.Complaint, err)
			}
		}
	}
	if min(verdicts[true], verdicts[false]) < 1000 {
		t.Errorf("the sample is lopsided: %v", verdicts)
	}
}

func FuzzSchemas(f *testing.F) {
	f.Add(`{"anyOf":[{"$ref":"#item"},{"type":"array","items":[{"enum":[1]}],"minimum":1,"default":{}}]}`, `{"x":{"next":"{}"}}`)
	f.Add(`{"$ref":"#","if":true,"dependencies":{"a":["b"]},"patternProperties":{"a":{"multipleOf":1e-300}}}`, `{"x":{"a":1e308}}`)
	f.Fuzz(func(t *testing.T, property, sent string) {
		compiled, err := schema.Compile(around(property))
		if err != nil {
			return
		}
		compiled.Outline()
		compiled.Sample(true, nil)
		if reading := compiled.Read([]byte(sent)); (reading.Arguments == nil) == (reading.Complaint == "") {
			t.Errorf("the reading is %+v", reading)
		}
	})
}
