package main

import (
	"log/slog"

	"github.com/spf13/cobra"

	"github.com/a2apark/a2apark/internal/door/mcp"
	"github.com/a2apark/a2apark/internal/park"
	"github.com/a2apark/a2apark/internal/server"
)

func mcpCommand() *cobra.Command {
	settings := server.FromEnvironment()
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
			log := slog.New(slog.NewTextHandler(command.ErrOrStderr(), nil))
			s, err := server.Open(command.Context(), settings, log)
			if err != nil {
				return err
			}
			defer s.Close()
			ctx := park.WithOrigin(command.Context(), "http://"+settings.Addr)
			return unfinished(mcp.ServeStdio(ctx, s.Park, log, command.InOrStdin(), command.OutOrStdout()))
		},
	}
	flags := command.Flags()
	flags.StringVar(&settings.DataDir, "data", settings.DataDir, "the `DIR` of the database and the signing secret")
	flags.StringVar(&settings.RidesDir, "rides", "", "a `DIR` of rides to offer beside the built-in ones")
	return command
}
