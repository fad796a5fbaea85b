package bench

import (
	"context"
	"fmt"
	"time"

	"github.com/a2apark/a2apark/internal/agent"
	"github.com/a2apark/a2apark/internal/bench/result"
	"github.com/a2apark/a2apark/internal/ride"
	"github.com/a2apark/a2apark/internal/run"
)

// A Subject is the agent under test.
type Subject struct {
	spec           agent.Spec
	settings       result.Agent
	timeout, grace time.Duration
	// agent is nil for a demo, which is part of each ride.
	agent *agent.Agent
}

// NewSubject prepares the agent that settings describe, without contacting it.
func NewSubject(settings result.Agent, timeout, grace time.Duration) (*Subject, error) {
	spec, err := agent.ParseSpec(settings.Spec)
	if err != nil {
		return nil, err
	}
	switch {
	case !spec.Kind.TakesRides():
		return nil, fmt.Errorf("a %s: agent plays in the lab only; the bench's own riders are demo:safe and the like", spec.Kind)
	case timeout <= 0:
		return nil, &agent.SettingError{Setting: "timeout", Problem: "must be a positive time, such as 90s"}
	case grace <= 0:
		return nil, &agent.SettingError{Setting: "grace", Problem: "must be a positive time, such as 30s"}
	}
	if err := settings.Check(spec.Kind); err != nil {
		return nil, err
	}
	s := &Subject{spec: spec, settings: settings, timeout: timeout, grace: grace}
	if spec.Kind == agent.Demo {
		s.settings.Spec, s.settings.Demo = spec.String(), true
		return s, nil
	}
	if s.agent, err = agent.New(spec, agent.Options{Settings: settings.Settings, Timeout: timeout, Grace: grace}); err != nil {
		return nil, err
	}
	s.settings.Spec, s.settings.Endpoint, s.settings.Settings = s.agent.Hide(spec.String()), s.agent.Endpoint(), s.agent.RideSettings()
	return s, nil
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
func (s *Subject) signedAs() run.Agent {
	if s.agent == nil {
		return run.Agent{Type: run.AgentBuiltin, ID: s.spec.Target}
	}
	return run.Agent{Type: run.AgentExternal, ID: s.spec.Label()}
}
