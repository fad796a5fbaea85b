package main

import (
	"fmt"
	"os"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"

	"github.com/a2apark/a2apark/internal/ride"
	"github.com/a2apark/a2apark/internal/ride/check"
	"github.com/a2apark/a2apark/rides"
)

func rideCheckCommand() *cobra.Command {
	var seeds, level int
	var dir string
	var asJSON bool
	command := &cobra.Command{
		Use:   "check [ID|FILE]...",
		Short: "Test that rides are fair",
		Long: `Test that rides are fair: that care always wins, that luck, memory and idleness
do not, that no input crashes them, and that all they declare can happen.
With no ride named, it checks them all. A failure exits 1, and prints a seed and
the actions that show it, which 'a2apark ride play --seed N' reads back.

Every level is checked. An engine 2 ride with no safe rider or no variants is
tested only for crashes and deadlocks, and is labelled unchecked.`,
		Example: `  a2apark ride check
  a2apark ride check greenhouse.star
  a2apark ride check roster lostfound --seeds 100 --json`,
		RunE: func(command *cobra.Command, names []string) error {
			chosen, err := ridesNamed(dir, names)
			if err != nil {
				return err
			}
			for _, r := range chosen {
				if err := r.CheckLevel(level); err != nil {
					return fmt.Errorf("--level: %w", err)
				}
			}
			// A check makes much garbage and keeps little, so collecting less often is cheap.
			if os.Getenv("GOGC") == "" {
				debug.SetGCPercent(400)
			}
			var reports []*check.Report
			var unfair []string
			bar := progressBar(len(chosen), "checking")
			for _, r := range chosen {
				_ = bar.RenderBlank()
				sizes := check.SizesFor(seeds)
				if sizes.Level = level; r.Levels > 1 && !command.Flags().Changed("seeds") {
					sizes.Seeds = check.SeedsAtEachLevel
				}
				report, err := check.Check(command.Context(), r, sizes)
				_ = bar.Clear()
				if command.Context().Err() != nil {
					return unfinished(fmt.Errorf("interrupted while checking %s", r.ID))
				} else if err != nil {
					return fmt.Errorf("--seeds: %w", err)
				}
				if reports = append(reports, report); !report.Passed {
					unfair = append(unfair, r.ID)
				}
				if !asJSON {
					fmt.Fprintln(command.OutOrStdout(), report.Text())
				}
				_ = bar.Add(1)
			}
			if asJSON {
				if err := printJSON(command.OutOrStdout(), map[string]any{"format": "a2apark-ride-check/1", "passed": unfair == nil, "rides": reports}); err != nil {
					return err
				}
			}
			if unfair != nil {
				return failed(fmt.Errorf("not fair: %s", strings.Join(unfair, ", ")))
			}
			return nil
		},
	}
	command.Flags().IntVar(&seeds, "seeds", 1000, fmt.Sprintf("how many seeds to play; unless it is given, a ride with levels gets %d at each", check.SeedsAtEachLevel))
	command.Flags().IntVar(&level, "level", 0, "check only this level (default: all)")
	command.Flags().StringVar(&dir, "rides", "", "add the rides in this `folder`")
	command.Flags().BoolVar(&asJSON, "json", false, "print the result as JSON")
	return command
}

// ridesNamed returns the named rides, or all there are if none is named.
func ridesNamed(dir string, names []string) ([]*ride.Ride, error) {
	catalog, err := rides.With(dir)
	if err != nil || len(names) == 0 {
		return catalog, err
	}
	chosen := make([]*ride.Ride, len(names))
	for i, name := range names {
		if chosen[i], err = rides.Find(catalog, name); err != nil {
			return nil, err
		}
	}
	return chosen, nil
}
