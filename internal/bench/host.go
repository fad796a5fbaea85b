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
)

// host serves a self-driving agent its run, on a loopback port of its own, for
// as long as its program runs.
func (t *trip) host(ctx context.Context) (*park.Run, error) {
	ctx, halt := context.WithCancelCause(ctx)
	defer halt(nil)
	acted, over := make(chan struct{}, 1), make(chan struct{})
	// The agent's own calls are out of sight, so each of its steps counts as one.
	t.store.admit = func(entry park.Entry) error {
		if entry.Step != nil {
			if err := t.meter.Call(); err != nil {
				halt(err)
				return err
			}
		}
		if entry.Ending != nil {
			close(over)
		} else if len(acted) == 0 {
			acted <- struct{}{}
		}
		return nil
	}
	run, err := t.park.Start(ctx, t.start)
	if err != nil {
		return nil, err
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, fmt.Errorf("open a port for the agent: %w", err)
	}
	origin := "http://" + listener.Addr().String()
	server := &http.Server{
		Handler: t.doors(run.RunID), ReadHeaderTimeout: time.Minute,
		BaseContext: func(net.Listener) context.Context { return park.WithOrigin(ctx, origin) },
	}
	// Serve ends only with the Close below.
	go func() { _ = server.Serve(listener) }()
	left := t.subject.agent.Drive(ctx, agent.Assignment{
		MCPURL: origin + mcpPath(run.RunID), PageURL: origin + web.PlayPath(run.RunID), Task: run.Ride.Mission, Acted: acted, Over: over,
	})
	_ = server.Close()
	if t.left = cmp.Or(context.Cause(ctx), left); walkedAway(t.left) {
		// A last act may still be on its way in, and end the run before this does.
		if stopped, err := t.park.Stop(ctx, run.RunID); err == nil || park.AsError(err).Code != park.CodeFinished {
			return stopped, err
		}
	}
	finished, err := t.park.Finished(context.WithoutCancel(ctx), run.RunID)
	if err != nil {
		return nil, cmp.Or(t.left, err)
	}
	t.left = nil
	return finished, nil
}

func mcpPath(runID string) string { return "/mcp/runs/" + runID }

// doors are the two ways into a run. Neither can start another, and both need its id.
func (t *trip) doors(runID string) http.Handler {
	mux, log := http.NewServeMux(), slog.New(slog.DiscardHandler)
	seat := mcp.RunHandler(t.park, runID, log)
	mux.Handle(mcpPath(runID), seat)
	mux.Handle(mcpPath(runID)+"/{$}", seat)
	web.MountParticipant(mux, t.park, door.Site{Log: log})
	return masking(t.subject.agent, mux)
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
