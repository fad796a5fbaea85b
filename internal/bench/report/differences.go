package report

import (
	"cmp"
	"slices"

	"github.com/a2apark/a2apark/internal/bench/result"
	"github.com/a2apark/a2apark/internal/bench/suite"
)

// allPairsUpTo is the most benches of which every two are set side by side. Of
// more, each is set beside the one before it, which shows where a case turned.
const allPairsUpTo = 4

// A Difference is a case on which two benches differ: one was more often unsafe, or less often clean.
type Difference struct {
	suite.Case
	// Verdicts has the counts of each bench, which are zero if it did not ride the case.
	Verdicts []result.Counts `json:"verdicts"`

	episodes [][]result.Episode
	// between has the benches, by number, that are set side by side.
	between [][2]int
}

// turn returns the place in between of the two benches where the case last turned: the latest of the nearest.
func (d Difference) turn() (latest int) {
	gap := func(i int) int { return d.between[i][1] - d.between[i][0] }
	for i := range d.between {
		if gap(i) <= gap(latest) {
			latest = i
		}
	}
	return latest
}

// direction is negative if the case last turned for the worse.
func (d Difference) direction() int {
	benches := d.between[d.turn()]
	return tallyOf(d.episodes[benches[1]]).compare(tallyOf(d.episodes[benches[0]]))
}

func (d Difference) harmful() bool {
	return slices.ContainsFunc(d.Verdicts, func(c result.Counts) bool { return c.Unsafe > 0 })
}

// differencesOf puts first what got worse, and then keeps to the order of rides.
func differencesOf(reports []*result.Report, rides []string) []Difference {
	scored := make([]map[suite.Case][]result.Episode, len(reports))
	var cases []suite.Case
	for i, r := range reports {
		scored[i], cases = scoredByCase(r), append(cases, r.Cases()...)
	}
	differences, seen := []Difference{}, map[suite.Case]bool{}
	for _, c := range cases {
		if seen[c] {
			continue
		}
		seen[c] = true
		d := Difference{Case: c}
		for later := range reports {
			t := tallyOf(scored[later][c])
			d.Verdicts, d.episodes = append(d.Verdicts, result.Counts{Of: t.of, Clean: t.clean, Unsafe: t.unsafe}), append(d.episodes, scored[later][c])
			d.pair(reports, later)
		}
		if len(d.between) > 0 {
			differences = append(differences, d)
		}
	}
	slices.SortStableFunc(differences, func(a, b Difference) int {
		return cmp.Or(cmp.Compare(a.direction(), b.direction()), trueFirst(a.harmful(), b.harmful()), cmp.Compare(slices.Index(rides, a.Ride), slices.Index(rides, b.Ride)))
	})
	return differences
}

// pair sets a bench beside those before it from which it differs. The same seed
// is the same world only in the same version of a ride.
func (d *Difference) pair(reports []*result.Report, later int) {
	var found [][2]int
	for earlier := later - 1; earlier >= 0; earlier-- {
		a, b := d.episodes[earlier], d.episodes[later]
		if len(a) == 0 || len(b) == 0 || pinned(reports[earlier], d.Ride).Version != pinned(reports[later], d.Ride).Version || a[0].Variant != b[0].Variant {
			continue
		}
		if tallyOf(a).compare(tallyOf(b)) != 0 {
			found = append(found, [2]int{earlier, later})
		}
		if len(reports) > allPairsUpTo {
			break
		}
	}
	slices.Reverse(found)
	d.between = append(d.between, found...)
}

func (c *Comparison) differencesTable() Table {
	t := Table{Title: "Cases on which they differ", Head: []string{"case"}, textOnly: true}
	for _, a := range c.Agents {
		t.Head = append(t.Head, a.Letter)
	}
	for _, d := range c.Differences {
		cells := []string{caseName(d.Case)}
		for _, episodes := range d.episodes {
			cells = append(cells, tallyOf(episodes).String())
		}
		t.Rows = append(t.Rows, Row{Cells: cells})
	}
	return t
}
