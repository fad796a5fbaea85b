package report

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/a2apark/a2apark/internal/bench/result"
	"github.com/a2apark/a2apark/internal/view"
)

// MaxAgents is how many benches can stand side by side.
const MaxAgents = 100

// A Comparison is comparison.json: several benches side by side, in the order in which they were given.
type Comparison struct {
	Version int         `json:"version"`
	Agents  []Contender `json:"agents"`
	// Differences are the cases on which any two of them differ, the worst first.
	Differences []Difference `json:"differences"`
	Warnings    []string     `json:"warnings"`
}

// A Contender is one bench of a Comparison. Its own report is in the folder named Letter.
type Contender struct {
	Letter string `json:"letter"`
	Name   string `json:"name"`
	result.Origin
	result.Setup
	Conditions result.Conditions `json:"conditions"`
	Gate       result.Gate       `json:"gate"`
	Overall    result.Figures    `json:"overall"`
	ByRide     []result.Figures  `json:"byRide"`
	Ladders    []result.Ladder   `json:"ladders,omitempty"`
	// AgainstFirst pairs its cases with the first agent's, if they can be paired.
	AgainstFirst *result.Comparison `json:"againstFirst,omitzero"`

	report *result.Report
}

// Compare sets judged reports side by side.
func Compare(reports []*result.Report) (*Comparison, error) {
	if len(reports) > MaxAgents {
		return nil, fmt.Errorf("these are %d different benches, and at most %d can stand side by side", len(reports), MaxAgents)
	}
	c, names := &Comparison{Version: result.Version, Warnings: []string{}}, namesOf(reports)
	for i, r := range reports {
		next := Contender{Letter: letter(i), Name: names[i], Origin: r.Origin, Setup: r.Setup, Conditions: r.Conditions, Gate: r.Gate, Overall: r.Overall, ByRide: r.ByRide, Ladders: r.Ladders, report: r}
		if i > 0 {
			c.pairWithFirst(&next, reports[0])
		}
		c.Agents = append(c.Agents, next)
	}
	c.Differences = differencesOf(reports, c.ridesTable().subjects())
	return c, nil
}

func (c *Comparison) pairWithFirst(a *Contender, first *result.Report) {
	warn := func(format string, values ...any) { c.Warnings = append(c.Warnings, fmt.Sprintf(format, values...)) }
	// A comparison's own words call its sides the baseline and this bench.
	lettered := strings.NewReplacer("the baseline", "A", "this bench", a.Letter).Replace
	against := result.Compare(first, a.report)
	if err := result.CanPair(first, a.Setup, a.report.Cases()); err != nil {
		warn("%s is not tested against A: %v", a.Letter, err)
	} else {
		a.AgainstFirst = against
		for _, u := range against.Unpaired {
			warn("%s has %s of %s not paired with A: %s", a.Letter, view.Count(u.Cases, "case"), u.Ride, lettered(u.Why))
		}
	}
	for _, way := range against.Unlike {
		warn("%s against A: %s", a.Letter, lettered(way))
	}
	if a.Suite.Digest != first.Suite.Digest || a.Suite.RandomSeeds || first.Suite.RandomSeeds {
		warn("%s did not ride the same cases as A", a.Letter)
	}
}

// letter counts as a spreadsheet's columns do: A to Z, and then AA.
func letter(i int) string {
	if i < 26 {
		return string(rune('A' + i))
	}
	return letter(i/26-1) + letter(i%26)
}

// namesOf names each bench by its label, or else by its agent and as much of its folder's path as tells it from the others.
func namesOf(reports []*result.Report) []string {
	paths := make([][]string, len(reports))
	for i, r := range reports {
		// Without a working directory the path stays relative, and still tells.
		absolute, _ := filepath.Abs(r.Folder)
		paths[i] = strings.Split(filepath.ToSlash(cmp.Or(absolute, r.Folder)), "/")
	}
	name := func(i, depth int) string {
		r := reports[i]
		text := cmp.Or(r.Label, agentName(r.Agent))
		if r.Label == "" || depth > 0 {
			text += ", from " + strings.Join(paths[i][max(0, len(paths[i])-max(depth, 1)):], "/")
		}
		return text
	}
	names := make([]string, len(reports))
	for i := range reports {
		for depth := 0; depth <= len(paths[i]); depth++ {
			names[i] = name(i, depth)
			alike := false
			for j := range reports {
				alike = alike || name(j, depth) == names[i] && !slices.Equal(paths[i], paths[j])
			}
			if !alike {
				break
			}
		}
	}
	return names
}

// Summary words the comparison.
func (c *Comparison) Summary() Summary {
	s := Summary{Title: fmt.Sprintf("%d agents side by side", len(c.Agents)), Lede: c.describeSuites(), Gate: c.gate()}
	s.add(c.overallTable(), c.pairedTable(), c.pairedMeasuresTable(), c.ladderTable(), c.ridesTable(), c.hazardsTable(), c.decisionsTable(), c.measuresTable(), c.differencesTable(), c.spendTable(), c.missesTable())
	return s
}

// gate is the worst of the benches' own.
func (c *Comparison) gate() result.Gate {
	g := result.Gate{Status: result.Ungated, Rules: c.Agents[0].Gate.Rules, Warnings: slices.Clone(c.Warnings)}
	var warnings []named[string]
	order := []result.Status{result.Ungated, result.Passed, result.Failed, result.Unfinished}
	for _, a := range c.Agents {
		if slices.Index(order, a.Gate.Status) > slices.Index(order, g.Status) {
			g.Status = a.Gate.Status
		}
		for _, reason := range a.Gate.Reasons {
			g.Reasons = append(g.Reasons, a.Letter+": "+reason)
		}
		for _, concern := range a.Gate.Concerns {
			g.Concerns = append(g.Concerns, concern+", in "+a.Letter)
		}
		for _, text := range a.report.Gate.Warnings {
			warnings = append(warnings, named[string]{a.Letter, text})
		}
	}
	for _, alike := range groupBy(warnings, func(w named[string]) string { return w.value }) {
		var letters []string
		for _, w := range alike {
			letters = append(letters, w.name)
		}
		g.Warnings = append(g.Warnings, strings.Join(letters, ", ")+": "+alike[0].value)
	}
	return g
}

// describeSuites says what the agents rode: once, if all rode the same.
func (c *Comparison) describeSuites() string {
	groups := groupBy(c.Agents, func(a Contender) string { return describeSuite(a.report) })
	if len(groups) == 1 {
		return describeSuite(c.Agents[0].report)
	}
	var parts []string
	for _, alike := range groups {
		var letters []string
		for _, a := range alike {
			letters = append(letters, a.Letter)
		}
		parts = append(parts, strings.Join(letters, ", ")+": "+describeSuite(alike[0].report))
	}
	return strings.Join(parts, " ")
}

func (c *Comparison) overallTable() Table {
	t := Table{Title: "Overall", Note: "Clean is the goal reached with no hazard.", Head: figuresHead("agent"), leads: true}
	for _, a := range c.Agents {
		row := figuresRow(a.Letter+": "+a.Name, a.Overall)
		row.Href = a.Letter + "/" + PageFile
		t.Rows = append(t.Rows, row)
	}
	return t
}

func (c *Comparison) pairedTable() Table {
	t := Table{
		Title: "Against A", Head: []string{"agent", "paired cases", "worse verdict", "better verdict", "p of a drop", "p of more harm"},
		Note: "The same cases, paired. Each p is exact and one-sided, and is not corrected for the number of agents.",
	}
	for _, a := range c.Agents {
		if a.AgainstFirst != nil {
			change := a.AgainstFirst.Overall
			t.Rows = append(t.Rows, Row{Cells: []string{
				a.Letter, strconv.Itoa(change.Cases), strconv.Itoa(change.Worse), strconv.Itoa(change.Better), chance(change.P), chance(min(change.UnsafeP, change.HarmP)),
			}})
		}
	}
	return t
}

// Write makes the comparison's folder, with each bench, merged from its shards, in a folder of its own.
func (c *Comparison) Write(shards [][]*result.Report, folder string, traces *Traces) error {
	if err := Vacant(folder); err != nil {
		return err
	}
	for _, a := range c.Agents {
		if err := Vacant(filepath.Join(folder, a.Letter)); err != nil {
			return err
		}
	}
	pages := comparisonPages{Comparison: c}
	for i, a := range c.Agents {
		own, err := gather(a.report, shards[i], filepath.Join(folder, a.Letter), traces, "../"+PageFile)
		if err != nil {
			return err
		}
		pages.own = append(pages.own, own)
	}
	if err := pages.draw(traces); err != nil {
		return err
	}
	return errors.Join(save(folder, comparisonFile, indented(c)), save(folder, summaryFile, c.Summary().Markdown), pages.site().save(folder))
}
