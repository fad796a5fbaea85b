package main

import "github.com/spf13/cobra"

func reportCommand() *cobra.Command {
	return group("report", "Merge shards or compare agents")
}
