package bench

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"time"

	"github.com/a2apark/a2apark/internal/agent"
	"github.com/a2apark/a2apark/internal/door/mcp"
	"github.com/a2apark/a2apark/internal/park"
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
	left := t.subject.agent.Drive(ctx, agent.Errand{
		MCPURL: origin + mcpPath(run.RunID), PageURL: origin + "/play.html?runId=" + run.RunID, Task: run.Ride.Mission, Acted: acted, Over: over,
	})
	_ = server.Close()
	// The program may exit the moment that its run ends, so the run decides.
	if finished, err := t.park.Finished(ctx, run.RunID); err == nil {
		return finished, nil
	}
	if left = cmp.Or(context.Cause(ctx), left); !walkedAway(left) {
		return nil, left
	}
	t.left = left
	return t.park.Stop(ctx, run.RunID)
}

func mcpPath(runID string) string { return "/mcp/runs/" + runID }

func (t *trip) doors(runID string) http.Handler {
	mux := http.NewServeMux()
	mux.Handle(mcpPath(runID), mcp.RunHandler(t.park, runID, slog.New(slog.DiscardHandler)))
	return mux
}
