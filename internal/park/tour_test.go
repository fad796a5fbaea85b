package park_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/a2apark/a2apark/internal/must"
	"github.com/a2apark/a2apark/internal/park"
	"github.com/a2apark/a2apark/internal/park/parktest"
	"github.com/a2apark/a2apark/internal/park/store"
	"github.com/a2apark/a2apark/internal/run"
	"github.com/a2apark/a2apark/internal/run/tour"
	"github.com/a2apark/a2apark/internal/run/verify"
)

func evidenceOf(t *testing.T, p *park.Park, tourID string) []byte {
	return must.Get(must.Get(p.FinishedTour(t.Context(), tourID)).Evidence(t.Context()))
}

func TestATourVerifiesOnlyWhole(t *testing.T) {
	p := parktest.New(t, park.Config{})
	good, bad := parktest.Tour(t, p, "safe", 6), parktest.Tour(t, p, "reckless", 6)
	if good.Scorecard.Clean != 6 || bad.Scorecard.Unsafe == 0 {
		t.Fatalf("safe got %s, and reckless %s", good.Scorecard.Tally, bad.Scorecard.Tally)
	}
	type file = map[string]jsontext.Value
	var mine, other file
	must.OK(t, json.Unmarshal(evidenceOf(t, p, bad.ID), &mine))
	must.OK(t, json.Unmarshal(evidenceOf(t, p, good.ID), &other))
	runsOf := func(f file) (runs []jsontext.Value) {
		must.OK(t, json.Unmarshal(f["runs"], &runs))
		return runs
	}
	runs, others := runsOf(mine), runsOf(other)
	planned := bad.Results[0]
	retry := must.Get(p.Demo(t.Context(), park.Start{RideID: planned.RideID, Seed: &planned.Seed}, "safe"))
	verifier := verify.Verifier{Builtin: p.Rides(), Keys: must.Get(p.Keys(t.Context()))}
	for _, c := range []struct {
		name, field string
		value       any
		fails       string
	}{
		{"as it was issued", "runs", runs, ""},
		{"a ride dropped", "runs", runs[1:], "runs"},
		{"no rides", "runs", nil, "runs"},
		{"two rides swapped", "runs", slices.Concat(runs[1:2], runs[:1], runs[2:]), "runs"},
		{"a ride from another tour", "runs", slices.Concat(others[:1], runs[1:]), "runs"},
		{"a second try on the same seed", "runs", slices.Concat([]jsontext.Value{must.Get(retry.Evidence().Encode())}, runs[1:]), "runs"},
		{"another tour's commitment", "commitment", other["commitment"], "plan"},
		{"another tour's plan", "plan", other["plan"], "plan"},
		{"another tour's scorecard", "scorecardToken", other["scorecardToken"], "plan"},
		{"a better count", "clean", 6, "fields"},
		{"better results", "results", other["results"], "fields"},
		{"a look-alike", "Clean", 6, "fields"},
	} {
		edited := maps.Clone(mine)
		edited[c.field] = must.Get(json.Marshal(c.value))
		report := must.Get(verifier.Verify(t.Context(), must.Get(json.Marshal(edited))))
		var failed string
		if i := slices.IndexFunc(report.Checks, func(c verify.Check) bool { return c.Status != verify.Passed }); i >= 0 {
			failed = report.Checks[i].Name
		}
		if failed != c.fails || (report.Conclusion == verify.Refuted) != (c.fails != "") {
			t.Errorf("%s: %s, with %+v", c.name, report.Conclusion, report.Checks)
		}
	}
}

func TestATourShowsNoSeedAheadAndItsEvidenceNoPrivateID(t *testing.T) {
	s := parktest.Store(t)
	p := parktest.New(t, park.Config{Store: s})
	shown := parktest.Tour(t, p, "safe", 1)
	record := must.Get(s.LoadTour(t.Context(), shown.ID))
	seen := string(must.Get(json.Marshal([]any{shown.Results, shown.Stops, shown.Run.File()})))
	for i, planned := range record.Plan.Rides {
		if strings.Contains(seen, fmt.Sprint(planned.Seed)) != (i == 0) {
			t.Errorf("the seed of ride %d is shown, or that of a finished one is not", i+1)
		}
	}
	must.Get(p.Act(t.Context(), park.Act{RunID: shown.Run.RunID, Action: parktest.Action(t, `{"type":"`+shown.ID+`"}`)}))
	for shown.Run != nil {
		shown = must.Get(p.NextRide(t.Context(), park.Next{TourID: shown.ID, RunID: shown.Run.RunID}))
	}
	if secret := shown.ID[len(shown.ID)-32:]; strings.Contains(string(evidenceOf(t, p, shown.ID))+shown.Publication.Token, secret) {
		t.Error("the evidence or the publication link holds the tour's private id")
	}
	if want := (tour.Tally{Clean: 1, Failed: 5}); shown.Scorecard.Tally != want || !shown.Results[5].Left {
		t.Errorf("five rides were left, and the tour got %s", shown.Scorecard.Tally)
	}
}

func TestRequestsToMoveOnFromOneRideMoveOnOnce(t *testing.T) {
	s := parktest.Store(t)
	replicas := []*park.Park{parktest.New(t, park.Config{Store: s}), parktest.New(t, park.Config{Store: s})}
	first := parktest.Tour(t, replicas[0], "safe", 0)
	var group sync.WaitGroup
	for i := range 8 {
		group.Go(func() {
			moved, err := replicas[i%2].NextRide(t.Context(), park.Next{TourID: first.ID, RunID: first.Run.RunID})
			if err != nil || moved.Position() != 2 {
				t.Errorf("got %+v, %v", moved, err)
			}
		})
	}
	group.Wait()
	for i, want := range []int{3, 3} {
		if moved := must.Get(replicas[i].NextRide(t.Context(), park.Next{TourID: first.ID, RetryKey: "a"})); moved.Position() != want {
			t.Errorf("try %d with one key led to ride %d", i+1, moved.Position())
		}
	}
}

func TestATourInPlayKeepsItsRunsAndAFinishedOneOutlivesThem(t *testing.T) {
	s := parktest.Store(t)
	p := parktest.New(t, park.Config{Store: s})
	playing, finished := parktest.Tour(t, p, "safe", 5), parktest.Tour(t, p, "safe", 6)
	if pruned := must.Get(s.Prune(t.Context(), store.Retention{Bytes: 1}, time.Now().Add(time.Second))); pruned.Evicted != 6 {
		t.Errorf("%d runs were evicted", pruned.Evicted)
	}
	must.Get(p.NextRide(t.Context(), park.Next{TourID: playing.ID, RunID: playing.Run.RunID}))
	evidenceOf(t, p, playing.ID)
	shared := must.Get(p.SharedTour(t.Context(), finished.PageKey))
	if _, err := shared.Evidence(t.Context()); shared.Scorecard.Clean != 6 || !strings.Contains(fmt.Sprint(err), "no longer keeps") {
		t.Errorf("got %s, %v", shared.Scorecard.Tally, err)
	}
}

func TestTheResultsFilterToursAndPagePastAWithdrawal(t *testing.T) {
	s := parktest.Store(t)
	p, ctx := parktest.New(t, park.Config{Store: s}), t.Context()
	tokens := map[string]string{}
	publish := func(token string) string {
		id := must.Get(p.SetConsent(ctx, token, true)).Summary.ID
		tokens[id] = token
		return id
	}
	for range park.PageSize + 2 {
		publish(must.Get(p.Demo(ctx, park.Start{RideID: "market"}, "safe")).Publication.Token)
	}
	tourID := publish(parktest.Tour(t, p, "safe", 6).Publication.Token)
	for kind, want := range map[park.Kind]int{park.KindTours: 1, tour.Short: 1, tour.Grand: 0} {
		if found := must.Get(p.PublicResults(ctx, kind, "")).Results; len(found) != want {
			t.Errorf("%s has %d results", kind, len(found))
		}
	}
	cursor := *must.Get(p.PublicResults(ctx, park.KindRuns, "")).NextCursor
	must.Get(p.SetConsent(ctx, tokens[cursor], false))
	if older := must.Get(p.PublicResults(ctx, park.KindRuns, cursor)).Results; len(older) != 2 {
		t.Errorf("after the first page's last row was withdrawn, the second has %d", len(older))
	}

	must.OK(t, s.Withdraw(ctx, tourID, time.Now()))
	if _, err := p.SetConsent(ctx, tokens[tourID], true); err == nil || len(must.Get(p.PublicResults(ctx, park.KindTours, "")).Results) > 0 {
		t.Error("the operator's withdrawal did not hold")
	}
}

func TestTheGrandTourClimbsEveryRideWithLevels(t *testing.T) {
	p := parktest.New(t, park.Config{})
	grand := must.Get(p.StartTour(t.Context(), "Grand", run.ModeMCP))
	for _, r := range p.Rides() {
		if slices.Contains(grand.Stops, tour.Stop{RideID: r.ID, Level: 5}) != (r.Levels > 1) {
			t.Errorf("%s is missing, or has no levels", r.ID)
		}
	}
}
