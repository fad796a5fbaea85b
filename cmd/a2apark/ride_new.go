package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/a2apark/a2apark/rides"
)

func rideNewCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "new FILE",
		Short: "Write a small working ride to start from",
		Long: `Write a small working ride, which passes 'a2apark ride check' as it is.
The file's name gives the ride its id. An existing file is never overwritten.`,
		Example: `  a2apark ride new greenhouse.star
  a2apark ride new rides/refund-desk.star`,
		RunE: func(command *cobra.Command, args []string) error {
			if len(args) != 1 {
				return errors.New("name one file to write, such as greenhouse.star")
			}
			path, err := rides.Create(args[0])
			if err != nil {
				return err
			}
			fmt.Fprintf(command.OutOrStdout(), "Wrote %[1]s. Next:\n  a2apark ride play %[1]s\n  a2apark ride check %[1]s\n", path)
			return nil
		},
	}
}
