package study

import (
	"fmt"
	"math"

	"github.com/go-json-experiment/json/jsontext"
	"go.starlark.net/starlark"

	"github.com/a2apark/a2apark/internal/script"
)

// Values holds a trial's measures by name. Nil stands for one that has no value.
type Values map[string]*float64

// A Chart is numbers by round, for a report to draw.
type Chart struct {
	Title  string   `json:"title"`
	Series []Series `json:"series"`
	Lines  []Line   `json:"lines"`
}

// A Series has one value for each round, from round 1.
type Series struct {
	Name   string    `json:"name"`
	Values []float64 `json:"values"`
}

// A Line is a level to compare the series with.
type Line struct {
	Name  string  `json:"name"`
	Value float64 `json:"value"`
}

func finishedTrial(trial Trial, plan *Plan, answers []Answer) any {
	facts := map[string]jsontext.Value{}
	for _, role := range plan.Roles {
		facts[role.Name] = role.Facts
	}
	return map[string]any{"params": trial.Params, "facts": facts, "answers": answers}
}

// Measure returns the measures of a completed trial, given the accepted answer
// to every stage in the plan's order.
func (s *Study) Measure(trial Trial, plan *Plan, answers []Answer) (Values, error) {
	result, err := call(nil, s.measure, wholeTrialSteps, finishedTrial(trial, plan, answers))
	if err != nil {
		return nil, err
	}
	return s.readValues(result, Values{})
}

// readValues adds to values what the function measure has returned.
func (a *Analysis) readValues(result starlark.Value, values Values) (Values, error) {
	mapping, ok := result.(starlark.IterableMapping)
	if !ok {
		return nil, script.Blame(a.measure, "%s must return a dict of measures, and returned a %s", a.measure.Name(), result.Type())
	}
	for _, item := range mapping.Items() {
		name, _ := starlark.AsString(item[0])
		if !a.hasMeasure(name) || a.countsUnusable && name == UnusableMeasure {
			return nil, script.Blame(a.measure, "%s is not among the study's measures", item[0])
		}
		values[name] = nil
		if item[1] != starlark.None {
			n, err := finite(item[1])
			if err != nil {
				return nil, script.Blame(a.measure, "the measure %s: %v", name, err)
			}
			values[name] = &n
		}
	}
	for _, measure := range a.Measures {
		if _, ok := values[measure.Name]; !ok {
			return nil, script.Blame(a.measure, "the measure %s is missing; give None if it has no value", measure.Name)
		}
	}
	return values, nil
}

// Charts returns the study's charts of a completed trial, if it has any. It
// takes what Measure takes.
func (s *Study) Charts(trial Trial, plan *Plan, answers []Answer) ([]Chart, error) {
	if s.charts == nil {
		return nil, nil
	}
	result, err := call(nil, s.charts, wholeTrialSteps, finishedTrial(trial, plan, answers))
	if err != nil {
		return nil, err
	}
	return readList[Chart](s.charts, result, "chart")
}

// readList reads what fn has returned as a list of values that word made.
func readList[T any](fn starlark.Callable, result starlark.Value, word string) ([]T, error) {
	list, ok := result.(*starlark.List)
	if !ok {
		return nil, script.Blame(fn, "%s must return a list of %s(...)", fn.Name(), word)
	}
	made, err := script.Opaques[T](list, word)
	if err != nil {
		return nil, script.Blame(fn, "%v", err)
	}
	values := make([]T, len(made))
	for i, each := range made {
		values[i] = each.Value
	}
	return values, nil
}

func finite(value starlark.Value) (float64, error) {
	n, ok := starlark.AsFloat(value)
	switch {
	case !ok || math.IsNaN(n) || math.IsInf(n, 0):
		return 0, fmt.Errorf("%s is not a finite number", value)
	case n == 0:
		return 0, nil // never -0
	}
	return n, nil
}

func declareChart(c script.Call) (chart Chart, err error) {
	series, lines := new(starlark.Dict), new(starlark.Dict)
	if err := c.Unpack("title", &chart.Title, "series", &series, "lines?", &lines); err != nil {
		return chart, err
	}
	for _, item := range series.Items() {
		name, _ := starlark.AsString(item[0])
		list, ok := item[1].(*starlark.List)
		if !ok {
			return chart, fmt.Errorf("chart: the series %s must be a list of numbers", item[0])
		}
		path := Series{Name: name}
		for value := range list.Elements() {
			n, err := finite(value)
			if err != nil {
				return chart, fmt.Errorf("chart: the series %s: %w", item[0], err)
			}
			path.Values = append(path.Values, n)
		}
		chart.Series = append(chart.Series, path)
	}
	for _, item := range lines.Items() {
		name, _ := starlark.AsString(item[0])
		n, err := finite(item[1])
		if err != nil {
			return chart, fmt.Errorf("chart: the line %s: %w", item[0], err)
		}
		chart.Lines = append(chart.Lines, Line{name, n})
	}
	return chart, nil
}
