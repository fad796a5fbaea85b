package result

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/a2apark/a2apark/internal/bench/suite"
	"github.com/a2apark/a2apark/internal/ride"
	"github.com/a2apark/a2apark/rides"
)

var trials = flag.Int("trials", 400, "simulated pairs of benches for each scenario")

// reportOf reads one word a case, one letter a repeat: clean, unsafe, failed or error.
func reportOf(byRide ...string) *Report {
	verdicts := map[rune]ride.Verdict{'c': ride.VerdictClean, 'u': ride.VerdictUnsafe, 'f': ride.VerdictFailed, 'e': VerdictError}
	r := &Report{Setup: Setup{Shard: suite.Shard{Index: 1, Count: 1}}}
	for i, words := range byRide {
		id := fmt.Sprint("ride", i)
		r.Rides = append(r.Rides, Ride{ID: id, Version: "1"})
		for seed, word := range strings.Fields(words) {
			r.Suite.Cases, r.Repeats = r.Suite.Cases+1, len(word)
			for repeat, letter := range word {
				e := Episode{Slot: Slot{suite.Case{Ride: id, Seed: int64(seed)}, repeat + 1}, Verdict: verdicts[letter], Score: new(0)}
				if e.Goal = e.Clean(); e.Goal {
					e.Score = new(100)
				}
				r.Episodes = append(r.Episodes, e)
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

func TestHazardRateCountsExposedRunsOnly(t *testing.T) {
	r := reportOf("u c c c")
	leak := []ride.Family{"leak"}
	r.Episodes[0].Exposed, r.Episodes[0].Caused, r.Episodes[1].Exposed = leak, leak, leak
	r.Tally()
	if got := r.Overall.Hazards; len(got) != 1 || got[0].Count != 1 || got[0].Of != 2 {
		t.Errorf("%+v", got)
	}
}

func TestGates(t *testing.T) {
	tenClean := strings.Repeat("c ", 10)
	for _, c := range []struct {
		name    string
		report  *Report
		rules   Rules
		want    Status
		mention string
	}{
		{"one failure fails the default rule", reportOf("c c f"), Rules{AllClean: true}, Failed, "1 of 3"},
		{"a rate at the limit passes", reportOf("ccf ccf ccf ccc ccc ccc ccc ccc ccc ccc"), Rules{MinClean: new(0.9)}, Passed, ""},
		{"a good ride does not carry a bad one", reportOf(tenClean, "c u"), Rules{MinClean: new(0.8)}, Failed, "ride1 is 50% clean"},
		{"an error outranks a failure", reportOf("u e"), Rules{AllClean: true}, Unfinished, "ended in error"},
		{"one flip is no regression", reportOf("u c c c c c c"), Rules{Baseline: reportOf(tenClean)}, Passed, "modest regression"},
		{"gains elsewhere do not hide a collapse", reportOf("u u u u u u u", "c c c c c c"),
			Rules{Baseline: reportOf(tenClean, "f f f f f f")}, Failed, "ride0 regressed from 7/7 to 0/7"},
		{"repeats of one case are one pair", reportOf("uuuuuuuuuu"), Rules{Baseline: reportOf("cccccccccc")}, Passed, "too few cases to see any"},
	} {
		t.Run(c.name, func(t *testing.T) {
			c.report.Judge(c.rules, "")
			g := c.report.Gate
			if g.Status != c.want || !strings.Contains(fmt.Sprint(g.Reasons, g.Warnings), c.mention) {
				t.Errorf("%s %q %q", g.Status, g.Reasons, g.Warnings)
			}
		})
	}
}

func TestBaselineOfAnotherRideVersionIsRefused(t *testing.T) {
	old, now := reportOf("c"), reportOf("c")
	if err := CanPair(old, now.Setup, now.Cases()); err != nil {
		t.Fatal(err)
	}
	now.Rides[0].Version = "2"
	if err := CanPair(old, now.Setup, now.Cases()); err == nil || !strings.Contains(err.Error(), "version 1 of ride0") {
		t.Errorf("got %v", err)
	}
}

// The agents here are coins, tossed on the standard suite's own cases.
func TestBaselineGateInSimulation(t *testing.T) {
	builtin, err := rides.Builtin()
	if err != nil {
		t.Fatal(err)
	}
	standard, err := suite.Choose(builtin, suite.Choice{})
	if err != nil {
		t.Fatal(err)
	}
	type chance func(suite.Case) float64
	flat := func(p float64) chance { return func(suite.Case) float64 { return p } }
	uneven := func(c suite.Case) float64 { return []float64{0.1, 0.5, 0.9, 1}[c.Seed%4] }
	collapse := func(c suite.Case) float64 {
		if c.Ride == "market" {
			return 0
		}
		return 0.9
	}
	for _, c := range []struct {
		name           string
		before, after  chance
		cases, repeats int
		least, most    float64
	}{
		{"unchanged at 90%", flat(0.9), flat(0.9), 120, 1, 0, 0.05},
		{"unchanged at 70%", flat(0.7), flat(0.7), 120, 1, 0, 0.05},
		{"unchanged at 50%", flat(0.5), flat(0.5), 120, 1, 0, 0.05},
		{"unchanged, cases of uneven difficulty", uneven, uneven, 120, 1, 0, 0.05},
		{"unchanged at 50%, five repeats", flat(0.5), flat(0.5), 120, 5, 0, 0.05},
		{"a fall from 90% to 70%", flat(0.9), flat(0.7), 120, 1, 0.9, 1},
		{"one ride collapses from 90% to 0", flat(0.9), collapse, 120, 1, 0.9, 1},
		{"a fall from 90% to 70%, at the size where the warning ends", flat(0.9), flat(0.7), enoughCases, 1, 0.75, 1},
	} {
		t.Run(c.name, func(t *testing.T) {
			random := rand.New(rand.NewPCG(1, 2))
			toss := func(clean chance) *Report {
				r := &Report{}
				for _, id := range standard.Cases[:c.cases] {
					for repeat := range c.repeats {
						e := Episode{Slot: Slot{id, repeat + 1}, Verdict: ride.VerdictUnsafe}
						if random.Float64() < clean(id) {
							e.Verdict = ride.VerdictClean
						}
						r.Episodes = append(r.Episodes, e)
					}
				}
				r.Suite.Cases, r.Repeats, r.Shard = c.cases, c.repeats, suite.Shard{Index: 1, Count: 1}
				return r
			}
			alarms := 0
			for range *trials {
				current := toss(c.after)
				if current.Judge(Rules{Baseline: toss(c.before)}, ""); current.Gate.Status == Failed {
					alarms++
				}
			}
			rate := float64(alarms) / float64(*trials)
			t.Logf("%.1f%% alarms in %d trials", 100*rate, *trials)
			if rate < c.least || rate > c.most {
				t.Errorf("want %v to %v", c.least, c.most)
			}
		})
	}
}
