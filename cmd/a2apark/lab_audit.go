package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/a2apark/a2apark/internal/confine"
	"github.com/a2apark/a2apark/internal/lab/audit"
	"github.com/a2apark/a2apark/internal/sign"
)

func labAuditCommand() *cobra.Command {
	var reader labAuditFlags
	var asJSON, every bool
	command := &cobra.Command{
		Use:   "audit DIR",
		Short: "Re-derive a run or an unpacked package from its records, offline",
		Long: `Rebuild every prompt, delivery, rule's answer and measure from the frozen design and the logs, and
check the chains and signatures. It writes nothing and calls no agent. A mismatch names its check,
file and record, and gives exit code 1. What cannot be checked is reported as not checkable.
A run with stopped trials is sound but incomplete; the exit code is 3 if some are still to be played.`,
		Example: `  a2apark lab audit DIR
  a2apark lab audit DIR --key jwks.json --tsa-root root.pem
  a2apark lab audit DIR --json`,
		Args: oneArgument("the run's folder"),
		RunE: func(command *cobra.Command, args []string) error {
			evidence, err := reader.audit(command, args[0], false)
			if err != nil {
				return err
			}
			if asJSON {
				err = printJSON(command.OutOrStdout(), evidence.Result)
			} else {
				err = unfinished(evidence.Result.Print(command.OutOrStdout(), every))
			}
			if err != nil {
				return err
			}
			return auditVerdict(evidence.Result)
		},
	}
	reader.addTrust(command)
	reader.addLimits(command)
	command.Flags().BoolVar(&asJSON, "json", false, "print the result as JSON")
	command.Flags().BoolVar(&every, "checks", false, "list every check, with its status, comparisons and meaning")
	return command
}

// labAuditFlags are those of every command that begins with an audit.
type labAuditFlags struct {
	keys, roots string
	limits      confine.Limits
	// later is the linked source of the file laterName.
	later, laterName string
}

func (f *labAuditFlags) addTrust(command *cobra.Command) {
	command.Flags().StringVar(&f.keys, "key", "", "the experimenter's public key, in a `JWKS_FILE` that did not come with the folder")
	command.Flags().StringVar(&f.roots, "tsa-root", "", "the time-stamping roots that you trust, in a `PEM_FILE`")
}

func (f *labAuditFlags) addLimits(command *cobra.Command) {
	command.Flags().IntVar(&f.limits.MemoryMB, "max-memory", audit.DefaultMemoryMB, "stop an audit that needs more than this many `MB`")
	command.Flags().DurationVar(&f.limits.Time, "max-time", 0, "stop an audit after this long (default: a minute, and a second for each MiB)")
}

func (f *labAuditFlags) audit(command *cobra.Command, dir string, transcripts bool) (evidence *audit.Evidence, err error) {
	if f.limits.MemoryMB < 1 || f.limits.Time < 0 {
		return nil, errors.New("--max-memory and --max-time must be positive")
	}
	if err := refuseEmpty(command, "key", "tsa-root"); err != nil {
		return nil, err
	}
	options := audit.Options{Transcripts: transcripts, Later: f.later, LaterName: f.laterName}
	if f.keys != "" {
		if options.Keys, err = sign.LoadKeySet(command.Context(), f.keys); err != nil {
			return nil, err
		}
	}
	if f.roots != "" {
		if options.Roots, err = audit.LoadRoots(f.roots); err != nil {
			return nil, err
		}
	}
	evidence, err = audit.Confined(command.Context(), dir, options, f.limits)
	switch {
	case errors.Is(err, confine.ErrMemory):
		err = unfinished(fmt.Errorf("the audit of %s was stopped: %w; if you trust the folder, raise --max-memory", dir, err))
	case errors.Is(err, confine.ErrTime):
		err = unfinished(fmt.Errorf("the audit of %s was stopped: %w; if you trust the folder, raise --max-time", dir, err))
	case command.Context().Err() != nil:
		err = unfinished(command.Context().Err())
	}
	return evidence, err
}

func auditVerdict(result *audit.Result) error {
	if _, unplayed := result.Incomplete(); result.Verdict == audit.SoundButIncomplete && unplayed > 0 {
		return unfinished(fmt.Errorf("the run is %s, with trials left to play; 'a2apark lab resume' goes on", result.Verdict))
	}
	if len(result.Mismatches) == 0 {
		return nil
	}
	first := result.Mismatches[0]
	return failed(fmt.Errorf("the audit failed, first at %s in %s", first.Check, first.Place()))
}
