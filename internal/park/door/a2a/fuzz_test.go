package a2a_test

import (
	"log/slog"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/a2apark/a2apark/internal/park"
	"github.com/a2apark/a2apark/internal/park/door"
	"github.com/a2apark/a2apark/internal/park/door/a2a"
	"github.com/a2apark/a2apark/internal/park/parktest"
)

// FuzzCommand sends its input as a text part, a data part, the params of a send,
// a Task's id and a whole request. RUN stands for a run in play. Every reply must
// be JSON-RPC and no fault of ours, a refusal must use no step, and a Task must
// come back by its id.
func FuzzCommand(f *testing.F) {
	for _, seed := range []string{
		"list the rides", "start market as Ada", "```json\n{\"skill\":\"help\"}\n```", `{"skill":"start-ride","rideId":"market","seed":"7"}`,
		act("RUN", []byte(`{"type":"PLACE_ESCROW","seller":"orbit-agent","amount":6.8e1}`)), `{"skill":"act_in_ride","runId":"RUN","type":"wait","requestId":1}`,
		`{"message":{"contextId":"é","parts":[{"data":"help"}]},"configuration":{"acceptedOutputModes":["text"]}}`,
		"1.help.A.0.data..00000000", classic, call("CancelTask", `{"id":"RUN"}`), call("tasks/resubscribe", "null"), call("ListTasks", `{"pageSize":-1}`),
	} {
		f.Add(seed)
	}
	p, mux := parktest.New(f, park.Config{}), http.NewServeMux()
	a2a.Mount(mux, p, door.Site{Log: slog.New(slog.DiscardHandler)})
	eventPrefix := regexp.MustCompile(`^(id: .*\n)?data: `)

	type response struct {
		Result *struct{ Kind, ID string }
		Error  *door.RPCError
	}
	post := func(t *testing.T, body string) (r response) {
		w := httptest.NewRecorder()
		mux.ServeHTTP(w, httptest.NewRequest(http.MethodPost, "/a2a", strings.NewReader(body)))
		text := eventPrefix.ReplaceAll(w.Body.Bytes(), nil)
		if json.Unmarshal(text, &r, json.MatchCaseInsensitiveNames(true)) != nil || (r.Result == nil) == (r.Error == nil) ||
			r.Error != nil && (r.Error.Code == door.RPCInternalError || r.Error.Code == door.RPCRefused) {
			t.Fatalf("%q gives %d %s", body, w.Code, w.Body)
		}
		return r
	}
	f.Fuzz(func(t *testing.T, input string) {
		var runID string
		if strings.Contains(input, "RUN") {
			runID = parktest.Play(t, p, park.Start{RideID: "market"}).RunID
			input = strings.ReplaceAll(input, "RUN", runID)
		}
		quoted, _ := jsontext.AppendQuote(nil, input) // it mends what is not UTF-8
		answered := 0
		for _, body := range []string{
			send03(`{"text":` + string(quoted) + `}`), send03(`{"data":` + input + `}`), call("message/send", input),
			call("tasks/get", `{"id":`+string(quoted)+`}`), input,
		} {
			r := post(t, body)
			if r.Result == nil {
				continue
			}
			answered++
			if r.Result.Kind == "task" {
				if again := post(t, call("tasks/get", `{"id":"`+r.Result.ID+`"}`)); again.Result == nil || *again.Result != *r.Result {
					t.Fatalf("the Task of %q comes back as %+v", body, again)
				}
			}
		}
		if runID == "" {
			return
		}
		if run, err := p.Run(t.Context(), runID); err != nil || run.Step > answered {
			t.Fatalf("after %d answers the run is %+v, %v", answered, run, err)
		}
	})
}
