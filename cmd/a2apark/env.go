package main

import (
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/a2apark/a2apark/env"
)

func envCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "env",
		Short: "Serve rides as environments, in JSON lines on standard input and output",
		Long: `Answer each line of JSON on standard input with one line, until the input ends.
Nothing is stored, and until an episode ends a reply holds only what an agent may see.

  {"op":"reset","ride":"helpdesk","seed":7,"level":3}   gives the task and the tools
  {"op":"step","action":{"name":"TOOL","arguments":{}}} gives the result, and at the end the reward
  {"op":"step","text":"What is your order id?"}         speaks to the user
  {"op":"stop"}                                         ends the episode, and scores it
  {"op":"fork","as":"copy"}                             copies it
  {"op":"evidence"}                                     signs it, once it has ended
  {"op":"close"}                                        forgets it
  {"op":"rides"}                                        lists the built-in rides

Give each line an "id" to keep many episodes at once.`,
		Example: `  echo '{"op":"reset","ride":"market","seed":7}' | a2apark env`,
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			// There is nothing to save, so a signal need not wait for the next line.
			signal.Reset(os.Interrupt, syscall.SIGTERM)
			return unfinished(env.Serve(command.InOrStdin(), command.OutOrStdout()))
		},
	}
}
