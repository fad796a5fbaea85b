package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/a2apark/a2apark/internal/park"
	"github.com/a2apark/a2apark/internal/park/server"
	"github.com/a2apark/a2apark/internal/park/store"
	"github.com/a2apark/a2apark/internal/run"
	"github.com/a2apark/a2apark/internal/run/tour"
)

func adminDeleteCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "delete RUN",
		Short: "Erase one run and all that was typed in it",
		Long: `Erase one run and all that was typed in it, by its run id or its public id.
The park may be serving. Given a tour's id, its public id or the key in the
address of its page, it erases all the runs of that tour.

Its ledger row and its summary stay, and hold no text of the visitor's. Backups
and exports made earlier still hold the run, though no import brings it back.`,
		Example: "  a2apark admin delete run-7eb72e155773e97e3bdef984 --data ./park",
	}
	return onPark(command, func(settings server.Settings, id string) error {
		id = strings.ToLower(strings.TrimSpace(id))
		if !run.IsID(id) {
			return fmt.Errorf("%.100q is neither a run id nor a public id", id)
		}
		if err := settings.CheckExists(); err != nil {
			return err
		}
		return withStore(command, settings, func(s *store.Store) error {
			erase := s.Erase
			if tour.IsID(id) || tour.IsPublicID(id) || tour.IsPageKey(id) {
				erase = s.EraseTour
			}
			err := erase(command.Context(), id)
			if errors.Is(err, park.ErrNotFound) {
				return fmt.Errorf("there is no run %s in %s; it may have expired, or been erased already", id, settings.Storage())
			} else if err != nil {
				return unfinished(err)
			}
			fmt.Fprintf(command.OutOrStdout(), "Erased %s.\n", id)
			return nil
		})
	})
}
