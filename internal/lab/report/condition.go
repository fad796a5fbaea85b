package report

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/a2apark/a2apark/internal/agent"
	"github.com/a2apark/a2apark/internal/lab/audit"
	"github.com/a2apark/a2apark/internal/stats"
	"github.com/a2apark/a2apark/internal/view"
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

func conditionsOf(result *audit.Result) []Condition {
	var conditions []Condition
	trials := map[string][]audit.Trial{}
	for _, trial := range result.Trials {
		if trials[trial.Condition] == nil {
			conditions = append(conditions, Condition{Name: trial.Condition, Measures: []Estimate{}})
		}
		trials[trial.Condition] = append(trials[trial.Condition], trial)
	}
	for i := range conditions {
		c := &conditions[i]
		for _, trial := range trials[c.Name] {
			c.Planned++
			if trial.Status == audit.Completed {
				c.Completed++
			}
		}
		for _, measure := range result.Study.Measures {
			c.Measures = append(c.Measures, estimate(measure.Name, trials[c.Name]))
		}
	}
	return conditions
}

func estimate(measure string, trials []audit.Trial) Estimate {
	values := []float64{}
	for _, trial := range trials {
		if value := trial.Measures[measure]; value != nil {
			values = append(values, *value)
		}
	}
	e := Estimate{Measure: measure, Trials: len(values), Missing: len(trials) - len(values), Values: values}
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

func cautions(evidence *audit.Evidence, conditions []Condition) []string {
	list := []string{}
	if _, mismatches := evidence.Result.Tally(); mismatches > 0 {
		list = append(list, "The audit failed. Rely on no figure before you have read its mismatches.")
	}
	fewest, unfinished := math.MaxInt, 0
	for _, condition := range conditions {
		fewest, unfinished = min(fewest, condition.Completed), unfinished+condition.Planned-condition.Completed
	}
	if fewest < fewestTrials {
		list = append(list, fmt.Sprintf("There are too few trials to conclude anything: a condition has %s, and even a rough estimate needs %d.",
			view.Count(fewest, "completed trial"), fewestTrials))
	}
	if unfinished > 0 {
		list = append(list, fmt.Sprintf("Planned trials that were not completed: %d. They count as missing, never as zero, and may differ from the rest.", unfinished))
	}
	agents := evidence.Manifest.Agents
	scripted := slices.DeleteFunc(slices.Sorted(maps.Keys(agents)), func(role string) bool { return agents[role].Kind != agent.Script })
	if len(scripted) == len(agents) {
		list = append(list, "Every player is scripted. This run shows how the study works, and says nothing about any model.")
	} else if len(scripted) > 0 {
		list = append(list, "These roles are played by scripts: "+strings.Join(scripted, ", ")+".")
	}
	if n := len(evidence.Result.Amendments); n > 0 {
		list = append(list, fmt.Sprintf("The design has %s, made after it was frozen.", view.Count(n, "amendment")))
	}
	return list
}
