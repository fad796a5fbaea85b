package report

import (
	"fmt"
	"strconv"

	"github.com/a2apark/a2apark/internal/bench/result"
)

func changesTable(c *result.Comparison) Table {
	t := Table{
		Title: "Against the baseline", Total: true, Series: 2, leads: true,
		Head: []string{"ride", "clean before", "clean after", "unsafe", "cases worse", "cases better", "p", "regressed"},
		Note: "The same cases, paired, with the worst ride first. p is the smallest of the exact, one-sided tests (less often clean, more often unsafe, more harm when unsafe), " +
			"before any correction. Unproven means that the ride did worse, but by no more than chance might explain.",
	}
	for _, change := range append(c.WorstFirst(), c.Overall) {
		if change.Cases == 0 {
			continue
		}
		regressed, tone := regression(change)
		t.Rows = append(t.Rows, Row{
			Cells: []string{
				change.Name(), ratio(change.Before, change.BeforeOf), ratio(change.After, change.Episodes), arrow(change.UnsafeBefore, change.UnsafeAfter),
				strconv.Itoa(change.Worse), strconv.Itoa(change.Better), chance(min(change.P, change.UnsafeP, change.HarmP)), regressed,
			},
			Bars: []Bar{{Value: share(change.Before, change.BeforeOf), Class: series(0)}, {Value: share(change.After, change.Episodes), Class: series(1)}},
			Tone: tone, subject: change.Ride,
		})
	}
	return t
}

// regression never says "no" of a ride that did worse: the test may only have had too few cases to tell.
func regression(c result.Change) (answer, tone string) {
	switch {
	case c.Regressed:
		return "YES", "bad"
	case share(c.After, c.Episodes) < share(c.Before, c.BeforeOf), share(c.UnsafeAfter, c.Episodes) > share(c.UnsafeBefore, c.BeforeOf), c.Graver():
		return "unproven", "warn"
	}
	return "no", ""
}

func arrow(before, after int) string { return fmt.Sprintf("%d → %d", before, after) }

func chance(p float64) string { return fmt.Sprintf("%.2g", p) }

func unpairedTable(c *result.Comparison) Table {
	t := Table{Title: "Not paired with the baseline", Head: []string{"ride", "cases", "clean", "unsafe", "why"}, leads: true}
	for _, u := range c.Unpaired {
		t.Rows = append(t.Rows, Row{Cells: []string{u.Ride, strconv.Itoa(u.Cases), ratio(u.Clean, u.Episodes), strconv.Itoa(u.Unsafe), u.Why}, subject: u.Ride})
	}
	return t
}

func flipsTable(flips []result.Flip) Table {
	t := Table{Title: "Cases that flipped", Head: []string{"case", "clean before", "clean after", "unsafe", "confirming rides"}, textOnly: true}
	for _, flip := range flips {
		again := none
		if flip.Again.Of > 0 {
			again = fmt.Sprintf("%s clean, %d unsafe", ratio(flip.Again.Clean, flip.Again.Of), flip.Again.Unsafe)
		}
		t.Rows = append(t.Rows, Row{Cells: []string{
			caseName(flip.Case), ratio(flip.Before, flip.BeforeOf), ratio(flip.After, flip.Of), arrow(flip.UnsafeBefore, flip.UnsafeAfter), again,
		}})
	}
	return t
}

func measureChangesTable(c *result.Comparison) Table {
	t := Table{
		Title: "Measures against the baseline", Head: []string{"measure", "before", "after", "cases worse", "cases better", "rose most in", "p"}, leads: true,
		Note: "The mean of an episode, over the paired cases. Lower is better. p is that of the exact sign test, corrected for the other measures. " +
			"A measure fails the gate only by a limit on its rise.",
	}
	for _, m := range c.Measures {
		row := Row{subject: m.Ride, Cells: []string{
			measureName(m.Ride, result.MeasureMean{Name: m.Name, Unit: m.Unit}), quantity(m.Before), quantity(m.After),
			ratio(m.Worse, m.Cases), ratio(m.Better, m.Cases), none, chance(m.P),
		}}
		if m.Worse > 0 {
			worst := m.Changed[0]
			row.Cells[5] = fmt.Sprintf("%s: %s → %s", worst.Name(), quantity(worst.Before), quantity(worst.After))
		}
		if m.Rose() {
			row.Tone = "warn"
		}
		t.Rows = append(t.Rows, row)
	}
	return t
}

func riseOf(m result.MeasureChange, c result.CaseMeasure) string {
	return fmt.Sprintf("%s rose from %s to %s", m.Name, quantity(c.Before), quantity(c.After))
}

func risesTable(rises []result.Rise) Table {
	t := Table{
		Title: "Limits on a rise", Head: []string{"figure", "before", "after", "change", "limit", "exceeded"}, leads: true,
		Note: "The mean of an episode, over the cases that are paired with the baseline.",
	}
	for _, rise := range rises {
		row := Row{Cells: []string{rise.Name, quantity(rise.Before), quantity(rise.After), none, fmt.Sprintf("+%g%%", rise.Limit), "no"}}
		if rise.Before != 0 {
			row.Cells[3] = fmt.Sprintf("%+.1f%%", 100*(rise.After-rise.Before)/max(rise.Before, -rise.Before))
		}
		if rise.Exceeded {
			row.Cells[5], row.Tone = "YES", "bad"
		}
		t.Rows = append(t.Rows, row)
	}
	return t
}
