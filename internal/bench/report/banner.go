package report

import (
	"cmp"
	"strings"

	"github.com/a2apark/a2apark/internal/bench/result"
)

// A banner is the gate's answer.
type banner struct {
	// Tone is "good", "warn", "bad", or "" where there was no rule.
	Tone, Headline string
	Reasons        []reason
	// Start is where to begin looking, or nil.
	Start    *causeCard
	Warnings []string
	Notes    []string
}

// A reason is one line of a banner. Where it begins with a ride's name, that is a link, and Text is the rest.
type reason struct {
	Ride link
	Text string
}

// FirstReasons are those that are not folded away: all of a short list, and the start of a long one.
func (b banner) FirstReasons() []reason {
	const short, start = 5, 3
	if len(b.Reasons) <= short {
		return b.Reasons
	}
	return b.Reasons[:start]
}

// LaterReasons are the others.
func (b banner) LaterReasons() []reason { return b.Reasons[len(b.FirstReasons()):] }

func (s Summary) banner() banner {
	b := banner{Headline: s.Gate.Headline(), Warnings: s.Gate.Warnings, Notes: s.Notes}
	reasons := s.reasons()
	switch {
	case s.Gate.Green():
		b.Tone, b.Headline, reasons = "good", "Passed", s.Gate.Rules
	case s.Gate.Status == result.Failed:
		b.Tone = "bad"
	case b.Headline != "":
		b.Tone = "warn"
	}
	for _, text := range reasons {
		b.Reasons = append(b.Reasons, reason{Text: text})
	}
	return b
}

// linkedBanner leads from each reason to the worst cause that it is about.
func (b *bench) linkedBanner(at place) banner {
	banner := b.banner()
	if b.Gate.Green() {
		return banner
	}
	// The start is on the first ride that a reason names: a worse cause may be one that the gate lets through.
	var start *Cause
	for i, line := range banner.Reasons {
		id := b.Gate.RideOf(line.Text)
		c := b.worstCause(id)
		start = cmp.Or(start, c)
		if rest, begins := strings.CutPrefix(line.Text, id); c != nil && begins {
			banner.Reasons[i] = reason{link{Text: id, Href: at.link("", c.id())}, rest}
		}
	}
	switch risen := b.Gate.RisenMeasures(); {
	case start != nil:
		banner.Start = new(b.causeCard(at, *start, filter{}))
	case len(risen) > 0 && risen[0].Worse > 0:
		banner.Start = new(b.riseCard(at, risen[0]))
	case len(b.Problems) > 0:
		banner.Start = new(b.causeCard(at, b.Problems[0], filter{}))
	}
	return banner
}

// riseCard leads to the case in which a measure rose most.
func (b *bench) riseCard(at place, m result.MeasureChange) causeCard {
	worst := m.Changed[0]
	e := b.byCase[worst.Case][0]
	card := causeCard{Href: e.href(at), Name: caseName(worst.Case), Episode: e.Episode}
	card.Problem = &result.Problem{Message: riseOf(m, worst)}
	return card
}
