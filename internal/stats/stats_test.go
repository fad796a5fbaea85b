package stats

import (
	"math"
	"math/bits"
	"slices"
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

func TestRiseMatchesWorkedExamples(t *testing.T) {
	near(t, "Fisher's lady tasting tea", Rise([]Stratum{{1, 4, 3, 4}}).P, 17.0/70)
	near(t, "McNemar's, six pairs to none", Rise(slices.Repeat([]Stratum{{0, 1, 1, 1}}, 6)).P, 1.0/64)
	near(t, "one case, five repeats a side", Rise([]Stratum{{0, 5, 5, 5}, {5, 5, 5, 5}}).P, 1.0/252)
	near(t, "no case", Rise(nil).P, 1)
	if p := Rise(slices.Repeat([]Stratum{{0, 1, 1, 1}}, 5000)).P; p != negligible {
		t.Errorf("5,000 pairs to none: %v", p)
	}
}

func TestRiseCountsEveryWayToDealTheTries(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		strata := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) Stratum {
			before, after := rapid.IntRange(1, 3).Draw(t, "before"), rapid.IntRange(1, 3).Draw(t, "after")
			return Stratum{rapid.IntRange(0, before).Draw(t, "hits"), before, rapid.IntRange(0, after).Draw(t, "hits"), after}
		}), 0, 3).Draw(t, "strata")
		sums, observed := []int{0}, 0
		for _, s := range strata {
			var next []int
			for deal := range uint(1) << (s.BeforeOf + s.AfterOf) {
				for _, sum := range sums {
					if bits.OnesCount(deal) == s.Before+s.After {
						next = append(next, sum+bits.OnesCount(deal>>s.BeforeOf))
					}
				}
			}
			sums, observed = next, observed+s.After
		}
		all := len(sums)
		asHigh := len(slices.DeleteFunc(sums, func(sum int) bool { return sum < observed }))
		if got, want := Rise(strata).P, float64(asHigh)/float64(all); math.Abs(got-want) > 1e-9 {
			t.Fatalf("p = %v, want %v", got, want)
		}
	})
}

func TestAdjustChargesOnlyTestsThatCouldHaveAlarmed(t *testing.T) {
	worse, better := Stratum{0, 1, 1, 1}, Stratum{1, 1, 0, 1}
	sixWorse := Rise(slices.Repeat([]Stratum{worse}, 6))
	near(t, "beside a small test", Adjust([]Test{sixWorse, Rise([]Stratum{worse, better})})[0], 1.0/64)
	near(t, "beside one as large", Adjust([]Test{sixWorse, Rise(slices.Repeat([]Stratum{worse, better}, 3))})[0], 2.0/64)
}

func TestPersistenceWeighsFallsAgainstCasesThatWereAlreadyHard(t *testing.T) {
	fell, fluke, hard := Retrial{Stratum{0, 1, 1, 1}, 4}, Retrial{Stratum{0, 1, 1, 1}, 0}, Retrial{Stratum{1, 1, 1, 1}, 0}
	p := NewPersistence(4)
	one := p.Test([]Retrial{fell, fluke}).P
	if one < 0.069 || one > 0.07 {
		t.Errorf("one fall: %v", one)
	}
	near(t, "two falls", p.Test([]Retrial{fell, fell}).P, one*one)
	if among := p.Test(append(slices.Repeat([]Retrial{hard}, 10), fell, fell)).P; among < 0.3 {
		t.Errorf("two falls among ten hard cases: %v", among)
	}
}

// The chance of an alarm is worked out exactly, over all that three unchanged cases can do.
func TestPersistenceKeepsItsLevelWhateverTheCasesChances(t *testing.T) {
	const again = 4
	persistence := NewPersistence(again)
	rapid.Check(t, func(t *rapid.T) {
		type history struct {
			cases  []Retrial
			chance float64
		}
		histories := []history{{nil, 1}}
		for range rapid.IntRange(1, 3).Draw(t, "cases") {
			p := float64(rapid.IntRange(1, 99).Draw(t, "percent")) / 100
			outcomes := map[Retrial]float64{{Stratum{1, 1, 0, 1}, 0}: p, {Stratum{0, 1, 0, 1}, 0}: (1 - p) * (1 - p)}
			for k, chance := range binomial(again, p) {
				outcomes[Retrial{Stratum{0, 1, 1, 1}, k}] = (1 - p) * p * chance
			}
			var next []history
			for _, h := range histories {
				for outcome, chance := range outcomes {
					next = append(next, history{append(slices.Clone(h.cases), outcome), h.chance * chance})
				}
			}
			histories = next
		}
		level, alarm := rapid.SampledFrom([]float64{0.001, 0.005, 0.02, 0.07, 0.2}).Draw(t, "level"), 0.0
		for _, h := range histories {
			if persistence.Test(h.cases).P <= level {
				alarm += h.chance
			}
		}
		if alarm > level {
			t.Fatalf("%v alarms at a level of %v", alarm, level)
		}
	})
}
