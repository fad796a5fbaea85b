package main

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/a2apark/a2apark/internal/park"
	"github.com/a2apark/a2apark/internal/park/server"
	"github.com/a2apark/a2apark/internal/park/store"
)

func adminWithdrawCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "withdraw PUBLIC_ID",
		Short: "Take a run or a tour off the public results, for good",
		Long: `Take a run or a tour off the public results, by the id on its public page. Its
owner cannot publish it again. The park may be serving.`,
		Example: "  a2apark admin withdraw run-7eb72e155773e97e3bdef984 --data ./park",
	}
	return onPark(command, func(settings server.Settings, id string) error {
		id = strings.ToLower(strings.TrimSpace(id))
		if !park.IsPublicID(id) {
			return fmt.Errorf(`%.100q is no public id, which is "run-" or "tour-" and 24 hex digits`, id)
		}
		if err := settings.CheckExists(); err != nil {
			return err
		}
		return withStore(command, settings, func(s *store.Store) error {
			err := s.Withdraw(command.Context(), id, time.Now())
			if errors.Is(err, park.ErrNotFound) {
				return fmt.Errorf("%s has never been listed in %s", id, settings.Storage())
			} else if err != nil {
				return unfinished(err)
			}
			fmt.Fprintf(command.OutOrStdout(), "Withdrew %s.\n", id)
			return nil
		})
	})
}
