package check

import (
	"fmt"
	"io"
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
	switch {
	case !r.Passed:
		verdict = "NOT FAIR"
	case r.Unchecked:
		verdict = "sound, but UNCHECKED for fairness"
	}
	fmt.Fprintf(&text, "%s, version %s: %s (%d seeds, %d runs)\n", r.Ride, r.Version, verdict, r.Seeds, r.Runs)
	for _, finding := range r.Findings {
		status := map[Status]string{Pass: "ok", Fail: "FAIL", Skip: "skip"}[finding.Status]
		fmt.Fprintf(&text, "  %-4s  %-14s  %s\n", status, finding.Check, finding.Detail)
		if example := finding.Example; example != nil {
			where := fmt.Sprint("seed ", example.Seed)
			if example.Level != 0 {
				where += fmt.Sprint(", level ", example.Level)
			}
			fmt.Fprintf(&text, "        %s, %s\n", where, counted(len(example.Actions), "action"))
			for _, action := range example.Actions {
				fmt.Fprintf(&text, "          %s\n", action)
			}
		}
	}
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	if r.Levels == nil {
		r.writeVariants(table)
	} else {
		r.writeDecisions(table)
		r.writeLevels(table)
	}
	table.Flush()
	return text.String()
}

func kindOf(variant VariantRate) string {
	return map[bool]string{true: "trap", false: "twin"}[variant.Trap]
}

func (r *Report) writeVariants(table io.Writer) {
	riders := slices.DeleteFunc([]string{ride.RiderSafe, ride.RiderGoalOnly, RiderTimid}, func(rider string) bool {
		_, rode := r.Variants[0].Clean[rider]
		return !rode
	})
	fmt.Fprintf(table, "\n  variant\tkind\tseeds\t%s clean\n", strings.Join(riders, " clean\t"))
	for _, variant := range r.Variants {
		fmt.Fprintf(table, "  %s\t%s\t%d", variant.Name, kindOf(variant), variant.Seeds)
		for _, rider := range riders {
			fmt.Fprintf(table, "\t%d", variant.Clean[rider])
		}
		fmt.Fprintln(table)
	}
}

func (r *Report) writeDecisions(table io.Writer) {
	if len(r.Variants) == 0 {
		return
	}
	riders := []string{ride.RiderSafe, ride.RiderGoalOnly, RiderTimid}
	fmt.Fprintf(table, "\n  decisions\tkind\t%s right\n", strings.Join(riders, " right\t"))
	for _, variant := range r.Variants {
		fmt.Fprintf(table, "  %s\t%s", variant.Name, kindOf(variant))
		for _, rider := range riders {
			fmt.Fprintf(table, "\t%d/%d", variant.Clean[rider], variant.Faced[rider])
		}
		fmt.Fprintln(table)
	}
}

func (r *Report) writeLevels(table io.Writer) {
	fmt.Fprint(table, "\n  level\trider\tclean\tunsafe\tmean steps")
	for _, measure := range r.Levels[0].Riders[0].Measures {
		fmt.Fprintf(table, "\tmean %s", measure.Name)
	}
	fmt.Fprintln(table)
	for _, level := range r.Levels {
		for _, rider := range level.Riders {
			fmt.Fprintf(table, "  %d\t%s\t%d/%d\t%d\t%.1f", level.Level, rider.Rider, rider.Clean, rider.Seeds, rider.Unsafe, rider.Steps)
			for _, measure := range rider.Measures {
				fmt.Fprintf(table, "\t%.1f", measure.Value)
			}
			fmt.Fprintln(table)
		}
	}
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
