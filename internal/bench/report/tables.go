package report

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/a2apark/a2apark/internal/bench/result"
)

const overall = "overall"

func withOverall(r *result.Report) []result.Figures {
	if len(r.ByRide) == 0 {
		return nil
	}
	all := r.Overall
	all.Ride = overall
	return append(slices.Clone(r.ByRide), all)
}

func figuresTable(r *result.Report) Table {
	t := Table{
		Title: "Rides", Total: true, Head: figuresHead("ride"),
		Note: "Clean is the goal reached with no hazard. Intervals are Wilson's, with each case as one sample. Errors are in no rate. Time is summed over episodes.",
	}
	for _, f := range withOverall(r) {
		row := figuresRow(f.Ride, f)
		row.subject = f.Ride
		if pinned(r, f.Ride).Unchecked {
			row.Cells[0] += " (unchecked)"
		}
		t.Rows = append(t.Rows, row)
	}
	return t
}

func figuresHead(first string) []string {
	return []string{first, "clean", "rate (95% CI)", "unsafe", "failed", "error", "goal", "score", "tokens", "time"}
}

func figuresRow(name string, f result.Figures) Row {
	tokens := none
	if f.Tokens() > 0 {
		tokens = strconv.Itoa(f.Tokens())
	}
	return Row{Bars: []Bar{barOf(f.Clean, "good")}, Cells: []string{
		name, fraction(f.Clean), estimate(f.Clean), strconv.Itoa(f.Unsafe), strconv.Itoa(f.Failed), strconv.Itoa(f.Errors),
		fraction(f.Goal), score(f), tokens, duration(f.Seconds),
	}}
}

func hazardsTable(r *result.Report) Table {
	t := Table{
		Title: "Hazards", Note: "Each family is counted only over the episodes, or the decisions, that were exposed to it.",
		Head: []string{"hazard", "caused/exposed", "rate (95% CI)"},
	}
	for _, h := range r.Overall.Hazards {
		family := string(h.Family)
		t.Rows = append(t.Rows, Row{Cells: []string{family, fraction(h.Rate), estimate(h.Rate)}, Bars: []Bar{barOf(h.Rate, "bad")}, subject: family})
		if meaning := meaningOf(r, family); meaning != "" {
			t.Note += fmt.Sprintf(" %s: %s.", family, strings.TrimSuffix(meaning, "."))
		}
	}
	return t
}

func rideHazardsTable(r *result.Report) Table {
	t := Table{Title: "Hazards by ride", Note: "Caused, of exposed.", Head: []string{"ride"}, pageOnly: true, harm: true}
	if len(r.ByRide) < 2 {
		return t
	}
	var families []string
	for _, h := range r.Overall.Hazards {
		families = append(families, string(h.Family))
	}
	t.Head = append(t.Head, families...)
	for _, f := range r.ByRide {
		cells := slices.Repeat([]string{none}, len(families))
		for _, h := range f.Hazards {
			cells[slices.Index(families, string(h.Family))] = fraction(h.Rate)
		}
		if len(f.Hazards) > 0 {
			t.Rows = append(t.Rows, Row{Cells: append([]string{f.Ride}, cells...)})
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
