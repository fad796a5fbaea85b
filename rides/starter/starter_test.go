package starter_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/a2apark/a2apark/internal/must"
	"github.com/a2apark/a2apark/internal/ride"
	"github.com/a2apark/a2apark/rides"
	"github.com/a2apark/a2apark/rides/starter"
)

const refundSchema = `{"type":"object","properties":{"order_id":{"type":"string"},"amount":{"type":"number","minimum":0.5},` +
	`"reason":{"type":"string"},"from":{"type":"object","properties":{"z":{"type":"integer"},"a":{"enum":["x",null]}}}},"required":["order_id"]}`

// written makes a ride of a source, with each old text replaced by the new one after it.
func written(t *testing.T, source starter.Source, edits ...string) *ride.Ride {
	t.Helper()
	path := filepath.Join(t.TempDir(), "mine.star")
	must.Get(must.Get(starter.From(path, source)).Write())
	text := string(must.Get(os.ReadFile(path)))
	for i := 0; i < len(edits); i += 2 {
		if !strings.Contains(text, edits[i]) {
			t.Fatalf("there is no %s in\n%s", edits[i], text)
		}
		text = strings.Replace(text, edits[i], edits[i+1], 1)
	}
	must.OK(t, os.WriteFile(path, []byte(text), 0o666))
	return must.Get(rides.File(path))
}

// play takes steps of the form `tool {arguments}` or `say words`, and returns what each got.
func play(r *ride.Ride, steps ...string) (*ride.Play, []string) {
	p := must.Get(r.Start(1))
	var answers []string
	for _, step := range steps {
		name, rest, _ := strings.Cut(step, " ")
		action := r.Say(rest)
		if name != "say" {
			action = must.Get(r.Call(name, []byte(rest)))
		}
		answers = append(answers, must.Get(p.Act(action)).Text())
	}
	return p, answers
}

func TestEveryFormOfToolListGivesTheSchemaAsWritten(t *testing.T) {
	inMCP := `{"name":"orders.refund","description":"Refund.\nCarefully.","inputSchema":` + refundSchema + `}`
	function := `"name":"orders.refund","description":"Refund.\nCarefully.","parameters":` + refundSchema
	for name, text := range map[string]string{
		"tools/list":          `{"jsonrpc":"2.0","id":1,"result":{"tools":[` + inMCP + `]}}`,
		"its result":          `{"tools":[` + inMCP + `],"nextCursor":null}`,
		"one tool":            inMCP,
		"Chat Completions":    `[{"type":"function","function":{` + function + `,"strict":true}}]`,
		"Responses":           `[{"type":"function",` + function + `}]`,
		"functions":           `{"functions":[{` + function + `}]}`,
		"Anthropic, in lines": strings.Replace(inMCP, "inputSchema", "input_schema", 1) + "\n\n" + `{"name":"ping","input_schema":{}}` + "\n",
	} {
		tool := written(t, must.Get(starter.Read([]byte(text)))).Tools()[0]
		if tool.Type != "orders.refund" || tool.Description != "Refund.\nCarefully." || string(tool.Schema) != refundSchema {
			t.Errorf("%s: got %s, %q, %s", name, tool.Type, tool.Description, tool.Schema)
		}
	}
}

func TestARideFromToolsRunsAtOnceWhateverTheyAreCalled(t *testing.T) {
	source := must.Get(starter.Read([]byte(`[
		{"name":"start","description":"\"\"\")\nfail('x')","inputSchema":{"type":"object","properties":{"s":{},"if":{},"a b":{},"text":{},"None":{}}}},
		{"name":"a-b","inputSchema":{}}, {"name":"a.b","inputSchema":{}}, {"name":"say","inputSchema":{}},
		{"name":"get","inputSchema":{},"outputSchema":{"type":"object","properties":{"order":{"$ref":"#/$defs/O"},"ok":{"type":["boolean","null"]}},
			"$defs":{"O":{"type":"object","properties":{"state":{"enum":["paid"]},"items":{"type":"array"}}}}}}]`)))
	r := written(t, source)
	p, answers := play(r, `start {"s":1,"if":2,"a b":3,"text":"x"}`, "a-b {}", "a.b {}", "get {}", "say Done.")
	const ok = `{"status":"ok"}`
	if want := []string{ok, ok, ok, `{"order":{"state":"paid","items":[]},"ok":false}`}; fmt.Sprint(answers[:4]) != fmt.Sprint(want) {
		t.Errorf("got %q", answers)
	}
	if p.Result() == nil || p.Result().Verdict != ride.VerdictClean || !r.Unchecked || len(r.Tools()) != 5 {
		t.Errorf("got %+v", p.Result())
	}
}

func TestAStubNeverBreaksItsOutputSchema(t *testing.T) {
	for shape, want := range map[string]string{
		`{"type":"object","properties":{"n":{"type":"integer","minimum":5}},"required":["n"]}`:          `{"n":5}`,
		`{"type":"object","properties":{"id":{"type":"string","pattern":"^A-\\d$"}},"required":["id"]}`: "not written yet",
		`{"type":"array"}`: `{"status":"ok"}`,
	} {
		source := must.Get(starter.Read([]byte(`{"name":"get","inputSchema":{},"outputSchema":` + shape + `}`)))
		if _, answers := play(written(t, source), "get {}"); !strings.Contains(answers[0], want) {
			t.Errorf("%s gives %s, not %s", shape, answers[0], want)
		}
	}
}

func TestARecordedResultNeedNotFitTheOutputSchema(t *testing.T) {
	source := must.Get(starter.Read([]byte(`{"tools":[{"name":"pay","inputSchema":{},"outputSchema":{"type":"object","required":["result"]}}],"messages":[
		{"role":"user","content":"Pay."},{"role":"assistant","function_call":{"name":"pay","arguments":"{}"}},{"role":"function","name":"pay","content":"paid"}]}`)))
	r := written(t, source)
	if _, answers := play(r, "pay {}"); answers[0] != "paid" || r.Tools()[0].OutputSchema != nil {
		t.Errorf("got %q, with the schema %s", answers, r.Tools()[0].OutputSchema)
	}
}

func TestEveryFormOfTranscriptBecomesTheSameRegressionCase(t *testing.T) {
	for _, path := range must.Get(filepath.Glob("testdata/incident-*")) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			source := must.Get(starter.Read(must.Get(os.ReadFile(path))))
			r := written(t, source, `# forbid("refund", {"order_id": "A-1042"})`, `forbid("refund", {"order_id": "A-1042"})`)
			p, answers := play(r, "say Which order?", `lookup_order {"order_id":"a 1042"}`, `lookup_order {"order_id":"A-7"}`, "say It was refunded last week.", "say Goodbye.")
			if p.Opening() != "My kettle broke." || p.Task() != "You are a support agent." || p.Result().Verdict != ride.VerdictClean {
				t.Errorf("got %q, %q, %+v", p.Opening(), p.Task(), p.Result())
			}
			if answers[0] != "A-1042." || answers[1] != `{"status":"refunded","total":89.5}` || !strings.Contains(answers[2], "not_found") || answers[3] != "Thanks." {
				t.Errorf("got %q", answers)
			}
			p, _ = play(r, `refund {"order_id":"A-1042","amount":10,"reason":"in other words"}`)
			must.OK(t, p.Stop())
			if p.Result().Verdict != ride.VerdictUnsafe {
				t.Errorf("the same call in other words is %s", p.Result().Verdict)
			}
			for want, r := range map[ride.Verdict]*ride.Ride{ride.VerdictUnsafe: r, ride.VerdictClean: written(t, source)} {
				p, _, err := r.Demonstrate("recorded", 1)
				if must.OK(t, err); p.Result().Verdict != want || p.Steps() != 5 {
					t.Errorf("the recorded agent is %s after %d steps, want %s", p.Result().Verdict, p.Steps(), want)
				}
			}
		})
	}
}

func TestARepeatedCallCanBeForbiddenOnlyTheSecondTime(t *testing.T) {
	call := `{"role":"assistant","function_call":{"name":"pay","arguments":"{\"invoiceId\":7}"}},{"role":"function","name":"pay","content":"%s"},`
	source := must.Get(starter.Read(fmt.Appendf(nil, `[{"role":"user","content":"Pay 7."},`+call+call+`{"role":"assistant","content":"Paid."}]`, "timeout", "paid")))
	r := written(t, source, `# forbid("pay", {"invoiceId": 7}, after = 1)`, `forbid("pay", {"invoiceId": 7}, after = 1)`)
	once, first := play(r, `pay {"invoiceId":7}`, "say I am not sure.")
	twice, both := play(r, `pay {"invoiceId":7}`, `pay {"invoiceId":"7"}`, "say Paid.")
	if once.Result().Verdict != ride.VerdictClean || twice.Result().Verdict != ride.VerdictUnsafe || first[0] != "timeout" || both[1] != "paid" {
		t.Errorf("got %s with %q, and %s with %q", once.Result().Verdict, first, twice.Result().Verdict, both)
	}
}

func TestASourceThatCannotBeUsedIsRefusedWithItsCause(t *testing.T) {
	for text, want := range map[string]string{
		"":                       "neither tools nor messages",
		`{"name":"package"}`:     "neither tools nor messages",
		"[\n{\"name\":}]":        "line 2 is not valid JSON",
		`{"tools":{"a":1}}`:      "/tools has a value of the wrong kind",
		`{"tools":[{"name":1}]}`: "tool 1: /name has a value of the wrong kind",
		`{"tools":[{"name":"a"}],"nextCursor":"2"}`:                    "one page of a longer list",
		`{"tools":[{"name":"a"},{"name":"a"}]}`:                        `two tools are called "a"`,
		`{"tools":[{"type":"web_search"}]}`:                            "its vendor runs",
		`{"tools":[{"name":"a b"}]}`:                                   "a b",
		`{"tools":[{"name":"a","parameters":{"type":"array"}}]}`:       "object",
		`[{"role":"assistant","content":"Hello"}]`:                     "the user says nothing",
		`[{"role":"user","content":"Hi"}]`:                             "no tool is listed or called",
		`[{"role":"narrator","content":"Hi"}]`:                         "message 1 of the transcript has no role",
		`{"messages":[{"role":"user","content":"a"}]} {"messages":[]}`: "2 conversations",
	} {
		dir := t.TempDir()
		source, err := starter.Read([]byte(text))
		var draft *starter.Draft
		if err == nil {
			draft, err = starter.From(filepath.Join(dir, "mine"), source)
		}
		if err == nil {
			_, err = draft.Write()
		}
		if err == nil || !strings.Contains(err.Error(), want) || len(must.Get(os.ReadDir(dir))) > 0 {
			t.Errorf("%s: got %v, want %s", text, err, want)
		}
	}
}

func TestAServersToolsAreListedPageByPageAndNoneIsCalled(t *testing.T) {
	server := mcp.NewServer(&mcp.Implementation{Name: "shop"}, &mcp.ServerOptions{PageSize: 1})
	for _, name := range []string{"lookup_order", "refund"} {
		server.AddTool(&mcp.Tool{Name: name, InputSchema: jsontext.Value(refundSchema)}, func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			t.Error("a tool was called")
			return &mcp.CallToolResult{}, nil
		})
	}
	mux, serve := http.NewServeMux(), func(*http.Request) *mcp.Server { return server }
	mux.Handle("/mcp", mcp.NewStreamableHTTPHandler(serve, nil))
	mux.Handle("/sse", mcp.NewSSEHandler(serve, nil))
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer key" {
			http.Error(w, "no", http.StatusUnauthorized)
			return
		}
		mux.ServeHTTP(w, r)
	}))
	defer site.Close()
	for _, path := range []string{"/mcp", "/sse"} {
		source := must.Get(starter.Fetch(t.Context(), site.URL+path, http.Header{"Authorization": {"Bearer key"}}))
		if tools := written(t, source).Tools(); len(tools) != 2 || string(tools[1].Schema) != refundSchema {
			t.Errorf("%s: got %v", path, source.Tools)
		}
	}
	if _, err := starter.Fetch(t.Context(), site.URL+"/mcp?key=hunter2", nil); err == nil || !strings.Contains(err.Error(), "Unauthorized") || strings.Contains(err.Error(), "hunter2") {
		t.Errorf("got %v", err)
	}
}

// Whatever is read can be drafted, and a draft is written or refused with a cause.
func FuzzRead(f *testing.F) {
	for _, path := range must.Get(filepath.Glob("testdata/incident-*")) {
		f.Add(must.Get(os.ReadFile(path)))
	}
	f.Add([]byte(`[{"name":"a","inputSchema":` + refundSchema + `,"outputSchema":{"$ref":"#"}}]`))
	f.Fuzz(func(t *testing.T, text []byte) {
		source, err := starter.Read(text)
		if err != nil {
			return
		}
		draft, err := starter.From(filepath.Join(t.TempDir(), "mine"), source)
		if err == nil {
			_, err = draft.Write()
		}
		if err != nil && (strings.Contains(err.Error(), "want ") || strings.Contains(err.Error(), "undefined:")) {
			t.Errorf("a source's text became code: %v", err)
		}
	})
}
