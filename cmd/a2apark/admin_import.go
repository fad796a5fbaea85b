package main

import (
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/a2apark/a2apark/internal/park/ledger"
	"github.com/a2apark/a2apark/internal/park/server"
	"github.com/a2apark/a2apark/internal/park/store"
	"github.com/a2apark/a2apark/internal/park/transfer"
	"github.com/a2apark/a2apark/internal/sign"
)

func adminImportCommand() *cobra.Command {
	var asJSON bool
	command := &cobra.Command{
		Use:   "import DIR",
		Short: "Add an export, or the original A2APark's data, to a park",
		Long: `Add to a park what it lacks of a folder: one that 'admin export' wrote, or the
data directory of the original A2APark.

It is safe to repeat. It invents no ledger row, publishes nothing that was not
public, and undoes no later withdrawal or erasure. Each run is replayed by the
ride in its file, so import only folders that you trust.`,
		Example: `  a2apark admin import ./export --database postgres://park@db/park
  PARK_SHARE_SECRET=... a2apark admin import ./original-data --data ./park`,
	}
	command.Flags().BoolVar(&asJSON, "json", false, "print the result as JSON")
	return onPark(command, func(settings server.Settings, dir string) error {
		secret, err := settings.KnownSecret()
		if err := errors.Join(settings.CheckStorage(), err); err != nil {
			return err
		}
		folder, err := transfer.OpenFolder(dir)
		if err != nil {
			return err
		}
		return withStore(command, settings, func(s *store.Store) error {
			bar := progressBar(-1, "importing")
			done, err := folder.Import(command.Context(), s, append(settings.PreviousSecrets, secret), func() { _ = bar.Add(1) })
			_ = bar.Finish()
			if _, contradicts := errors.AsType[*ledger.LineError](err); contradicts {
				return err
			} else if err != nil {
				return unfinished(err)
			}
			if asJSON {
				err = printJSON(command.OutOrStdout(), done)
			} else {
				fmt.Fprintf(command.OutOrStdout(), "Added to %s: %s.\n", settings.Storage(), done.Added)
			}
			return errors.Join(err, explainImport(command.ErrOrStderr(), done))
		})
	})
}

func explainImport(out io.Writer, done transfer.Imported) error {
	const shown = 20
	if done.ClassicRuns > 0 {
		fmt.Fprintf(out, "Run files of the original were left out (%d): they hold no rules to replay them by. Their scorecards and links still work.\n", done.ClassicRuns)
	}
	if done.ForeignLinks > 0 {
		fmt.Fprintf(out, "Some links were made under another secret (%d). They work if the park is served with it in %s or PARK_PREVIOUS_SECRETS.\n", done.ForeignLinks, sign.SecretVariable)
	}
	for _, problem := range done.Problems[:min(len(done.Problems), shown)] {
		fmt.Fprintln(out, problem)
	}
	if len(done.Problems) > shown {
		fmt.Fprintln(out, "There are more, which --json lists.")
	}
	if len(done.Problems) > 0 {
		return fmt.Errorf("files or lines were left out (%d), and the rest is in; mend them and import again", len(done.Problems))
	}
	return nil
}
