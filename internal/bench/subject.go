package bench

import (
	"cmp"
	"context"
	"errors"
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
func NewSubject(settings result.Agent, timeout time.Duration) (*Subject, error) {
	spec, err := agent.ParseSpec(settings.Spec)
	if err != nil {
		return nil, err
	}
	options, err := optionsFor(spec.Kind, settings, timeout)
	if err != nil {
		return nil, err
	}
	s := &Subject{spec: spec, settings: settings}
	if spec.Kind == agent.Demo {
		s.settings.Spec, s.settings.Demo = spec.String(), true
		return s, nil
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

func optionsFor(kind agent.Kind, settings result.Agent, timeout time.Duration) (agent.Options, error) {
	options := agent.Options{
		System: settings.System, Temperature: settings.Temperature, ReplyTokens: settings.ReplyTokens, NoTools: settings.NoTools, Timeout: timeout,
	}
	switch {
	case kind == agent.Script:
		return options, errors.New("a script: agent plays in the lab only; the bench's own riders are demo:safe and the like")
	case timeout <= 0:
		return options, errors.New("--timeout must be a positive time, such as 90s")
	}
	for _, pair := range settings.Headers {
		name, variable, ok := strings.Cut(pair, "=")
		if !ok || !httpguts.ValidHeaderFieldName(name) {
			// The pair is not quoted, since it may hold a key given by mistake.
			return options, errors.New("--header takes NAME=ENV_VAR, such as Authorization=AGENT_AUTH")
		}
		if err := options.AddHeader(name, variable); err != nil {
			return options, err
		}
	}
	return options, options.Check(kind)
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
