package display

import (
	"fmt"
	"io"
	"reflect"
	"slices"
	"strings"

	"github.com/a2apark/a2apark/internal/files"
	"github.com/a2apark/a2apark/internal/lab/journal"
	"github.com/a2apark/a2apark/internal/lab/study"
	"github.com/a2apark/a2apark/internal/lab/trial"
)

// Forecast shows what a run would do and cost.
func Forecast(to io.Writer, f *trial.Forecast) error {
	out := newTable(to)
	fmt.Fprintf(out, "%s: %s\n%s\n\n", f.Study, files.Printable(f.Title), castLines(f.Agents))
	row := func(name string, t trial.Traffic) {
		fmt.Fprintf(out, "%s\t%d\t%d\t%d\t%d\t%d\n", name, t.Decisions, t.Cards, t.Tasks, t.GetTasks, t.Pairs)
	}
	fmt.Fprintln(out, "TRIAL\tDECISIONS\tCARDS\tTASKS\tGETTASK\tHTTP PAIRS")
	for _, planned := range f.Trials {
		row(planned.ID, planned.Traffic)
	}
	row("total", f.Total)
	printChannels(out, f.Trials)

	if f.LeastDecisions < f.Total.Decisions {
		fmt.Fprintf(out, "\nThe course depends on the answers, and the table has the most. Decisions: at least %d, at most %d, and %d with the first scripted player.\n",
			f.LeastDecisions, f.Total.Decisions, f.RehearsedDecisions)
	}
	if f.LeastPaidCalls < f.PaidCalls {
		fmt.Fprintf(out, "\nPaid calls: %d to %d, or at most %d with retries. On that player's course they take %s.\n", f.LeastPaidCalls, f.PaidCalls, f.PaidCalls*(f.Rules.Retries+1), aboutTokens(f.PaidTokens))
	} else if f.PaidCalls == 0 {
		fmt.Fprintf(out, "\nPaid calls: 0, as all players are scripted. Models in their place would take %d calls and %s.\n", f.RehearsedDecisions, aboutTokens(f.Tokens))
	} else {
		fmt.Fprintf(out, "\nPaid calls: %d, or at most %d with retries. Without retries they take %s.\n", f.PaidCalls, f.PaidCalls*(f.Rules.Retries+1), aboutTokens(f.PaidTokens))
	}
	fmt.Fprintln(out, "The estimate goes by a scripted player's answers; a model that says more, or reasons first, takes more.")
	if limit := f.Rules.MaxCalls; limit > 0 && limit < f.LeastDecisions {
		fmt.Fprintf(out, "--max-calls %d will stop the run early: it needs %d calls, scripted ones included.\n", limit, f.LeastDecisions)
	}
	for _, warning := range f.Warnings {
		fmt.Fprintln(out, "Warning:", warning)
	}
	return out.Flush()
}

func aboutTokens(tokens journal.Usage) string {
	twoDigits := func(n int) int {
		unit := 1
		for n/unit >= 100 {
			unit *= 10
		}
		return (n + unit/2) / unit * unit
	}
	return fmt.Sprintf("about %d input and %d output tokens", twoDigits(tokens.InputTokens), twoDigits(tokens.OutputTokens))
}

// printChannels prints each distinct network once, with the conditions that have it.
func printChannels(out io.Writer, trials []trial.PlannedTrial) {
	var networks [][]trial.Channel
	var conditions [][]string
	for _, planned := range slices.SortedFunc(slices.Values(trials), func(a, b trial.PlannedTrial) int { return study.CompareTrials(a.Trial, b.Trial) }) {
		at := slices.IndexFunc(networks, func(network []trial.Channel) bool { return reflect.DeepEqual(network, planned.Channels) })
		if at < 0 {
			networks, conditions = append(networks, planned.Channels), append(conditions, []string{planned.Condition})
		} else if !slices.Contains(conditions[at], planned.Condition) {
			conditions[at] = append(conditions[at], planned.Condition)
		}
	}
	for i, network := range networks {
		fmt.Fprintf(out, "\nWho hears whom (%s):\n", files.Printable(strings.Join(conditions[i], "; ")))
		for _, channel := range network {
			what := slices.Clone(channel.Fields)
			if channel.Messages {
				what = append(what, "private messages")
			}
			if channel.Sometimes {
				what[len(what)-1] += " (if the answers say so)"
			}
			fmt.Fprintf(out, "  %s\t%s\t→ %s\t%s\n", channel.From, channel.Stage, strings.Join(channel.To, ", "), files.Printable(strings.Join(what, ", ")))
		}
		if len(network) == 0 {
			fmt.Fprintln(out, "  nobody")
		}
	}
}
