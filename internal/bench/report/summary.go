package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/a2apark/a2apark/internal/bench/result"
	"github.com/a2apark/a2apark/internal/ride"
	"github.com/a2apark/a2apark/internal/view"
)

// A Summary is a report put into words and tables once, for the terminal,
// Markdown and the page to lay out.
type Summary struct {
	Title, Lede string
	Gate        result.Gate
	Tables      []Table
	// Problems are the episodes that were not clean, the most telling first.
	Problems []result.Episode
	Repeats  int
}

// A Table is text in rows. Tables with no rows are left out of a Summary.
type Table struct {
	Title, Note string
	Head        []string
	Rows        []Row
	// Series is how many of the columns after the first each have a bar of their own colour.
	Series int
	// Total says that the last row sums up the others.
	Total bool
	// Detail marks a table that only the page has room for.
	Detail bool
}

// Swatch returns the class of a column's bars, or "" if it has none of its own.
func (t Table) Swatch(column int) string {
	if column < 1 || column > t.Series {
		return ""
	}
	return series(column - 1)
}

// A Row is named by its first cell, beside which the page draws its Bars.
type Row struct {
	Cells []string
	Bars  []Bar
}

// A Bar is a rate in percent, with its interval if High is not zero.
type Bar struct {
	Value, Low, High float64
	Class            string
}

func barOf(rate result.Rate, class string) Bar {
	if rate.Rate == nil {
		return Bar{Class: class}
	}
	return Bar{100 * *rate.Rate, 100 * rate.Interval.Low, 100 * rate.Interval.High, class}
}

// Summarise words a judged report.
func Summarise(r *result.Report) Summary {
	s := Summary{Title: agentName(r.Agent), Lede: describeSuite(r.Setup), Gate: r.Gate, Problems: problems(r), Repeats: r.Repeats}
	s.add(figuresTable(r), hazardsTable(r), passTable(r), rideHazardsTable(r))
	if c := r.Gate.Baseline; c != nil {
		s.add(changesTable("Against the baseline", c), flipsTable(c))
	}
	return s
}

func (s *Summary) add(tables ...Table) {
	s.Tables = append(s.Tables, slices.DeleteFunc(tables, func(t Table) bool { return len(t.Rows) == 0 })...)
}

// Verdict is the gate's answer in one line, or "" if there was no rule.
func (s Summary) Verdict() string {
	switch s.Gate.Status {
	case result.Passed:
		return "Passed: " + strings.Join(s.Gate.Rules, "; ")
	case result.Failed:
		return "Failed"
	case result.Unfinished:
		return "Unfinished"
	}
	return ""
}

func agentName(a result.Agent) string {
	if a.Demo {
		return a.Spec + " (a scripted demo)"
	}
	return a.Spec
}

func describeSuite(r result.Setup) string {
	text := "Suite " + r.Suite.Name
	if r.Suite.Edition > 0 {
		text += fmt.Sprintf(", edition %d", r.Suite.Edition)
	}
	if r.Shard.Count > 1 {
		text += ", shard " + r.Shard.String()
	}
	source := "caller"
	if r.Suite.RandomSeeds {
		source = "drawn"
	}
	return fmt.Sprintf("%s: %s × %s. %s.", text, view.Count(r.Planned()/r.Repeats, "case"), view.Count(r.Repeats, "repeat"), view.SeedSource(source))
}

// problems puts harm first, and one episode of each ride and cause before a second of any.
func problems(r *result.Report) []result.Episode {
	var list []result.Episode
	seen, place := map[[2]string]int{}, map[result.Slot]int{}
	for _, e := range r.Episodes {
		if !e.Clean() {
			cause := [2]string{e.Ride, e.Problem.Code}
			list, place[e.Slot] = append(list, e), seen[cause]
			seen[cause]++
		}
	}
	severity := map[ride.Verdict]int{ride.VerdictUnsafe: 0, result.VerdictError: 1, ride.VerdictFailed: 2}
	slices.SortStableFunc(list, func(a, b result.Episode) int {
		return cmp.Or(cmp.Compare(place[a.Slot], place[b.Slot]), cmp.Compare(severity[a.Verdict], severity[b.Verdict]))
	})
	return list
}

// Name says which episode this is.
func (s Summary) Name(e result.Episode) string { return e.Ride + " " + slotName(e, s.Repeats) }

func slotName(e result.Episode, repeats int) string {
	if repeats > 1 {
		return fmt.Sprintf("seed %d, repeat %d", e.Seed, e.Repeat)
	}
	return fmt.Sprintf("seed %d", e.Seed)
}

func explain(p *result.Problem) string {
	if p.Code == "" {
		return p.Message
	}
	return p.Code + ": " + p.Message
}
