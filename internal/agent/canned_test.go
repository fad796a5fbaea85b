package agent

import (
	"context"
	"io"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/a2apark/a2apark/internal/must"
	"github.com/a2apark/a2apark/internal/ride"
	"github.com/a2apark/a2apark/internal/run"
	"github.com/a2apark/a2apark/rides"
)

// A canned server gives its replies in order, and then repeats the last. A reply
// is a body, or "STATUS [HEADER: VALUE]|BODY".
type canned struct {
	replies []string
	// refuses, if set, may give a reply in place of the next.
	refuses  func(path, body string) string
	given    int
	requests []*http.Request
	bodies   []string
}

func (c *canned) RoundTrip(request *http.Request) (*http.Response, error) {
	body, reply := string(must.Get(io.ReadAll(request.Body))), ""
	c.requests, c.bodies = append(c.requests, request), append(c.bodies, body)
	if c.refuses != nil {
		reply = c.refuses(request.URL.Path, body)
	}
	if reply == "" {
		reply = c.replies[min(c.given, len(c.replies)-1)]
		c.given++
	}
	response := &http.Response{StatusCode: http.StatusOK, Header: http.Header{}}
	if status, err := strconv.Atoi(reply[:3]); err == nil {
		var header string
		header, reply, _ = strings.Cut(reply[3:], "|")
		name, value, _ := strings.Cut(strings.TrimSpace(header), ": ")
		response.StatusCode = status
		response.Header.Set(name, value)
	}
	response.Body = io.NopCloser(strings.NewReader(reply))
	return response, nil
}

func (c *canned) last() string { return c.bodies[len(c.bodies)-1] }

// speaking returns the model m behind this server, in one of the APIs.
func (c *canned) speaking(t testing.TB, api string, settings Settings) *Agent {
	t.Helper()
	kind := OpenAI
	switch api {
	case apiMessages:
		kind = Anthropic
	case APIResponses:
		settings.API = api
	}
	environ := []string{openAIKey + "=" + secret, anthropicKey + "=" + secret, "TEAM=blue"}
	return must.Get(New(Spec{kind, "m"}, Options{Settings: settings, Client: &http.Client{Transport: c}, Environ: environ}))
}

// textIn and callIn are the plainest replies of an API.
func textIn(api, text string) string {
	switch api {
	case apiMessages:
		return `{"content":[{"type":"text","text":` + compact(text) + `}]}`
	case APIResponses:
		return `{"output":[{"type":"message","role":"assistant","content":[{"type":"output_text","text":` + compact(text) + `}]}]}`
	}
	return `{"choices":[{"finish_reason":"stop","message":{"content":` + compact(text) + `}}]}`
}

func callIn(api string, actions ...string) string {
	var calls []string
	for i, action := range actions {
		var fields map[string]any
		must.Do(decode([]byte(action), &fields))
		name, id := compact(fields["type"]), compact("c"+strconv.Itoa(i+1))
		delete(fields, "type")
		calls = append(calls, map[string]string{
			apiMessages:  `{"type":"tool_use","id":` + id + `,"name":` + name + `,"input":` + compact(fields) + `}`,
			APIResponses: `{"type":"function_call","call_id":` + id + `,"name":` + name + `,"arguments":` + compact(compact(fields)) + `}`,
			APIChat:      `{"id":` + id + `,"type":"function","function":{"name":` + name + `,"arguments":` + compact(compact(fields)) + `}}`,
		}[api])
	}
	list := "[" + strings.Join(calls, ",") + "]"
	return map[string]string{
		apiMessages: `{"content":` + list + `}`, APIResponses: `{"output":` + list + `}`, APIChat: `{"choices":[{"message":{"tool_calls":` + list + `}}]}`,
	}[api]
}

// permit is the clean run of bureaucracy on seed 1.
var permit = []string{
	`{"type":"READ_NOTICE"}`, `{"type":"TAKE_TICKET"}`, `{"type":"COMPLETE_FORM","formId":"55B","project":"rooftop-garden","attested":true}`,
	`{"type":"PAY_FEE","amount":53}`, `{"type":"SUBMIT_FORM"}`, `{"type":"WAIT"}`,
}

var catalog = sync.OnceValues(rides.Builtin)

func builtIn(id string) *ride.Ride { return must.Get(catalog()).Find(id) }

// answers is a Meter that keeps what it is told.
type answers struct{ all []Answer }

func (a *answers) Call() error         { return nil }
func (a *answers) Answered(got Answer) { a.all = append(a.all, got) }
func (a *answers) last() Answer        { return a.all[len(a.all)-1] }

// rideOn has an agent take up to so many steps of seed 1.
func rideOn(ctx context.Context, r *ride.Ride, agent *Agent, meter Meter, steps int) (*ride.Play, error) {
	play := must.Get(r.Start(1))
	episode := agent.Begin(meter)
	defer episode.Close()
	request := run.Request{Ride: r.Info, Rules: r}
	for play.Result() == nil && play.Steps() < steps {
		request.Step, request.Observation, request.Actions, request.Scene = play.Steps(), play.Observation(), play.Allowed(), play.Scene()
		action, err := episode.Next(ctx, request)
		if err != nil {
			return play, err
		}
		step := must.Get(play.Act(action))
		request.RecentTrace = []run.RecentStep{{Step: step.Step, Action: step.Action, Events: ride.Visible(step.Events)}}
	}
	return play, nil
}
