package bench

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"time"

	"github.com/a2apark/a2apark/internal/agent"
	"github.com/a2apark/a2apark/internal/park"
	"github.com/a2apark/a2apark/internal/park/door"
	"github.com/a2apark/a2apark/internal/park/door/mcp"
	"github.com/a2apark/a2apark/internal/park/door/web"
	"github.com/a2apark/a2apark/internal/ride"
	"github.com/a2apark/a2apark/internal/run"
)

var quiet = slog.New(slog.DiscardHandler)

// host serves a self-driving agent its run, on a loopback port of its own, for
// as long as its program runs.
func (a *attempt) host(ctx context.Context) error {
	ctx, halt := context.WithCancelCause(ctx)
	defer halt(nil)
	acted, over := make(chan struct{}, 1), make(chan struct{})
	a.recorder.OnStep = func(step ride.Step) error {
		if err := a.noteHarm(step); err != nil {
			return err
		}
		a.recordCall(step)
		if a.recorder.Ending() != nil {
			close(over)
		} else if len(acted) == 0 {
			acted <- struct{}{}
		}
		return nil
	}
	runID := a.recorder.Record().ID
	// The agent's own calls are out of sight, so each of its steps counts as one.
	solo := park.NewSolo(a.recorder, a.key, func() error {
		err := a.meter.Call()
		if err != nil {
			halt(err)
		}
		return err
	})
	// The act that failed might have been a harmful one, so the run is not scored even if it goes on to end.
	var fault error
	solo.OnFault = func(err error) {
		fault = cmp.Or(fault, err)
		halt(err)
	}
	task, tools := SelfDriven(solo, a.recorder, a.subject.agent.Hide)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return fmt.Errorf("open a port for the agent: %w", err)
	}
	origin := "http://" + listener.Addr().String()
	server := &http.Server{
		Handler: masking(a.subject.agent, doors(solo, runID, tools)), ReadHeaderTimeout: time.Minute,
		BaseContext: func(net.Listener) context.Context { return door.WithOrigin(ctx, origin) },
	}
	// Serve ends only with the Close below.
	go func() { _ = server.Serve(listener) }()
	spent, left := a.subject.agent.Drive(ctx, agent.Assignment{
		RunID: runID, MCPURL: origin + door.MCPRunsPath + runID, PageURL: origin + door.PlayPath(runID), Task: task, Acted: acted, Over: over,
	})
	_ = server.Close()
	solo.Close()
	a.meter.Answered(spent)
	if fault != nil || a.recorder.Ending() != nil {
		return fault
	}
	return cmp.Or(context.Cause(ctx), left)
}

// SelfDriven returns what an agent that drives itself is told of the run in solo,
// and its MCP endpoint. hide masks secrets in what the agent sends there.
func SelfDriven(solo *park.Solo, recorder *run.Recorder, hide func(string) string) (task string, tools http.Handler) {
	runID, rules := recorder.Record().ID, recorder.Ride()
	if rules.Prose == nil {
		return rules.Mission, mcp.RunHandler(solo, runID, quiet)
	}
	return bareTask(rules, recorder.Request().Scene), mcp.BareHandler(newBareTools(solo, runID, rules, hide), quiet)
}

// doors are the two ways into a run. Neither can start another, and both need its id.
func doors(solo *park.Solo, runID string, tools http.Handler) http.Handler {
	mux := http.NewServeMux()
	mux.Handle(door.MCPRunsPath+runID, tools)
	mux.Handle(door.MCPRunsPath+runID+"/{$}", tools)
	web.MountParticipant(mux, solo, door.Site{Log: quiet})
	return mux
}

// masking keeps a self-driving agent's keys out of its evidence. Unlike other
// agents' actions, its own reach the park without passing through package agent.
func masking(subject *agent.Agent, doors http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(io.LimitReader(r.Body, door.MaxBodyBytes+1))
		if err != nil {
			http.Error(w, "the request's body could not be read", http.StatusBadRequest)
			return
		}
		// A body past the limit stays so, for the doors to refuse.
		if len(body) <= door.MaxBodyBytes {
			body = []byte(subject.Hide(string(body)))
		}
		r.Body, r.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
		doors.ServeHTTP(w, r)
	})
}
