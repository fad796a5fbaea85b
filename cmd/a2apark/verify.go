package main

import "github.com/spf13/cobra"

func verifyCommand() *cobra.Command {
	return group("verify", "Re-check a run file or a scorecard")
}
