package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/a2apark/a2apark/internal/park/server"
	"github.com/a2apark/a2apark/internal/park/store"
)

func adminCommand() *cobra.Command {
	command := group("admin", "Back up, export, import and erase a park's data",
		adminBackupCommand(), adminExportCommand(), adminImportCommand(), adminDeleteCommand(), adminWithdrawCommand())
	command.Example = `  a2apark admin backup backups/monday.db --data ./park
  a2apark admin export ./export --data ./park
  a2apark admin import ./export --database postgres://park@db/park`
	return command
}

// onPark makes command one that takes one argument, and finds a park's data as serve does.
func onPark(command *cobra.Command, run func(settings server.Settings, argument string) error) *cobra.Command {
	var given server.Flags
	storageFlags(command, &given)
	command.Args = func(_ *cobra.Command, args []string) error {
		if len(args) != 1 || args[0] == "" {
			return errors.New("usage: " + command.UseLine())
		}
		return nil
	}
	command.RunE = func(_ *cobra.Command, args []string) error {
		settings, err := server.Configure(given)
		if err != nil {
			return err
		}
		return run(settings, args[0])
	}
	return command
}

// withStore opens the database for the time of work.
func withStore(command *cobra.Command, settings server.Settings, work func(*store.Store) error) error {
	s, err := settings.OpenStore(command.Context())
	if errors.Is(err, store.ErrNewer) {
		return err
	} else if err != nil {
		return unfinished(err)
	}
	return errors.Join(work(s), unfinished(s.Close()))
}
