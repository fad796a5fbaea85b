package main

import (
	"regexp"
	"strings"
	"testing"

	"github.com/spf13/cobra"
)

var (
	// An invocation runs from the program's name to a pipe, a redirection, a comment or the line's end.
	invocation = regexp.MustCompile(`(?:^|[ (])a2apark ((?:'[^']*'|"[^"]*"|[^|<>#)&\n])*)`)
	shellWord  = regexp.MustCompile(`(?:'[^']*'|"[^"]*"|\S)+`)
)

func eachCommand(command *cobra.Command, visit func(*cobra.Command)) {
	visit(command)
	for _, member := range command.Commands() {
		eachCommand(member, visit)
	}
}

func TestEveryCommandsHelpHasExamplesThatParse(t *testing.T) {
	eachCommand(rootCommand(), func(command *cobra.Command) {
		path := command.CommandPath()
		t.Run(path, func(t *testing.T) {
			var help strings.Builder
			root := rootCommand()
			root.SetOut(&help)
			root.SetArgs(append(strings.Fields(path)[1:], "--help"))
			if err := root.Execute(); err != nil {
				t.Fatal(err)
			}
			_, examples, _ := strings.Cut(help.String(), "\nExamples:\n")
			examples, _, _ = strings.Cut(examples, "\n\n")

			shown := false
			for _, example := range invocation.FindAllStringSubmatch(strings.ReplaceAll(examples, "\\\n", ""), -1) {
				used, err := parseExample(example[1])
				if err != nil {
					t.Errorf("a2apark %s: %v", example[1], err)
				}
				shown = shown || strings.HasPrefix(used.CommandPath()+" ", path+" ")
			}
			if !shown {
				t.Errorf("no example uses the command:\n%s", help.String())
			}
		})
	})
}

// parseExample does all that the program would before running the command.
func parseExample(line string) (*cobra.Command, error) {
	command, rest, err := rootCommand().Find(shellWord.FindAllString(line, -1))
	if err == nil {
		err = command.ParseFlags(rest)
	}
	if err == nil && command.HasSubCommands() {
		err = cobra.NoArgs(command, command.Flags().Args())
	}
	if err == nil {
		err = command.ValidateArgs(command.Flags().Args())
	}
	return command, err
}
