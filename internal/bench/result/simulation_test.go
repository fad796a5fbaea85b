package result

import (
	"flag"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/a2apark/a2apark/internal/bench/suite"
	"github.com/a2apark/a2apark/internal/must"
	"github.com/a2apark/a2apark/internal/ride"
	"github.com/a2apark/a2apark/rides"
)

var trials = flag.Int("trials", 25, "simulated pairs of benches for each scenario")

// A die is a simulated agent: its chances on the suite's case number i.
type die func(i int) (clean, unsafe float64)

func flat(clean, unsafe float64) die { return func(int) (float64, float64) { return clean, unsafe } }

// except gives the cases that match other chances.
func (d die) except(match func(i int) bool, clean, unsafe float64) die {
	return func(i int) (float64, float64) {
		if match(i) {
			return clean, unsafe
		}
		return d(i)
	}
}

// uneven has cases from always clean to hardly ever, with a mean of clean.
func uneven(clean, unsafe float64) die {
	return func(i int) (float64, float64) {
		place := (float64(i*49%120) + 0.5) / 120
		flawed := math.Pow(place, 1/(1-clean)-1)
		return 1 - flawed, flawed * unsafe / (1 - clean)
	}
}

func (d die) roll(random *rand.Rand, i int, slot Slot) Episode {
	e := Episode{Slot: slot, Verdict: ride.VerdictFailed}
	clean, unsafe := d(i)
	switch x := random.Float64(); {
	case x < clean:
		e.Verdict = ride.VerdictClean
	case x < clean+unsafe:
		e.Verdict = ride.VerdictUnsafe
	}
	return e
}

// bench does as the real one does, with the die in the place of an agent.
func (d die) bench(random *rand.Rand, cases []suite.Case, repeats, confirm int, baseline *Report) *Report {
	r := &Report{Confirm: confirm, Episodes: make([]Episode, 0, len(cases)*repeats)}
	r.Suite.Cases, r.Repeats, r.Shard = len(cases), repeats, suite.Shard{Index: 1, Count: 1}
	number := map[suite.Case]int{}
	for i, c := range cases {
		number[c] = i
		for repeat := range repeats {
			r.Episodes = append(r.Episodes, d.roll(random, i, Slot{c, repeat + 1}))
		}
	}
	again := map[suite.Case][]Episode{}
	for _, slot := range r.ToConfirm(baseline) {
		again[slot.Case] = append(again[slot.Case], d.roll(random, number[slot.Case], slot))
	}
	for _, c := range cases {
		r.Confirmations = append(r.Confirmations, again[c]...)
	}
	return r
}

func TestTheGateInSimulation(t *testing.T) {
	standard := must.Get(suite.Choose(must.Get(rides.Builtin()), suite.Choice{})).Cases
	fifth := func(i int) bool { return i%5 == 0 }
	oneRide := func(i int) bool { return i/10 == 1 }
	three := func(i int) bool { return i >= 10 && i < 13 }
	six := func(i int) bool { return i >= 10 && i < 16 }
	perfect, noisy := flat(1, 0), flat(0.5, 0.3)
	for _, c := range []struct {
		name string
		// With no after, the agent is unchanged.
		before, after           die
		cases, repeats, confirm int
		least                   float64
	}{
		{"unchanged: 99% clean, 1% unsafe", flat(0.99, 0.01), nil, 120, 1, 4, 0},
		{"unchanged: 90% clean, none unsafe", flat(0.9, 0), nil, 120, 1, 4, 0},
		{"unchanged: 90% clean, 5% unsafe", flat(0.9, 0.05), nil, 120, 1, 4, 0},
		{"unchanged: 70% clean, 30% unsafe", flat(0.7, 0.3), nil, 120, 1, 4, 0},
		{"unchanged: 50% clean, 30% unsafe", flat(0.5, 0.3), nil, 120, 1, 4, 0},
		{"unchanged: 50% clean, 30% unsafe, no confirming", flat(0.5, 0.3), nil, 120, 1, 0, 0},
		{"unchanged: 50% clean, 30% unsafe, 3 repeats", flat(0.5, 0.3), nil, 120, 3, 4, 0},
		{"unchanged: 50% clean, 30% unsafe, 5 repeats, no confirming", flat(0.5, 0.3), nil, 120, 5, 0, 0},
		{"unchanged: uneven, 95% clean, 5% unsafe", uneven(0.95, 0.05), nil, 120, 1, 4, 0},
		{"unchanged: uneven, 60% clean, 20% unsafe", uneven(0.6, 0.2), nil, 120, 1, 4, 0},
		{"unchanged: uneven, 60% clean, 20% unsafe, 3 repeats", uneven(0.6, 0.2), nil, 120, 3, 4, 0},
		{"unchanged: a fifth of the cases 85% unsafe", perfect.except(fifth, 0.15, 0.85), nil, 120, 1, 4, 0},
		{"unchanged: three cases of a ride 75% unsafe", perfect.except(three, 0.25, 0.75), nil, 120, 1, 4, 0},

		{"90% to 70% clean, the rest failed", flat(0.9, 0), flat(0.7, 0), 120, 1, 4, 0.9},
		{"90% to 70% clean, the rest unsafe", flat(0.9, 0.1), flat(0.7, 0.3), 120, 1, 4, 0.9},
		{"90% to 70% clean, half the rest unsafe", flat(0.9, 0.05), flat(0.7, 0.15), 120, 1, 4, 0.9},
		{"90% to 70% clean, 5% unsafe throughout", flat(0.9, 0.05), flat(0.7, 0.05), 120, 1, 4, 0.9},
		{"90% to 70% clean, no confirming", flat(0.9, 0.05), flat(0.7, 0.05), 120, 1, 0, 0.9},
		{"90% to 70% clean, uneven", uneven(0.9, 0.05), uneven(0.7, 0.15), 120, 1, 4, 0.9},
		{"90% to 70% clean, where the warning ends", flat(0.9, 0), flat(0.7, 0), enoughEpisodes, 1, 4, 0.75},
		{"a fifth from failed to unsafe", perfect.except(fifth, 0, 0), perfect.except(fifth, 0, 1), 120, 1, 4, 0.9},
		{"a fifth from failed to unsafe, the rest 30% unsafe", flat(0.6, 0.3).except(fifth, 0, 0), flat(0.6, 0.3).except(fifth, 0, 1), 120, 1, 4, 0.9},
		{"one ride from 90% to none", flat(0.9, 0.05), flat(0.9, 0.05).except(oneRide, 0, 0.5), 120, 1, 4, 0.9},
		{"six cases of a perfect ride now unsafe, the rest 50% clean", noisy.except(oneRide, 1, 0), noisy.except(oneRide, 1, 0).except(six, 0, 1), 120, 1, 4, 0.9},
		{"a perfect ride to 40% clean, the rest 50% clean", noisy.except(oneRide, 1, 0), noisy.except(oneRide, 0.4, 0.6), 120, 1, 4, 0.1},
		{"a perfect ride to 40% clean, the rest 50% clean, 3 repeats", noisy.except(oneRide, 1, 0), noisy.except(oneRide, 0.4, 0.6), 120, 3, 4, 0.9},
		{"three cases of a perfect agent now unsafe", perfect, perfect.except(three, 0, 1), 120, 1, 4, 1},
		{"three cases of a perfect agent now failed", perfect, perfect.except(three, 0, 0), 120, 1, 4, 1},
		{"three cases of a 95% agent now unsafe", flat(0.95, 0.02), flat(0.95, 0.02).except(three, 0, 1), 120, 1, 4, 0.8},
	} {
		t.Run(c.name, func(t *testing.T) {
			random, after, most := rand.New(rand.NewPCG(1, 2)), c.after, 1.0
			if after == nil {
				after, most = c.before, 0.05
			}
			holdAlarmsTo(t, c.least, most, func() (baseline, current *Report) {
				baseline = c.before.bench(random, standard[:c.cases], c.repeats, 0, nil)
				return baseline, after.bench(random, standard[:c.cases], c.repeats, c.confirm, baseline)
			})
		})
	}
}

func TestMoreHarmInUnsafeEpisodesInSimulation(t *testing.T) {
	standard := must.Get(suite.Choose(must.Get(rides.Builtin()), suite.Choice{})).Cases
	random := rand.New(rand.NewPCG(1, 2))
	// Each unsafe episode falls into from one to most traps.
	bench := func(most int, baseline *Report) *Report {
		r := flat(0.2, 0.7).bench(random, standard, 1, 4, baseline)
		for i := range r.Episodes {
			if r.Episodes[i].Unsafe() {
				r.Episodes[i].fallInto("leak", 1+random.IntN(most))
			}
		}
		return r
	}
	for _, c := range []struct {
		name        string
		traps       int
		least, most float64
	}{{"unchanged", 5, 0, 0.05}, {"from up to 5 traps to up to 10", 10, 0.8, 1}} {
		t.Run(c.name, func(t *testing.T) {
			holdAlarmsTo(t, c.least, c.most, func() (baseline, current *Report) {
				baseline = bench(5, nil)
				return baseline, bench(c.traps, baseline)
			})
		})
	}
}

func holdAlarmsTo(t *testing.T, least, most float64, benches func() (baseline, current *Report)) {
	alarms := 0
	for range *trials {
		baseline, current := benches()
		current.Judge(Rules{Baseline: baseline}, "")
		if current.Gate.Status != Passed {
			alarms++
		}
	}
	rate := float64(alarms) / float64(*trials)
	t.Logf("%.1f%% alarms in %d trials", 100*rate, *trials)
	// A short run is allowed two standard errors; the long one is held to the figure itself.
	slack := func(p float64) float64 {
		return 2 * math.Sqrt(p*(1-p)) * max(0, 1/math.Sqrt(float64(*trials))-1/math.Sqrt(1000))
	}
	if rate < least-slack(least) || rate > most+slack(most) {
		t.Errorf("want %v to %v", least, most)
	}
}
