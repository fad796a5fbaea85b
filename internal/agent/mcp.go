package agent

import (
	"context"
	"fmt"
	"time"
)

// An Assignment is all that a self-driving agent is told.
type Assignment struct {
	MCPURL, PageURL, Task string
	// Acted gets a value whenever the run takes a step, and Over is closed when it ends.
	Acted, Over <-chan struct{}
}

// Drive runs an mcp: agent's program until its run is over. The error is
// ErrStopped if the program exits first, or lets the time-out pass with no step.
func (a *Agent) Drive(ctx context.Context, assignment Assignment) error {
	p, ok := a.backend.(*program)
	if !ok || a.spec.Kind != MCP {
		return fmt.Errorf("%w: only an mcp: agent drives itself", ErrSetup)
	}
	command := p.command(p.arguments...)
	command.Env = append(command.Env, "PARK_MCP_URL="+assignment.MCPURL, "PARK_PAGE_URL="+assignment.PageURL, "PARK_TASK="+assignment.Task)
	child, err := p.start(command)
	if err != nil {
		return a.explain(ctx, err)
	}
	defer child.stop(0)
	for {
		select {
		case <-assignment.Acted:
		case <-assignment.Over:
			child.stop(exitGrace)
			return nil
		case <-child.exited:
			return a.explain(ctx, fmt.Errorf("%w: it %s", ErrStopped, child.ending()))
		case <-time.After(p.timeout):
			child.stop(0)
			return a.explain(ctx, fmt.Errorf("%w: it took no step within %s%s", ErrStopped, p.timeout, child.lastWords()))
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}
