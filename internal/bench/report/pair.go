package report

import (
	"html/template"
	"io"
	"slices"

	"github.com/a2apark/a2apark/internal/bench/result"
)

// A pair is two episodes of one case, to be set side by side. It is drawn from
// evidence alone, and runs no ride.
type pair struct {
	id    string
	sides [2]side
	// picture is nil if fault says why there is none.
	picture *io.SectionReader
	fault   error
	// blamed says of each side whether the picture has a card of its own for the step to blame.
	blamed [2]bool
}

// A side is one of a pair.
type side struct {
	// letter tells it from the other side in a word, and name says which bench it is from.
	letter, name string
	report       *result.Report
	episode      result.Episode
}

// telling picks from two benches' episodes of one case the two that are furthest
// apart, in the direction in which the benches differ.
func telling(a, b []result.Episode) (result.Episode, result.Episode) {
	if tallyOf(a).worseThan(tallyOf(b)) {
		return slices.MinFunc(a, bySeverity), slices.MaxFunc(b, bySeverity)
	}
	return slices.MaxFunc(a, bySeverity), slices.MinFunc(b, bySeverity)
}

// panel returns the pair's screen. whole gives the address of a side's own trace, or "".
func (p *pair) panel(back func(place) []link, whole func(at place, side int) string) panel {
	return panel{id: p.id, picture: p.picture, heading: func(at place) (template.HTML, error) {
		type heading struct {
			Letter, Name, Slot, Href, Blame string
			result.Episode
		}
		data := struct {
			Nav   []link
			Name  string
			Sides [2]heading
			Fault error
		}{Nav: back(at), Name: caseName(p.sides[0].episode.Case), Fault: p.fault}
		for i, s := range p.sides {
			data.Sides[i] = heading{s.letter, s.name, slotName(s.episode, s.report.Repeats), whole(at, i), "", s.episode}
			if p.blamed[i] {
				data.Sides[i].Blame = "#" + p.stepID(i, s.episode.Problem.Step)
			}
		}
		return render("pair", data)
	}}
}
