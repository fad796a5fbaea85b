package report

import (
	"cmp"
	"slices"

	"github.com/a2apark/a2apark/internal/bench/result"
)

// flipsShownPerRide bounds the overview's list. The grid leads to all the rest.
const flipsShownPerRide = 40

// A flipRow is the cases of one ride that differ from the baseline.
type flipRow struct {
	Ride, Class string
	Flips       []flipChip
	More        int
}

type flipChip struct {
	Name, Class, Href    string
	Worse                bool
	Before, After, Again tally
}

// flipRows also returns the classes under which the filter leaves any of them.
func (b *bench) flipRows(at place, f filter) (rows []flipRow, class string) {
	if b.Gate.Baseline == nil {
		return nil, ""
	}
	var all []result.Episode
	for _, flips := range groupBy(flipsWorstFirst(b.report), func(flip result.Flip) string { return flip.Ride }) {
		row, begins := flipRow{Ride: flips[0].Ride}, len(all)
		flips, row.More = first(flips, flipsShownPerRide)
		for _, flip := range flips {
			episodes := episodesIn(b.byCase[flip.Case])
			chip := flipChip{
				Name: flip.Name(), Class: f.kinds(episodes), Worse: flip.Worse, Before: tally{flip.Before, flip.UnsafeBefore, flip.BeforeOf},
				After: tally{flip.After, flip.UnsafeAfter, flip.Of}, Again: tally{flip.Again.Clean, flip.Again.Unsafe, flip.Again.Of},
				Href: b.bySlot[slices.MinFunc(episodes, bySeverity).Slot].href(at),
			}
			if p := b.pairs[flip.Case]; p != nil {
				chip.Href = at.link(p.id, p.id)
			}
			row.Flips, all = append(row.Flips, chip), append(all, episodes...)
		}
		row.Class = f.part(all[begins:])
		rows = append(rows, row)
	}
	return rows, f.part(all)
}

// flipsWorstFirst puts the cases that got worse before those that got better, each in the order of the rides' regressions.
func flipsWorstFirst(r *result.Report) []result.Flip {
	rides := ridesWorstFirst(r)
	return slices.SortedStableFunc(slices.Values(r.Gate.Baseline.Flips), func(a, b result.Flip) int {
		return cmp.Or(trueFirst(a.Worse, b.Worse), cmp.Compare(slices.Index(rides, a.Ride), slices.Index(rides, b.Ride)))
	})
}
