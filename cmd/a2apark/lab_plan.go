package main

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/a2apark/a2apark/internal/lab/display"
	"github.com/a2apark/a2apark/internal/lab/journal"
	"github.com/a2apark/a2apark/internal/lab/trial"
)

const maxPreregistrationBytes = 16 << 20

// labDesignFlags are the flags that plan and run share, so that one command
// line serves for both.
type labDesignFlags struct {
	labPlayFlags
	request              trial.Request
	agent                agentFlags
	out, preregistration string
	strict               bool
}

func (f *labDesignFlags) addTo(command *cobra.Command) {
	flags, r := command.Flags(), &f.request
	flags.StringArrayVar(&r.Sets, "set", nil, "give a parameter its values, as `NAME=V1,V2`; every combination is a condition")
	flags.IntVar(&r.Repetitions, "reps", 0, "how often each condition runs (default: the study's)")
	flags.StringArrayVar(&r.Agents, "agent", nil, "who plays, as `[ROLE=]SPEC`; ROLE may hold * (default: the study's first scripted player)")
	flags.StringArrayVar(&r.Casts, "cast", nil, "compare agents, as `NAME=[ROLE=]SPEC`; each NAME is a level of the factor cast")
	flags.StringVar(&f.out, "out", "", "a new `folder` for the records (default: a2apark-lab/STUDY-TIME)")
	flags.IntVar(&r.Rules.MaxCalls, "max-calls", 0, "stop at this many calls, counted over all attempts (default: no cap)")
	flags.IntVar(&r.Rules.Retries, "retries", 2, "how often to ask again after an answer that does not parse or fit")
	flags.BoolVar(&f.strict, "strict-json", false, "refuse an answer inside a code fence")
	flags.StringVar(&r.Order, "order", journal.OrderSeeded, "start trials in a `seeded` order, or as listed")
	flags.Int64Var(&r.Seed, "seed", 1, "what the order and the plans draw from")
	flags.IntVar(&r.History, "history", 0, "how many past rounds a prompt holds (default: the study's)")
	flags.StringVar(&f.preregistration, "preregistration", "", "freeze this `file` with the design")
	flags.StringVar(&r.TSA, "tsa", "", "have every checkpoint stamped by the RFC 3161 authority at this `URL`")
	f.agent.declareForQuestions(command)
	f.labPlayFlags.addTo(command)
}

func (f *labDesignFlags) design(command *cobra.Command, name string) (design *trial.Design, err error) {
	given, r := command.Flags().Changed, &f.request
	if given("reps") && r.Repetitions < 1 || given("history") && r.History < 1 {
		return nil, errors.New("--reps and --history must be at least 1")
	}
	if err := errors.Join(f.check(), refuseEmpty(command, "preregistration", "tsa")); err != nil {
		return nil, err
	}
	if r.Study, err = studyNamed(name); err != nil {
		return nil, err
	}
	if f.strict {
		r.Rules.Parse = journal.ParseStrict
	}
	if r.Sampling, err = f.agent.read(command); err != nil {
		return nil, err
	}
	// Headers may name a role, and are kept out of the published design.
	r.Headers, r.Sampling.Headers = r.Sampling.Headers, nil
	if f.preregistration != "" {
		r.PreregistrationName = f.preregistration
		if r.Preregistration, err = readPreregistration(f.preregistration); err != nil {
			return nil, fmt.Errorf("--preregistration: %w", err)
		}
	}
	return trial.NewDesign(*r)
}

// readPreregistration cleans nothing: the file's hash may already be registered elsewhere.
func readPreregistration(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, maxPreregistrationBytes+1))
	switch {
	case err != nil:
		return nil, err
	case len(content) == 0:
		return nil, fmt.Errorf("%s is empty", path)
	case len(content) > maxPreregistrationBytes:
		return nil, fmt.Errorf("%s is larger than the limit of %d MiB", path, maxPreregistrationBytes>>20)
	}
	return content, nil
}

func labPlanCommand() *cobra.Command {
	var flags labDesignFlags
	command := &cobra.Command{
		Use:   "plan STUDY|FILE",
		Short: "Show what a run would do and cost, and call no agent",
		Long: `Show a run's trials, who can hear whom, its paid calls and an estimate of their tokens.
It takes the flags of 'lab run', calls no agent and writes nothing.`,
		Example: `  a2apark lab plan market
  a2apark lab plan market --set sellers=2 --set rounds=30 --reps 5 --agent openai:MODEL`,
		Args: oneArgument("a study or its file"),
		RunE: func(command *cobra.Command, args []string) error {
			design, err := flags.design(command, args[0])
			if err != nil {
				return err
			}
			forecast, err := design.Forecast()
			if err != nil {
				return err
			}
			if flags.asJSON {
				return printJSON(command.OutOrStdout(), forecast)
			}
			return unfinished(display.Forecast(command.OutOrStdout(), forecast))
		},
	}
	flags.addTo(command)
	return command
}
