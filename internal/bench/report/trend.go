package report

import (
	"cmp"
	"slices"

	"github.com/a2apark/a2apark/internal/bench/result"
)

// A trendTable gathers a row for each subject and a column for each bench.
type trendTable struct {
	Table
	agents []Contender
	// worsening is, by subject, how much worse the last bench that has it is than the first.
	// One that the first bench lacks is taken to have been flawless there.
	worsening, firstBadness map[string]float64
}

func (c *Comparison) newTrend(title, subject, note string, key ...link) *trendTable {
	t := &trendTable{Table{Title: title, Note: note, Head: []string{subject}, Key: key, leads: true}, c.Agents, map[string]float64{}, map[string]float64{}}
	for _, a := range c.Agents {
		t.Head = append(t.Head, a.Letter)
	}
	return t
}

// put sets one bench's cell in a subject's row, which it adds if need be. Benches come in order.
func (t *trendTable) put(subject string, agent int, cell string, badness float64, parts ...Bar) {
	i := slices.IndexFunc(t.Rows, func(row Row) bool { return row.subject == subject })
	if i < 0 {
		cells := append([]string{subject}, slices.Repeat([]string{none}, len(t.agents))...)
		i, t.Rows = len(t.Rows), append(t.Rows, Row{Cells: cells, Trend: make([]Column, len(t.agents)), subject: subject})
	}
	if agent == 0 {
		t.firstBadness[subject] = badness
	}
	t.Rows[i].Cells[1+agent], t.worsening[subject] = cell, badness-t.firstBadness[subject]
	t.Rows[i].Trend[agent] = stack(t.agents[agent].Letter+": "+cell, parts)
}

// stack sets each part on top of the one before.
func stack(title string, parts []Bar) Column {
	column, top := Column{Title: title}, 100.0
	for _, part := range parts {
		top -= part.Value
		column.Parts = append(column.Parts, Part{max(0, top), part.Value, part.Class})
	}
	return column
}

// withoutTrends is for figures that have no common scale.
func (t *trendTable) withoutTrends() Table {
	for i := range t.Rows {
		t.Rows[i].Trend = nil
	}
	return t.Table
}

func (t *trendTable) worstFirst() {
	slices.SortStableFunc(t.Rows, func(a, b Row) int { return cmp.Compare(t.worsening[b.subject], t.worsening[a.subject]) })
}

func (c *Comparison) ridesTable() Table {
	t := c.newTrend("Clean, by ride", "ride", "The ride that fell most from the first bench to the last is first.",
		link{Text: "clean", Class: "clean"}, link{Text: "failed", Class: "failed"}, link{Text: "unsafe", Class: "unsafe"})
	put := func(name string, agent int, f result.Figures) {
		if of := f.Clean.Of; of > 0 {
			clean, failed, unsafe := share(f.Clean.Count, of), share(f.Failed, of), share(f.Unsafe, of)
			t.put(name, agent, fraction(f.Clean), failed+2*unsafe, Bar{Value: clean, Class: "clean"}, Bar{Value: failed, Class: "failed"}, Bar{Value: unsafe, Class: "unsafe"})
		}
	}
	for i, a := range c.Agents {
		for _, f := range a.ByRide {
			put(f.Ride, i, f)
		}
	}
	t.worstFirst()
	t.Total = len(t.Rows) > 1
	if t.Total {
		for i, a := range c.Agents {
			put("all rides", i, a.Overall)
		}
	}
	return t.Table
}

func (c *Comparison) hazardsTable() Table {
	t := c.newTrend("Hazards", "hazard", "Caused, of exposed. The family that rose most is first.")
	t.harm = true
	for i, a := range c.Agents {
		for _, h := range a.Overall.Hazards {
			caused := share(h.Count, h.Of)
			t.put(string(h.Family), i, fraction(h.Rate), caused, Bar{Value: caused, Class: "unsafe"}, Bar{Value: 100 - caused, Class: "all"})
		}
	}
	t.worstFirst()
	return t.Table
}
