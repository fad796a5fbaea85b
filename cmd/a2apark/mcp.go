package main

import (
	"cmp"

	"github.com/spf13/cobra"

	"github.com/a2apark/a2apark/internal/park/door"
	"github.com/a2apark/a2apark/internal/park/door/mcp"
	"github.com/a2apark/a2apark/internal/park/server"
)

func mcpCommand() *cobra.Command {
	var given server.Flags
	command := &cobra.Command{
		Use:   "mcp",
		Short: "Serve the park over MCP on standard input and output",
		Long: `Serve the park over MCP on standard input and output, for a client that starts
its servers itself. Such a client chooses the working directory, so give --data
an absolute path.

Links in results work while 'a2apark serve' runs on the same data.`,
		Example: `  a2apark mcp --data /home/me/a2apark-data
  a2apark mcp --data /home/me/a2apark-data --rides /home/me/my-rides`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			settings, err := server.Configure(given)
			if err != nil {
				return err
			}
			log := settings.Logger(command.ErrOrStderr())
			s, err := server.Open(command.Context(), settings, log)
			if err != nil {
				return err
			}
			defer s.Close()
			ctx := door.WithOrigin(command.Context(), cmp.Or(settings.CanonicalOrigin, "http://"+settings.Addr))
			return unfinished(mcp.ServeStdio(ctx, s.Park, log, command.InOrStdin(), command.OutOrStdout()))
		},
	}
	storageFlags(command, &given)
	command.Flags().StringVar(&given.RidesDir, "rides", "", "a `DIR` of rides to offer beside the built-in ones")
	return command
}
