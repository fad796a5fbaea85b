package main

import (
	"fmt"

	"github.com/spf13/cobra"
)

// refuseEmpty refuses an empty value for these flags. It is what a shell makes of
// an unset variable, and would turn a check off without a word.
func refuseEmpty(command *cobra.Command, names ...string) error {
	for _, name := range names {
		if flag := command.Flags().Lookup(name); flag != nil && flag.Changed && flag.Value.String() == "" {
			return fmt.Errorf("--%s is empty; give it a value, or leave it out", name)
		}
	}
	return nil
}

// oneArgument accepts exactly one argument, and otherwise says what it should be.
func oneArgument(what string) cobra.PositionalArgs {
	return func(command *cobra.Command, args []string) error {
		switch len(args) {
		case 0:
			return fmt.Errorf("name %s; see '%s --help'", what, command.CommandPath())
		case 1:
			return nil
		}
		return fmt.Errorf("%q is one argument too many; name only %s, and quote a flag's value that has spaces", args[1], what)
	}
}
