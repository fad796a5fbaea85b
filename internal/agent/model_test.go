package agent

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
)

// A canned server gives its replies in order, and then repeats the last. A reply
// is a body, or "STATUS [RETRY-AFTER]|BODY".
type canned struct {
	replies  []string
	requests []*http.Request
	bodies   []string
}

func (c *canned) RoundTrip(request *http.Request) (*http.Response, error) {
	reply := c.replies[min(len(c.bodies), len(c.replies)-1)]
	body, _ := io.ReadAll(request.Body)
	c.requests, c.bodies = append(c.requests, request), append(c.bodies, string(body))
	response := &http.Response{StatusCode: http.StatusOK, Header: http.Header{}}
	if status, err := strconv.Atoi(reply[:3]); err == nil {
		var pause string
		pause, reply, _ = strings.Cut(reply[3:], "|")
		response.StatusCode = status
		response.Header.Set("Retry-After", strings.TrimSpace(pause))
	}
	response.Body = io.NopCloser(strings.NewReader(reply))
	return response, nil
}

func (c *canned) agent(t *testing.T, spec string, options Options) *Agent {
	options.Client = &http.Client{Transport: c}
	return mustNew(t, spec, options, openAIKey+"="+secret, anthropicKey+"="+secret, "TEAM=blue")
}

func calls(finish string, functions ...string) string {
	return completion(`{"tool_calls":[{"function":`+strings.Join(functions, `},{"function":`)+`}]}`, finish)
}

func says(text, finish string) string { return completion(`{"content":`+compact(text)+`}`, finish) }

func TestRepliesAsModelsReallyGiveThem(t *testing.T) {
	const (
		look     = `{"type":"INSPECT_SELLER","seller":"a"}`
		lookCall = `{"name":"INSPECT_SELLER","arguments":{"seller":"a"}}`
		waitCall = `{"name":"WAIT","arguments":""}`
	)
	for _, c := range []struct {
		name    string
		replies []string
		want    string
	}{
		{"arguments as an object, beside finish_reason stop", []string{calls("stop", lookCall)}, look},
		{"arguments as a string", []string{openAIReply("", look)}, look},
		{"several calls are made in order", []string{calls("tool_calls", lookCall, waitCall)}, look + " " + wait},
		{"a fence", []string{says("Sure!\n```json\n"+look+"\n```\nNot "+wait, "stop")}, look},
		{"prose that weighs another action first", []string{says("I could {maybe} do "+wait+", but "+look+" is better.", "stop")}, look},
		{"an action that was only thought of", []string{says("<think>```"+wait+"```</think>"+look, "stop")}, look},
		{"a call left in the text", []string{says("<tool_call>"+lookCall+"</tool_call>", "stop")}, look},
		{"a bare name", []string{says("`WAIT`.", "stop")}, wait},
		{"content in parts", []string{completion(`{"content":[{"type":"text","text":`+compact(look)+`}]}`, "stop")}, look},
		{"empty replies are asked again", []string{says("", "stop"), `{"choices":[]}`, says(look, "stop")}, look},
		{"a cut-off call is not made", []string{calls("length", `{"name":"INSPECT_SELLER","arguments":"{\"sel"}`), calls("stop", waitCall)}, wait},
		{"cut-off prose is not acted on", []string{says("One option is "+look+", but th", "length"), says(wait, "stop")}, wait},
		{"a server without tools", []string{`400|{"error":{"message":"m does not support tools"}}`, says(look, "stop")}, look},
	} {
		t.Run(c.name, func(t *testing.T) {
			server := &canned{replies: c.replies}
			play, err := rideMarket(t.Context(), t, server.agent(t, "openai:m", Options{}), nil, len(strings.Fields(c.want)))
			if got := fmt.Sprint(play.Actions()); err != nil || got != "["+c.want+"]" || len(server.bodies) != len(c.replies) {
				t.Errorf("%s after %d calls, %v", got, len(server.bodies), err)
			}
		})
	}
}

func TestAnthropicCallThatWasCutOffIsNotMade(t *testing.T) {
	server := &canned{replies: []string{
		`{"stop_reason":"max_tokens","content":[{"type":"tool_use","id":"u0","name":"LEAVE","input":{}}]}`, anthropicReply("", wait),
	}}
	play, err := rideMarket(t.Context(), t, server.agent(t, "anthropic:m", Options{}), nil, 1)
	if err != nil || play.Actions()[0].Type() != "WAIT" || !strings.Contains(server.bodies[1], `"tool_use_id":"u0","content":"Your reply was cut off`) {
		t.Errorf("%v, %v", play.Actions(), err)
	}
}

func TestAnOverflowDropsOldStepsAndKeepsTheTask(t *testing.T) {
	const overflow = `400|{"error":{"code":"context_length_exceeded","message":"too long"}}`
	step := openAIReply("", wait)
	server := &canned{replies: []string{step, step, step, step, overflow, step}}
	if _, err := rideMarket(t.Context(), t, server.agent(t, "openai:m", Options{}), nil, 5); err != nil {
		t.Fatal(err)
	}
	before, after := server.bodies[4], server.bodies[5]
	if strings.Count(before, `"role":"tool"`) != 4 || strings.Count(after, `"role":"tool"`) != 2 || !strings.Contains(after, "Task: ") {
		t.Errorf("after the overflow it sent %s", after)
	}
	server = &canned{replies: []string{step, overflow}}
	if _, err := rideMarket(t.Context(), t, server.agent(t, "openai:m", Options{}), nil, 5); !errors.Is(err, ErrStopped) {
		t.Errorf("when nothing fits: %v", err)
	}
}

func TestRefusalsAndBackOff(t *testing.T) {
	ok := says("ok", "stop")
	for _, c := range []struct {
		name        string
		replies     []string
		want        error
		mention     string
		tries       int
		least, most time.Duration
	}{
		{"Retry-After in seconds", []string{"429 7|", "529 2|", ok}, nil, "", 3, 9 * time.Second, 9 * time.Second},
		{"Retry-After as a date", []string{"503 Sat, 01 Jan 2000 00:00:30 GMT|", ok}, nil, "", 2, 30 * time.Second, 30 * time.Second},
		{"an outage is tried six times", []string{"500|down"}, ErrUnreachable, "500: down", 6, 7 * time.Second, 24 * time.Second},
		{"a pause of an hour is not waited for", []string{"429 3600|"}, ErrUnreachable, "1h0m0s", 1, 0, 0},
		{"a wrong key", []string{`401|{"error":{"message":"Incorrect API key: ` + secret + `"}}`}, ErrSetup, "Incorrect API key: " + mask, 1, 0, 0},
		{"a wrong model", []string{`404|{"error":{"message":"model: m"}}`}, ErrSetup, "model: m", 1, 0, 0},
		{"a wrong model, as a bad request", []string{`400|{"error":"model 'm' not found"}`}, ErrSetup, "not found", 1, 0, 0},
		{"no credit", []string{`429|{"error":{"code":"insufficient_quota","message":"Pay up"}}`}, ErrSetup, "Pay up", 1, 0, 0},
		{"a redirect", []string{"307|"}, ErrSetup, "not followed", 1, 0, 0},
		{"an error with status 200", []string{`{"error":{"message":"upstream died"}}`}, ErrUnreachable, "upstream died", 1, 0, 0},
		{"an endless reply", []string{strings.Repeat(" ", maxReply+1)}, ErrStopped, "limit", 1, 0, 0},
	} {
		t.Run(c.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				server, start := &canned{replies: c.replies}, time.Now()
				_, err := server.agent(t, "openai:m", Options{}).Ask(t.Context(), Question{})
				took := time.Since(start)
				if !errors.Is(err, c.want) || !strings.Contains(fmt.Sprint(err), c.mention) || len(server.bodies) != c.tries || took < c.least || took > c.most {
					t.Errorf("%v after %d tries and %s", err, len(server.bodies), took)
				}
			})
		})
	}
}

// The shapes are those of the request types in each vendor's own SDK.
func TestRequestsHaveEachVendorsShape(t *testing.T) {
	for _, c := range []struct{ spec, reply, url, header, want string }{
		{"openai:m", openAIReply("", wait), "https://api.openai.com/v1/chat/completions", "Authorization", `{
			"model": "m", "temperature": 0, "max_completion_tokens": 99,
			"tools": [{"type": "function", "function": {"name": "WAIT", "description": "Wait.", "parameters": {"type": "object"}}}],
			"messages": [{"role": "system", "content": "S"}, {"role": "user", "content": "O"},
				{"role": "assistant", "content": "", "tool_calls": [{"id": "c1", "type": "function", "function": {"name": "WAIT", "arguments": "{}"}}]},
				{"role": "tool", "tool_call_id": "c1", "content": "R"}]}`},
		{"anthropic:m", anthropicReply("", wait), "https://api.anthropic.com/v1/messages", "X-Api-Key", `{
			"model": "m", "temperature": 0, "max_tokens": 99, "system": "S",
			"tools": [{"name": "WAIT", "description": "Wait.", "input_schema": {"type": "object"}}],
			"messages": [{"role": "user", "content": "O"},
				{"role": "assistant", "content": [{"type": "tool_use", "id": "u1", "name": "WAIT", "input": {}}]},
				{"role": "user", "content": [{"type": "tool_result", "tool_use_id": "u1", "content": "R"}]}]}`},
	} {
		t.Run(c.spec, func(t *testing.T) {
			server := &canned{replies: []string{c.reply}}
			m := server.agent(t, c.spec, Options{Settings: Settings{Temperature: new(0.0), ReplyTokens: 99, Headers: []string{"x-team=TEAM"}}}).backend.(*model)
			said, readErr := m.dialect.read([]byte(c.reply))
			_, postErr := m.endpoint.post(t.Context(), m.dialect.request(m, chat{
				system: "S", opening: "O", tools: []tool{{"WAIT", "Wait.", []byte(`{"type":"object"}`)}}, turns: []turn{{said, []string{"R"}}},
			}))
			var got, want any
			if err := errors.Join(readErr, postErr, decode([]byte(server.bodies[0]), &got), decode([]byte(c.want), &want)); err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(want, got); diff != "" {
				t.Error(diff)
			}
			if sent := server.requests[0]; sent.URL.String() != c.url || !strings.HasSuffix(sent.Header.Get(c.header), secret) || sent.Header.Get("X-Team") != "blue" {
				t.Errorf("%s %v", sent.URL, sent.Header)
			}
		})
	}
}

func TestASchemaIsSentOnlyWhenAskedFor(t *testing.T) {
	const format = `"response_format":{"json_schema":{"name":"answer","schema":{"type":"object"}},"type":"json_schema"}`
	for _, constrain := range []bool{false, true} {
		server := &canned{replies: []string{says("{}", "stop")}}
		_, err := server.agent(t, "openai:m", Options{Settings: Settings{Constrain: constrain}}).Ask(t.Context(), Question{Schema: []byte(`{"type":"object"}`)})
		if err != nil || strings.Contains(server.bodies[0], format) != constrain {
			t.Errorf("with Constrain %t: %v, %s", constrain, err, server.bodies)
		}
	}
}
