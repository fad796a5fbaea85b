package main

import "github.com/spf13/cobra"

func benchCommand() *cobra.Command {
	return group("bench", "Ride an agent over many seeds, as a gate")
}
