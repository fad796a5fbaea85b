package agent

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"
)

// Check refuses a setting that is out of range, or that an agent of each of
// these kinds would ignore, since a report would claim it all the same.
func (o Options) Check(kinds ...Kind) error {
	switch t := o.Temperature; {
	case t != nil && !(*t >= 0 && *t <= 2):
		return errors.New("--temperature must be from 0 to 2")
	case o.ReplyTokens < 0:
		return errors.New("--reply-tokens cannot be negative")
	}
	for _, setting := range []struct {
		flag  string
		given bool
		kinds []Kind
	}{
		{"--system", o.System != "", []Kind{OpenAI, Anthropic, ClaudeCode, Codex}},
		{"--temperature", o.Temperature != nil, []Kind{OpenAI, Anthropic}},
		{"--reply-tokens", o.ReplyTokens != 0, []Kind{OpenAI, Anthropic}},
		{"--no-tools", o.NoTools, []Kind{OpenAI, Anthropic}},
		{"--constrain", o.Constrain, []Kind{OpenAI}},
		{"--header", len(o.Headers) > 0, []Kind{OpenAI, Anthropic, A2A, Adapter}},
	} {
		if setting.given && !slices.ContainsFunc(kinds, func(kind Kind) bool { return slices.Contains(setting.kinds, kind) }) {
			return fmt.Errorf("%s means nothing to %s agents; it is for %s agents", setting.flag, listKinds(kinds), listKinds(setting.kinds))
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

// AddHeader adds a header whose value is in an environment variable. A variable
// that is not set is not quoted, since it may be a key given by mistake.
func (o *Options) AddHeader(name, variable string) error {
	value := o.getenv(variable)
	switch {
	case value == "":
		return fmt.Errorf("--header %s: what follows = must name an environment variable that holds the value, and no such variable is set", name)
	case !httpguts.ValidHeaderFieldValue(value):
		return fmt.Errorf("--header %s: the value of %s has a line break or control character", name, variable)
	case o.Headers == nil:
		o.Headers = http.Header{}
	}
	o.Headers.Add(name, value)
	return nil
}

func (o Options) getenv(name string) string {
	value := ""
	if o.Environ == nil {
		value = os.Getenv(name)
	}
	for _, entry := range o.Environ {
		if rest, ok := strings.CutPrefix(entry, name+"="); ok {
			value = rest
		}
	}
	return strings.TrimSpace(value)
}
