package a2awire

import (
	"fmt"
	"net/url"
	"strings"
	"testing"
)

func TestACardGivesItsRoutesInOrder(t *testing.T) {
	place, _ := url.Parse("https://agent.example/a/.well-known/agent-card.json")
	for _, c := range []struct{ name, card, want string }{
		{"0.3 with no preferred transport", `{"url":"https://agent.example/rpc","protocolVersion":"0.3.0"}`,
			"JSONRPC 0.3 https://agent.example/rpc; JSONRPC 1.0 https://agent.example/rpc"},
		{"0.2 with no version, a relative address and odd fields", `{"url":"/rpc","capabilities":[],"defaultInputModes":"text","securitySchemes":7}`,
			"JSONRPC 0.3 https://agent.example/rpc;"},
		{"the address that the server listens on", `{"url":"https://0.0.0.0:9999/"}`, "JSONRPC 0.3 https://agent.example:9999/;"},
		{"snake case, and a stream first", `{"supported_interfaces":[{"url":"/r","protocol_binding":"json-rpc"}],"capabilities":{"streaming":true}}`,
			"JSONRPC 1.0 https://agent.example/r streamed; JSONRPC 1.0 https://agent.example/r;"},
		{"HTTP before gRPC, and the current version first", `{"url":"g.example:50051","preferredTransport":"GRPC","additionalInterfaces":[{"url":"/old","transport":"HTTP+JSON"}],
			"supportedInterfaces":[{"url":"/new","protocolBinding":"JSONRPC","protocolVersion":"1.0.1"},{"url":"wss://x","protocolBinding":"WS"}]}`,
			"JSONRPC 1.0 https://agent.example/new; HTTP+JSON 0.3 https://agent.example/old; GRPC 0.3 https://g.example:50051;"},
		{"gRPC by its own scheme", `{"supportedInterfaces":[{"url":"dns:///g.example:1","protocolBinding":"GRPC"}]}`, "GRPC 1.0 https://g.example:1;"},
		{"gRPC on a socket", `{"supportedInterfaces":[{"url":"unix:///run/x","protocolBinding":"GRPC"}]}`, "it offers GRPC at unix:///run/x, and no address"},
		{"no address", `{"name":"n"}`, "it has neither"},
		{"a web page", `<html>`, "it is no agent card"},
	} {
		card, err := ReadCard([]byte(c.card), place)
		var routes []string
		for _, route := range card.Routes {
			routes = append(routes, fmt.Sprintf("%s %s %s%s", route.Binding, route.Version, route.URL, map[bool]string{true: " streamed"}[route.Stream]))
		}
		got := strings.Join(routes, "; ")
		if err != nil {
			got = err.Error()
		}
		if !strings.HasPrefix(got, c.want) {
			t.Errorf("%s: got %s", c.name, got)
		}
	}
}

func spokenIn(t *testing.T, reply *Reply, payloads ...string) string {
	t.Helper()
	for i, payload := range payloads {
		if more, err := reply.Add([]byte(payload)); err != nil || more != (i < len(payloads)-1) {
			t.Fatalf("after %s: more is %t, %v", payload, more, err)
		}
	}
	var texts []string
	for _, piece := range reply.Said().Spoken {
		texts = append(texts, piece.Text)
	}
	return strings.Join(texts, "|")
}

func TestATaskThatGoesOnAnswersOnlyWithWhatIsNew(t *testing.T) {
	const asks = `"status":{"state":"input-required"}`
	first := `{"id":"t",` + asks + `,"artifacts":[{"artifactId":"a","parts":[{"data":{"a":1,"b":2}}]}]}`
	before := new(Reply)
	spokenIn(t, before, first)
	for want, payloads := range map[string][]string{
		"":         {`{"id":"t",` + asks + `,"artifacts":[{"artifactId":"a","parts":[{"data":{"b":2,"a":1}}]}]}`},
		"appended": {`{"id":"t",` + asks + `,"artifacts":[{"artifactId":"a","parts":[{"data":{"a":1,"b":2}},{"text":"appended"}]}]}`},
		"replaced": {`{"id":"t",` + asks + `,"artifacts":[{"artifactId":"a","parts":[{"text":"replaced"}]}]}`},
		"streamed": {
			`{"task":{"id":"t","status":{"state":"TASK_STATE_INPUT_REQUIRED","message":{"parts":[{"text":"the old question"}]}}}}`,
			`{"artifactUpdate":{"taskId":"t","append":true,"artifact":{"artifactId":"a","parts":[{"text":"streamed"}]}}}`,
			`{"statusUpdate":{"taskId":"t",` + asks + `}}`,
		},
	} {
		if got := spokenIn(t, &Reply{Route: Route{Stream: len(payloads) > 1}, Before: before}, payloads...); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestTheOldQuestionIsNoAnswerWhenAStreamBringsNoOther(t *testing.T) {
	reply := &Reply{Route: Route{Stream: true}, Before: new(Reply)}
	got := spokenIn(t, reply,
		`{"id":"t","status":{"state":"input-required","message":{"parts":[{"text":"the old question"}]}},"history":[{"role":"agent","parts":[{"text":"older"}]}]}`,
		`{"taskId":"t","status":{"state":"completed"}}`)
	if got != "" {
		t.Errorf("got %q", got)
	}
}

func FuzzNoPayloadBreaksAReply(f *testing.F) {
	f.Add(`{"result":{"task":{"id":"t","status":{"state":2},"history":[{"role":"agent","content":[{"text":"a"}]}]}}}`, `{"message":{"parts":[{"data":{"data":{}}}]}}`)
	f.Add(`{"taskId":"t","append":true,"artifact":{"parts":[{"text":"a","metadata":{"adk_thought":true}}]}}`, `{"error":{"code":-32603}}`)
	f.Fuzz(func(t *testing.T, first, second string) {
		reply := &Reply{Route: Route{Binding: REST, Version: Previous}}
		_, _ = reply.Add([]byte(first))
		_, _ = reply.Add([]byte(second))
		reply.End()
		for _, piece := range reply.Said().Spoken {
			if strings.TrimSpace(piece.Text) == "" {
				t.Error("an empty piece was spoken")
			}
		}
	})
}
