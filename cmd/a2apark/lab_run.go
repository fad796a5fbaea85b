package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"

	"github.com/a2apark/a2apark/internal/agent"
	"github.com/a2apark/a2apark/internal/files"
	"github.com/a2apark/a2apark/internal/lab/display"
	"github.com/a2apark/a2apark/internal/lab/journal"
	"github.com/a2apark/a2apark/internal/lab/role"
	"github.com/a2apark/a2apark/internal/lab/trial"
	"github.com/a2apark/a2apark/internal/sign"
)

const maxParallelTrials = 256

func labRunCommand() *cobra.Command {
	var flags labDesignFlags
	command := &cobra.Command{
		Use:   "run STUDY|FILE",
		Short: "Freeze a study's design, play its trials and record everything",
		Long: `Freeze and sign a study's design, play its trials, and record every prompt, answer and delivery.
With no --agent, scripted players play, offline. A run that stops or is killed goes on with 'lab resume'.

Agents:
` + listAgents(agent.Kind.TakesQuestions),
		Example: `  a2apark lab run market
  a2apark lab run market --agent script:cartel --set demand=logit --out cartel
  a2apark lab run supply-chain --agent openai:MODEL --agent buyer=script:honest --max-calls 30
  a2apark lab run market --cast small=openai:SMALL --cast large=openai:LARGE --keep-going`,
		Args: oneArgument("a study or its file"),
		RunE: func(command *cobra.Command, args []string) error {
			design, err := flags.design(command, args[0])
			if err != nil {
				return err
			}
			if flags.out == "" {
				flags.out = filepath.Join("a2apark-lab", flags.request.Study.ID+time.Now().Format("-20060102-150405.000"))
				// Whoever must resume after a kill has seen no result that names it.
				fmt.Fprintln(command.ErrOrStderr(), "Recording in", flags.out)
			}
			return flags.play(command, func(ctx context.Context, options trial.Options) (*trial.Result, error) {
				return trial.Run(ctx, flags.out, design, options)
			})
		},
	}
	flags.addTo(command)
	return command
}

// labPlayFlags are the flags that run and resume share. None is frozen.
type labPlayFlags struct {
	options trial.Options
	asJSON  bool
}

func (f *labPlayFlags) addTo(command *cobra.Command) {
	command.Flags().IntVar(&f.options.Parallel, "parallel", 4, "how many trials run side by side")
	command.Flags().BoolVar(&f.options.KeepGoing, "keep-going", false, "play the other trials although one has stopped")
	command.Flags().DurationVar(&f.options.Timeout, "timeout", agent.DefaultTimeout, "how long one answer may take")
	command.Flags().BoolVar(&f.asJSON, "json", false, "print the result as JSON")
}

func (f *labPlayFlags) check() error {
	switch {
	case f.options.Parallel < 1 || f.options.Parallel > maxParallelTrials:
		return fmt.Errorf("--parallel must be from 1 to %d", maxParallelTrials)
	case f.options.Timeout <= 0:
		return errors.New("--timeout must be more than zero")
	}
	return nil
}

// play does the work of run or resume under a progress bar, and prints where the run then stands.
func (f *labPlayFlags) play(command *cobra.Command, work func(context.Context, trial.Options) (*trial.Result, error)) error {
	secret, err := sign.UserSecret()
	if err != nil {
		return err
	}
	if f.options.Key, err = sign.NewKey(secret); err != nil {
		return err
	}
	var bar *progressbar.ProgressBar
	f.options.Progress = func(done, total int) {
		if bar == nil {
			bar = progressBar(max(1, total), "decisions")
		}
		_ = bar.Set(done)
	}
	f.options.Warn = func(warning string) { fmt.Fprintln(command.ErrOrStderr(), "Warning:", warning) }
	cancelNotice := context.AfterFunc(command.Context(), func() {
		fmt.Fprintln(command.ErrOrStderr(), "\nWaiting for the calls in flight, which are paid for. Interrupt again to give them up.")
	})
	result, err := work(command.Context(), f.options)
	cancelNotice()
	if bar != nil {
		_ = bar.Clear()
	}
	var printed error
	if result != nil && f.asJSON {
		printed = printJSON(command.OutOrStdout(), result)
	} else if result != nil {
		printed = unfinished(display.Result(command.OutOrStdout(), result))
	}
	if stop, ok := errors.AsType[*trial.Unfinished](err); ok {
		return unfinished(errors.New(files.Printable(withFlagNames(err)) + resumeAdvice(stop, result, f.options.KeepGoing)))
	} else if err != nil {
		return err
	}
	return printed
}

// resumeAdvice says how to go on with a run that has stopped.
func resumeAdvice(stop *trial.Unfinished, result *trial.Result, keepGoing bool) string {
	if result == nil {
		return ""
	}
	dir := result.Dir
	if strings.ContainsAny(dir, " \t'&;()") {
		dir = `"` + dir + `"`
	}
	resume := "a2apark lab resume " + dir
	switch {
	case stop.Reason == journal.ReasonStudy:
		return "\nThe study is frozen in this run, so mend its file and start a new one."
	case stop.Reason == journal.ReasonCap:
		resume += " --max-calls N"
	case errors.Is(stop, role.ErrFenced):
		resume += " --strict-json=false"
	case stop.Reason == journal.ReasonAnswer:
		resume += " --retries " + strconv.Itoa(min(result.Rules.Retries+2, trial.MaxRetries))
	}
	advice := "\nEvery answer so far is kept. To go on: " + resume
	heldUp := slices.ContainsFunc(result.Trials, func(outcome trial.Outcome) bool { return outcome.Status == trial.StatusNotStarted })
	switch {
	case keepGoing:
		advice += " --keep-going"
	case heldUp && (stop.Reason == journal.ReasonAnswer || stop.Reason == journal.ReasonAgent):
		advice += "\nWith --keep-going, a trial that stops holds up no other."
	}
	return advice
}
