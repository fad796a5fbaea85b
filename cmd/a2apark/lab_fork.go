package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/a2apark/a2apark/internal/lab/trial"
)

func labForkCommand() *cobra.Command {
	var play labPlayFlags
	var branch trial.Branch
	var out string
	command := &cobra.Command{
		Use:   "fork DIR --round N --answer ROLE=JSON",
		Short: "Share a run's past up to a round, force one answer, and go on",
		Long: `Start a new run with the same study and agents. Each completed trial takes its recorded answers up to
the forced one, at no cost, and is played on from there. Fields that the JSON leaves out keep their
recorded values. DIR is not changed. 'lab report DIR FORK' compares the two.`,
		Example: `  a2apark lab fork run --round 20 --answer 'firm-1={"price": 1.47}' --out cut
  a2apark lab report run cut --out both`,
		Args: oneArgument("the run's folder"),
		RunE: func(command *cobra.Command, args []string) error {
			if branch.Round < 1 || branch.Answer == "" {
				return errors.New("give --round, from 1, and --answer ROLE=JSON")
			}
			if err := play.check(); err != nil {
				return err
			}
			return play.play(command, func(ctx context.Context, options trial.Options) (*trial.Result, error) {
				design, err := trial.Fork(ctx, args[0], branch, options)
				if err != nil {
					return nil, err
				}
				parent, err := filepath.Abs(args[0])
				if err != nil {
					return nil, err
				}
				return trial.Run(ctx, cmp.Or(out, fmt.Sprintf("%s-fork-%d", parent, branch.Round)), design, options)
			})
		},
	}
	flags := command.Flags()
	flags.IntVar(&branch.Round, "round", 0, "the round of the forced answer")
	flags.StringVar(&branch.Answer, "answer", "", "who answers what there, as `ROLE=JSON`")
	flags.StringVar(&branch.Stage, "stage", "", "the `name` of the stage (default: the role's first in that round)")
	flags.StringArrayVar(&branch.Trials, "trial", nil, "fork only the trial with this `ID`; may be repeated")
	flags.IntVar(&branch.MaxCalls, "max-calls", 0, "stop at this many new calls (default: no cap)")
	flags.StringVar(&out, "out", "", "a new `folder` for the records (default: DIR-fork-N)")
	play.addTo(command)
	return command
}
