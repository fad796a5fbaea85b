package main

import "github.com/spf13/cobra"

func rideCommand() *cobra.Command {
	return group("ride", "List, play, write and check rides")
}
