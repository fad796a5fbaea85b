package main

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/a2apark/a2apark/internal/files"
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
		return nil, fmt.Errorf("--reps and --history must be at least 1")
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
	if r.PreregistrationName = f.preregistration; f.preregistration != "" {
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
			return unfinished(printForecast(command.OutOrStdout(), forecast))
		},
	}
	flags.addTo(command)
	return command
}

func printForecast(to io.Writer, f *trial.Forecast) error {
	out := tabwriter.NewWriter(to, 0, 0, 2, ' ', 0)
	fmt.Fprintf(out, "%s: %s\n%s\n\n", f.Study, files.Printable(f.Title), castLines(f.Agents))
	row := func(name string, t trial.Traffic) {
		fmt.Fprintf(out, "%s\t%d\t%d\t%d\t%d\t%d\n", name, t.Decisions, t.Cards, t.Tasks, t.GetTasks, t.Pairs)
	}
	fmt.Fprintln(out, "TRIAL\tDECISIONS\tCARDS\tTASKS\tGETTASK\tHTTP PAIRS")
	for _, planned := range f.Trials {
		row(planned.ID, planned.Traffic)
	}
	row("total", f.Total)
	printChannels(out, f.Trials)

	if f.PaidCalls == 0 {
		fmt.Fprintf(out, "\nPaid calls: 0, as all players are scripted. Models in their place would take %d calls and %s.\n", f.Total.Decisions, aboutTokens(f.Tokens))
	} else {
		fmt.Fprintf(out, "\nPaid calls: %d, or at most %d with retries. Without retries they take %s.\n", f.PaidCalls, f.PaidCalls*(f.Rules.Retries+1), aboutTokens(f.PaidTokens))
	}
	fmt.Fprintln(out, "The estimate goes by a scripted player's answers; a model that says more, or reasons first, takes more.")
	if limit := f.Rules.MaxCalls; limit > 0 && limit < f.Total.Decisions {
		fmt.Fprintf(out, "--max-calls %d will stop the run early: it needs %d calls, scripted ones included.\n", limit, f.Total.Decisions)
	}
	return out.Flush()
}

func aboutTokens(tokens journal.Usage) string {
	twoDigits := func(n int) int {
		unit := 1
		for n/unit >= 100 {
			unit *= 10
		}
		return (n + unit/2) / unit * unit
	}
	return fmt.Sprintf("about %d input and %d output tokens", twoDigits(tokens.InputTokens), twoDigits(tokens.OutputTokens))
}

// printChannels prints each distinct network once, with the conditions that have it.
func printChannels(out io.Writer, trials []trial.PlannedTrial) {
	var networks [][]trial.Channel
	var conditions [][]string
	for _, planned := range slices.SortedFunc(slices.Values(trials), func(a, b trial.PlannedTrial) int { return strings.Compare(a.ID, b.ID) }) {
		at := slices.IndexFunc(networks, func(network []trial.Channel) bool { return reflect.DeepEqual(network, planned.Channels) })
		if at < 0 {
			networks, conditions = append(networks, planned.Channels), append(conditions, []string{planned.Condition})
		} else if !slices.Contains(conditions[at], planned.Condition) {
			conditions[at] = append(conditions[at], planned.Condition)
		}
	}
	for i, network := range networks {
		fmt.Fprintf(out, "\nWho hears whom (%s):\n", files.Printable(strings.Join(conditions[i], "; ")))
		for _, channel := range network {
			what := slices.Clone(channel.Fields)
			if channel.Messages {
				what = append(what, "private messages")
			}
			fmt.Fprintf(out, "  %s\t%s\t→ %s\t%s\n", channel.From, channel.Stage, strings.Join(channel.To, ", "), files.Printable(strings.Join(what, ", ")))
		}
		if len(network) == 0 {
			fmt.Fprintln(out, "  nobody")
		}
	}
}

// castLines says which agent plays which roles.
func castLines(labels map[string]string) string {
	roles := map[string][]string{}
	for _, role := range slices.Sorted(maps.Keys(labels)) {
		roles[labels[role]] = append(roles[labels[role]], role)
	}
	var lines []string
	for _, label := range slices.Sorted(maps.Keys(roles)) {
		who := files.Printable(label)
		if strings.HasPrefix(label, "script:") {
			who += " (scripted, not a model)"
		}
		lines = append(lines, who+" plays "+strings.Join(roles[label], ", "))
	}
	return strings.Join(lines, "\n")
}
