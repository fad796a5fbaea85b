package audit

import (
	"bufio"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"
	"time"
)

// Print writes a result for a terminal. With every, it lists each check.
func (r *Result) Print(w io.Writer, every bool) error {
	out := bufio.NewWriter(w)
	fmt.Fprintf(out, "%s (%s, version %d): %s\n", r.Study.Title, r.Study.ID, r.Study.Version, r.Study.Origin())
	fmt.Fprintf(out, "Manifest %s\nKey      %s\n", r.Manifest, r.KeyID)
	if !r.StampedAt.IsZero() {
		fmt.Fprintf(out, "Stamped  %s\n", r.StampedAt.Format(time.RFC3339))
	}
	r.printTrials(out)
	r.printChecks(out, every)

	var notes, unchecked, mismatches []string
	for _, a := range r.Amendments {
		notes = append(notes, fmt.Sprintf("Amendment %d, with %d answers known: %s", a.Number, a.KnownAnswers, a.Change()))
	}
	notes = append(notes, r.trialNotes()...)
	if fork := r.Fork; fork != nil {
		notes = append(notes, printable(fmt.Sprintf("A fork of the manifest %s, with the answer of %s in round %d forced", fork.Manifest, fork.Role, fork.Round)))
	}
	for _, remote := range r.Remotes {
		notes = append(notes, fmt.Sprintf("Calls to the A2A agent of %s, whose card names it %s: %d", remote.Seat, remote, remote.Calls))
	}
	if len(r.Models) > 0 {
		notes = append(notes, "Models that providers reported: "+strings.Join(r.Models, ", "))
	}
	for _, gap := range r.Gaps() {
		unchecked = append(unchecked, strings.Join(gap.Checks, ", ")+": "+gap.Reason)
	}
	for _, m := range r.Mismatches {
		mismatches = append(mismatches, fmt.Sprintf("%s: %s: %s", m.Check, m.Place(), m.Detail))
	}
	if _, all := r.Tally(); all > len(mismatches) {
		mismatches = append(mismatches, fmt.Sprintf("and %d more of the same checks", all-len(mismatches)))
	}
	printList(out, "Times", r.Times.Lines(every))
	printList(out, "Notes", append(notes, r.Notes...))
	printList(out, "Not checkable", unchecked)
	printList(out, "No audit can tell", r.Unknowns())
	printList(out, "Mismatches", mismatches)
	fmt.Fprintf(out, "\n%s\n", r.Summary())
	return out.Flush()
}

// trialNotes lists the trials that stopped, have no measures or stand apart, by what is to be said of them.
func (r *Result) trialNotes() (notes []string) {
	trials := map[string][]string{}
	for _, trial := range r.Trials {
		if trial.Status == stopped {
			note := "Stopped for the reason " + trial.Attempts[len(trial.Attempts)-1].Reason
			trials[note] = append(trials[note], trial.ID)
		}
		if trial.MeasureError != "" {
			note := "The measures failed (" + trial.MeasureError + ")"
			trials[note] = append(trials[note], trial.ID)
		}
		if trial.Apart != "" {
			note := "Shown apart, " + trial.Apart
			trials[note] = append(trials[note], trial.ID)
		}
	}
	for _, note := range slices.Sorted(maps.Keys(trials)) {
		notes = append(notes, note+": "+printable(strings.Join(trials[note], ", ")))
	}
	return notes
}

func (r *Result) printTrials(out io.Writer) {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	row := func(name, status string, c Counts, checks, mismatches any) {
		fmt.Fprintf(table, "%s\t%s\t%d\t%d\t%d\t%d\t%d\t%d\t%d\t%v\t%v\n", name, status,
			c.Decisions, c.CardFetches, c.Tasks, c.GetTasks, c.HTTPPairs, c.Records, c.PrivateMessages, checks, mismatches)
	}
	fmt.Fprintln(table, "\nTRIAL\tSTATUS\tDECISIONS\tCARDS\tTASKS\tGETTASK\tPAIRS\tRECORDS\tPRIVATE\tCHECKS\tMISMATCHES")
	for _, trial := range r.Trials {
		row(trial.ID, trial.Status, trial.Counts, trial.Checks, trial.Mismatches)
	}
	made, mismatches := r.Tally()
	row("whole run", "", r.Totals, made, mismatches)
	if r.Earlier != (Counts{}) {
		row("earlier attempts", "", r.Earlier, "-", "-")
	}
	table.Flush()
	fmt.Fprintf(out, "Calls in all attempts: %d. Imported answers: %d. Refused answers: %d.\n",
		r.Totals.Calls+r.Earlier.Calls, r.Totals.Imported+r.Earlier.Imported, r.Totals.Rejected+r.Earlier.Rejected)
}

func (r *Result) printChecks(out io.Writer, every bool) {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	for i, group := range r.Groups() {
		if i == 0 || every {
			fmt.Fprintln(table)
		}
		if !every {
			fmt.Fprintf(table, "%s\t%s\n", group.Name, group.Summary())
			continue
		}
		fmt.Fprintln(table, group.Name)
		for _, check := range group.Checks {
			fmt.Fprintf(table, "  %s\t%s\t%d\t%s\n", check.Name, check.Status, check.Made, check.Meaning)
		}
	}
	table.Flush()
}

func printList(out io.Writer, heading string, lines []string) {
	if len(lines) > 0 {
		fmt.Fprintf(out, "\n%s:\n  %s\n", heading, strings.Join(lines, "\n  "))
	}
}

// Origin says whether the reader can take the study's source for known.
func (s Study) Origin() string {
	if s.BuiltIn {
		return "built in"
	}
	return "not built in, so read " + studyFile
}

// Change says what an amendment changed.
func (a Amendment) Change() string {
	var changes []string
	if a.Before != a.After {
		changes = append(changes, fmt.Sprintf("from [%s] to [%s]", a.Before, a.After))
	}
	if len(a.Moved) > 0 {
		changes = append(changes, "a new address or command for "+printable(strings.Join(a.Moved, ", ")))
	}
	if a.AddedTrials > 0 {
		changes = append(changes, fmt.Sprintf("repetitions raised to %d, and trials by %d", a.Repetitions, a.AddedTrials))
	}
	if changes == nil {
		return "no change of rules"
	}
	return strings.Join(changes, "; ")
}

// Summary is the result in a sentence.
func (r *Result) Summary() string {
	made, mismatches := r.Tally()
	found := fmt.Sprintf("%d mismatches", mismatches)
	if mismatches < 2 {
		found = []string{"No mismatch", "1 mismatch"}[mismatches]
	}
	summary := fmt.Sprintf("%s in %d comparisons. Checks: %s.", found, made, Group{Checks: r.Checks}.Summary())
	if r.Verdict == SoundButIncomplete {
		summary += " " + r.shortfall()
	}
	return summary
}

// A Group is the checks on one subject.
type Group struct {
	Name   string
	Checks []Check
}

// Groups returns the checks by subject.
func (r *Result) Groups() []Group {
	var groups []Group
	for _, check := range r.Checks {
		if len(groups) == 0 || groups[len(groups)-1].Name != check.Group {
			groups = append(groups, Group{Name: check.Group})
		}
		last := &groups[len(groups)-1]
		last.Checks = append(last.Checks, check)
	}
	return groups
}

// Summary counts the checks by status.
func (g Group) Summary() string {
	var counts []string
	for _, status := range []Status{Failed, Incomplete, Passed, NotCheckable, NotApplicable} {
		if n := len((&Result{Checks: g.Checks}).With(status)); n > 0 {
			counts = append(counts, fmt.Sprintf("%d %s", n, status))
		}
	}
	return strings.Join(counts, ", ")
}

// A Gap is checks that could not be made, for one reason.
type Gap struct {
	Checks []string
	Reason string
}

// Gaps returns all that was not checkable.
func (r *Result) Gaps() []Gap {
	var gaps []Gap
	for _, check := range r.With(NotCheckable) {
		i := slices.IndexFunc(gaps, func(gap Gap) bool { return gap.Reason == check.Reason })
		if i < 0 {
			i, gaps = len(gaps), append(gaps, Gap{Reason: check.Reason})
		}
		gaps[i].Checks = append(gaps[i].Checks, check.Name)
	}
	return gaps
}
