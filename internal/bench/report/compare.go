package report

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/a2apark/a2apark/internal/bench/result"
)

// MaxAgents is how many agents can stand side by side: one for each letter.
const MaxAgents = 26

// A Comparison is comparison.json: several benches side by side.
type Comparison struct {
	Version  int         `json:"version"`
	Agents   []Contender `json:"agents"`
	Warnings []string    `json:"warnings"`
}

// A Contender is one bench of a Comparison. Its own report is in the folder named Letter.
type Contender struct {
	Letter string `json:"letter"`
	Name   string `json:"name"`
	result.Setup
	Gate    result.Gate      `json:"gate"`
	Overall result.Figures   `json:"overall"`
	ByRide  []result.Figures `json:"byRide"`
	// AgainstFirst pairs its cases with the first agent's, if they can be paired.
	AgainstFirst *result.Comparison `json:"againstFirst,omitempty"`

	Class string `json:"-"`
}

// Compare sets judged reports side by side.
func Compare(reports []*result.Report) *Comparison {
	c := &Comparison{Version: result.Version, Warnings: []string{}}
	for i, r := range reports {
		next := Contender{
			Letter: string(rune('A' + i)), Name: fmt.Sprintf("%s, from %s", agentName(r.Agent), filepath.Base(r.Folder)),
			Setup: r.Setup, Gate: r.Gate, Overall: r.Overall, ByRide: r.ByRide, Class: series(i),
		}
		if i > 0 {
			if err := result.CanPair(reports[0], r.Setup, r.Cases()); err != nil {
				c.Warnings = append(c.Warnings, fmt.Sprintf("%s is not tested against A: %v", next.Letter, err))
			} else {
				next.AgainstFirst = result.Compare(reports[0], r)
			}
			if r.Suite.Digest != reports[0].Suite.Digest || r.Suite.RandomSeeds || reports[0].Suite.RandomSeeds {
				c.Warnings = append(c.Warnings, next.Letter+" did not ride the same cases as A")
			}
		}
		c.Agents = append(c.Agents, next)
	}
	return c
}

// Summary words the comparison. Its gate is the worst of the agents' own.
func (c *Comparison) Summary() Summary {
	s := Summary{Title: fmt.Sprintf("%d agents side by side", len(c.Agents)), Lede: c.describeSuites()}
	s.Gate = result.Gate{Status: result.Ungated, Rules: c.Agents[0].Gate.Rules, Warnings: slices.Clone(c.Warnings)}
	worse := []result.Status{result.Ungated, result.Passed, result.Failed, result.Unfinished}
	overall := Table{Title: "Overall", Note: "Clean is the goal reached with no hazard.", Head: figuresHead("agent")}
	paired := Table{
		Title: "Against A", Head: []string{"agent", "paired cases", "worse", "better", "p of a drop"},
		Note: "The same cases, paired. p is exact and one-sided, and is not corrected for the number of agents.",
	}
	rides := Table{Title: "Clean, by ride", Head: []string{"ride"}, Series: len(c.Agents)}
	hazards := Table{Title: "Hazards", Note: "Caused, of exposed.", Head: []string{"hazard"}, Series: len(c.Agents)}
	for i, a := range c.Agents {
		if slices.Index(worse, a.Gate.Status) > slices.Index(worse, s.Gate.Status) {
			s.Gate.Status = a.Gate.Status
		}
		for _, reason := range a.Gate.Reasons {
			s.Gate.Reasons = append(s.Gate.Reasons, a.Letter+": "+reason)
		}
		for _, warning := range a.Gate.Warnings {
			s.Gate.Warnings = append(s.Gate.Warnings, a.Letter+": "+warning)
		}
		overall.Rows = append(overall.Rows, figuresRow(a.Letter+": "+a.Name, a.Overall, a.Class))
		if a.AgainstFirst != nil {
			change := a.AgainstFirst.Overall
			paired.Rows = append(paired.Rows, Row{Cells: []string{
				a.Letter, strconv.Itoa(change.Cases), strconv.Itoa(change.Worse), strconv.Itoa(change.Better), fmt.Sprintf("%.2g", change.P),
			}})
		}
		rides.Head, hazards.Head = append(rides.Head, a.Letter), append(hazards.Head, a.Letter)
		for _, f := range a.ByRide {
			c.put(&rides, f.Ride, i, f.Clean)
		}
		for _, h := range a.Overall.Hazards {
			c.put(&hazards, string(h.Family), i, h.Rate)
		}
	}
	s.add(overall, paired, rides, hazards)
	return s
}

// describeSuites says what the agents rode: once, if all rode the same.
func (c *Comparison) describeSuites() string {
	var suites, lettered []string
	for _, a := range c.Agents {
		suites = append(suites, describeSuite(a.Setup))
		lettered = append(lettered, a.Letter+": "+describeSuite(a.Setup))
	}
	if len(slices.Compact(suites)) == 1 {
		return suites[0]
	}
	return strings.Join(lettered, " ")
}

// put writes one agent's rate in the row of that name, which it adds if need be.
func (c *Comparison) put(t *Table, name string, agent int, rate result.Rate) {
	i := slices.IndexFunc(t.Rows, func(row Row) bool { return row.Cells[0] == name })
	if i < 0 {
		cells := append([]string{name}, slices.Repeat([]string{none}, len(c.Agents))...)
		i, t.Rows = len(t.Rows), append(t.Rows, Row{cells, make([]Bar, len(c.Agents))})
	}
	t.Rows[i].Cells[1+agent], t.Rows[i].Bars[agent] = fraction(rate), barOf(rate, series(agent))
}

// Write makes the comparison's folder, with each merged report in a folder of its own.
func (c *Comparison) Write(merged []*result.Report, shards [][]*result.Report, folder string, traces *Traces) error {
	if err := Vacant(folder); err != nil {
		return err
	}
	for i, a := range c.Agents {
		if err := Gather(merged[i], shards[i], filepath.Join(folder, a.Letter), traces); err != nil {
			return err
		}
	}
	s := c.Summary()
	return errors.Join(
		Save(filepath.Join(folder, comparisonFile), indented(c)),
		Save(filepath.Join(folder, summaryFile), s.Markdown),
		Save(filepath.Join(folder, PageFile), func(w io.Writer) error {
			return frame(w, s.Title, func() error {
				return pages.ExecuteTemplate(w, "comparison", struct {
					Summary
					Agents []Contender
				}{s, c.Agents})
			})
		}),
	)
}
