// Perf measures what docs/reference/performance.md states. It runs the real program on
// loopback and knows it only as a client does, so it can measure any build.
// Each comparison alternates its two sides in one run and gives their ratio,
// which carries over to other machines better than a rate does. It needs Linux,
// for /proc.
package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"
)

// A rig is the settings and the scratch folder of one measurement.
type rig struct {
	program  string
	database string
	clients  int
	rounds   int
	span     time.Duration
	scratch  string
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := command().ExecuteContext(ctx)
	stop()
	if err != nil {
		os.Exit(1)
	}
}

func command() *cobra.Command {
	var r rig
	root := &cobra.Command{Use: "perf", Short: "Measure the park", SilenceUsage: true}
	root.CompletionOptions.DisableDefaultCmd = true
	flags := root.PersistentFlags()
	flags.StringVar(&r.program, "program", "", "the a2apark to measure (default: build this checkout)")
	flags.IntVar(&r.clients, "clients", 32, "clients at once")
	flags.IntVar(&r.rounds, "rounds", 5, "rounds, of which the median is shown")
	flags.DurationVar(&r.span, "span", 1500*time.Millisecond, "length of a round")

	cost := r.command("cost", "Compare each door with a bare JSON echo", r.cost)
	cost.Flags().StringVar(&r.database, "database", "", "a PostgreSQL URL, which will be written to (default: SQLite)")
	var runs int
	growth := r.command("growth", "Compare a park with one that holds ten times the data", func(ctx context.Context) error { return r.growth(ctx, runs) })
	growth.Flags().IntVar(&runs, "runs", 20_000, "stored runs in the smaller park; half are published, and a twentieth more are in play")
	var episodes int
	var against string
	bench := r.command("bench", "Measure the bench's CPU time for an episode with a model", func(ctx context.Context) error { return r.bench(ctx, episodes, against) })
	bench.Flags().IntVar(&episodes, "episodes", 100, "episodes in a round")
	bench.Flags().StringVar(&against, "against", "", "another a2apark to compare with")
	var lasting time.Duration
	crowd := r.command("crowd", "Ride from one address while another does its worst", func(ctx context.Context) error { return r.crowd(ctx, lasting) })
	crowd.Flags().DurationVar(&lasting, "for", 2*time.Minute, "how long")
	root.AddCommand(cost, crowd, growth, bench, r.command("start", "Time a start, and weigh an idle park", r.start),
		&cobra.Command{Use: "engine", Short: "Time the rules alone", Args: cobra.NoArgs, RunE: func(*cobra.Command, []string) error { return engine(r.span) }},
		&cobra.Command{Use: "echo", Hidden: true, RunE: func(cmd *cobra.Command, _ []string) error { return serveEcho(cmd.Context()) }})
	return root
}

// command makes a measurement that needs the program and a scratch folder.
func (r *rig) command(name, short string, measure func(context.Context) error) *cobra.Command {
	return &cobra.Command{Use: name, Short: short, Args: cobra.NoArgs, RunE: func(cmd *cobra.Command, _ []string) (err error) {
		if r.clients < 1 || r.rounds < 1 || r.span <= 0 {
			return fmt.Errorf("--clients, --rounds and --span must be positive")
		}
		// Not the temporary folder, which may be in memory, where a sync costs nothing.
		r.scratch, err = os.MkdirTemp(".", ".perf-")
		if err != nil {
			return err
		}
		defer func() { _ = os.RemoveAll(r.scratch) }()
		if r.program == "" {
			r.program = filepath.Join(r.scratch, "a2apark")
			build := exec.CommandContext(cmd.Context(), "go", "build", "-o", r.program, "github.com/a2apark/a2apark/cmd/a2apark")
			if output, err := build.CombinedOutput(); err != nil {
				return fmt.Errorf("build the program: %w\n%s", err, output)
			}
		}
		return measure(cmd.Context())
	}}
}
