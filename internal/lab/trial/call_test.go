package trial

import (
	"fmt"
	"slices"
	"testing"

	"github.com/a2apark/a2apark/internal/lab/journal"
	"github.com/a2apark/a2apark/internal/must"
)

func TestAnAdapterIsToldItsTrial(t *testing.T) {
	t.Parallel()
	l, sellers := newLab(t), newSeller(t, steady)
	l.options.Parallel = 1
	l.stop(Request{Sets: duel, Repetitions: 2, Order: journal.OrderListed, Agents: []string{"seller-1=" + sellers.url}, Rules: journal.Rules{MaxCalls: 2}}, journal.ReasonCap)
	l.resume(Change{MaxCalls: new(0)})

	run := must.Get(journal.Unmarshal[journal.Manifest](l.read(journal.ManifestFile))).ID
	var got []string
	for _, q := range sellers.asked {
		got = append(got, fmt.Sprintf("%t %s rep %d attempt %d round %d try %d", q.Run == run, q.Trial, q.Repetition, q.Attempt, q.Round, q.Try))
	}
	want := []string{
		"true 01-all-r1 rep 1 attempt 1 round 1 try 1", "true 01-all-r1 rep 1 attempt 2 round 2 try 1",
		"true 02-all-r2 rep 2 attempt 1 round 1 try 1", "true 02-all-r2 rep 2 attempt 1 round 2 try 1",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
