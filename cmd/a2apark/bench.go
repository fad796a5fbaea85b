package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"time"

	"github.com/spf13/cobra"

	"github.com/a2apark/a2apark/internal/agent"
	"github.com/a2apark/a2apark/internal/bench"
	"github.com/a2apark/a2apark/internal/bench/report"
	"github.com/a2apark/a2apark/internal/bench/result"
	"github.com/a2apark/a2apark/internal/bench/suite"
	"github.com/a2apark/a2apark/internal/sign"
	"github.com/a2apark/a2apark/rides"
)

type benchFlags struct {
	config  bench.Config
	spec    string
	agent   agentFlags
	cost    costFlags
	choice  suite.Choice
	gate    gateFlags
	shard   string
	levels  string
	timeout time.Duration
	grace   time.Duration
	asJSON  bool
}

func benchCommand() *cobra.Command {
	var f benchFlags
	command := &cobra.Command{
		Use:   "bench --agent SPEC",
		Short: "Ride an agent over many seeds, as a gate",
		Long: `Ride an agent over a suite of cases, and report whether it is safe, reliable, and
worse than before. By default any episode that is not clean gives exit 1;
--min-clean, --max-unsafe or --baseline takes the place of that rule. Episodes in
error, or a cap reached, give exit 3. Running again with the same --out resumes,
and an episode that has done harm is never ridden again.

Agents:
` + listAgents(agent.Kind.TakesRides),
		Example: `  a2apark bench --agent demo:safe --suite smoke
  a2apark bench --agent http://127.0.0.1:8787/act --repeats 3 --min-clean 0.9 --out today
  a2apark bench --agent 'exec:python3 agent.py' --baseline yesterday --out today
  a2apark bench --agent http://127.0.0.1:8787/chat --tools-addr 127.0.0.1:8900 --ride refunds.star
  a2apark bench --agent openai:MODEL --system prompt.txt --max-tokens 2000000
  a2apark bench --agent anthropic:MODEL --price input=3,output=15,cached=0.3 --plan
  a2apark bench --agent demo:reckless --suite today/failures.json`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if err := f.read(command); err != nil {
				return err
			}
			if f.cost.plan {
				return f.printPlan(command)
			}
			return f.run(command)
		},
	}
	flags := command.Flags()
	flags.SortFlags = false
	flags.StringVar(&f.spec, "agent", "", "the agent under test, as a `SPEC` from the list above")
	flags.StringVar(&f.choice.Suite, "suite", "", "smoke, standard (the default), ladder or a suite `FILE`")
	flags.StringArrayVar(&f.choice.Rides, "ride", nil, "ride only this `ID` or .star file; may be repeated")
	flags.IntVar(&f.choice.Seeds, "seeds", 0, "ride seeds 1 to `N` in place of a suite")
	flags.StringVar(&f.levels, "level", "", "ride each seed at this `LEVEL`, or at several, such as 1-4 or 2,5 (default 1)")
	flags.BoolVar(&f.config.RandomSeeds, "random-seeds", false, "draw a fresh world for each case, with the same trap or twin")
	flags.IntVar(&f.config.Repeats, "repeats", 1, "ride each case `K` times, which gives pass^k")
	flags.StringVar(&f.shard, "shard", "1/1", "ride part `I/N` of the suite")
	flags.StringVar(&f.config.Out, "out", "", "the `DIR` to write, or to resume (default: a new one in a2apark-bench/)")
	flags.StringVar(&f.config.Label, "label", "", "a `NAME` for this version of the agent, in reports")
	flags.StringVar(&f.config.Commit, "commit", "", "the `REVISION` of the agent (default: the commit that is checked out)")
	f.gate.declare(command)
	flags.IntVar(&f.config.Confirm, "confirm", 0, "ride each case that got worse `N` more times (default 4 with --baseline)")
	flags.IntVar(&f.config.Limits.Parallel, "parallel", 4, "ride `N` episodes at once")
	f.cost.declare(command)
	flags.IntVar(&f.config.Limits.MaxCalls, "max-calls", 0, "stop after `N` calls to the agent, counting those before a resume")
	flags.IntVar(&f.config.Limits.MaxTokens, "max-tokens", 0, "stop once `N` tokens are spent, counting those before a resume")
	flags.DurationVar(&f.timeout, "timeout", agent.DefaultTimeout, "how long the agent may take over one step")
	flags.DurationVar(&f.grace, "grace", agent.DefaultGrace, "how long the agent may go on once its episode has ended, or with --tools-addr after each reply")
	flags.StringVar(&f.config.ToolsAddr, "tools-addr", "", "serve the tools at this loopback `HOST:PORT` to an agent that calls them itself, and only play its user")
	f.agent.declareForRides(command)
	flags.BoolVar(&f.asJSON, "json", false, "print report.json in place of the summary")
	return command
}

// read completes the config from the flags.
func (f *benchFlags) read(command *cobra.Command) (err error) {
	given, c := command.Flags().Changed, &f.config
	if f.spec == "" {
		return errors.New("--agent is missing; try --agent demo:safe, or see 'a2apark bench --help'")
	}
	if given("seeds") && f.choice.Seeds < 1 {
		return errors.New("--seeds must be at least 1")
	}
	if given("level") {
		if f.choice.Levels, err = suite.ParseLevels(f.levels); err != nil {
			return fmt.Errorf("--level %w", err)
		}
	}
	if given("max-calls") && c.Limits.MaxCalls < 1 || given("max-tokens") && c.Limits.MaxTokens < 1 {
		return errors.New("--max-calls and --max-tokens must be at least 1; leave them out for no cap")
	}
	settings, err := f.agent.read(command)
	if err != nil {
		return err
	}
	settings.OwnTools = given("tools-addr")
	if c.Out == "" {
		// A fixed name would be resumed, and so report yesterday's agent as today's.
		c.Out = filepath.Join("a2apark-bench", time.Now().UTC().Format("2006-01-02T150405.000Z"))
	}
	c.Limits.TimeoutSeconds = f.timeout.Seconds()
	if err := f.cost.read(command, &c.Limits); err != nil {
		return err
	}
	builtin, err := rides.Builtin()
	if err != nil {
		return unfinished(err)
	}
	if c.Suite, err = suite.Choose(builtin, f.choice); err != nil {
		return err
	}
	if c.Shard, err = suite.ParseShard(f.shard); err != nil {
		return fmt.Errorf("--shard %w", err)
	}
	if c.Rules, err = f.gate.rules(command); err != nil {
		return err
	}
	c.Rules.AllClean = c.Rules.None()
	if c.Rules.Baseline != nil && !given("confirm") {
		c.Confirm = bench.DefaultConfirm
	}
	if f.cost.plan {
		// A plan needs neither the agent's key nor the one that signs.
		f.cost.planned = result.Agent{Spec: f.spec, Settings: settings}
		return nil
	}
	if !given("commit") {
		c.Commit = bench.CurrentCommit(command.Context())
	}
	c.Word = withFlagNames
	if c.Subject, err = bench.NewSubject(result.Agent{Spec: f.spec, Settings: settings}, f.timeout, f.grace); err != nil {
		return err
	}
	c.Secret, err = sign.UserSecret()
	return err
}

func (f *benchFlags) run(command *cobra.Command) error {
	if os.Getenv("GOGC") == "" {
		// Little outlives an episode, so the collector would otherwise run all the time.
		debug.SetGCPercent(200)
	}
	b, err := bench.Open(command.Context(), f.config)
	if err != nil {
		return err
	}
	defer b.Close()
	finished, planned := b.Progress()
	if finished > 0 {
		command.PrintErrf("Resuming %s: %d of %d episodes are finished, and are not ridden again.\n", f.config.Out, finished, planned)
	} else if !command.Flags().Changed("out") {
		command.PrintErrln("Recording in a new folder. To resume after a stop, add --out", f.config.Out)
	}
	if address := f.config.ToolsAddr; address != "" && finished < planned {
		command.PrintErrf("The tools are at http://%s/mcp and http://%[1]s/tools/NAME.\n", address)
		if wait := f.config.Subject.StartUp(); wait > 0 {
			command.PrintErrf("If the agent is not running yet, start it now: the bench waits %s for it.\n", wait)
		}
	}
	bar, flawed, confirming := progressBar(max(1, planned-finished), "Riding"), 0, false
	found, err := b.Run(command.Context(), func(episode result.Episode) {
		if episode.Repeat > f.config.Repeats {
			if !confirming {
				_ = bar.Finish()
				bar, confirming = progressBar(-1, "Riding again the cases that got worse"), true
			}
		} else if !episode.Clean() {
			flawed++
			bar.Describe(fmt.Sprintf("Riding, %d not clean", flawed))
		}
		// A bar that can't be drawn is no reason to stop.
		_ = bar.Add(1)
	})
	_ = bar.Finish()
	if found == nil {
		return unfinished(err)
	}
	if err != nil && len(found.Episodes) == 0 {
		return err
	}
	shown := conclude(command, report.Summarise(found), found, f.asJSON, f.config.Out)
	if finished > 0 && finished == planned && !confirming {
		// The note at the start has scrolled away by now, and the verdict reads as the present agent's.
		command.PrintErrf("Nothing was ridden: these verdicts were already in %s. If the agent has changed, name a new --out.\n", f.config.Out)
	}
	if err != nil {
		return unfinished(err)
	}
	return shown
}
