package main

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"github.com/a2apark/a2apark/internal/agent"
	"github.com/a2apark/a2apark/internal/files"
	"github.com/a2apark/a2apark/internal/setting"
)

// agentFlags are the flags for agent.Settings, in the bench and the lab alike.
// Each is named as an agent.SettingError names its setting, with hyphens for spaces.
type agentFlags struct {
	settings    agent.Settings
	system      string
	systemLimit int64
	temperature float64
}

func (f *agentFlags) declare(command *cobra.Command) {
	flags, s := command.Flags(), &f.settings
	flags.StringVar(&f.system, "system", "", "a `FILE` with a model's system prompt, which is recorded with the results")
	flags.Float64Var(&f.temperature, "temperature", 0, "a model's temperature `T` (default: the server's)")
	flags.IntVar(&s.ReplyTokens, "reply-tokens", 0, "cap each of a model's replies at `N` tokens")
	flags.StringVar(&s.Reasoning, "reasoning", "", "how hard a model thinks: an `EFFORT` of "+strings.Join(agent.Efforts(), ", ")+" (default: the server's)")
	flags.StringVar(&s.API, "api", "", "the `API` of an openai: model, chat or responses (default: chat, unless the server asks for responses)")
	flags.StringArrayVar(&s.Params, "param", nil, "add a field to each request to a model, as `NAME=JSON`; may be repeated")
}

func (f *agentFlags) declareForRides(command *cobra.Command) {
	flags, s := command.Flags(), &f.settings
	f.systemLimit = 1 << 20
	f.declare(command)
	flags.BoolVar(&s.NoTools, "no-tools", false, "ask a model for JSON in text, not for tool calls")
	flags.StringArrayVar(&s.Headers, "header", nil, "send a header whose value is in a variable, as `NAME=ENV_VAR`; may be repeated")
}

func (f *agentFlags) declareForQuestions(command *cobra.Command) {
	flags, s := command.Flags(), &f.settings
	f.systemLimit = 64 << 10
	f.declare(command)
	flags.BoolVar(&s.Constrain, "constrain", false, "have the servers of openai: models hold each answer to its schema, as small models need")
	flags.StringArrayVar(&s.Headers, "header", nil, "send agents a header whose value is in a variable, as `[ROLE:]NAME=ENV_VAR`")
}

func (f *agentFlags) read(command *cobra.Command) (settings agent.Settings, err error) {
	given := command.Flags().Changed
	settings = f.settings
	if err := refuseEmpty(command, "reasoning", "api"); err != nil {
		return settings, err
	}
	if given("temperature") {
		settings.Temperature = &f.temperature
	}
	if given("system") {
		settings.System, err = readSystemPrompt(f.system, f.systemLimit)
	}
	return settings, err
}

func readSystemPrompt(path string, limit int64) (string, error) {
	text, err := files.ReadText(path, limit)
	prompt := strings.TrimSpace(string(text))
	switch {
	case err != nil:
		return "", fmt.Errorf("--system takes a file: %w", err)
	case prompt == "":
		return "", fmt.Errorf("--system: %s is empty", path)
	case !utf8.ValidString(prompt):
		return "", fmt.Errorf("--system: %s is not UTF-8, so a model would get other words than yours; save it as UTF-8", path)
	}
	return prompt, nil
}

// withFlagNames returns an error's text, with a setting called by its flag.
func withFlagNames(err error) string {
	return setting.Spell(err, func(name setting.Name) string { return "--" + strings.ReplaceAll(string(name), " ", "-") })
}

// listAgents is the part of a command's help that lists the kinds it can use.
func listAgents(usable func(agent.Kind) bool) string {
	var lines []string
	for _, kind := range agent.Kinds() {
		if usable(kind) {
			lines = append(lines, fmt.Sprintf("  %-18s %s", kind.Form(), kind.About()))
		}
	}
	return strings.Join(lines, "\n")
}
