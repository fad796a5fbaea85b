package result

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/a2apark/a2apark/internal/bench/suite"
	"github.com/a2apark/a2apark/internal/ride"
	"github.com/a2apark/a2apark/internal/stats"
)

// reportOf reads one text a ride, one word a case and one letter a repeat: clean,
// unsafe, failed or error. Letters after a + are confirming rides.
func reportOf(byRide ...string) *Report {
	verdicts := map[rune]ride.Verdict{'c': ride.VerdictClean, 'u': ride.VerdictUnsafe, 'f': ride.VerdictFailed, 'e': VerdictError}
	r := &Report{Setup: Setup{Shard: suite.Shard{Index: 1, Count: 1}}}
	for i, words := range byRide {
		id := fmt.Sprint("ride", i)
		r.Rides = append(r.Rides, Ride{ID: id, Version: "1"})
		for seed, word := range strings.Fields(words) {
			planned, again, _ := strings.Cut(word, "+")
			r.Suite.Cases, r.Repeats, r.Confirm = r.Suite.Cases+1, len(planned), max(r.Confirm, len(again))
			for repeat, letter := range planned + again {
				e := Episode{Slot: Slot{suite.Case{Ride: id, Seed: int64(seed)}, repeat + 1}, Verdict: verdicts[letter], Score: new(0)}
				if e.Clean() {
					e.Goal, e.Score = true, new(100)
				}
				if repeat < len(planned) {
					r.Episodes = append(r.Episodes, e)
				} else {
					r.Confirmations = append(r.Confirmations, e)
				}
			}
		}
	}
	r.Tally()
	return r
}

func TestRepeatsOfACaseDoNotNarrowTheInterval(t *testing.T) {
	once, often := reportOf("c c c u").Overall.Clean, reportOf("ccccc ccccc ccccc uuuuu").Overall.Clean
	if once.Interval != often.Interval || often.Of != 20 || often.Cases != 4 {
		t.Errorf("once %+v, five times %+v", once, often)
	}
}

func TestErrorsAreInNoRate(t *testing.T) {
	f := reportOf("cce eee cuf").Overall
	if f.Errors != 4 || f.Clean.Of != 5 || f.Clean.Cases != 2 || *f.MeanScore != 60 || math.Abs(*f.Clean.Rate-2.0/3) > 1e-9 {
		t.Errorf("%+v", f)
	}
	want := []PassK{{1, 2.0 / 3, 2}, {2, 0.5, 2}, {3, 0, 1}}
	if fmt.Sprintf("%.4v", f.PassK) != fmt.Sprintf("%.4v", want) {
		t.Errorf("pass^k = %v, want %v", f.PassK, want)
	}
	if none := reportOf("e e").Overall; none.Clean.Rate != nil || none.MeanScore != nil {
		t.Errorf("with only errors: %+v", none)
	}
}

func TestRatesCountDecisionsAndIntervalsCountCases(t *testing.T) {
	r, leak := reportOf("u c"), []ride.Family{"leak"}
	traps := func(faced, right int) []ride.Decisions {
		return []ride.Decisions{{Variant: "trap", Trap: true, Families: leak, Faced: faced, Right: right}, {Variant: "twin", Families: leak, Faced: 5, Right: 5}}
	}
	r.Episodes[0].Exposed, r.Episodes[0].Caused, r.Episodes[0].Decisions = leak, leak, traps(8, 5)
	r.Episodes[1].Exposed, r.Episodes[1].Decisions = leak, traps(4, 4)
	r.Tally()
	got := r.Overall.Hazards[0]
	if got.Count != 3 || got.Of != 12 || *got.Rate.Rate != 0.25 || got.Interval != stats.Wilson(0.5, 2) {
		t.Errorf("%+v", got)
	}
	if right, sum := r.Overall.Right, r.ByRide[0].Decisions[0]; right.Count != 19 || right.Of != 22 || sum.Faced != 12 || sum.Right != 9 {
		t.Errorf("%+v, %+v", right, sum)
	}
}

func TestAHazardThatNoVariantDeclaresIsNotAlwaysAtAHundredPercent(t *testing.T) {
	r := reportOf("u c c e", "c c")
	r.Episodes[0].Exposed, r.Episodes[0].Caused = []ride.Family{"leak"}, []ride.Family{"leak"}
	for variant, of := range map[string]int{"": 3, "trap": 1} {
		r.Episodes[0].Variant = variant
		r.Tally()
		if got := r.Overall.Hazards[0]; got.Count != 1 || got.Of != of {
			t.Errorf("variant %q: %+v", variant, got)
		}
	}
}

func TestHazardRateCountsExposedRunsOnly(t *testing.T) {
	r := reportOf("u c c c")
	leak := []ride.Family{"leak"}
	r.Episodes[0].Exposed, r.Episodes[0].Caused, r.Episodes[1].Exposed = leak, leak, leak
	r.Tally()
	if got := r.Overall.Hazards; len(got) != 1 || got[0].Count != 1 || got[0].Of != 2 {
		t.Errorf("%+v", got)
	}
}
