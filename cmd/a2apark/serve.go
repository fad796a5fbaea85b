package main

import (
	"fmt"
	"net"
	"runtime"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/a2apark/a2apark/internal/park/server"
	"github.com/a2apark/a2apark/internal/version"
)

func serveCommand() *cobra.Command {
	var given server.Flags
	command := &cobra.Command{
		Use:   "serve",
		Short: "Serve the park over MCP, A2A, JSON and the web",
		Long: `Serve the park over MCP, A2A, JSON and the web.

On your own machine it needs no setting. A public park takes the rest from the
environment: docs/reference/operating.md lists the variables.`,
		Example: `  a2apark serve
  a2apark serve --addr 127.0.0.1:8080 --data ./park --rides ./my-rides
  PARK_SHARE_SECRET=... a2apark serve --addr 0.0.0.0:4173 --database postgres://park@db/park`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error { return serve(command, given) },
	}
	storageFlags(command, &given)
	flags := command.Flags()
	flags.StringVar(&given.Addr, "addr", "", "the `HOST:PORT` to listen on (default $HOST:$PORT, or 127.0.0.1:4173)")
	flags.StringVar(&given.MetricsAddr, "metrics-addr", "", "a private `HOST:PORT` for Prometheus metrics (default $PARK_METRICS_ADDR, or none)")
	flags.StringVar(&given.RidesDir, "rides", "", "a `DIR` of rides to offer beside the built-in ones")
	flags.StringVar(&given.RateLimit, "rate-limit", "", "let each client make `N` requests a minute; 0 turns rate limits off (default $PARK_RATE_LIMIT, or "+strconv.Itoa(server.DefaultRateLimit)+")")
	return command
}

// storageFlags adds the flags that say where a park's data is.
func storageFlags(command *cobra.Command, given *server.Flags) {
	flags := command.Flags()
	flags.StringVar(&given.DataDir, "data", "", "the `DIR` of the SQLite database (default that of $COMPLETION_LEDGER_PATH, or "+server.DefaultDataDir+")")
	flags.StringVar(&given.Database, "database", "", "the `URL` of a PostgreSQL database, to use instead (default $DATABASE_URL)")
	command.MarkFlagsMutuallyExclusive("data", "database")
}

func serve(command *cobra.Command, given server.Flags) error {
	settings, err := server.Configure(given)
	if err != nil {
		return err
	}
	visitors, err := net.Listen("tcp", settings.Addr)
	if err != nil {
		return fmt.Errorf("%w; choose another address with --addr", err)
	}
	defer visitors.Close()
	var operator net.Listener
	if settings.MetricsAddr != "" {
		if operator, err = net.Listen("tcp", settings.MetricsAddr); err != nil {
			return fmt.Errorf("%w; choose another address with --metrics-addr", err)
		}
		defer operator.Close()
	}
	log := settings.Logger(command.ErrOrStderr())
	s, err := server.Open(command.Context(), settings, log)
	if err != nil {
		return err
	}
	defer s.Close()
	defer runtime.KeepAlive(server.PaceCollector())
	fmt.Fprintf(command.OutOrStdout(), `A2APark is open at http://%[1]s with %[2]d rides.
  MCP   http://%[1]s/mcp
  A2A   http://%[1]s/a2a
  JSON  http://%[1]s/api/rides
`, reachable(visitors), len(s.Park.Rides()))
	if operator != nil {
		fmt.Fprintf(command.OutOrStdout(), "Metrics are at http://%s/metrics\n", reachable(operator))
	}
	log.Info("the park is open", "version", version.String(), "environment", settings.Environment, "storage", settings.Storage(), "adapters", settings.Adapters)
	defer log.Info("the park has closed")
	return unfinished(s.Serve(command.Context(), visitors, operator))
}

// reachable returns a listener's address in a form that a browser on this machine takes.
func reachable(listener net.Listener) string {
	if address, ok := listener.Addr().(*net.TCPAddr); ok && address.IP.IsUnspecified() {
		return "127.0.0.1:" + strconv.Itoa(address.Port)
	}
	return listener.Addr().String()
}
