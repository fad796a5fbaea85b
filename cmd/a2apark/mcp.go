package main

import "github.com/spf13/cobra"

func mcpCommand() *cobra.Command {
	return group("mcp", "Serve the park over MCP on standard input and output")
}
