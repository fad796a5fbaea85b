package main

import "github.com/spf13/cobra"

func adminCommand() *cobra.Command {
	return group("admin", "Back up, export, import and erase a park's data")
}
