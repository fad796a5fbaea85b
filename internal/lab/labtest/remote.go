package labtest

import (
	"context"
	"fmt"
	"iter"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/a2aproject/a2a-go/v2/a2a"
	a2agrpc "github.com/a2aproject/a2a-go/v2/a2agrpc/v1"
	"github.com/a2aproject/a2a-go/v2/a2asrv"
	"google.golang.org/grpc"
)

// A Remote is an A2A agent that the official SDK serves. Given a prompt, it returns the parts of each of its
// artifacts, or none to reject the task.
type Remote func(prompt string) [][]*a2a.Part

// Execute answers one message with a task that has ended.
func (r Remote) Execute(_ context.Context, call *a2asrv.ExecutorContext) iter.Seq2[a2a.Event, error] {
	events, end := []a2a.Event{a2a.NewSubmittedTask(call, call.Message)}, a2a.TaskStateRejected
	for _, parts := range r(call.Message.Parts[0].Text()) {
		events, end = append(events, a2a.NewArtifactEvent(call, parts...)), a2a.TaskStateCompleted
	}
	return func(yield func(a2a.Event, error) bool) {
		for _, event := range append(events, a2a.NewStatusUpdateEvent(call, end, nil)) {
			if !yield(event, nil) {
				return
			}
		}
	}
}

// Cancel does nothing, since no task is ever at work.
func (Remote) Cancel(context.Context, *a2asrv.ExecutorContext) iter.Seq2[a2a.Event, error] {
	return func(func(a2a.Event, error) bool) {}
}

// Serve listens until the test ends, and returns the agent's URL. The binding is JSONRPC, HTTP+JSON or GRPC.
func (r Remote) Serve(t testing.TB, binding string, streams bool) string {
	agent, routes := a2asrv.NewHandler(r, a2asrv.WithLogger(slog.New(slog.DiscardHandler))), http.NewServeMux()
	server := httptest.NewServer(routes)
	t.Cleanup(server.Close)
	address := server.URL
	switch binding {
	case "JSONRPC":
		routes.Handle("/", a2asrv.NewJSONRPCHandler(agent))
	case "HTTP+JSON":
		routes.Handle("/", a2asrv.NewRESTHandler(agent))
	default:
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			t.Fatal(err)
		}
		rpc := grpc.NewServer()
		a2agrpc.NewHandler(agent).RegisterWith(rpc)
		go func() { _ = rpc.Serve(listener) }()
		t.Cleanup(rpc.Stop)
		address = listener.Addr().String()
	}
	routes.HandleFunc("/.well-known/agent-card.json", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `{"name":"Stall","version":"3","documentationUrl":"%s/docs","capabilities":{"streaming":%t},
			"supportedInterfaces":[{"url":%q,"protocolBinding":%q,"protocolVersion":"1.0"}]}`, server.URL, streams, address, binding)
	})
	return server.URL
}
