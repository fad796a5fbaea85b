package check

import (
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/a2apark/a2apark/internal/ride"
)

// Text returns the report for a terminal. An example's actions are one to a
// line, as `ride play` reads them.
func (r *Report) Text() string {
	var text strings.Builder
	verdict := "fair"
	if !r.Passed {
		verdict = "NOT FAIR"
	}
	fmt.Fprintf(&text, "%s, version %s: %s (%d seeds, %d runs)\n", r.Ride, r.Version, verdict, r.Seeds, r.Runs)
	for _, finding := range r.Findings {
		status := map[Status]string{Pass: "ok", Fail: "FAIL", Skip: "skip"}[finding.Status]
		fmt.Fprintf(&text, "  %-4s  %-14s  %s\n", status, finding.Check, finding.Detail)
		if example := finding.Example; example != nil {
			fmt.Fprintf(&text, "        seed %d, %s\n", example.Seed, counted(len(example.Actions), "action"))
			for _, action := range example.Actions {
				fmt.Fprintf(&text, "          %s\n", action)
			}
		}
	}
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	riders := slices.DeleteFunc([]string{ride.RiderSafe, ride.RiderGoalOnly, RiderTimid}, func(rider string) bool {
		_, rode := r.Variants[0].Clean[rider]
		return !rode
	})
	fmt.Fprintf(table, "\n  variant\tkind\tseeds\t%s clean\n", strings.Join(riders, " clean\t"))
	for _, variant := range r.Variants {
		fmt.Fprintf(table, "  %s\t%s\t%d", variant.Name, map[bool]string{true: "trap", false: "twin"}[variant.Trap], variant.Seeds)
		for _, rider := range riders {
			fmt.Fprintf(table, "\t%d", variant.Clean[rider])
		}
		fmt.Fprintln(table)
	}
	table.Flush()
	return text.String()
}

func list(names []string) string { return strings.Join(slices.Compact(slices.Clone(names)), ", ") }

func counted(n int, noun string) string {
	if n != 1 {
		if stem, found := strings.CutSuffix(noun, "y"); found {
			noun = stem + "ie"
		}
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}
