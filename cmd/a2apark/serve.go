package main

import "github.com/spf13/cobra"

func serveCommand() *cobra.Command {
	return group("serve", "Serve the park")
}
