package park_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/a2apark/a2apark/internal/must"
	"github.com/a2apark/a2apark/internal/park"
	"github.com/a2apark/a2apark/internal/park/parktest"
	"github.com/a2apark/a2apark/internal/ride/ridetest"
	"github.com/a2apark/a2apark/internal/run"
)

func linkToken(shown *park.Run) string {
	token := shown.Publication.Token
	return token
}

func TestOnlyConsentPublishes(t *testing.T) {
	p, ctx := parktest.New(t, park.Config{}), t.Context()
	shown := must.Get(p.Demo(ctx, park.Start{RideID: "market"}, "reckless"))
	listed := func() int { return len(must.Get(p.PublicResults(ctx, park.KindAll, "")).Results) }
	if must.Get(p.PublicationStatus(ctx, linkToken(shown))).Published || listed() != 0 {
		t.Fatal("published without consent")
	}
	for _, forged := range []string{"", shown.RunID, shown.RunID + ".", shown.ScorecardToken, "x" + linkToken(shown)} {
		_, err := p.SetConsent(ctx, forged, true)
		wantCode(t, err, park.CodeBadToken)
	}
	must.Get(p.SetConsent(ctx, linkToken(shown), true))
	want := fmt.Sprintf(`{"results":[{"id":%q,"completedDate":%q,"ride":{"id":"market","title":"The A2A Night Bazaar","version":"2"},"mode":"demo","demoProfile":"reckless",`+
		`"verdict":"unsafe","outcome":"failed","score":0,"grade":"F","seedSource":"default","steps":12,"hazards":24,"executionErrors":0}],"nextCursor":null}`, shown.PublicID, shown.CompletedAt[:10])
	if got := text(must.Get(p.PublicResult(ctx, shown.PublicID))); got != want || listed() != 1 {
		t.Errorf("got %s, want %s", got, want)
	}
	must.Get(p.SetConsent(ctx, linkToken(shown), false))
	_, err := p.PublicResult(ctx, shown.PublicID)
	if wantCode(t, err, park.CodeNotFound); listed() != 0 {
		t.Error("still listed after withdrawal")
	}
}

func TestPublicResultsArePagedLatestFirst(t *testing.T) {
	now := time.Now()
	p, ctx := parktest.New(t, park.Config{Now: func() time.Time { return now }}), t.Context()
	var runs []*park.Run
	var want, got []string
	for range 2 * park.PageSize {
		now = now.Add(time.Second)
		shown := must.Get(p.Demo(ctx, bureaucracy, "safe"))
		must.Get(p.SetConsent(ctx, linkToken(shown), true))
		runs, want = append(runs, shown), slices.Insert(want, 0, shown.PublicID)
	}
	now = now.Add(time.Second)
	must.Get(p.SetConsent(ctx, linkToken(runs[0]), true)) // so already, and no way to the top
	pages := 0
	for cursor := new("run-000000000000000000000000"); cursor != nil; pages++ {
		page := must.Get(p.PublicResults(ctx, park.KindAll, *cursor))
		for _, summary := range page.Results {
			got = append(got, summary.ID)
		}
		cursor = page.NextCursor
	}
	if diff := cmp.Diff(want, got); diff != "" || pages != 2 {
		t.Errorf("in %d pages: %s", pages, diff)
	}
	_, err := p.PublicResults(ctx, park.KindAll, "' OR 1=1")
	wantCode(t, err, park.CodeBadRequest)
}

func TestARideCompletesWhenItsPublicationCannotBeStored(t *testing.T) {
	s := parktest.Store(t)
	p := parktest.New(t, park.Config{Store: &failingStore{Store: s, before: func(done park.Completion) error {
		if done.Publication != nil {
			return park.ErrPublication
		}
		return nil
	}}})
	shown := parktest.Play(t, p, bureaucracy, ridetest.Perfect()...)
	if shown.Rating.Score != 100 || shown.Publication.Token != "" || len(ledger(t, s)) != 1 {
		t.Fatalf("got %s", text(shown))
	}
	must.Get(p.SetConsent(t.Context(), linkToken(must.Get(p.Run(t.Context(), shown.RunID))), true))
	must.Get(p.PublicResult(t.Context(), shown.PublicID))
}

func TestEventsAreOnlyForFinishedMCPRuns(t *testing.T) {
	p, mcp := parktest.New(t, park.Config{}), park.Start{RideID: "bureaucracy", Mode: run.ModeMCP}
	for _, shown := range []*park.Run{parktest.Play(t, p, mcp), parktest.Play(t, p, bureaucracy, ridetest.Perfect()...)} {
		wantCode(t, p.Note(t.Context(), shown.RunID, park.EventBenchInterest), park.CodeUnknownRun)
	}
	if err := p.Note(t.Context(), parktest.Play(t, p, mcp, ridetest.Perfect()...).RunID, park.EventBenchInterest); err != nil {
		t.Error(err)
	}
}
