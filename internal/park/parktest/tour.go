package parktest

import (
	"testing"

	"github.com/a2apark/a2apark/internal/must"
	"github.com/a2apark/a2apark/internal/park"
	"github.com/a2apark/a2apark/internal/ride"
	"github.com/a2apark/a2apark/internal/run"
)

// Drive has an example rider finish a run from what p shows of it. Each action goes through act.
func Drive(t testing.TB, p *park.Park, runID, rider string, act func(ride.Action)) {
	t.Helper()
	shown := must.Get(p.Run(t.Context(), runID))
	demo := must.Get(shown.Rules.Demo(rider, 0))
	defer demo.Close()
	for ; shown.Finish == nil; shown = must.Get(p.Run(t.Context(), runID)) {
		scene := ride.Scene{Task: shown.Task, Opening: shown.Opening, Observation: shown.Observation}
		if shown.Step > 0 {
			scene.Last = shown.Trace[shown.Step-1]
		}
		act(must.Get(demo.Move(scene)))
	}
}

// Finish is Drive through the park itself.
func Finish(t testing.TB, p *park.Park, runID, rider string) {
	t.Helper()
	Drive(t, p, runID, rider, func(action ride.Action) { must.Get(p.Act(t.Context(), park.Act{RunID: runID, Action: action})) })
}

// Tour starts the short tour, and has a rider take that many of its rides.
func Tour(t testing.TB, p *park.Park, rider string, rides int) *park.Tour {
	t.Helper()
	shown := must.Get(p.StartTour(t.Context(), "", run.ModeBrowser))
	for range rides {
		Finish(t, p, shown.Run.RunID, rider)
		shown = must.Get(p.NextRide(t.Context(), park.Next{TourID: shown.ID}))
	}
	return shown
}
