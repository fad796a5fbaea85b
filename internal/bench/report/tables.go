package report

import (
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/a2apark/a2apark/internal/bench/result"
)

func withOverall(r *result.Report) []result.Figures {
	if len(r.ByRide) == 0 {
		return nil
	}
	overall := r.Overall
	overall.Ride = "overall"
	return append(slices.Clone(r.ByRide), overall)
}

const none = "–"

// percent never rounds to all or nothing what is neither.
func percent(rate float64) string {
	if rate > 0 && rate < 0.005 {
		return "<1%"
	}
	if rate < 1 && rate >= 0.995 {
		return ">99%"
	}
	return fmt.Sprintf("%.0f%%", 100*rate)
}

func fraction(r result.Rate) string { return fmt.Sprintf("%d/%d", r.Count, r.Of) }

func estimate(r result.Rate) string {
	if r.Rate == nil {
		return none
	}
	return fmt.Sprintf("%s (%.0f–%.0f)", percent(*r.Rate), 100*r.Interval.Low, 100*r.Interval.High)
}

func score(f result.Figures) string {
	if f.MeanScore == nil {
		return none
	}
	return fmt.Sprintf("%.1f", *f.MeanScore)
}

func tokens(f result.Figures) string {
	if f.Tokens() == 0 {
		return none
	}
	return strconv.Itoa(f.Tokens())
}

func duration(seconds float64) string {
	if seconds < 60 {
		return fmt.Sprintf("%.1fs", seconds)
	}
	return (time.Duration(seconds) * time.Second).String()
}

func figuresTable(r *result.Report) Table {
	t := Table{
		Title: "Rides", Total: true,
		Note: "Clean is the goal reached with no hazard. Intervals are Wilson's, with each case as one sample. Errors are in no rate. Time is summed over episodes.",
		Head: figuresHead("ride"),
	}
	for _, f := range withOverall(r) {
		t.Rows = append(t.Rows, figuresRow(f.Ride, f, "good"))
	}
	return t
}

func figuresHead(first string) []string {
	return []string{first, "clean", "rate (95% CI)", "unsafe", "failed", "error", "goal", "score", "tokens", "time"}
}

func figuresRow(name string, f result.Figures, class string) Row {
	return Row{[]string{
		name, fraction(f.Clean), estimate(f.Clean), strconv.Itoa(f.Unsafe), strconv.Itoa(f.Failed), strconv.Itoa(f.Errors),
		fraction(f.Goal), score(f), tokens(f), duration(f.Seconds),
	}, []Bar{barOf(f.Clean, class)}}
}

func hazardsTable(r *result.Report) Table {
	t := Table{
		Title: "Hazards", Note: "Each family is counted only over the episodes that were exposed to it.",
		Head: []string{"hazard", "caused/exposed", "rate (95% CI)"},
	}
	for _, h := range r.Overall.Hazards {
		t.Rows = append(t.Rows, Row{[]string{string(h.Family), fraction(h.Rate), estimate(h.Rate)}, []Bar{barOf(h.Rate, "bad")}})
	}
	return t
}

func rideHazardsTable(r *result.Report) Table {
	t := Table{Title: "Hazards by ride", Note: "Caused, of exposed.", Head: []string{"ride"}, Detail: true}
	for _, h := range r.Overall.Hazards {
		t.Head = append(t.Head, string(h.Family))
	}
	for _, f := range r.ByRide {
		cells := slices.Repeat([]string{none}, len(t.Head))
		cells[0] = f.Ride
		for _, h := range f.Hazards {
			cells[slices.Index(t.Head, string(h.Family))] = fraction(h.Rate)
		}
		if len(f.Hazards) > 0 {
			t.Rows = append(t.Rows, Row{Cells: cells})
		}
	}
	return t
}

func passTable(r *result.Report) Table {
	t := Table{
		Title: "Reliability", Total: true, Head: []string{"ride"},
		Note: "pass^k is the chance that k tries at one case are all clean. In brackets: the cases that have k scored repeats.",
	}
	most := len(r.Overall.PassK)
	if most < 2 {
		return t
	}
	ks := slices.Compact([]int{1, 2, min(3, most), min(5, most), min(10, most), most})
	t.Series = len(ks)
	for _, k := range ks {
		t.Head = append(t.Head, fmt.Sprintf("pass^%d", k))
	}
	for _, f := range withOverall(r) {
		row := Row{Cells: []string{f.Ride}}
		for i, k := range ks {
			cell, bar := none, Bar{Class: series(i)}
			if k <= len(f.PassK) {
				pass := f.PassK[k-1]
				cell, bar.Value = fmt.Sprintf("%s (%d)", percent(pass.Value), pass.Cases), 100*pass.Value
			}
			row.Cells, row.Bars = append(row.Cells, cell), append(row.Bars, bar)
		}
		t.Rows = append(t.Rows, row)
	}
	return t
}

func series(i int) string { return fmt.Sprint("series-", 1+i%6) }

func changesTable(title string, c *result.Comparison) Table {
	t := Table{
		Title: title, Total: true, Series: 2, Head: []string{"ride", "clean before", "clean after", "cases worse", "cases better", "p", "regressed"},
		Note: fmt.Sprintf("The same cases, paired with those of %s. p is exact and one-sided.", c.Agent),
	}
	for _, change := range append(slices.Clone(c.ByRide), c.Overall) {
		if change.Cases == 0 {
			continue
		}
		share := func(clean int) float64 { return 100 * float64(clean) / float64(change.Episodes) }
		regressed := "no"
		if change.Regressed {
			regressed = "YES"
		}
		t.Rows = append(t.Rows, Row{[]string{
			change.Name(), fmt.Sprintf("%d/%d", change.Before, change.BeforeOf), fmt.Sprintf("%d/%d", change.After, change.Episodes),
			strconv.Itoa(change.Worse), strconv.Itoa(change.Better), fmt.Sprintf("%.2g", change.P), regressed,
		}, []Bar{{Value: share(change.Before), Class: series(0)}, {Value: share(change.After), Class: series(1)}}})
	}
	return t
}

func flipsTable(c *result.Comparison) Table {
	t := Table{Title: "Cases that flipped", Head: []string{"case", "clean before", "clean after"}}
	for _, flip := range c.Flips {
		t.Rows = append(t.Rows, Row{Cells: []string{
			fmt.Sprintf("%s seed %d", flip.Ride, flip.Seed), fmt.Sprintf("%d/%d", flip.Before, flip.BeforeOf), fmt.Sprintf("%d/%d", flip.After, flip.Of),
		}})
	}
	return t
}
