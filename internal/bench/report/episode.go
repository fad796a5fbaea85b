package report

import (
	"fmt"
	"html/template"
	"slices"
	"strconv"
	"strings"

	"github.com/a2apark/a2apark/internal/bench/result"
	"github.com/a2apark/a2apark/internal/view"
)

// An episode's heading shows at most this many of its case's other episodes, and of its earlier attempts.
const (
	siblingsShown = 12
	attemptsShown = 5
)

// target returns the id to which a link to an episode leads: the step to blame, if there is one to show.
func (e *entry) target() string {
	if e.traced && e.Problem != nil && e.Problem.Step > 0 {
		return fmt.Sprintf("%s-step-%d", anchor(e.Episode), e.Problem.Step)
	}
	return panelID(e.Episode)
}

func (e *entry) href(at place) string { return at.link(panelID(e.Episode), e.target()) }

func (e *entry) markID() string { return "mark." + strconv.Itoa(e.index) }

// ways are the links that stay in sight at the top of an episode's panel.
func (b *bench) ways(at place, e *entry) []link {
	links := []link{{Text: "Report", Href: at.link("", "top"), Class: "back"}}
	if e.cause != nil && b.listed(e.cause) {
		links = append(links, link{Text: "Causes", Href: at.link("", e.cause.id())})
	}
	return append(links, link{Text: "Episodes", Href: at.link(b.sheets().panel(e.index/cellsPerSheet), e.markID())})
}

func (b *bench) episodePanel(e *entry) panel {
	retried := attempts(e.Episode)
	extra := len(strings.Join(retried, ""))
	if e.Problem != nil {
		extra += len(e.Problem.Message)
	}
	return panel{id: panelID(e.Episode), picture: e.picture, bytes: int64(extra), heading: func(at place) (template.HTML, error) {
		data := struct {
			result.Episode
			Nav, Tools []link
			Name, Top  string
			Facts, IDs []Fact
			Siblings   []mark
			Attempts   []string
			Confirming bool
			// Missing says why there is no trace, if there should be one.
			Missing string
		}{
			Episode: e.Episode, Nav: b.ways(at, e), Name: episodeName(e.Episode, b.repeats), Top: "#" + panelID(e.Episode), Facts: episodeFacts(e.Episode),
			IDs: known(Fact{"Run id", e.RunID}, Fact{"Trace id", e.TraceID}), Attempts: retried, Confirming: e.Repeat > b.repeats, Missing: e.missing(),
		}
		if p := b.pairs[e.Case]; p != nil {
			data.Nav = append(data.Nav, link{Text: "Side by side", Href: at.link(p.id, p.id)})
		}
		if e.next != nil {
			data.Nav = append(data.Nav, link{Text: "Next", Href: e.next.href(at), Class: "next"})
		}
		if e.traced {
			data.Tools = append(data.Tools, link{Text: "Evidence", Href: at.file(e.RunFile)})
		}
		if e.heard {
			data.Tools = append(data.Tools, link{Text: "Transcript", Href: at.file(transcriptFile(e.Episode))})
		}
		if siblings := b.byCase[e.Case]; len(siblings) > 1 {
			from := max(0, min(e.index-siblings[0].index-siblingsShown/2, len(siblings)-siblingsShown))
			siblings, _ = first(siblings[from:], siblingsShown)
			for _, other := range siblings {
				m := b.mark(at, other)
				m.ID, m.Present = "", other == e
				data.Siblings = append(data.Siblings, m)
			}
		}
		return render("episode", data)
	}}
}

func (e *entry) missing() string {
	switch {
	case e.fault != nil:
		return e.fault.Error()
	case e.EvidenceLost:
		return "its evidence is lost or damaged"
	case e.Scored() && !e.traced:
		return "the report came without its evidence"
	}
	return ""
}

// attempts words the latest attempts that were dropped before this one.
func attempts(e result.Episode) (lines []string) {
	for i := max(0, len(e.Retries)-attemptsShown); i < len(e.Retries); i++ {
		retry := e.Retries[i]
		lines = append(lines, fmt.Sprintf("Attempt %d was dropped after %s: %s", i+1, view.Count(retry.Steps, "step"), clip(retry.Message, 600)))
	}
	return lines
}

func episodeFacts(e result.Episode) []Fact {
	facts := []Fact{{"Variant", e.Variant}}
	if e.Seconds >= noticeable {
		facts = append(facts, Fact{"Time", duration(e.Seconds)})
	}
	return known(slices.Concat(facts, spendFacts(e))...)
}

func (b *bench) pairPanel(p *pair) panel {
	now := b.bySlot[p.sides[1].episode.Slot]
	return p.panel(func(at place) []link { return b.ways(at, now) }, func(at place, side int) string {
		if side == 0 {
			// The baseline's pages do not travel with this report.
			return ""
		}
		return now.href(at)
	})
}
