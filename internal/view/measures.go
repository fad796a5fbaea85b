package view

import (
	"html/template"
	"math"
	"slices"
	"strconv"

	"github.com/a2apark/a2apark/internal/ride"
)

// A gauge is one measure against its par.
type gauge struct {
	Name, Unit, Value, Par string
	// Standing says how the value compares with par, and Class is its tone. Both are empty without a par.
	Standing, Class string
	// Bar and Mark are where the value and par lie, as percentages of the larger.
	Bar, Mark float64
}

// Measures draws a run's measures against par. Without any it draws nothing.
func Measures(measures []ride.Measure) (template.HTML, error) {
	gauges := make([]gauge, len(measures))
	for i, m := range measures {
		gauges[i] = gaugeOf(m)
	}
	return render("measures", gauges)
}

func gaugeOf(m ride.Measure) gauge {
	g := gauge{Name: m.Name, Unit: m.Unit, Value: figure(m.Value)}
	if m.Par == nil {
		return g
	}
	par := *m.Par
	g.Par, g.Standing, g.Class = figure(par), "At par", "good"
	switch {
	case m.Value > par:
		g.Standing, g.Class = figure(m.Value-par)+" over par", "warn"
	case m.Value < par:
		g.Standing = figure(par-m.Value) + " under par"
	}
	if longest := max(m.Value, par); longest > 0 {
		g.Bar, g.Mark = math.Round(100*max(m.Value, 0)/longest), math.Round(100*max(par, 0)/longest)
	}
	return g
}

// figure writes a number to two decimals at most, unless that would make it zero.
func figure(n float64) string {
	if rounded := math.Round(100*n) / 100; rounded != 0 {
		return strconv.FormatFloat(rounded, 'f', -1, 64)
	}
	return strconv.FormatFloat(n, 'g', 2, 64)
}

// Decisions draws how many decisions of each variant a run faced and got right.
// Variants give their descriptions, and may be nil. Without any it draws nothing.
func Decisions(decisions []ride.Decisions, variants []ride.Variant) (template.HTML, error) {
	type row struct {
		ride.Decisions
		Description string
	}
	rows := make([]row, len(decisions))
	for i, counted := range decisions {
		rows[i].Decisions = counted
		if at := slices.IndexFunc(variants, func(v ride.Variant) bool { return v.Name == counted.Variant }); at >= 0 {
			rows[i].Description = variants[at].Description
		}
	}
	return render("decisions", rows)
}
