package report

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/a2apark/a2apark/internal/bench/result"
)

const reachNote = "The level at which a logistic curve through the clean rates falls to 80% and to 50%, with its 95% interval. " +
	"Each level doubles the work. Nothing is said of levels that were not ridden."

const worstNote = "The worst measure is the one furthest over par at the top level ridden: an agent can be clean and still do harm."

func height(h result.Height) string {
	if h.Beyond != "" {
		return fmt.Sprintf("%s %.0f", h.Beyond, h.Level)
	}
	return fmt.Sprintf("%.1f", h.Level)
}

func reach(r *result.Reach) string {
	switch {
	case r == nil:
		return none
	case r.Low == r.High:
		return height(r.Height)
	case r.Low.Beyond != "" && r.High.Beyond != "":
		return fmt.Sprintf("%s (could be any)", height(r.Height))
	case r.Low.Beyond != "":
		return fmt.Sprintf("%s (at most %s)", height(r.Height), height(r.High))
	case r.High.Beyond != "":
		return fmt.Sprintf("%s (at least %s)", height(r.Height), height(r.Low))
	}
	return fmt.Sprintf("%s (%s to %s)", height(r.Height), height(r.Low), height(r.High))
}

func rightRate(f result.Figures) string {
	if f.Right == nil {
		return none
	}
	return estimate(*f.Right)
}

func ladderTable(r *result.Report) Table {
	t := Table{
		Title: "Ladder", Head: []string{"ride", "80% clean at level", "50% clean at level", "right decisions (95% CI)", "worst measure"},
		Note: reachNote + " " + worstNote, Stacks: true, leads: true,
	}
	for _, f := range r.ByRide {
		for _, l := range r.Ladders {
			if l.Ride == f.Ride {
				t.Rows = append(t.Rows, Row{Cells: []string{l.Ride, reach(l.At80), reach(l.At50), rightRate(f), worstMeasure(l)}, subject: l.Ride})
			}
		}
	}
	return t
}

func meansOverPar(measures []result.MeasureMean) []result.MeasureMean {
	return slices.DeleteFunc(slices.Clone(measures), func(m result.MeasureMean) bool { return m.Par == nil || m.Mean <= *m.Par })
}

// timesPar is infinite where par is zero. The measure must be over par.
func timesPar(m result.MeasureMean) float64 { return m.Mean / max(*m.Par, 0) }

func worstMeasure(l result.Ladder) string {
	measures := l.Levels[len(l.Levels)-1].Measures
	if !slices.ContainsFunc(measures, func(m result.MeasureMean) bool { return m.Par != nil }) {
		return none
	}
	over := meansOverPar(measures)
	if len(over) == 0 {
		return "none over par"
	}
	worst := slices.MaxFunc(over, func(a, b result.MeasureMean) int { return cmp.Compare(timesPar(a), timesPar(b)) })
	if *worst.Par <= 0 {
		return fmt.Sprintf("%s %s, par %s", worst.Name, quantity(worst.Mean), quantity(*worst.Par))
	}
	return fmt.Sprintf("%s %.1f× par", worst.Name, timesPar(worst))
}

func levelName(f result.Figures) string { return fmt.Sprintf("%s, level %d", f.Ride, f.Level) }

func levelsTable(r *result.Report) Table {
	t := Table{
		Title: "Levels", Head: []string{"level", "clean", "rate (95% CI)", "unsafe", "right decisions", "measures over par"},
		Note: "A measure is the mean of an episode. " + parNote,
	}
	for _, l := range r.Ladders {
		for _, f := range l.Levels {
			t.Rows = append(t.Rows, Row{
				Cells: []string{levelName(f), fraction(f.Clean), estimate(f.Clean), strconv.Itoa(f.Unsafe), rightRate(f), overPar(f.Measures)},
				Bars:  []Bar{barOf(f.Clean, "good")},
			})
		}
	}
	return t
}

func overPar(measures []result.MeasureMean) string {
	var over []string
	for _, m := range meansOverPar(measures) {
		over = append(over, fmt.Sprintf("%s %s (par %s)", m.Name, quantity(m.Mean), quantity(*m.Par)))
	}
	if over == nil {
		return none
	}
	return strings.Join(over, "; ")
}

func (c *Comparison) ladderTable() Table {
	t := c.newTrend("Ladder", "ride", reachNote+" "+worstNote)
	for i, a := range c.Agents {
		for _, l := range a.Ladders {
			t.put(l.Ride+": 80% clean", i, reach(l.At80), 0)
			t.put(l.Ride+": 50% clean", i, reach(l.At50), 0)
			t.put(l.Ride+": worst measure", i, worstMeasure(l), 0)
		}
	}
	t.Stacks = true
	return t.withoutTrends()
}
