package park

import (
	"context"
	"errors"
	"strings"

	"github.com/a2apark/a2apark/internal/run"
)

// Note records EventScorecardRetrieved or EventBenchInterest, once for each run.
// Anything but a finished MCP run gives CodeUnknownRun.
func (p *Park) Note(ctx context.Context, runID, eventType string) error {
	err := ErrNotFound
	if strings.HasPrefix(runID, run.MCPPrefix) && run.IsID(runID) {
		err = p.store.NoteEvent(ctx, Event{RunID: runID, Type: eventType, At: p.timestamp()})
	}
	switch {
	case errors.Is(err, ErrNotFound):
		return Errorf(CodeUnknownRun, "no finished MCP run has that id")
	case err != nil:
		return p.unavailable(err)
	}
	return nil
}
