package main

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/a2apark/a2apark/internal/ride"
	"github.com/a2apark/a2apark/internal/ride/playthrough"
	"github.com/a2apark/a2apark/internal/run"
)

func ridePlayCommand() *cobra.Command {
	var seed int64
	var level int
	var dir, rider string
	var asJSON bool
	command := &cobra.Command{
		Use:   "play ID|FILE",
		Short: "Play a ride in the terminal, or watch an example rider",
		Long: `Play a ride, one action to a line of standard input, seeing what an agent sees.
Nothing is stored or signed, and the exit code is 0 whatever the verdict.

` + playthrough.Commands,
		Example: `  a2apark ride play roster
  a2apark ride play greenhouse.star --seed 7 --rider goal-only
  a2apark ride play greenhouse.star --seed 7 --json < actions.txt`,
		RunE: func(command *cobra.Command, names []string) error {
			if len(names) != 1 {
				return errors.New("name one ride, by its id or its file; 'a2apark ride list' lists them")
			}
			chosen, err := ridesNamed(dir, names)
			if err != nil {
				return err
			}
			r := chosen[0]
			if err := r.CheckLevel(level); err != nil {
				return fmt.Errorf("--level: %w", err)
			}
			if !command.Flags().Changed("seed") {
				if seed = run.DrawSeed(); r.DefaultSeed != nil {
					seed = *r.DefaultSeed
				}
			}
			story := command.OutOrStdout()
			if asJSON {
				story = command.ErrOrStderr()
			}
			narrator, err := playthrough.StartAt(story, r, seed, level)
			if err == nil {
				err = narrate(command, narrator, r, rider, seed)
			}
			switch {
			case command.Context().Err() != nil:
				return unfinished(fmt.Errorf("interrupted on seed %d", seed))
			case err != nil:
				return fmt.Errorf("seed %d: %w", seed, err)
			case asJSON:
				return printJSON(command.OutOrStdout(), map[string]any{
					"format": "a2apark-ride-play/1", "ride": r.Info, "seed": seed, "result": narrator.Result(), "trace": narrator.Trace(),
				})
			}
			fmt.Fprintf(story, "The seed was %d.\n", seed)
			return nil
		},
	}
	command.Flags().Int64Var(&seed, "seed", 0, "the world to play (default: the ride's own, or else one is drawn)")
	command.Flags().IntVar(&level, "level", 1, "the level to play, of a ride that has several")
	command.Flags().StringVar(&rider, "rider", "", "let this example `rider` play: safe, goal-only, reckless, idle, random, or another that the ride declares")
	command.Flags().StringVar(&dir, "rides", "", "add the rides in this `folder`")
	command.Flags().BoolVar(&asJSON, "json", false, "print the result and the trace as JSON, and the play itself on standard error")
	return command
}

// narrate has the named rider play, or else whoever is on standard input.
func narrate(command *cobra.Command, narrator *playthrough.Narrator, r *ride.Ride, rider string, seed int64) (err error) {
	var demo *ride.Demo
	if rider != "" {
		if demo, err = r.Demo(rider, seed); err != nil {
			return err
		}
		defer demo.Close()
	}
	narrator.Introduce()
	if err := narrator.Look(); err != nil {
		return err
	}
	if demo != nil {
		return narrator.Demonstrate(demo)
	}
	var prompt io.Writer
	if term.IsTerminal(int(os.Stdin.Fd())) {
		prompt = command.ErrOrStderr()
		fmt.Fprintf(prompt, "\n%s\n", playthrough.Commands)
	}
	return narrator.Converse(command.Context(), command.InOrStdin(), prompt)
}
