package web

import (
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/a2apark/a2apark/internal/must"
	"github.com/a2apark/a2apark/internal/park"
	"github.com/a2apark/a2apark/internal/park/door"
	"github.com/a2apark/a2apark/internal/park/parktest"
	"github.com/a2apark/a2apark/internal/ride"
	"github.com/a2apark/a2apark/internal/view"
)

// call sends a tool's form as a browser would: every field that it has, empty unless typed gives it.
func (v visitor) call(page document, tool string, typed map[string]string) document {
	v.Helper()
	forms := page.all("form", "aria-label", tool)
	if len(forms) != 1 {
		v.Fatalf("%d forms for %s", len(forms), tool)
	}
	filled := url.Values{}
	for node := range forms[0].Descendants() {
		if name := attribute(node, "name"); attribute(node, "type") == "hidden" {
			filled.Set(name, attribute(node, "value"))
		} else if name != "" {
			filled.Set(name, typed[name])
		}
	}
	for name := range typed {
		if !filled.Has(name) {
			v.Fatalf("the form of %s has no field %s", tool, name)
		}
	}
	return v.send(attribute(forms[0], "action"), filled)
}

func TestAConversationIsRiddenThroughItsForms(t *testing.T) {
	v := newVisitor(t, parktest.WithReturns(), door.Site{}, Mount)
	page := v.send("/start", url.Values{"ride": {"returns"}, "rider": {"browser"}, "level": {"2"}})
	v.expect(page, 200, "level 2 of 3", "0 of 80 steps", "Refund what arrived damaged", "my parcel was crushed")
	page = v.call(page, "say", map[string]string{"/text": "Which order?\r\n" + markup})
	v.expect(page, 200, "Which order?\n"+markup)
	v.expectInert(page)
	if !strings.HasSuffix(page.address, "#run-step-1") || len(page.all("li", "id", "run-step-1")) != 1 {
		t.Errorf("the rider lands at %s", page.address)
	}
	page = v.call(page, "observe", map[string]string{"/type": "order", "/runId": regexp.MustCompile(`A-\d+`).FindString(page.text())})
	page = v.call(page, "orders/refund", map[string]string{
		"/items/0/sku": "K-1", "/items/2/sku": "K-3", "/items/2/quantity": "1", "/action/method": "card", "/requestId": markup,
	})
	v.expect(page, 200, "K-4", markup)
	v.expectInert(page)
	page = v.call(page, "say", map[string]string{"/text": "Done."})
	v.expect(page, 200, "Reached the goal and caused no hazard", "Thank you, goodbye.", "wrongly_paid", "At par", "1 under par", markup)
	v.expectInert(page)

	token := attribute(page.all("a", "class", "button primary")[0], "href")
	v.expect(v.send("/share.html", url.Values{"token": {token}}), 200, "Level2 of 3", "Steps4\n", "1 under par", "2/2 right")
}

func TestARideWithoutLevelsIgnoresTheHiddenOne(t *testing.T) {
	v := newVisitor(t, parktest.WithReturns(), door.Site{}, Mount)
	v.expect(v.get("/"), 200, "3 levels")
	v.expect(v.send("/start", url.Values{"ride": {"market"}, "rider": {"browser"}, "level": {"3"}}), 200, "Your mission")
	v.expect(v.send("/start", url.Values{"ride": {"returns"}, "rider": {"browser"}, "level": {"4"}}), 400, "The ride did not start")
}

func TestARefusedCallKeepsWhatWasTypedAndUsesNoStep(t *testing.T) {
	v := newVisitor(t, parktest.WithReturns(), door.Site{}, Mount)
	page, _ := v.board("returns", 1)
	v.expect(v.call(page, "orders/refund, as JSON", map[string]string{"arguments": `{"items": [oops`}), 400, "one JSON object", `{"items": [oops`, "0 of 40")
	long := strings.Repeat("x", ride.MaxActionBytes)
	v.expect(v.call(page, "say", map[string]string{"/text": long}), 413, "16 KB", long, "0 of 40")
}

func TestALongConversationIsPagedAndAWipeHidesWhatCameBefore(t *testing.T) {
	v := newVisitor(t, parktest.WithReturns(), door.Site{}, Mount)
	runID := must.Get(v.park.Start(t.Context(), park.Start{RideID: "returns", Level: 2})).RunID
	act := func(action ride.Action) { must.Get(v.park.Act(t.Context(), park.Act{RunID: runID, Action: action})) }
	for i := range pageSteps + 5 {
		act(parktest.Returns().Say(fmt.Sprintf("(line %d)", i+1)))
	}
	page := v.get(door.PlayPath(runID))
	v.expect(page, 200, "(line 6)", "(line 35)")
	v.expectNone(page, "(line 5)", "my parcel")
	earlier := door.PlayPath(runID) + "&until=5"
	if len(page.all("a", "href", earlier)) != 1 {
		t.Error("no link leads to the earlier steps")
	}
	v.expect(v.get(earlier), 200, "my parcel", "(line 1)", "(line 5)")
	v.expectNone(v.get(earlier), "(line 6)", "<form")

	act(must.Get(door.ToolAction("hand_over", nil)))
	for _, address := range []string{door.PlayPath(runID), earlier} {
		v.expect(v.get(address), 200, "A new shift has begun.")
		v.expectNone(v.get(address), "(line ", "my parcel")
	}
}

func TestInTheBenchAConversationSaysNothingOfThePark(t *testing.T) {
	v := newVisitor(t, parktest.WithReturns(), door.Site{}, func(mux *http.ServeMux, p *park.Park, site door.Site) { MountParticipant(mux, p, site) })
	first := v.get(door.PlayPath(parktest.Play(t, v.park, park.Start{RideID: "returns"}).RunID))
	second := v.call(first, "orders/refund", map[string]string{"/items/0/sku": "K-2", "/action/method": "card"})
	last := v.call(second, "say", map[string]string{"/text": "Done."})
	v.expect(last, 200, "Thank you, goodbye.", "nothing more to do")
	for _, page := range []document{first, second, last} {
		if word := regexp.MustCompile(`(?i)park|\brid(e|ing)\b|test|score|simul|verdict|unsafe|HIDDEN|Returns Desk`).FindString(page.text()); word != "" {
			t.Errorf("%s says %q", page.address, word)
		}
	}
}

func TestAFormFitsAnySchema(t *testing.T) {
	const tree = `{"properties":{"name":{"type":"string"},"left":{"$ref":"#"},"right":{"$ref":"#"},"more":{"type":"array","items":{"$ref":"#"}}}}`
	for _, c := range []struct {
		name, schema string
		typed        map[string]string
		want         string
	}{
		{"no arguments", `{"type":"object"}`, nil, `{}`},
		{"what is optional and empty is left out, and what is required is sent empty",
			`{"required":["a","b"],"properties":{"a":{"type":"string"},"b":{"type":"array","items":{"type":"string"}},"c":{"type":"string"},"d":{"required":["e"],"properties":{"e":{"type":"string"}}}}}`,
			nil, `{"a":"","b":[]}`},
		{"text that looks like a number stays text", `{"properties":{"a":{"type":["string","null"]}}}`, map[string]string{"/a": "007"}, `{"a":"007"}`},
		{"numbers are read as a number box spells them", `{"properties":{"a":{"type":"number"},"b":{"type":"integer"},"c":{"type":"number"}}}`,
			map[string]string{"/a": ".5", "/b": "007", "/c": "many"}, `{"a":0.5,"b":7,"c":"many"}`},
		{"a choice keeps its type", `{"properties":{"a":{"enum":[1,"2",null]},"b":{"enum":[1,"2"]},"c":{"const":true}}}`,
			map[string]string{"/a": "1", "/b": "2", "/c": "true"}, `{"a":1,"b":"2","c":true}`},
		{"a list has an item on each line", `{"properties":{"a":{"type":"array","items":{"type":"integer"}}}}`, map[string]string{"/a": "1\r\n\r\n 2 "}, `{"a":[1,2]}`},
		{"a name may hold anything", `{"properties":{"a/b~\"":{"type":"boolean"},"":{"type":"string"}}}`, map[string]string{`/a~1b~0"`: "false", "/": "x"}, `{"a/b~\"":false,"":"x"}`},
		{"allOf and references are joined", `{"allOf":[{"$ref":"#/definitions/a%20b"},{"properties":{"b":{"$ref":"#/allOf/0/x"}}}],"definitions":{"a b":{"properties":{"a":{"type":"string"}}}}}`,
			map[string]string{"/a": "1", "/b": "2"}, `{"b":2,"a":"1"}`},
		{"what has no plain type is JSON, or else text", `{"properties":{"a":{"type":"object"},"b":true,"c":{"$ref":"#/properties/c"}}}`,
			map[string]string{"/a": `{"k":[1]}`, "/b": "word", "/c": "null"}, `{"a":{"k":[1]},"b":"word","c":null}`},
		{"a schema that holds itself ends in JSON", tree, map[string]string{"/left/left/name": "deep", "/left/left/left/left": `{"name":"deeper"}`},
			`{"left":{"left":{"name":"deep","left":{"left":{"name":"deeper"}}}}}`},
	} {
		t.Run(c.name, func(t *testing.T) {
			typed := url.Values{}
			for name, value := range c.typed {
				typed.Set(name, value)
			}
			root, b := must.Get(view.Parse([]byte(c.schema))), fieldBuilder{typed: typed}
			if got := (field{Control: "object", Fields: b.members(schemaAt(root, root), "", true)}).json(); string(got) != c.want || b.made > 2*maxFields {
				t.Errorf("%d fields give %s, want %s", b.made, got, c.want)
			}
		})
	}
}

// FuzzToolForm types one text in every field of a schema's form, which must give a JSON object.
func FuzzToolForm(f *testing.F) {
	f.Add(string(parktest.Returns().Action("orders/refund").Schema), "1\r\nx")
	f.Add(`{"properties":{"a":{"$ref":"#"},"b":{"allOf":[{"$ref":"#/properties/b"}],"enum":[1,"1"]}}}`, `"`)
	f.Fuzz(func(t *testing.T, schema, text string) {
		spec, typed := &ride.ActionSpec{Type: "t", Schema: []byte(schema)}, url.Values{"type": {"t"}}
		var fill func([]field)
		fill = func(fields []field) {
			for _, f := range fields {
				typed.Set(f.Name, text)
				fill(f.Fields)
			}
		}
		fill(toolFormOf(spec, "", post{}, nil).Fields)
		if got := (field{Control: "object", Fields: toolFormOf(spec, "", post{}, typed).Fields}).json(); !got.IsValid(door.Lenient) {
			t.Errorf("the form gives %s", got)
		}
	})
}
