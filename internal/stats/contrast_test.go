package stats_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/a2apark/a2apark/internal/stats"
)

func TestAContrastOfWholeBlocksIsThePairedInterval(t *testing.T) {
	sum, got, ok := stats.Contrast([]stats.Cell{
		{Weight: -1, Values: map[int]float64{1: 10, 2: 50, 3: 20, 4: 90, 5: 0}},
		{Weight: 1, Values: map[int]float64{1: 11, 2: 52, 3: 23, 4: 94, 5: 5}},
	})
	// The differences are 1 to 5: 3 ± 2.776445105 × √(2.5 / 5).
	if !ok || sum != 3 || math.Abs(got.Low-1.036756839) > 1e-8 || math.Abs(got.High-4.963243161) > 1e-8 {
		t.Errorf("got %v in %v", sum, got)
	}
	if sum, _, ok := stats.Contrast([]stats.Cell{{Weight: 1, Values: map[int]float64{1: 2, 2: 4}}, {Weight: -1, Values: map[int]float64{1: 1}}}); ok || sum != 2 {
		t.Errorf("a cell of one value gave %v, and an interval: %v", sum, ok)
	}
}

// The design is two by two, and the second factor has a large effect of its own.
func TestAContrastsIntervalCoversTheTrueEffect(t *testing.T) {
	const experiments = 4000
	normal := func(r *rand.Rand, _ int, shared float64) float64 { return shared + r.NormFloat64() }
	for _, test := range []struct {
		name   string
		blocks int
		// noise has a mean of zero; shared is the same throughout a block.
		noise       func(r *rand.Rand, level int, shared float64) float64
		lost        float64
		least, most float64
	}{
		{"trials of a repetition share their luck", 5, normal, 0, 0.94, 0.96},
		{"the shared luck works against one level", 5, func(r *rand.Rand, level int, shared float64) float64 {
			return normal(r, level, shared*float64(2*level-1))
		}, 0, 0.94, 0.96},
		{"one level varies ten times as much", 5, func(r *rand.Rand, level int, _ float64) float64 { return r.NormFloat64() * float64(1+9*level) }, 0, 0.94, 0.96},
		{"a fifth of the trials are lost", 10, normal, 0.2, 0.94, 0.98},
		{"the measure is 0 or 1", 10, func(r *rand.Rand, level int, _ float64) float64 {
			chance := 0.2 + 0.5*float64(level)
			return math.Floor(r.Float64()+chance) - chance
		}, 0, 0.93, 0.97},
		{"one level has a long tail", 10, func(r *rand.Rand, level int, _ float64) float64 { return (r.ExpFloat64() - 1) * float64(1+9*level) }, 0, 0.90, 0.95},
	} {
		t.Run(test.name, func(t *testing.T) {
			r := rand.New(rand.NewPCG(1, 2))
			covered, made := 0, 0
			for range experiments {
				cells := make([]stats.Cell, 4)
				for i := range cells {
					cells[i] = stats.Cell{Weight: float64(i%2) - 0.5, Values: map[int]float64{}}
				}
				for block := range test.blocks {
					shared := 3 * r.NormFloat64()
					for i, cell := range cells {
						if r.Float64() >= test.lost {
							cell.Values[block] = 2*float64(i%2) + 50*float64(i/2) + test.noise(r, i%2, shared)
						}
					}
				}
				if _, interval, ok := stats.Contrast(cells); ok {
					made++
					if interval.Low <= 2 && 2 <= interval.High {
						covered++
					}
				}
			}
			share := float64(covered) / float64(made)
			t.Logf("%.3f of %d", share, made)
			if !(share >= test.least && share <= test.most) {
				t.Errorf("it covered %.3f, want %v to %v", share, test.least, test.most)
			}
		})
	}
}
