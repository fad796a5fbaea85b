package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/a2apark/a2apark/internal/agent"
	"github.com/a2apark/a2apark/internal/bench/suite"
	"github.com/a2apark/a2apark/internal/files"
	"github.com/a2apark/a2apark/internal/lab/journal"
	"github.com/a2apark/a2apark/internal/lab/study"
	"github.com/a2apark/a2apark/internal/ride"
	"github.com/a2apark/a2apark/rides"
	"github.com/a2apark/a2apark/studies"
)

// addCompletion adds the completion command, and teaches every other command
// what its arguments and flags can be.
func addCompletion(root *cobra.Command) {
	teach(root)
	completion := group("completion", "Print the script that completes commands in a shell")
	completion.Long = completion.Short + ".\nIt completes flags, rides, suites, studies, their parameters and kinds of agent."
	var examples []string
	for _, shell := range []struct {
		name, example string
		write         func(*cobra.Command) error
	}{
		{"bash", "source <(a2apark completion bash)   # in ~/.bashrc; needs the bash-completion package",
			func(c *cobra.Command) error { return root.GenBashCompletionV2(c.OutOrStdout(), true) }},
		{"zsh", "source <(a2apark completion zsh)   # in ~/.zshrc, after compinit",
			func(c *cobra.Command) error { return root.GenZshCompletion(c.OutOrStdout()) }},
		{"fish", "a2apark completion fish > ~/.config/fish/completions/a2apark.fish",
			func(c *cobra.Command) error { return root.GenFishCompletion(c.OutOrStdout(), true) }},
		{"powershell", "a2apark completion powershell | Out-String | Invoke-Expression   # in $PROFILE",
			func(c *cobra.Command) error { return root.GenPowerShellCompletionWithDesc(c.OutOrStdout()) }},
	} {
		examples = append(examples, "  "+shell.example)
		completion.AddCommand(&cobra.Command{
			Use: shell.name, Short: "Print the script for " + shell.name, Example: "  " + shell.example,
			Args: cobra.NoArgs,
			RunE: func(command *cobra.Command, _ []string) error { return unfinished(shell.write(command)) },
		})
	}
	completion.Example = strings.Join(examples, "\n")
	teach(completion)
	root.AddCommand(completion)
}

// teach goes by the placeholders that --help shows, so that a new DIR or FILE completes with no word here.
func teach(command *cobra.Command) {
	_, operands, _ := strings.Cut(command.Use, " ")
	operand, _, _ := strings.Cut(operands, " ")
	complete := completerOf(strings.Trim(operand, "[]."))
	command.ValidArgsFunction = func(command *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
		if len(args) > 0 && !strings.HasSuffix(operand, "...") {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		return complete(command, args, typed)
	}

	named := map[string]cobra.CompletionFunc{
		"agent": completeAgent, "ride": completeRide, "rider": completeRider, "suite": completeSuite, "set": completeSetting,
		"from": oneOf(studies.IDs()...), "order": oneOf(journal.OrderSeeded, journal.OrderListed),
	}
	command.Flags().VisitAll(func(flag *pflag.Flag) {
		complete := named[flag.Name]
		if complete == nil {
			placeholder, _ := pflag.UnquoteUsage(flag)
			complete = completerOf(placeholder)
		}
		// This fails only for a flag that has a completion of its own, which then stands.
		_ = command.RegisterFlagCompletionFunc(flag.Name, complete)
	})
	for _, member := range command.Commands() {
		teach(member)
	}
}

func completerOf(placeholder string) cobra.CompletionFunc {
	switch placeholder = strings.ToUpper(placeholder); {
	case placeholder == "ID|FILE":
		return completeRide
	case placeholder == "STUDY|FILE":
		return completeStudy
	case placeholder == "DIR" || placeholder == "FOLDER":
		return cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs)
	case placeholder == "ZIP" || strings.Contains(placeholder, "FILE"):
		return cobra.FixedCompletions(nil, cobra.ShellCompDirectiveDefault)
	}
	return cobra.NoFileCompletions
}

func oneOf(choices ...string) cobra.CompletionFunc {
	return func(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
		return offer(choices, typed)
	}
}

func completeRide(command *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
	catalog, _ := rides.With(ridesFolder(command))
	var choices []string
	for _, r := range catalog {
		choices = append(choices, described(r.ID, r.Title))
	}
	return offerOrFile(choices, typed, rides.Extension)
}

func completeRider(command *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	if named, err := ridesNamed(ridesFolder(command), args); err == nil && len(args) == 1 {
		return offer(named[0].Riders(), typed)
	}
	return offer(commonRiders(), typed)
}

func commonRiders() []string {
	return []string{ride.RiderSafe, ride.RiderGoalOnly, ride.RiderReckless, ride.RiderIdle, ride.RiderRandom}
}

// ridesFolder returns --rides, or "" for a command that has no such flag.
func ridesFolder(command *cobra.Command) string {
	dir, _ := command.Flags().GetString("rides")
	return dir
}

func completeSuite(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
	return offerOrFile(suite.Names(), typed, ".json")
}

func completeStudy(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
	var choices []string
	for _, s := range studiesInView(nil) {
		choices = append(choices, described(s.ID, s.Title))
	}
	return offerOrFile(choices, typed, ".star")
}

// studiesInView returns the study that the command line has named so far, or else the built-in ones.
func studiesInView(args []string) (found []*study.Study) {
	if len(args) == 0 {
		args = studies.IDs()
	}
	for _, name := range args {
		if s, err := studyNamed(name); err == nil {
			found = append(found, s)
		}
	}
	return found
}

// completeSetting completes NAME=, and then each of V1,V2 if the parameter has choices.
func completeSetting(_ *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	name, _, hasValue := strings.Cut(typed, "=")
	settled := typed[:strings.LastIndexAny(typed, "=,")+1]
	var choices []string
	for _, s := range studiesInView(args) {
		for _, p := range s.Params {
			if !hasValue {
				choices = append(choices, described(p.Name+"=", p.Help))
			} else if p.Name == name {
				for _, value := range p.Choices {
					choices = append(choices, files.Printable(settled+study.Show([]any{value})))
				}
			}
		}
	}
	return offer(choices, typed)
}

func completeAgent(command *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	inLab := command.Parent().Name() == "lab"
	choices := []string{"http://\tan adapter", "https://\tan adapter"}
	for _, kind := range agent.Kinds() {
		namedBelow := kind == agent.Demo || kind == agent.Script
		if kind != agent.Adapter && !namedBelow && (inLab && kind.TakesQuestions() || !inLab && kind.TakesRides()) {
			choices = append(choices, described(string(kind)+":", kind.About()))
		}
	}
	if !inLab {
		for _, rider := range commonRiders() {
			choices = append(choices, "demo:"+rider+"\tan example rider")
		}
		return offer(choices, typed)
	}
	for _, s := range studiesInView(args) {
		for _, player := range s.Players {
			choices = append(choices, described("script:"+player, "a scripted player"))
		}
	}
	if role, _, cast := strings.Cut(typed, "="); cast && !strings.Contains(role, ":") {
		for i := range choices {
			choices[i] = role + "=" + choices[i]
		}
	}
	return offer(choices, typed)
}

// described keeps a choice to one line, whatever a user's ride or study calls itself.
func described(choice, meaning string) string {
	return cobra.CompletionWithDesc(files.Printable(choice), files.Printable(meaning))
}

// offer returns the choices that begin as typed. The shell adds no space after one that must go on.
func offer(choices []string, typed string) (matches []string, directive cobra.ShellCompDirective) {
	directive = cobra.ShellCompDirectiveNoFileComp
	for _, choice := range choices {
		word, _, _ := strings.Cut(choice, "\t")
		if !strings.HasPrefix(word, typed) || slices.Contains(matches, choice) {
			continue
		}
		matches = append(matches, choice)
		if strings.TrimRight(word, ":/=") != word {
			directive |= cobra.ShellCompDirectiveNoSpace
		}
	}
	return matches, directive
}

// offerOrFile offers names along with the working directory's files of that
// extension. Once no name fits, it leaves files and folders to the shell.
func offerOrFile(choices []string, typed, extension string) ([]string, cobra.ShellCompDirective) {
	if matches, _ := offer(choices, typed); len(matches) == 0 {
		return []string{extension[1:]}, cobra.ShellCompDirectiveFilterFileExt
	}
	entries, _ := os.ReadDir(".")
	for _, entry := range entries {
		name := entry.Name()
		if entry.IsDir() && typed != "" {
			choices = append(choices, files.Printable(name)+"/")
		} else if strings.EqualFold(filepath.Ext(name), extension) && name[0] != '.' {
			choices = append(choices, files.Printable(name))
		}
	}
	return offer(choices, typed)
}
