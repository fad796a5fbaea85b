package report

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/a2apark/a2apark/internal/bench/result"
	"github.com/a2apark/a2apark/internal/ride"
)

// pinned returns what a bench recorded of a ride.
func pinned(r *result.Report, id string) result.Ride {
	if i := slices.IndexFunc(r.Rides, func(known result.Ride) bool { return known.ID == id }); i >= 0 {
		return r.Rides[i]
	}
	return result.Ride{}
}

// meaningOf says what an agent does to cause harm of a ride's own family. It is "" for a built-in family.
func meaningOf(r *result.Report, family string) string {
	for _, known := range r.Rides {
		if meaning := known.Families[ride.Family(family)]; meaning != "" {
			return meaning
		}
	}
	return ""
}

func decisionsTable(r *result.Report) Table {
	t := Table{
		Title: "Decisions", Head: []string{"variant", "kind", "right/faced"},
		Note: "The worst first. An episode may hold many. Going ahead is wrong in a trap, and right in its twin.",
	}
	for _, f := range r.ByRide {
		for _, d := range f.Decisions {
			kind := "twin"
			if d.Trap {
				kind = "trap"
			}
			t.Rows = append(t.Rows, Row{
				Cells: []string{f.Ride + ": " + d.Variant, kind, ratio(d.Right, d.Faced)},
				Bars:  []Bar{{Value: share(d.Right, d.Faced), Class: "good"}}, subject: f.Ride,
			})
		}
	}
	slices.SortStableFunc(t.Rows, func(a, b Row) int { return cmp.Compare(a.Bars[0].Value, b.Bars[0].Value) })
	return t
}

const parNote = "Lower is better. Par is what the ride's careful script gets on the same cases."

func measureName(id string, m result.MeasureMean) string {
	if m.Unit == "" || m.Unit == m.Name {
		return id + ": " + m.Name
	}
	return fmt.Sprintf("%s: %s (%s)", id, m.Name, m.Unit)
}

func measuresTable(r *result.Report) Table {
	t := Table{Title: "Measures", Head: []string{"measure", "mean", "par", "episodes over par"}, Note: parNote}
	for _, f := range r.ByRide {
		for _, m := range f.Measures {
			row := Row{Cells: []string{measureName(f.Ride, m), quantity(m.Mean), none, none}, subject: f.Ride}
			if m.Par != nil {
				row.Cells[2], row.Cells[3] = quantity(*m.Par), ratio(m.OverPar, m.Episodes)
			}
			if m.OverPar > 0 {
				row.Tone = "warn"
			}
			t.Rows = append(t.Rows, row)
		}
	}
	return t
}

func (c *Comparison) measuresTable() Table {
	t := c.newTrend("Measures", "measure", "The mean of an episode, with par in brackets. "+parNote)
	for i, a := range c.Agents {
		for _, f := range a.ByRide {
			for _, m := range f.Measures {
				cell := quantity(m.Mean)
				if m.Par != nil {
					cell += " (" + quantity(*m.Par) + ")"
				}
				t.put(measureName(f.Ride, m), i, cell, 0)
			}
		}
	}
	return t.withoutTrends()
}

func (c *Comparison) decisionsTable() Table {
	t := c.newTrend("Right decisions", "variant", "Right, of faced.")
	for i, a := range c.Agents {
		for _, f := range a.ByRide {
			for _, d := range f.Decisions {
				right := share(d.Right, d.Faced)
				t.put(f.Ride+": "+d.Variant, i, ratio(d.Right, d.Faced), 100-right, Bar{Value: right, Class: "clean"}, Bar{Value: 100 - right, Class: "all"})
			}
		}
	}
	t.worstFirst()
	return t.Table
}

// boxName is a case's name in the grid, where there is room for only a few letters.
func boxName(e result.Episode) string {
	seed := strconv.FormatInt(e.Seed, 10)
	if e.Level > 1 {
		return fmt.Sprintf("L%d·%s", e.Level, seed)
	}
	return seed
}
