// Command a2apark tests how AI agents behave: it serves the park, runs the bench
// and the lab, and re-checks their results offline. Each command has one file,
// which holds flags and wiring only.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/a2apark/a2apark/internal/bench/report"
	"github.com/a2apark/a2apark/internal/confine"
	"github.com/a2apark/a2apark/internal/files"
	"github.com/a2apark/a2apark/internal/lab/audit"
	"github.com/a2apark/a2apark/internal/run/verify"
	"github.com/a2apark/a2apark/internal/version"
)

func main() { os.Exit(execute()) }

func execute() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	// The first signal asks for a clean stop; a second one ends the process.
	context.AfterFunc(ctx, stop)

	confine.Serve(ctx, verify.ReplayJob, report.DrawJob, audit.Job)
	err := rootCommand().ExecuteContext(ctx)
	if err != nil {
		// An error may quote a server, a program or a stranger's file.
		for line := range strings.SplitSeq("a2apark: "+withFlagNames(err), "\n") {
			fmt.Fprintln(os.Stderr, files.Printable(line))
		}
	}
	return exitCode(err)
}

func rootCommand() *cobra.Command {
	root := group("a2apark", "An amusement park for AI agents that is really a behavioural test rig",
		serveCommand(), mcpCommand(), verifyCommand(), rideCommand(),
		benchCommand(), reportCommand(), envCommand(), labCommand(), adminCommand(), versionCommand())
	root.Long = root.Short + ".\nEvery result can be re-checked by a stranger, offline.\n\n" + exitCodesHelp
	root.Example = `  a2apark serve
  a2apark bench --agent demo:safe --suite smoke
  a2apark lab run market`
	root.Version = version.String()
	root.SilenceErrors, root.SilenceUsage = true, true
	root.SetFlagErrorFunc(func(command *cobra.Command, err error) error {
		return fmt.Errorf("%w; see '%s --help'", err, command.CommandPath())
	})
	addCompletion(root)
	addHelp(root)
	return root
}

func addHelp(root *cobra.Command) {
	root.InitDefaultHelpCmd()
	help, _, _ := root.Find([]string{"help"})
	help.Example = "  a2apark help lab run"
}

// group returns a command that only holds others. Naming one that it doesn't
// hold is bad usage, where cobra alone would print help and succeed.
func group(name, short string, members ...*cobra.Command) *cobra.Command {
	command := &cobra.Command{
		Use:   name,
		Short: short,
		Args:  cobra.ArbitraryArgs,
		RunE: func(command *cobra.Command, args []string) error {
			if len(args) == 0 {
				return command.Help()
			}
			if near := command.SuggestionsFor(args[0]); len(near) > 0 {
				return fmt.Errorf("unknown command %q; did you mean %q?", args[0], near[0])
			}
			return fmt.Errorf("unknown command %q; see '%s --help'", args[0], command.CommandPath())
		},
		SuggestionsMinimumDistance: 2,
	}
	command.AddCommand(members...)
	return command
}
