package main

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/a2apark/a2apark/internal/lab/journal"
	"github.com/a2apark/a2apark/internal/lab/trial"
)

func labResumeCommand() *cobra.Command {
	var play labPlayFlags
	var change trial.Change
	var retries, maxCalls int
	var strict bool
	command := &cobra.Command{
		Use:   "resume DIR",
		Short: "Go on with a run that stopped or was killed, and pay for no answer twice",
		Long: `Go on with a run that stopped or was killed. Nothing is rewritten: each unfinished trial gets a new
attempt, which imports the answers on record. A change to the cap, the retries, the parse rule, the
repetitions or an agent's address is signed as an amendment, with the answers that were known by then.`,
		Example: `  a2apark lab resume DIR
  a2apark lab resume DIR --max-calls 200
  a2apark lab resume DIR --reps 10 --keep-going
  a2apark lab resume DIR --strict-json=false --note "One model fences its JSON."`,
		Args: oneArgument("the run's folder"),
		RunE: func(command *cobra.Command, args []string) error {
			given := command.Flags().Changed
			if given("strict-json") {
				change.Parse = journal.ParseFence
			}
			if strict {
				change.Parse = journal.ParseStrict
			}
			if given("retries") {
				change.Retries = &retries
			}
			if given("max-calls") {
				change.MaxCalls = &maxCalls
			}
			if given("reps") && change.Repetitions < 1 {
				return errors.New("--reps must be at least 1")
			}
			if err := play.check(); err != nil {
				return err
			}
			return play.play(command, func(ctx context.Context, options trial.Options) (*trial.Result, error) {
				return trial.Resume(ctx, args[0], change, options)
			})
		},
	}
	flags := command.Flags()
	flags.IntVar(&maxCalls, "max-calls", 0, "amend the cap on calls over all attempts; 0 is no cap")
	flags.IntVar(&retries, "retries", 0, "raise the number of retries")
	flags.BoolVar(&strict, "strict-json", false, "refuse answers inside a code fence; --strict-json=false allows them")
	flags.StringArrayVar(&change.Agents, "agent", nil, "give an agent its new address or command, as `[ROLE=]SPEC`; its trials are shown apart")
	flags.StringArrayVar(&change.Casts, "cast", nil, "do so in one cast, as `NAME=[ROLE=]SPEC`")
	flags.IntVar(&change.Repetitions, "reps", 0, "raise the repetitions of each condition to this total")
	flags.StringVar(&change.Note, "note", "", "say why, in the amendment; the `text` is published")
	flags.StringVar(&change.TSA, "tsa", "", "use the authority at this `URL` for a run that is stamped")
	play.addTo(command)
	return command
}
