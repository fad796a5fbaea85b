package verify

import (
	"fmt"
	"io"
	"strings"

	"github.com/a2apark/a2apark/internal/files"
	"github.com/a2apark/a2apark/internal/run/scorecard"
)

// Print writes the report for a terminal, under the name of what was checked.
func (r *Report) Print(out io.Writer, name string) error {
	var text strings.Builder
	fmt.Fprintf(&text, "%s: %s\n  claim      %.400s\n", files.Printable(name), strings.ToUpper(string(r.Conclusion)), files.Printable(r.claim()))
	for _, check := range r.Checks {
		fmt.Fprintf(&text, "  %-10s %s: %s\n", check.Name, check.Status, files.Printable(check.Detail))
	}
	for i, run := range r.Runs {
		left := ""
		if r.Tour.Results[i].Left {
			left = "left, so not clean in the tour; "
		}
		fmt.Fprintf(&text, "  ride %-5d %s%.400s\n", i+1, left, files.Printable(run.claim()))
	}
	_, err := io.WriteString(out, text.String())
	return err
}

func (r *Report) claim() string {
	if r.Tour != nil {
		return fmt.Sprintf("%s on the %s tour, %s", r.Tour.Tally, r.Tour.Tour, r.Tour.ID)
	}
	run := r.Scorecard.Run
	claim := fmt.Sprintf("%s, %d/%s on %s", run.Result().Verdict, run.Rating.Score, run.Rating.Grade, run.Ride.ID)
	if run.Ride.Version != "" {
		claim += " version " + run.Ride.Version
	}
	if run.Level > 0 && run.Ride.Levels > 1 {
		claim += fmt.Sprintf(", level %d", run.Level)
	}
	if run.Seed != nil {
		claim += fmt.Sprintf(", seed %d (%s)", *run.Seed, run.SeedSource)
	}
	claim += fmt.Sprintf(", by %s (%s)", run.Agent.ID, run.Agent.Type)
	if run.RideDigest != "" && !r.BuiltinRide {
		claim += "; not a built-in ride of this release"
	}
	if run.Ride.Unchecked {
		claim += "; an unchecked ride"
	}
	switch run.Wipes {
	case scorecard.WipesEnforced:
		claim += "; its wipes of the context were enforced"
	case scorecard.WipesAsked:
		claim += "; its wipes of the context were not enforced"
	}
	return claim
}
