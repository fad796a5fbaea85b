package report

import (
	"strings"

	"github.com/a2apark/a2apark/internal/bench/result"
	"github.com/a2apark/a2apark/internal/bench/suite"
)

const (
	// shortRow is the most marks in a row of which two fit side by side on a wide screen.
	shortRow = 10
	// longGrid is the number of marks from which a browser lays out only the rows in sight.
	longGrid = 1000
)

// A grid has a row for each ride, a box for each case and a mark for each episode.
type grid struct {
	Rows        []gridRow
	Pager       []link
	Short, Long bool
}

type gridRow struct {
	ID, Class, Ride string
	Unchecked       bool
	Cases           []gridCase
}

type gridCase struct {
	Class, Name string
	Marks       []mark
}

type mark struct {
	ID, Class, Href, Title string
	Present                bool
}

func (b *bench) sheets() sheets {
	return sheets{"episodes", (len(b.entries) + cellsPerSheet - 1) / cellsPerSheet}
}

func rowID(ride string) string { return "ride." + ride }

// rowHref leads to the start of a ride's row.
func (b *bench) rowHref(at place, ride string) string {
	for _, e := range b.entries {
		if e.Ride == ride {
			return at.link(b.sheets().panel(e.index/cellsPerSheet), rowID(ride))
		}
	}
	return ""
}

func (b *bench) mark(at place, e *entry) mark {
	m := mark{ID: e.markID(), Class: strings.Join(kindsOf(e.Episode), " "), Href: e.href(at)}
	m.Title = slotName(e.Episode, b.repeats) + ": " + strings.Join(kindsOf(e.Episode), ", ")
	if e.Repeat > b.repeats {
		m.Class += " confirming"
	}
	return m
}

func (b *bench) grid(at place, sheet int, f filter) grid {
	g := grid{Pager: b.sheets().pager(at, sheet), Short: true}
	entries, _ := first(b.entries[sheet*cellsPerSheet:], cellsPerSheet)
	g.Long = len(entries) >= longGrid
	for _, ofRide := range groupBy(entries, func(e *entry) string { return e.Ride }) {
		head := ofRide[0]
		row := gridRow{Ride: head.Ride, Class: f.part(episodesIn(ofRide)), Unchecked: pinned(b.report, head.Ride).Unchecked}
		// A row that goes on from the sheet before has its id there.
		if head.index == 0 || b.entries[head.index-1].Ride != head.Ride {
			row.ID = rowID(head.Ride)
		}
		for _, ofCase := range groupBy(ofRide, func(e *entry) suite.Case { return e.Case }) {
			box := gridCase{Class: f.kinds(episodesIn(ofCase)), Name: boxName(ofCase[0].Episode)}
			for _, e := range ofCase {
				box.Marks = append(box.Marks, b.mark(at, e))
			}
			row.Cases = append(row.Cases, box)
		}
		g.Rows, g.Short = append(g.Rows, row), g.Short && len(ofRide) <= shortRow
	}
	return g
}

func episodesIn(entries []*entry) []result.Episode {
	episodes := make([]result.Episode, len(entries))
	for i, e := range entries {
		episodes[i] = e.Episode
	}
	return episodes
}
