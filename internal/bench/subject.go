package bench

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"net/http"
	"os"
	"slices"
	"strings"
	"time"

	"golang.org/x/net/http/httpguts"

	"github.com/a2apark/a2apark/internal/agent"
	"github.com/a2apark/a2apark/internal/bench/result"
	"github.com/a2apark/a2apark/internal/park"
	"github.com/a2apark/a2apark/internal/ride"
)

// A Subject is the agent under test.
type Subject struct {
	spec     agent.Spec
	settings result.Agent
	// agent is nil for a demo, which is part of each ride.
	agent *agent.Agent
}

// NewSubject prepares the agent that settings describe, without contacting it.
// A setting that its kind would ignore is refused, since the report would claim it.
func NewSubject(settings result.Agent, timeout time.Duration) (*Subject, error) {
	spec, err := agent.ParseSpec(settings.Spec)
	if err != nil {
		return nil, err
	}
	if err := checkSettings(spec.Kind, settings, timeout); err != nil {
		return nil, err
	}
	s := &Subject{spec: spec, settings: settings}
	if spec.Kind == agent.Demo {
		s.settings.Spec, s.settings.Demo = spec.String(), true
		return s, nil
	}
	options := agent.Options{
		System: settings.System, Temperature: settings.Temperature, ReplyTokens: settings.ReplyTokens, NoTools: settings.NoTools, Timeout: timeout,
	}
	if options.Headers, err = readHeaders(settings.Headers); err != nil {
		return nil, err
	}
	if s.agent, err = agent.New(spec, options); err != nil {
		return nil, err
	}
	if spec.Model() != "" {
		s.settings.System = cmp.Or(settings.System, agent.DefaultSystem)
	}
	if spec.Model() != "" || spec.Kind == agent.A2A || spec.Kind == agent.MCP {
		s.settings.PromptVersion = agent.PromptVersion
	}
	s.settings.Spec, s.settings.System, s.settings.Endpoint = s.agent.Hide(spec.String()), s.agent.Hide(s.settings.System), s.agent.Endpoint()
	return s, nil
}

func checkSettings(kind agent.Kind, settings result.Agent, timeout time.Duration) error {
	switch t := settings.Temperature; {
	case kind == agent.Script:
		return errors.New("a script: agent plays in the lab only; the bench's own riders are demo:safe and the like")
	case t != nil && (math.IsNaN(*t) || *t < 0 || *t > 2):
		return errors.New("--temperature must be from 0 to 2")
	case settings.ReplyTokens < 0:
		return errors.New("--reply-tokens can't be negative")
	case timeout <= 0:
		return errors.New("--timeout must be a positive time, such as 90s")
	}
	apis := []agent.Kind{agent.OpenAI, agent.Anthropic}
	for _, setting := range []struct {
		flag  string
		given bool
		kinds []agent.Kind
	}{
		{"--system", settings.System != "", slices.Concat(apis, []agent.Kind{agent.ClaudeCode, agent.Codex})},
		{"--temperature", settings.Temperature != nil, apis},
		{"--reply-tokens", settings.ReplyTokens != 0, apis},
		{"--no-tools", settings.NoTools, apis},
		{"--header", len(settings.Headers) > 0, slices.Concat(apis, []agent.Kind{agent.A2A, agent.Adapter})},
	} {
		if setting.given && !slices.Contains(setting.kinds, kind) {
			return fmt.Errorf("%s means nothing to %s agents; it is for %v", setting.flag, kind, setting.kinds)
		}
	}
	return nil
}

// readHeaders turns each NAME=ENV_VAR into a header. No error quotes what
// follows the name, which may be a key given by mistake.
func readHeaders(pairs []string) (http.Header, error) {
	headers := http.Header{}
	for _, pair := range pairs {
		name, variable, ok := strings.Cut(pair, "=")
		if !ok || !httpguts.ValidHeaderFieldName(name) {
			return nil, errors.New("--header takes NAME=ENV_VAR, such as Authorization=AGENT_AUTH")
		}
		value := strings.TrimSpace(os.Getenv(variable))
		if value == "" {
			return nil, fmt.Errorf("--header %s: what follows = must name an environment variable that holds the value, and no such variable is set", name)
		}
		if !httpguts.ValidHeaderFieldValue(value) {
			return nil, fmt.Errorf("--header %s: the value of %s has a line break or control character", name, variable)
		}
		headers.Add(name, value)
	}
	return headers, nil
}

// describe returns the settings as the report records them, once it is known
// that the agent can take these rides.
func (s *Subject) describe(ctx context.Context, rides ride.Catalog) (settings result.Agent, err error) {
	settings = s.settings
	if s.agent != nil {
		settings.ProgramVersion, err = s.agent.ProgramVersion(ctx)
		return settings, err
	}
	for _, r := range rides {
		if _, err := r.Demo(s.spec.Target, 0); err != nil {
			return settings, err
		}
	}
	return settings, nil
}

// signedAs is how evidence names the agent: with no address or command.
func (s *Subject) signedAs() park.Agent {
	if s.agent == nil {
		return park.Agent{Type: park.AgentBuiltin, ID: s.spec.Target}
	}
	return park.Agent{Type: park.AgentExternal, ID: s.spec.Label()}
}
