// Package stats holds the intervals and tests that the bench and the lab
// report. It knows counts and numbers only.
//
// An interval speaks of cases that were not tried, so its caller folds the
// repeats of one case into one sample. A test compares the same cases on two
// occasions, so there every repeat is evidence.
package stats

import (
	"math"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// z95 is the 97.5th percentile of the standard normal distribution.
const z95 = 1.959963984540054

// An Interval is a two-sided 95% confidence interval.
type Interval struct {
	Low  float64 `json:"low"`
	High float64 `json:"high"`
}

// Wilson returns the score interval for a rate seen in n samples. A sample may
// be a fraction of a success, such as the clean share of a case's repeats; a
// value in [0, 1] varies at most as much as a coin of the same mean, so the
// interval then errs on the wide side. With no samples it is all of [0, 1].
func Wilson(successes float64, n int) Interval {
	if n <= 0 {
		return Interval{0, 1}
	}
	size := float64(n)
	centre := (successes + z95*z95/2) / (size + z95*z95)
	half := z95 * math.Sqrt(max(0, successes*(size-successes))/size+z95*z95/4) / (size + z95*z95)
	interval := Interval{centre - half, centre + half}
	if successes <= 0 {
		interval.Low = 0
	}
	if successes >= size {
		interval.High = 1
	}
	return interval
}

// MeanInterval returns the mean of values and Student's t interval around it.
// Fewer than two values give no interval, and ok is false.
func MeanInterval(values []float64) (mean float64, interval Interval, ok bool) {
	if len(values) == 0 {
		return 0, Interval{}, false
	}
	if len(values) == 1 {
		return values[0], Interval{}, false
	}
	n := float64(len(values))
	mean, deviation := stat.MeanStdDev(values, nil)
	half := distuv.StudentsT{Sigma: 1, Nu: n - 1}.Quantile(0.975) * stat.StdErr(deviation, n)
	return mean, Interval{mean - half, mean + half}, true
}

// PassK returns C(c,k)/C(n,k): the unbiased estimate of the chance that k tries
// all succeed, from c successes in n tries. It needs 1 ≤ k ≤ n.
func PassK(c, n, k int) float64 {
	if c < k {
		return 0
	}
	chance := 1.0
	for i := range k {
		chance *= float64(c-i) / float64(n-i)
	}
	return chance
}
