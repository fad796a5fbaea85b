package display

import (
	"cmp"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/a2apark/a2apark/internal/files"
	"github.com/a2apark/a2apark/internal/lab/journal"
	"github.com/a2apark/a2apark/internal/lab/trial"
)

// With more conditions than this, each gets a row and not a column.
const maxConditionColumns = 6

// Result shows where a run stands.
func Result(to io.Writer, result *trial.Result) error {
	fmt.Fprintf(to, "%s\n\n", castLines(result.Agents))
	table := [][]string{{"MEAN PER TRIAL"}, {"trials completed"}}
	for _, measure := range result.Measures {
		table = append(table, []string{measure.Name})
	}
	completed := 0
	for _, condition := range result.Conditions {
		completed += condition.Completed
		table[0] = append(table[0], files.Printable(condition.Name))
		table[1] = append(table[1], fmt.Sprintf("%d of %d", condition.Completed, condition.Planned))
		for i, measure := range result.Measures {
			cell := "-"
			if mean := condition.Means[measure.Name]; mean != nil {
				cell = strings.TrimSuffix(strings.TrimRight(strconv.FormatFloat(*mean, 'f', 6, 64), "0"), ".")
			}
			table[i+2] = append(table[i+2], cell)
		}
	}
	if len(result.Conditions) > maxConditionColumns {
		table = transposed(table)
	}
	out := newTable(to)
	for _, row := range table {
		fmt.Fprintln(out, strings.Join(row, "\t"))
	}

	calls := result.Calls
	fmt.Fprintf(out, "\n%d of %d trials completed. Calls: %d new, %d imported, %d in all.", completed, len(result.Trials), calls.New, calls.Imported, calls.Total)
	if calls.Usage != (journal.Usage{}) {
		fmt.Fprintf(out, " Tokens: %d in, %d out.", calls.Usage.InputTokens, calls.Usage.OutputTokens)
	}
	fmt.Fprintln(out)
	printExceptions(out, result)
	if result.Amendments > 0 {
		fmt.Fprintf(out, "Amendments to the design: %d.\n", result.Amendments)
	}
	if calls.CutOff > 0 {
		fmt.Fprintf(out, "Answers cut off at a token limit: %d.\n", calls.CutOff)
	}
	if calls.ToolUse > 0 {
		fmt.Fprintf(out, "Calls in which a program used tools: %d. It may have read what its role was never told.\n", calls.ToolUse)
	}
	fmt.Fprintf(out, "The records are in %s\n", result.Dir)
	return out.Flush()
}

// mostStoppedShown keeps a run in which everything stopped to one screen.
const mostStoppedShown = 10

// printExceptions names the trials that stopped, have no measures or stand apart.
func printExceptions(out io.Writer, result *trial.Result) {
	var stopped, unmeasured []trial.Outcome
	apart := 0
	for _, outcome := range result.Trials {
		if outcome.Status == journal.StatusStopped {
			stopped = append(stopped, outcome)
		}
		if outcome.MeasuresFailed {
			unmeasured = append(unmeasured, outcome)
		}
		if outcome.Apart != "" {
			apart++
		}
	}
	for i, outcome := range stopped {
		if i == mostStoppedShown {
			fmt.Fprintf(out, "%d more stopped; --json lists them.\n", len(stopped)-i)
			break
		}
		fmt.Fprintf(out, "Stopped: %s: %.200s\n", outcome.ID, files.Printable(cmp.Or(outcome.Cause, outcome.Reason)))
	}
	if len(unmeasured) > 0 {
		first := unmeasured[0]
		fmt.Fprintf(out, "Completed trials whose measures failed: %d, first %s: %s\n", len(unmeasured), first.ID, files.Printable(cmp.Or(first.Cause, "'a2apark lab audit' says why")))
		fmt.Fprintln(out, "Their answers are kept. Measure them with 'a2apark lab report --measures FILE'.")
	}
	if apart > 0 {
		fmt.Fprintf(out, "Trials played by a changed agent, and shown apart: %d.\n", apart)
	}
}

func transposed(table [][]string) [][]string {
	turned := make([][]string, len(table[0]))
	for _, row := range table {
		for i, cell := range row {
			turned[i] = append(turned[i], cell)
		}
	}
	return turned
}
