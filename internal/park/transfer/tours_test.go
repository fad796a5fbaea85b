package transfer

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/a2apark/a2apark/internal/must"
	"github.com/a2apark/a2apark/internal/park"
	"github.com/a2apark/a2apark/internal/park/parktest"
	"github.com/a2apark/a2apark/internal/park/store"
)

func TestToursMoveWithTheirParkAndGoOn(t *testing.T) {
	from := parktest.Store(t)
	p := parktest.New(t, park.Config{Store: from})
	finished, playing := parktest.Tour(t, p, "safe", 6), parktest.Tour(t, p, "safe", 2)
	must.Get(p.SetConsent(t.Context(), finished.Publication.Token, true))
	dir := export(t, from)
	intoEachEngine(t, func(t *testing.T, s *store.Store) {
		done := load(t, s, dir)
		same(t, done.Problems, nil)
		same(t, done.Added.Tours, 2)
		same(t, load(t, s, dir).Added, Counts{})
		same(t, contents(t, export(t, s)), contents(t, dir))
		there := parktest.New(t, park.Config{Store: s})
		same(t, listed(t, there), []string{finished.Scorecard.ID})
		parktest.Finish(t, there, playing.Run.RunID, "safe")
		same(t, must.Get(there.NextRide(t.Context(), park.Next{TourID: playing.ID})).Position(), 4)
	})

	edit(t, filepath.Join(dir, toursDir, finished.ID+".json"), `"verdict": "clean"`, `"verdict": "failed"`)
	if problems := load(t, parktest.Store(t), dir).Problems; len(problems) != 1 || !strings.Contains(problems[0], "ride 1 is not that of the run") {
		t.Errorf("an edited result gave %q", problems)
	}
}
