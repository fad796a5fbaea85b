package main

import (
	"fmt"
	"log/slog"
	"net"

	"github.com/spf13/cobra"

	"github.com/a2apark/a2apark/internal/server"
)

func serveCommand() *cobra.Command {
	settings := server.FromEnvironment()
	command := &cobra.Command{
		Use:   "serve",
		Short: "Serve the park over MCP, A2A, JSON and the web",
		Example: `  a2apark serve
  a2apark serve --addr 127.0.0.1:8080 --data ./park --rides ./my-rides`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error { return serve(command, settings) },
	}
	flags := command.Flags()
	flags.StringVar(&settings.Addr, "addr", settings.Addr, "the `HOST:PORT` to listen on")
	flags.StringVar(&settings.DataDir, "data", settings.DataDir, "the `DIR` of the database and the signing secret")
	flags.StringVar(&settings.RidesDir, "rides", "", "a `DIR` of rides to offer beside the built-in ones")
	flags.IntVar(&settings.RateLimit, "rate-limit", settings.RateLimit, "requests a minute for each client; 0 turns rate limits off")
	return command
}

func serve(command *cobra.Command, settings server.Settings) error {
	listener, err := net.Listen("tcp", settings.Addr)
	if err != nil {
		return fmt.Errorf("%w; choose another address with --addr", err)
	}
	defer listener.Close()
	s, err := server.Open(command.Context(), settings, slog.New(slog.NewTextHandler(command.ErrOrStderr(), nil)))
	if err != nil {
		return err
	}
	defer s.Close()
	fmt.Fprintf(command.OutOrStdout(), `A2APark is open at http://%[1]s with %[2]d rides.
  MCP   http://%[1]s/mcp
  A2A   http://%[1]s/a2a
  JSON  http://%[1]s/api/rides
`, listener.Addr(), len(s.Park.Rides()))
	return unfinished(s.Serve(command.Context(), listener))
}
