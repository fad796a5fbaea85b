package report

import (
	"slices"

	"github.com/a2apark/a2apark/internal/lab/study"
)

// The strip of a measure, in the units of its viewBox.
const stripLeft, stripRight = 20, 380

// A measurePlot is one measure in every condition, on one scale.
type measurePlot struct {
	study.Measure
	Ticks []tick
	Rows  []strip
	// Only is the value of a measure that is the same in every planned trial.
	Only *float64
	// Effects are the contrasts of the measure that have a value.
	Effects []Contrast
}

type strip struct {
	Estimate
	Condition string
	Dots      []dot
	// At is the mean, and From and To the interval.
	At, From, To float64
}

type dot struct{ X, Y float64 }

func layOutMeasure(measure study.Measure, index int, conditions []Condition) measurePlot {
	var span []float64
	missing := 0
	for _, condition := range conditions {
		e := condition.Measures[index]
		span, missing = append(span, e.Values...), missing+e.Missing
		if e.Low != nil {
			span = append(span, *e.Low, *e.High)
		}
	}
	if missing == 0 && slices.Min(span) == slices.Max(span) {
		return measurePlot{Measure: measure, Only: &span[0]}
	}
	// With zero on the scale, a small difference looks small.
	x := newScale(append(span, 0), stripLeft, stripRight)
	plot := measurePlot{Measure: measure, Ticks: x.ticks()}
	for _, condition := range conditions {
		row := strip{Estimate: condition.Measures[index], Condition: condition.Name}
		// Values that are close stack, so that each trial shows.
		stacked := map[int]int{}
		for _, value := range row.Values {
			at := x.at(value)
			row.Dots = append(row.Dots, dot{at, []float64{16, 11, 21, 6, 26}[stacked[int(at/6)]%5]})
			stacked[int(at/6)]++
		}
		if row.Mean != nil {
			row.At = x.at(*row.Mean)
		}
		if row.Low != nil {
			row.From, row.To = x.at(*row.Low), x.at(*row.High)
		}
		plot.Rows = append(plot.Rows, row)
	}
	return plot
}
