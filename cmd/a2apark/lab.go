package main

import "github.com/spf13/cobra"

func labCommand() *cobra.Command {
	return group("lab", "Run and audit experiments among agents")
}
