package agent

import (
	"context"

	"github.com/a2apark/a2apark/internal/agent/transcript"
	"github.com/a2apark/a2apark/internal/ride"
	"github.com/a2apark/a2apark/internal/run"
)

// A Meter counts an episode's calls to its agent, and can refuse one.
type Meter interface {
	// Call comes before each call. Its error ends the episode.
	Call() error
	// Answered comes after each call that brought something back, with its
	// tokens, cost, meaning and changes to the test.
	Answered(Answer)
}

type unmetered struct{}

func (unmetered) Call() error     { return nil }
func (unmetered) Answered(Answer) {}

// An Episode is an agent on one ride. It is a run.Rider for one goroutine.
type Episode struct {
	agent *Agent
	rider rider
}

type rider interface {
	next(ctx context.Context, request run.Request) (ride.Action, error)
	close()
}

// Begin starts an episode, which remembers no other. The meter may be nil.
// An mcp: agent takes its own steps: see Drive.
func (a *Agent) Begin(meter Meter) *Episode {
	if meter == nil {
		meter = unmetered{}
	}
	return &Episode{a, a.backend.begin(meter)}
}

// Next returns the agent's next action.
func (e *Episode) Next(ctx context.Context, request run.Request) (ride.Action, error) {
	action, err := e.rider.next(ctx, request)
	if err == nil {
		transcript.From(ctx).Took(request.Step + 1)
	}
	return action, e.agent.explain(ctx, err)
}

// Close ends whatever the episode started.
func (e *Episode) Close() { e.rider.close() }
