package agent

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/a2apark/a2apark/internal/setting"
)

// Settings decide how an agent behaves. They hold no secret, and this is the
// form in which the bench and the lab record them. A new one is a field here
// and a row of rules.
type Settings struct {
	System string `json:"system,omitzero"`
	// PromptVersion is not chosen: RideSettings fills it in.
	PromptVersion int      `json:"promptVersion,omitzero"`
	Temperature   *float64 `json:"temperature,omitzero"`
	// ReplyTokens caps one reply. Zero leaves it to the server, or is
	// DefaultReplyTokens where the API needs a number.
	ReplyTokens int `json:"replyTokens,omitzero"`
	// NoTools asks for actions as JSON in text from the start.
	NoTools bool `json:"noTools,omitzero"`
	// Constrain has the server hold each answer to its Question's Schema.
	Constrain bool `json:"constrain,omitzero"`
	// Reasoning is one of Efforts.
	Reasoning string `json:"reasoning,omitzero"`
	// API is APIChat or APIResponses. Without one it is chat, until the server asks for the other.
	API string `json:"api,omitzero"`
	// Params are further fields of each request to a model. Each is NAME=JSON.
	Params []string `json:"params,omitempty"`
	// OwnTools is an agent that calls tools by itself, and is only talked to.
	OwnTools bool `json:"ownTools,omitzero"`
	// Headers go with every HTTP request. Each is NAME=ENV_VAR, never the value.
	Headers []string `json:"headers,omitempty"`
}

// Efforts lists how hard a model can be asked to reason. Each model takes some of them.
func Efforts() []string { return []string{"none", "minimal", "low", "medium", "high", "xhigh", "max"} }

// A rule says which kinds take a setting, and what is wrong with its value, if anything.
type rule struct {
	setting string
	given   bool
	needs   traits
	wrong   bool
	problem string
}

func (s Settings) rules() []rule {
	t := s.Temperature
	_, badParam := parseParams(s.Params)
	return []rule{
		{setting: "system", given: s.System != "", needs: takesSystem},
		{setting: "temperature", given: t != nil, needs: modelAPI, wrong: t != nil && !(*t >= 0 && *t <= 2), problem: "must be from 0 to 2"},
		{setting: "reply tokens", given: s.ReplyTokens != 0, needs: modelAPI, wrong: s.ReplyTokens < 0, problem: "cannot be negative"},
		{setting: "no tools", given: s.NoTools, needs: modelAPI},
		{setting: "constrain", given: s.Constrain, needs: holdsToSchema},
		{setting: "reasoning", given: s.Reasoning != "", needs: modelAPI, wrong: s.Reasoning != "" && !slices.Contains(Efforts(), s.Reasoning),
			problem: "is one of " + strings.Join(Efforts(), ", ")},
		{setting: "api", given: s.API != "", needs: severalAPIs, wrong: !slices.Contains([]string{"", APIChat, APIResponses}, s.API),
			problem: "is " + APIChat + " or " + APIResponses},
		{setting: "param", given: len(s.Params) > 0, needs: modelAPI, wrong: badParam != nil, problem: fmt.Sprint(badParam)},
		{setting: "tools addr", given: s.OwnTools, needs: talks},
		// A header is not quoted, since it may hold a key given by mistake.
		{setting: "header", given: len(s.Headers) > 0, needs: overHTTP, wrong: slices.ContainsFunc(s.Headers, isMalformedHeader),
			problem: "takes NAME=ENV_VAR, such as Authorization=AGENT_AUTH"},
	}
}

// A SettingError is advice about one setting. A command shows it with its own
// name for that setting in the place of Setting.
type SettingError struct {
	// Setting is in plain words, such as "reply tokens".
	Setting string
	// Problem is the rest of a sentence that begins with the setting.
	Problem string
}

func (e *SettingError) Error() string { return fmt.Sprintf("the setting %q %s", e.Setting, e.Problem) }

// Spelled implements setting.Error.
func (e *SettingError) Spelled(spell func(setting.Name) string) string {
	return spell(setting.Name(e.Setting)) + " " + e.Problem
}

// Check refuses a setting that is out of range, or that an agent of each of
// these kinds would ignore, since a report would claim it all the same.
func (s Settings) Check(kinds ...Kind) error {
	rules := s.rules()
	for _, r := range rules {
		if r.wrong {
			return &SettingError{r.setting, r.problem}
		}
	}
	for _, r := range rules {
		takes := func(kind Kind) bool { return kind.has(r.needs) }
		if r.given && !slices.ContainsFunc(kinds, takes) {
			takers := slices.DeleteFunc(Kinds(), func(kind Kind) bool { return !takes(kind) })
			return &SettingError{r.setting, fmt.Sprintf("means nothing to %s agents; it is for %s agents", listKinds(kinds), listKinds(takers))}
		}
	}
	return nil
}

func listKinds(kinds []Kind) string {
	var names []string
	for _, kind := range slices.Compact(slices.Sorted(slices.Values(kinds))) {
		names = append(names, string(kind))
	}
	return strings.Join(names, ", ")
}

// RideSettings returns the settings that hold on a ride, with defaults filled
// in and secrets masked.
func (a *Agent) RideSettings() Settings {
	settings := a.options.Settings
	if a.spec.Kind.has(takesSystem) && !settings.OwnTools {
		settings.System = cmp.Or(settings.System, DefaultSystem)
	}
	settings.System = a.Hide(settings.System)
	if a.spec.Kind.has(promptedByUs) && !settings.OwnTools {
		settings.PromptVersion = PromptVersion
	}
	settings.Params = nil
	for _, param := range a.options.Params {
		settings.Params = append(settings.Params, a.Hide(param))
	}
	return settings
}

func isMalformedHeader(pair string) bool {
	name, _, ok := strings.Cut(pair, "=")
	return !ok || !httpguts.ValidHeaderFieldName(name)
}

// HeaderValues looks the headers' values up. A variable that is not set is not
// quoted, since it may be a key given by mistake.
func (o Options) HeaderValues() (http.Header, error) {
	headers := http.Header{}
	for _, pair := range o.Headers {
		name, variable, _ := strings.Cut(pair, "=")
		value := o.getenv(variable)
		switch {
		case value == "":
			return nil, &SettingError{"header", name + ": what follows = must name an environment variable that holds the value, and no such variable is set"}
		case !httpguts.ValidHeaderFieldValue(value):
			return nil, &SettingError{"header", fmt.Sprintf("%s: the value of %s has a line break or control character", name, variable)}
		}
		headers.Add(name, value)
	}
	return headers, nil
}

func (o Options) getenv(name string) string {
	value := ""
	for _, entry := range o.Environ {
		if rest, ok := strings.CutPrefix(entry, name+"="); ok {
			value = rest
		}
	}
	return strings.TrimSpace(value)
}
