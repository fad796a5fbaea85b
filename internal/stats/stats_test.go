package stats

import (
	"math"
	"testing"

	"pgregory.net/rapid"
)

func near(t *testing.T, what string, got, want float64) {
	t.Helper()
	if math.Abs(got-want) > 1e-4 {
		t.Errorf("%s = %.6f, want %.4f", what, got, want)
	}
}

func TestWilsonMatchesWorkedExamples(t *testing.T) {
	for _, c := range []struct {
		successes float64
		n         int
		low, high float64
	}{{81, 263, 0.2553, 0.3662}, {15, 148, 0.0624, 0.1605}, {0, 20, 0, 0.1611}, {1, 29, 0.0061, 0.1718}, {10, 10, 0.7225, 1}, {0, 0, 0, 1}} {
		got := Wilson(c.successes, c.n)
		near(t, "low", got.Low, c.low)
		near(t, "high", got.High, c.high)
	}
}

func TestMeanIntervalUsesStudentsT(t *testing.T) {
	mean, interval, ok := MeanInterval([]float64{1, 2, 3, 4, 5})
	near(t, "mean", mean, 3)
	near(t, "high", interval.High, 3+2.776445*math.Sqrt(0.5))
	if _, _, single := MeanInterval([]float64{7}); !ok || single {
		t.Errorf("an interval from five values: %v, from one: %v", ok, single)
	}
}

func TestPassKIsARatioOfBinomials(t *testing.T) {
	near(t, "3 of 5, k=2", PassK(3, 5, 2), 0.3)
	near(t, "3 of 5, k=4", PassK(3, 5, 4), 0)
	near(t, "5 of 5, k=5", PassK(5, 5, 5), 1)
}

func TestPairedDropCountsEverySignFlip(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		differences := rapid.SliceOfN(rapid.IntRange(-4, 4), 0, 10).Draw(t, "differences")
		sum := func(flips int) (total int) {
			for i, difference := range differences {
				total += difference * (1 - 2*(flips>>i&1))
			}
			return total
		}
		asLow, all := 0, 1<<len(differences)
		for flips := range all {
			if sum(flips) <= sum(0) {
				asLow++
			}
		}
		if got, want := PairedDrop(differences), float64(asLow)/float64(all); math.Abs(got-want) > 1e-12 {
			t.Fatalf("p = %v, want %v", got, want)
		}
	})
}

func TestPairedDropsChargesOnlyGroupsThatCouldHaveAlarmed(t *testing.T) {
	sixDown := []int{-1, -1, -1, -1, -1, -1}
	near(t, "beside a small group", PairedDrops([][]int{sixDown, {1, -1, 0}})[0], 1.0/64)
	near(t, "beside a group as large", PairedDrops([][]int{sixDown, {1, -1, 1, -1, 1, -1}})[0], 2.0/64)
}
