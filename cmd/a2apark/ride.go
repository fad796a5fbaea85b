package main

import "github.com/spf13/cobra"

func rideCommand() *cobra.Command {
	command := group("ride", "List, play, write and check rides", rideListCommand(), ridePlayCommand(), rideNewCommand(), rideCheckCommand(),
		rideExportCommand(), rideSidecarCommand())
	command.Example = `  a2apark ride list
  a2apark ride play roster
  a2apark ride new greenhouse.star
  a2apark ride check greenhouse.star`
	return command
}
