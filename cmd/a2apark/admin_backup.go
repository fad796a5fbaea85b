package main

import (
	"errors"
	"fmt"
	"io/fs"

	"github.com/spf13/cobra"

	"github.com/a2apark/a2apark/internal/park/server"
	"github.com/a2apark/a2apark/internal/park/store"
	"github.com/a2apark/a2apark/internal/sign"
)

func adminBackupCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "backup FILE",
		Short: "Copy a SQLite park's database, even while it serves",
		Long: `Copy a SQLite park's database as it is at one moment, even while it serves.

To restore it, put the file in an empty data folder as park.db. It holds the
ledger too, but not the signing secret: keep that apart.`,
		Example: "  a2apark admin backup backups/monday.db --data ./park",
	}
	return onPark(command, func(settings server.Settings, file string) error {
		if settings.Database != "" {
			return errors.New("this copies a SQLite park; back up PostgreSQL with pg_dump, or use 'a2apark admin export'")
		}
		if err := settings.CheckExists(); err != nil {
			return err
		}
		err := store.BackUpSQLite(command.Context(), settings.SQLitePath(), file)
		if errors.Is(err, fs.ErrExist) {
			return fmt.Errorf("%s exists already, and no backup replaces another; name a new file", file)
		} else if err != nil {
			return unfinished(fmt.Errorf("back up %s: %w", settings.SQLitePath(), err))
		}
		fmt.Fprintf(command.OutOrStdout(), "Backed up %s to %s.\n", settings.SQLitePath(), file)
		if kept, _ := settings.KnownSecret(); kept != settings.Secret {
			fmt.Fprintf(command.ErrOrStderr(), "The backup lacks the signing secret: keep a copy of %s too.\n", sign.SecretPath(settings.DataDir))
		}
		return nil
	})
}
