package report

import (
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/a2apark/a2apark/internal/lab/audit"
	"github.com/a2apark/a2apark/internal/stats"
)

// fewestTrials is the number below which a condition supports no conclusion. At
// five, an interval still reaches 1.24 standard deviations to each side.
const fewestTrials = 5

// A Condition is the trials that share their parameters.
type Condition struct {
	Name      string     `json:"name"`
	Planned   int        `json:"planned"`
	Completed int        `json:"completed"`
	Measures  []Estimate `json:"measures"`
}

// An Estimate is one measure in one condition. The trial is the unit, since the
// rounds of one trial depend on one another.
type Estimate struct {
	Measure string `json:"measure"`
	// Trials counts those with a value, and Missing the other planned ones.
	Trials  int      `json:"trials"`
	Missing int      `json:"missing"`
	Mean    *float64 `json:"mean"`
	// Low and High bound Student's 95% interval. Values that do not vary have
	// none, since one of no width would claim certainty.
	Low    *float64  `json:"low"`
	High   *float64  `json:"high"`
	Min    *float64  `json:"min"`
	Max    *float64  `json:"max"`
	Values []float64 `json:"values"`
}

func (s *sample) conditions() (conditions []Condition) {
	for _, group := range s.groups() {
		c := Condition{Name: group[0].Group(), Planned: len(group), Measures: []Estimate{}}
		for _, trial := range group {
			if trial.Status == audit.Completed {
				c.Completed++
			}
		}
		for _, measure := range s.measures {
			c.Measures = append(c.Measures, estimate(measure.Name, group))
		}
		conditions = append(conditions, c)
	}
	return conditions
}

func estimate(measure string, trials []*unit) Estimate {
	var values []float64
	for _, trial := range trials {
		if value := trial.Measures[measure]; value != nil {
			values = append(values, *value)
		}
	}
	e := estimateOf(measure, values, len(trials))
	if means := blockMeans(measure, trials); len(means) < len(values) {
		byBlock := estimateOf(measure, slices.Sorted(maps.Values(means)), len(means))
		e.Mean, e.Low, e.High = byBlock.Mean, byBlock.Low, byBlock.High
	}
	return e
}

func estimateOf(measure string, values []float64, trials int) Estimate {
	e := Estimate{Measure: measure, Trials: len(values), Missing: trials - len(values), Values: append([]float64{}, values...)}
	if len(values) == 0 {
		return e
	}
	e.Min, e.Max = new(slices.Min(values)), new(slices.Max(values))
	e.Mean = e.Min
	if *e.Min < *e.Max {
		mean, interval, _ := stats.MeanInterval(values)
		e.Mean = tenDigits(mean)
		if low, high := tenDigits(interval.Low), tenDigits(interval.High); low != nil && high != nil {
			e.Low, e.High = low, high
		}
	}
	return e
}

// tenDigits keeps ten digits, since the last ones differ between CPUs. A sum that overflowed has no value.
func tenDigits(n float64) *float64 {
	n, err := strconv.ParseFloat(strconv.FormatFloat(n, 'g', 10, 64), 64)
	if err != nil || math.IsNaN(n) || math.IsInf(n, 0) {
		return nil
	}
	return &n
}
