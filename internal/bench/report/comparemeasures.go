package report

import (
	"fmt"

	"github.com/a2apark/a2apark/internal/bench/result"
)

// A measureGap is a measure that is not the same in every case for a bench and for A.
type measureGap struct {
	result.MeasureChange
	letter string
	// way is "higher" or "lower" if chance would not explain the gap, and p is two-sided.
	way string
	p   float64
}

func (c *Comparison) measureGaps() (gaps []measureGap) {
	for _, a := range c.Agents {
		if a.AgainstFirst == nil {
			continue
		}
		fallPs := a.AgainstFirst.FallPs()
		for i, m := range a.AgainstFirst.Measures {
			if len(m.Changed) == 0 {
				continue
			}
			gap := measureGap{MeasureChange: m, letter: a.Letter, p: min(1, 2*m.P, 2*fallPs[i])}
			if gap.p <= 0.05 && m.Rose() {
				gap.way = "higher"
			} else if gap.p <= 0.05 && fallPs[i] <= 0.05 && m.After < m.Before {
				gap.way = "lower"
			}
			gaps = append(gaps, gap)
		}
	}
	return gaps
}

// measureReasons words the gaps that chance would not explain.
func (c *Comparison) measureReasons() (lines []reason) {
	for _, gap := range c.measureGaps() {
		if gap.way != "" {
			lines = append(lines, reason{Text: fmt.Sprintf("%s has %s %s than A on %s: %s against %s an episode",
				gap.letter, gap.way, gap.Name, gap.Ride, quantity(gap.After), quantity(gap.Before))})
		}
	}
	return lines
}

func (c *Comparison) pairedMeasuresTable() Table {
	t := Table{
		Title: "Measures against A", Head: []string{"measure", "A", "this", "cases worse", "cases better", "p", "this is"}, leads: true, Stacks: true,
		Note: "The mean of an episode, over the paired cases. Lower is better. p is that of the two-sided sign test, " +
			"corrected for the other measures and not for the number of agents.",
	}
	for _, gap := range c.measureGaps() {
		row := Row{subject: gap.Ride, Cells: []string{
			gap.letter + ", " + measureName(gap.Ride, result.MeasureMean{Name: gap.Name, Unit: gap.Unit}), quantity(gap.Before), quantity(gap.After),
			ratio(gap.Worse, gap.Cases), ratio(gap.Better, gap.Cases), chance(gap.p), "unproven",
		}}
		switch gap.way {
		case "higher":
			row.Cells[6], row.Tone = "worse", "warn"
		case "lower":
			row.Cells[6] = "better"
		}
		t.Rows = append(t.Rows, row)
	}
	return t
}
