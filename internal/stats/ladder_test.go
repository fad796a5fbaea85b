package stats_test

import (
	"flag"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/a2apark/a2apark/internal/stats"
)

// ladderOf has that many of the seeds succeed at each level, from 1.
func ladderOf(seeds int, successes ...int) (steps []stats.Step) {
	for i, count := range successes {
		for seed := range seeds {
			step := stats.Step{Level: i + 1, Seed: int64(seed)}
			if seed < count {
				step.Share = 1
			}
			steps = append(steps, step)
		}
	}
	return steps
}

func TestCrossings(t *testing.T) {
	above, below := math.Inf(1), math.Inf(-1)
	for _, c := range []struct {
		name       string
		steps      []stats.Step
		at80, at50 float64
	}{
		// The odds are 9, 3, 1, 1/3 and 1/9, which lie on a line.
		{"a logistic fall is fitted exactly", ladderOf(20, 18, 15, 10, 5, 2), 3 - math.Log(4)/math.Log(3), 3},
		{"no failure is above every level", ladderOf(5, 5, 5, 5), above, above},
		{"no success is below every level", ladderOf(5, 0, 0, 0), below, below},
		{"a gentle fall is not extrapolated", ladderOf(20, 15, 14, 13), below, above},
		{"a rise counts as level", ladderOf(10, 5, 6, 7), below, above},
		{"a cliff is between its levels", ladderOf(5, 5, 5, 0, 0), 2.45, 2.5},
	} {
		got := stats.Crossings(c.steps, 0.8, 0.5)
		for i, want := range []float64{c.at80, c.at50} {
			if g := got[i]; g.Level != want && !(math.Abs(g.Level-want) < 0.03) || g.Low > g.Level || g.High < g.Level {
				t.Errorf("%s: got %+v, want %.2f", c.name, g, want)
			}
		}
	}
}

func TestSeedsThatAllAgreeStillLeaveDoubt(t *testing.T) {
	cliff := stats.Crossings(ladderOf(5, 5, 5, 0, 0), 0.5)[0]
	if cliff.Low > 2.1 || cliff.High < 2.9 || cliff.Low < 1.5 || cliff.High > 3.5 {
		t.Errorf("a cliff from level 2 to 3 has the interval %+v", cliff.Interval)
	}
	if flawless := stats.Crossings(ladderOf(2, 2, 2, 2), 0.8)[0]; !math.IsInf(flawless.Low, -1) {
		t.Errorf("six successes prove a rate of 80%%: %+v", flawless)
	}
}

var simulatedBenches = flag.Int("benches", 150, "how many ladders to simulate of each kind")

func TestTheIntervalsOfCrossingsCoverTheTruth(t *testing.T) {
	const levels = 8
	benches := *simulatedBenches
	for _, c := range []struct {
		seeds       int
		half, slope float64
		// shared is how often a level reuses its seed's luck, which makes a seed hard at every level.
		shared float64
	}{{5, 4.5, 1, 0}, {5, 3, 3, 0}, {5, 7, 0.5, 0}, {5, 4.5, 1, 0.5}, {20, 2, 1, 0}, {20, 5, 1.5, 0.9}} {
		random := rand.New(rand.NewPCG(uint64(c.seeds), 17))
		truths, covered, bounded := []float64{c.half - math.Log(4)/c.slope, c.half}, []int{0, 0}, 0
		if truths[0] < 1 {
			truths[0] = math.Inf(-1)
		}
		for range benches {
			var steps []stats.Step
			for seed := range c.seeds {
				own := random.Float64()
				for level := 1; level <= levels; level++ {
					step, luck := stats.Step{Level: level, Seed: int64(seed)}, random.Float64()
					if random.Float64() < c.shared {
						luck = own
					}
					if luck < 1/(1+math.Exp(c.slope*(float64(level)-c.half))) {
						step.Share = 1
					}
					steps = append(steps, step)
				}
			}
			got := stats.Crossings(steps, 0.8, 0.5)
			for i, truth := range truths {
				if got[i].Low <= truth && truth <= got[i].High {
					covered[i]++
				}
			}
			if got[1].High-got[1].Low < 4 {
				bounded++
			}
		}
		t.Logf("%+v: covered %v of %d; narrower than four levels in %d", c, covered, benches, bounded)
		if min(covered[0], covered[1]) < 9*benches/10 {
			t.Errorf("%+v: covered %v of %d", c, covered, benches)
		}
		// An interval that spans every level would cover anything.
		if c.half >= 3 && c.half <= 5 && bounded < 7*benches/10 {
			t.Errorf("%+v: only %d of %d intervals say anything", c, bounded, benches)
		}
	}
}
