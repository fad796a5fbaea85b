package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/a2apark/a2apark/internal/park"
	"github.com/a2apark/a2apark/internal/park/server"
	"github.com/a2apark/a2apark/internal/park/store"
	"github.com/a2apark/a2apark/internal/park/transfer"
	"github.com/a2apark/a2apark/internal/sign"
)

func adminExportCommand() *cobra.Command {
	var asJSON bool
	command := &cobra.Command{
		Use:   "export DIR",
		Short: "Write all of a park's data to a new folder",
		Long: `Write all of a park's data to a new folder, which 'admin import' reads into
SQLite or PostgreSQL: runs/<runId>.json, completions.jsonl, public-results/,
mcp-events.jsonl and the public keys.

The folder is as private as the database. It holds every run's id and all that
visitors typed, though not the signing secret.`,
		Example: `  a2apark admin export ./export --data ./park
  a2apark verify ./export/runs/market-*.json --key ./export/jwks.json`,
	}
	command.Flags().BoolVar(&asJSON, "json", false, "print the counts as JSON")
	return onPark(command, func(settings server.Settings, dir string) error {
		secret, err := settings.KnownSecret()
		if err := errors.Join(settings.CheckExists(), err); err != nil {
			return err
		}
		if secret == "" {
			return errors.New("run files are signed as they are written: set " + sign.SecretVariable + " to the park's secret")
		}
		return withStore(command, settings, func(s *store.Store) error {
			bar := progressBar(-1, "exporting")
			done, err := transfer.Export(command.Context(), s, park.Config{Secret: secret, RevokedKeys: settings.RevokedKeys}, dir, func() { _ = bar.Add(1) })
			switch _ = bar.Finish(); {
			case errors.Is(err, transfer.ErrNotEmpty):
				return err
			case err != nil:
				return unfinished(err)
			case done.StrangeSecret:
				fmt.Fprintln(command.ErrOrStderr(), "The park has never signed with this secret, and the run files now are. Is "+sign.SecretVariable+" the park's?")
			}
			if asJSON {
				return printJSON(command.OutOrStdout(), done)
			}
			fmt.Fprintf(command.OutOrStdout(), "Exported %s to %s: %s.\n", settings.Storage(), dir, done.Counts)
			return nil
		})
	})
}
