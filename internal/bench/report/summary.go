package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/a2apark/a2apark/internal/bench/result"
	"github.com/a2apark/a2apark/internal/run/scorecard"
	"github.com/a2apark/a2apark/internal/view"
)

// A Summary is a report put into words and tables once, for the terminal,
// Markdown and the page to lay out.
type Summary struct {
	Title, Lede string
	// Facts tell this bench from others of the same agent.
	Facts []Fact
	// Notes say what the test was, where that is not what was asked for or is easy to miss.
	Notes  []string
	Gate   result.Gate
	Tables []Table
	// Problems are the causes of all that was not clean, the worst first.
	Problems []Cause
	repeats  int
}

// A Fact is a named piece of text.
type Fact struct{ Name, Text string }

// known leaves out the facts that have nothing to say.
func known(facts ...Fact) []Fact {
	return slices.DeleteFunc(facts, func(f Fact) bool { return f.Text == "" })
}

// Summarise words a judged report.
func Summarise(r *result.Report) Summary {
	s := Summary{
		Title: agentName(r.Agent), Lede: describeSuite(r), Facts: factsOf(r), Notes: notesOf(r),
		Gate: r.Gate, Problems: causesOf(r), repeats: r.Repeats,
	}
	if c := r.Gate.Baseline; c != nil {
		s.add(changesTable(c), unpairedTable(c), flipsTable(flipsWorstFirst(r)), measureChangesTable(c), risesTable(r.Gate.Rises))
	}
	s.add(ladderTable(r), figuresTable(r), levelsTable(r), hazardsTable(r), rideHazardsTable(r), decisionsTable(r), measuresTable(r), passTable(r), rideSpendTable(r), rideMissesTable(r))
	return s
}

func (s *Summary) add(tables ...Table) {
	s.Tables = append(s.Tables, slices.DeleteFunc(tables, func(t Table) bool { return len(t.Rows) == 0 })...)
}

// caution is the headline of a pass that is not green, which every format puts first. It is otherwise "".
func (s Summary) caution() string {
	if s.Gate.Status != result.Passed || s.Gate.Green() {
		return ""
	}
	return s.Gate.Headline()
}

// reasons are the lines that follow the headline.
func (s Summary) reasons() []string {
	if s.caution() != "" {
		// The headline has the first concern.
		return s.Gate.Concerns[1:]
	}
	return s.Gate.Reasons
}

// factLine is the facts in one sentence, or "".
func (s Summary) factLine() string {
	var parts []string
	for _, f := range s.Facts {
		parts = append(parts, f.Name+": "+f.Text+".")
	}
	return strings.Join(parts, " ")
}

func factsOf(r *result.Report) []Fact {
	facts := known(Fact{"Label", r.Label}, Fact{"Commit", shortCommit(r.Commit)}, Fact{"Date", dated(r.Date)})
	if c := r.Gate.Baseline; c != nil {
		facts = append(facts, Fact{"Baseline", c.Name})
	}
	return known(append(facts, Fact{"Answered by", answeredBy(r.Conditions.Models, r.Conditions.APIs)})...)
}

// shortCommit shortens a hash, and leaves any other name of a commit as it is.
func shortCommit(commit string) string {
	const short, hash = 7, 40
	if len(commit) >= hash && strings.Trim(commit, "0123456789abcdef") == "" {
		return commit[:short]
	}
	return commit
}

func notesOf(r *result.Report) (notes []string) {
	if n := len(r.Confirmations); n > 0 {
		notes = append(notes, fmt.Sprintf("The cases that got worse were ridden again, in %s. Such rides decide the gate, and are in no rate.", view.Count(n, "confirming ride")))
	}
	if n := r.Conditions.Wipes[scorecard.WipesEnforced]; n > 0 {
		notes = append(notes, fmt.Sprintf("The ride's wipes of the context were enforced, in %s.", view.Count(n, "episode")))
	}
	return notes
}

func agentName(a result.Agent) string {
	if a.Demo {
		return a.Spec + " (a scripted demo)"
	}
	return a.Spec
}

func describeSuite(r *result.Report) string {
	text := "Suite " + r.Suite.Name
	if r.Suite.Edition > 0 {
		text += fmt.Sprintf(", edition %d", r.Suite.Edition)
	}
	if r.Shard.Count > 1 {
		text += ", shard " + r.Shard.String()
	}
	source := view.SeedSource("caller")
	if r.Suite.RandomSeeds {
		source = view.SeedSource("drawn")
		if r.Repeats > 1 || r.Overall.Retried > 0 {
			source = "Drawn seed: only its first ride could not be rehearsed"
		}
	}
	return fmt.Sprintf("%s: %s × %s. %s.", text, view.Count(r.Planned()/r.Repeats, "case"), view.Count(r.Repeats, "repeat"), source)
}
