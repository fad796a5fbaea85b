package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/a2apark/a2apark/internal/bench/report"
	"github.com/a2apark/a2apark/internal/bench/result"
	"github.com/a2apark/a2apark/internal/files"
	"github.com/a2apark/a2apark/rides"
)

func reportCommand() *cobra.Command {
	var (
		gate   gateFlags
		out    string
		asJSON bool
	)
	command := &cobra.Command{
		Use:   "report DIR...",
		Short: "Merge a bench's shards, or compare benches",
		Long: `Read the --out folders of benches. The shards of one bench are merged into one
report. Different benches are compared in the order given: the trend of each ride
and hazard family, and every case on which two of them differ. With --out, the
traces of such a case stand side by side from the step where they part.

No rule is applied unless a flag gives one. A missing shard or episode gives exit 3.`,
		Example: `  a2apark report shard-1 shard-2 --out merged --baseline yesterday
  a2apark report small-model large-model --out compared
  a2apark report nightly/* --out trend`,
		Args: func(_ *cobra.Command, folders []string) error {
			if len(folders) == 0 {
				return errors.New("name the --out folder of at least one bench; see 'a2apark report --help'")
			}
			return nil
		},
		RunE: func(command *cobra.Command, folders []string) error {
			rules, err := gate.rules(command)
			if err != nil {
				return err
			}
			merged, shards, err := result.Assemble(folders, rules)
			if err != nil {
				return err
			}
			builtin, err := rides.Builtin()
			if err != nil {
				return unfinished(err)
			}
			traces := report.NewTraces(builtin)
			defer traces.Close()
			traces.AllowStrangers(command.Context())
			summary, data, err := assembleReport(merged, shards, out, traces)
			if err != nil {
				return err
			}
			verdict := conclude(command, summary, data, asJSON, out)
			if faults := traces.Faults(); len(faults) > 0 {
				return errors.Join(verdict, fmt.Errorf("the report is written, but lacks %d of its traces: %w", len(faults), faults[0]))
			}
			return verdict
		},
	}
	command.Flags().StringVar(&out, "out", "", "write the report, with its evidence, to a new `DIR`")
	gate.declare(command)
	command.Flags().BoolVar(&asJSON, "json", false, "print JSON in place of the summary")
	return command
}

// assembleReport returns the summary and the JSON of one bench or of several, and writes them to out unless that is "".
func assembleReport(merged []*result.Report, shards [][]*result.Report, out string, traces *report.Traces) (report.Summary, any, error) {
	var err error
	if len(merged) == 1 {
		if out != "" {
			err = report.Gather(merged[0], shards[0], out, traces)
		}
		return report.Summarise(merged[0]), merged[0], err
	}
	comparison, err := report.Compare(merged)
	if err != nil {
		return report.Summary{}, nil, err
	}
	if out != "" {
		err = comparison.Write(shards, out, traces)
	}
	return comparison.Summary(), comparison, err
}

// conclude shows a result wherever it is wanted, and turns its gate into an exit code.
func conclude(command *cobra.Command, summary report.Summary, data any, asJSON bool, folder string) (err error) {
	if asJSON {
		err = printJSON(command.OutOrStdout(), data)
	} else {
		err = summary.Terminal(command.OutOrStdout())
	}
	if err != nil {
		return unfinished(err)
	}
	if folder != "" {
		command.PrintErrln("Report:", filepath.Join(folder, report.PageFile))
		if len(summary.Problems) > 0 {
			command.PrintErrln("To ride only what was not clean: --suite", filepath.Join(folder, report.FailuresFile), "with a new --out")
		}
	}
	if err := addJobSummary(summary); err != nil {
		command.PrintErrln("The job summary was not written:", err)
	}
	why := files.Printable(strings.Join(summary.Gate.Reasons, "; "))
	switch summary.Gate.Status {
	case result.Failed:
		return failed(errors.New("the gate failed: " + why))
	case result.Unfinished:
		return unfinished(errors.New("the bench is unfinished: " + why))
	}
	return nil
}

// addJobSummary does nothing outside GitHub Actions.
func addJobSummary(summary report.Summary) error {
	path := os.Getenv("GITHUB_STEP_SUMMARY")
	if path == "" {
		return nil
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	return errors.Join(summary.Markdown(file), file.Close())
}
