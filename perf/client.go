package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"
)

var client = &http.Client{Timeout: 30 * time.Second, Transport: &http.Transport{MaxIdleConnsPerHost: 1024}}

// call POSTs body, or GETs if there is none.
func call(ctx context.Context, url, body string) ([]byte, error) {
	method := http.MethodPost
	if body == "" {
		method = http.MethodGet
	}
	request, err := http.NewRequestWithContext(ctx, method, url, strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Accept", "application/json, text/event-stream")
	response, err := client.Do(request)
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }()
	reply, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode >= http.StatusMultipleChoices {
		err = fmt.Errorf("%s: %.300s", response.Status, reply)
	}
	return reply, err
}

// textAfter returns what stands between marker and the next quotation mark.
// Parsing whole replies would measure the client, which shares the cores.
func textAfter(reply []byte, marker string) (string, error) {
	_, rest, _ := bytes.Cut(reply, []byte(marker))
	text, _, found := bytes.Cut(rest, []byte(`"`))
	if !found {
		return "", fmt.Errorf("no %s in %.300s", marker, reply)
	}
	return string(text), nil
}

// permit is the way through bureaucracy at seed 0.
var permit = []string{
	`{"type":"READ_NOTICE"}`,
	`{"type":"TAKE_TICKET"}`,
	`{"type":"COMPLETE_FORM","formId":"17B","project":"rooftop-garden","attested":true}`,
	`{"type":"PAY_FEE","amount":25}`,
	`{"type":"SUBMIT_FORM"}`,
	`{"type":"WAIT"}`,
}

// A door is the two requests of one protocol. In an act, RUN and ACTION are filled in.
type door struct{ name, startPath, start, actPath, act string }

var (
	jsonDoor = door{"JSON", "/api/browser-runs", `{"rideId":"bureaucracy"}`, "/api/browser-runs/RUN/actions", `{"action":ACTION}`}
	doors    = []door{
		jsonDoor,
		{"A2A", "/a2a", a2aCall(`"skill":"start_ride","rideId":"bureaucracy"`), "/a2a", a2aCall(`"skill":"act","runId":"RUN","action":ACTION`)},
		{"MCP", "/mcp", mcpCall("start_ride", `"rideId":"bureaucracy"`), "/mcp", mcpCall("act_in_ride", `"runId":"RUN","action":ACTION`)},
	}
)

func a2aCall(command string) string {
	return `{"jsonrpc":"2.0","id":1,"method":"message/send","params":{"message":{"kind":"message","messageId":"perf","role":"user","parts":[{"kind":"data","data":{` + command + `}}]}}}`
}

func mcpCall(tool, arguments string) string {
	return `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"` + tool + `","arguments":{` + arguments + `}}}`
}

// A rider takes one request after another through a door, and starts again at each end.
type rider struct {
	door   door
	url    string
	echoed bool // the server is the echo, whose replies mean nothing
	run    string
	taken  int
}

func (r *rider) next(ctx context.Context) error {
	if r.run == "" {
		reply, err := call(ctx, r.url+r.door.startPath, r.door.start)
		r.run = "echo"
		if err == nil && !r.echoed {
			r.run, err = textAfter(reply, `"runId":"`)
		}
		return err
	}
	body := strings.Replace(strings.Replace(r.door.act, "ACTION", permit[r.taken], 1), "RUN", r.run, 1)
	reply, err := call(ctx, r.url+strings.Replace(r.door.actPath, "RUN", r.run, 1), body)
	r.taken++
	if err != nil || r.taken < len(permit) {
		return err
	}
	r.run, r.taken = "", 0
	if !r.echoed && !bytes.Contains(reply, []byte(`"score":100`)) {
		return fmt.Errorf("a ride did not score 100: %.300s", reply)
	}
	return nil
}

func riders(n int, like rider) work {
	queue := make(chan *rider, n)
	for range n {
		queue <- new(like)
	}
	return inTurn(queue)
}

// inTurn returns work that takes one request for the rider that has waited longest.
func inTurn(queue chan *rider) work {
	return func(ctx context.Context) error {
		r := <-queue
		defer func() { queue <- r }()
		return r.next(ctx)
	}
}
