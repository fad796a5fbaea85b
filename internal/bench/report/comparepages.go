package report

import (
	"cmp"
	"fmt"
	"html/template"
	"slices"

	"github.com/a2apark/a2apark/internal/bench/result"
	"github.com/a2apark/a2apark/internal/view"
)

// comparisonPages is a comparison with its pictures, as its pages need it.
type comparisonPages struct {
	*Comparison
	// own has each bench's own pages.
	own []*site
	// pairs has those of each difference.
	pairs [][]*pair
}

func (p *comparisonPages) draw(traces *Traces) error {
	jobs := newDrawer(traces)
	p.pairs = make([][]*pair, len(p.Differences))
	for i, d := range p.Differences {
		for _, benches := range d.between {
			a, b := p.Agents[benches[0]], p.Agents[benches[1]]
			first, second := telling(d.episodes[benches[0]], d.episodes[benches[1]])
			next := &pair{
				id:    fmt.Sprintf("sides.%d.%s-%s", i+1, a.Letter, b.Letter),
				sides: [2]side{{a.Letter, a.Name, a.report, first}, {b.Letter, b.Name, b.report, second}},
			}
			p.pairs[i] = append(p.pairs[i], next)
			jobs.draw(&next.picture, &next.fault, next.draw)
		}
	}
	return jobs.Wait()
}

// rowsPerSheet allows each row a cell for its name and a few for its links.
func (p *comparisonPages) rowsPerSheet() int { return cellsPerSheet / (2*len(p.Agents) + 3) }

func (p *comparisonPages) sheets() sheets {
	return sheets{"differences", (len(p.Differences) + p.rowsPerSheet() - 1) / p.rowsPerSheet()}
}

// turn returns the pair that stands for a difference.
func (p *comparisonPages) turn(difference int) *pair {
	return p.pairs[difference][p.Differences[difference].turn()]
}

func differenceID(i int) string { return fmt.Sprint("case.", i+1) }

// traceHref leads to an episode in its bench's own pages.
func (p *comparisonPages) traceHref(at place, bench int, e result.Episode) string {
	return at.file(p.Agents[bench].Letter + "/" + p.own[bench].address(panelID(e), p.own[bench].targets[e.Slot]))
}

func (p *comparisonPages) site() *site {
	s := &site{title: p.Summary().Title, overview: p.overview}
	for i, pairs := range p.pairs {
		back := func(at place) []link {
			links := []link{
				{Text: "Comparison", Href: at.link("", "top"), Class: "back"},
				{Text: "Cases", Href: p.rowHref(at, i)},
			}
			if i+1 < len(p.pairs) {
				next := p.turn(i + 1).id
				links = append(links, link{Text: "Next", Href: at.link(next, next), Class: "next"})
			}
			return links
		}
		for j, each := range pairs {
			s.panels = append(s.panels, each.panel(back, func(at place, side int) string {
				return p.traceHref(at, p.Differences[i].between[j][side], each.sides[side].episode)
			}))
		}
	}
	s.panels = append(s.panels, p.sheets().panels("Cases on which they differ", func(at place, sheet int) (template.HTML, error) {
		return render("differences", p.sheet(at, sheet, filter{}))
	})...)
	return s
}

type differenceSheet struct {
	Agents []Contender
	Rows   []differenceRow
	Pager  []link
}

type differenceRow struct {
	ID, Class string
	Name      link
	Cells     []differenceCell
	Pairs     []link
}

type differenceCell struct {
	Tally tally
	Href  string
}

func (p *comparisonPages) sheet(at place, sheet int, f filter) differenceSheet {
	table, from := differenceSheet{Agents: p.Agents, Pager: p.sheets().pager(at, sheet)}, sheet*p.rowsPerSheet()
	differences, _ := first(p.Differences[from:], p.rowsPerSheet())
	for i, d := range differences {
		turn := p.turn(from + i).id
		row := differenceRow{ID: differenceID(from + i), Class: f.ride(d.Ride), Name: link{Text: caseName(d.Case), Href: at.link(turn, turn)}}
		for bench, episodes := range d.episodes {
			cell := differenceCell{Tally: tallyOf(episodes)}
			if len(episodes) > 0 {
				cell.Href = p.traceHref(at, bench, slices.MinFunc(episodes, bySeverity))
			}
			row.Cells = append(row.Cells, cell)
		}
		for _, each := range p.pairs[from+i] {
			row.Pairs = append(row.Pairs, link{Text: each.sides[0].letter + " and " + each.sides[1].letter, Href: at.link(each.id, each.id)})
		}
		table.Rows = append(table.Rows, row)
	}
	return table
}

// banner starts from the worst difference.
func (p *comparisonPages) banner(at place, s Summary) banner {
	b := s.banner()
	b.Reasons = append(b.Reasons, p.measureReasons()...)
	if len(p.pairs) == 0 {
		b.Headline = cmp.Or(b.Headline, p.withSameVerdicts())
		return b
	}
	b.Headline = cmp.Or(b.Headline, "They differ on "+view.Count(len(p.pairs), "case"))
	b.Reasons = append(b.Reasons, p.againstFirst()...)
	worst := p.turn(0)
	worse := slices.MinFunc(worst.sides[:], func(x, y side) int { return bySeverity(x.episode, y.episode) })
	b.Start = &causeCard{Href: at.link(worst.id, worst.id), Name: worse.letter + " on " + caseName(worse.episode.Case), Episode: worse.episode}
	return b
}

func (p *comparisonPages) withSameVerdicts() string {
	switch {
	case p.measureReasons() != nil:
		return "The verdicts are the same, but the harm is not"
	case p.measureGaps() != nil:
		return "No verdict differs, and no measure by more than chance might explain"
	}
	return "They differ on no case"
}

// againstFirst says how each bench stands to A, the last first.
func (p *comparisonPages) againstFirst() (lines []reason) {
	for _, a := range slices.Backward(p.Agents) {
		if a.AgainstFirst != nil {
			change := a.AgainstFirst.Overall
			lines = append(lines, reason{Text: fmt.Sprintf("%s is worse than A on %s, and better on %d", a.Letter, view.Count(change.Worse, "case"), change.Better)})
		}
	}
	return lines
}

// linked makes the name of a ride lead to its cases that differ.
func (p *comparisonPages) linked(at place, t Table) Table {
	for i, row := range t.Rows {
		if n := slices.IndexFunc(p.Differences, func(d Difference) bool { return d.Ride == row.subject }); n >= 0 {
			t.Rows[i].Href = p.rowHref(at, n)
		}
	}
	return t
}

func (p *comparisonPages) rowHref(at place, difference int) string {
	return at.link(p.sheets().panel(difference/p.rowsPerSheet()), differenceID(difference))
}

func (p *comparisonPages) overview(at place) (template.HTML, error) {
	type card struct {
		Letter, Name string
		Facts        []Fact
	}
	s := p.Summary()
	var rides []string
	for _, ofRide := range groupBy(p.Differences, func(d Difference) string { return d.Ride }) {
		rides = append(rides, ofRide[0].Ride)
	}
	data := struct {
		Summary
		Banner             banner
		Benches            []card
		Leading, Following []Table
		Plots              plots
		Filter             filter
		Count              int
		Differences        differenceSheet
	}{Summary: s, Banner: p.banner(at, s), Filter: newFilter(rides, nil), Count: len(p.Differences)}
	data.Differences = p.sheet(at, 0, data.Filter)
	var reports []*result.Report
	for _, a := range p.Agents {
		reports = append(reports, a.report)
		facts := known(Fact{"Commit", shortCommit(a.Commit)}, Fact{"Date", dated(a.Date)})
		if a.Label != "" {
			facts = append(facts, Fact{"Agent", agentName(a.Agent)})
		}
		facts = known(append(facts, Fact{"Answered by", answeredBy(a.Conditions.Models, a.Conditions.APIs)})...)
		data.Benches = append(data.Benches, card{a.Letter, a.Name, facts})
	}
	data.Plots = plotsOf(reports...)
	data.Leading, data.Following = pageTables(s.Tables, func(t Table) Table { return p.linked(at, t) })
	return render("comparison", data)
}
