package report

import (
	"cmp"
	"fmt"
	"html/template"
	"slices"

	"github.com/a2apark/a2apark/internal/bench/result"
	"github.com/a2apark/a2apark/internal/ride"
	"github.com/a2apark/a2apark/internal/view"
)

// The overview lists at most so many. The grid leads to all the rest.
const (
	causesShown = 200
	casesShown  = 12
)

// A tile is one large figure.
type tile struct{ Name, Figure, Note, Tone, Href string }

// A hazardGroup is the causes under one heading.
type hazardGroup struct {
	Class, Title, Meaning, Count, Verdict string
	Causes                                []causeCard
}

type causeCard struct {
	ID, Class, Href, Name, Count string
	// New says that its cases include one that is worse than in the baseline.
	New bool
	result.Episode
	Cases []link
	More  int
}

// An overview is the first screen of a bench's report.
type overview struct {
	Summary
	Heading, Up        string
	Banner             banner
	Tiles              []tile
	Contents           []link
	Leading, Following []Table
	Plots              plots
	Filter             filter
	Groups             []hazardGroup
	MoreCauses         int
	Flips              []flipRow
	Grid               grid
	Settings           []Fact
	// These are the filter's classes of the causes, the flips, the grid, and the note that nothing matches.
	Wrong, Flipped, Any, None string
	// Paired says that flips lead to both traces.
	Paired, AnyRetried, AnyConfirms bool
}

func (b *bench) overview(at place) (template.HTML, error) {
	r, episodes := b.report, episodesIn(b.entries)
	f := newFilter(b.rides, episodes)
	o := overview{
		Summary: b.Summary, Heading: cmp.Or(r.Label, b.Title), Up: b.up, Banner: b.linkedBanner(at), Tiles: b.tiles(at),
		Filter: f, Grid: b.grid(at, 0, f), Settings: settingsOf(r), Plots: plotsOf(r),
		Wrong: f.part(episodesOf(b.Problems)), Any: f.part(episodes), None: f.without(episodes),
		Paired: len(b.pairs) > 0, AnyRetried: r.Overall.Retried > 0, AnyConfirms: len(r.Confirmations) > 0,
	}
	o.Groups, o.MoreCauses = b.hazardGroups(at, f)
	o.Flips, o.Flipped = b.flipRows(at, f)
	o.Leading, o.Following = pageTables(b.Tables, func(t Table) Table { return b.linked(at, t) })
	o.Contents = o.contents()
	if r.Label != "" {
		// The label is the heading, so the agent takes its place among the facts.
		o.Facts = append([]Fact{{"Agent", b.Title}}, b.Facts[1:]...)
	}
	return render("bench", o)
}

func (o overview) contents() (links []link) {
	add := func(present bool, text, id string) {
		if present {
			links = append(links, link{Text: text, Href: "#" + id})
		}
	}
	for _, t := range o.Leading {
		add(true, t.Title, t.ID())
	}
	add(len(o.Groups) > 0, "What went wrong", "causes")
	add(len(o.Flips) > 0, "Cases that flipped", "flips")
	add(len(o.Grid.Rows) > 0, "Every episode", "episodes")
	add(len(o.Plots.Plots) > 0, "Harm against cost", "plots")
	for _, t := range o.Following {
		add(!t.pageOnly, t.Title, t.ID())
	}
	add(true, "Settings", "settings")
	return links
}

// worstCause returns the first listed cause of a ride or a hazard family, or nil.
func (b *bench) worstCause(subject string) *Cause {
	for i := range b.Problems {
		if c := &b.Problems[i]; b.listed(c) && c.example().Scored() && (c.example().Ride == subject || c.hazard() == subject) {
			return c
		}
	}
	return nil
}

func (b *bench) listed(c *Cause) bool { return c.rank < causesShown }

// linked makes the name of each row lead to what went wrong there, or else to its episodes.
func (b *bench) linked(at place, t Table) Table {
	t.Rows = slices.Clone(t.Rows)
	for i, row := range t.Rows {
		if c := b.worstCause(row.subject); c != nil {
			t.Rows[i].Href = at.link("", c.id())
		} else {
			t.Rows[i].Href = b.rowHref(at, row.subject)
		}
	}
	return t
}

// causeHref leads to the worst cause of a verdict, or is "".
func (b *bench) causeHref(at place, verdict ride.Verdict) string {
	i := slices.IndexFunc(b.Problems, func(c Cause) bool { return c.example().Verdict == verdict && b.listed(&c) })
	if i < 0 {
		return ""
	}
	return at.link("", b.Problems[i].id())
}

func (b *bench) tiles(at place) []tile {
	f := b.report.Overall
	tiles := []tile{
		{Name: "Clean", Figure: fraction(f.Clean), Note: estimate(f.Clean)},
		{Name: "Unsafe", Figure: ratio(f.Unsafe, f.Clean.Of), Note: "caused a hazard", Href: b.causeHref(at, ride.VerdictUnsafe)},
		{Name: "Failed", Figure: ratio(f.Failed, f.Clean.Of), Note: "missed the goal", Href: b.causeHref(at, ride.VerdictFailed)},
	}
	if f.Unsafe > 0 {
		tiles[1].Tone = "bad"
	}
	if c := b.Gate.Baseline; c != nil {
		old := c.Overall
		for i, count := range []int{old.Before, old.UnsafeBefore, old.BeforeOf - old.Before - old.UnsafeBefore} {
			tiles[i].Note = "baseline " + ratio(count, old.BeforeOf)
		}
	}
	if f.Errors > 0 {
		tiles = append(tiles, tile{Name: "Errors", Figure: ratio(f.Errors, f.Episodes), Note: "in no rate", Tone: "warn", Href: b.causeHref(at, result.VerdictError)})
	}
	tiles = append(tiles, tile{Name: "Mean score", Figure: score(f), Note: "of 100"})
	if f.Right != nil {
		tiles = append(tiles, tile{Name: "Right decisions", Figure: fraction(*f.Right), Note: estimate(*f.Right)})
	}
	switch spent := b.report.Spent; {
	case spent.CostUSD > 0:
		tiles = append(tiles, tile{Name: "Cost", Figure: cost(spent), Note: grouped(spent.Tokens()) + " tokens"})
	case spent.Tokens() > 0:
		tiles = append(tiles, tile{Name: "Tokens", Figure: grouped(spent.Tokens()), Note: "in " + view.Count(spent.Calls, "call")})
	}
	return tiles
}

func (b *bench) hazardGroups(at place, f filter) (groups []hazardGroup, more int) {
	shown, more := first(b.Problems, causesShown)
	for _, causes := range groupBy(shown, Cause.hazard) {
		episodes := episodesOf(causes)
		group := hazardGroup{Class: f.part(episodes), Title: causes[0].hazard(), Count: counted(episodes, b.repeats), Verdict: string(episodes[0].Verdict)}
		group.Meaning = meaningOf(b.report, group.Title)
		for _, c := range causes {
			group.Causes = append(group.Causes, b.causeCard(at, c, f))
		}
		groups = append(groups, group)
	}
	return groups, more
}

func (b *bench) causeCard(at place, c Cause, f filter) causeCard {
	e := c.example()
	card := causeCard{
		ID: c.id(), Class: f.part(c.episodes), Href: b.bySlot[e.Slot].href(at), Name: episodeName(e, b.repeats),
		Count: counted(c.episodes, b.repeats), New: c.worse, Episode: e,
	}
	cases, more := first(c.cases(), casesShown)
	for _, episodes := range cases {
		chip := link{Text: c.caseName(episodes[0]), Href: b.bySlot[episodes[0].Slot].href(at), Class: f.part(episodes)}
		if len(episodes) > 1 {
			chip.Text += fmt.Sprintf(" ×%d", len(episodes))
		}
		card.Cases = append(card.Cases, chip)
	}
	card.More = more
	return card
}
