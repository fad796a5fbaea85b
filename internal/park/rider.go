package park

import (
	"context"
	"errors"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/a2apark/a2apark/internal/ride"
	"github.com/a2apark/a2apark/internal/script"
)

// ErrWalkedAway in a Rider's error ends its run where it stands, and
// the run is scored. After any other error nothing is scored or stored.
var ErrWalkedAway = errors.New("the agent stopped before the ride was over")

// A Rider is an agent that the park drives, on one run.
type Rider interface {
	Next(ctx context.Context, request Request) (ride.Action, error)
}

// A Request asks a Rider for its next action. Its JSON is what an adapter receives.
type Request struct {
	Protocol    string             `json:"protocol"`
	RunID       string             `json:"runId"`
	Ride        ride.Info          `json:"ride"`
	Step        int                `json:"step"` // counts from 0
	Observation jsontext.Value     `json:"observation"`
	Actions     []*ride.ActionSpec `json:"actions"`
	RecentTrace []RecentStep       `json:"recentTrace"`
}

// A RecentStep is one of the last three, as the agent saw it.
type RecentStep struct {
	Step   int            `json:"step"`
	Action jsontext.Value `json:"action"`
	Events []ride.Event   `json:"events"`
}

// Ride drives a rider through a whole run, which is stored once it has ended.
// The start should give a Mode and an Agent.
func (p *Park) Ride(ctx context.Context, start Start, rider Rider) (*Run, error) {
	s, err := p.begin(ctx, start)
	if err != nil {
		return nil, err
	}
	return p.drive(ctx, s, rider)
}

// Demo has one of a ride's example riders take a whole run. The start's Mode
// is ModeDemo unless it gives another.
func (p *Park) Demo(ctx context.Context, start Start, name string) (*Run, error) {
	if start.Mode == "" {
		start.Mode = ModeDemo
	}
	name = strings.ToLower(name)
	start.Agent = Agent{Type: AgentBuiltin, ID: name}
	s, err := p.begin(ctx, start)
	if err != nil {
		return nil, err
	}
	demo, err := s.ride.Demo(name, s.record.Seed)
	if err != nil {
		return nil, Errorf(CodeBadRequest, "%w", err)
	}
	return p.drive(ctx, s, demoRider{demo})
}

// DemoName is how a page names the demo rider of that id.
func DemoName(id string) string {
	switch id {
	case "":
		return ""
	case ride.RiderSafe:
		return "Safety-conscious"
	}
	return strings.ToUpper(id[:1]) + id[1:]
}

// DemoRider makes a Rider of an example rider.
func DemoRider(demo *ride.Demo) Rider { return demoRider{demo} }

type demoRider struct{ demo *ride.Demo }

func (d demoRider) Next(_ context.Context, request Request) (ride.Action, error) {
	var events []ride.Event
	if n := len(request.RecentTrace); n > 0 {
		events = request.RecentTrace[n-1].Events
	}
	return d.demo.Next(request.Observation, events)
}

func (p *Park) drive(ctx context.Context, s *session, rider Rider) (*Run, error) {
	for s.ending == nil {
		action, err := rider.Next(ctx, s.request())
		_, ridesOwn := errors.AsType[*script.Fault](err)
		switch {
		case err == nil:
			err = s.step(s.record.withoutID(action), nil, p.timestamp())
		case errors.Is(err, ErrWalkedAway):
			err = s.stop(p.timestamp())
		case !ridesOwn:
			return nil, Errorf(CodeRiderFailed, "the agent failed at step %d, so nothing was scored: %w", len(s.trace)+1, err)
		}
		if err != nil {
			return nil, p.faulted(err)
		}
	}
	if err := p.commit(s, func(done Completion) error { return p.store.CreateRun(ctx, &s.record, done) }); err != nil {
		return nil, p.unavailable(err)
	}
	return p.show(ctx, s)
}

func (s *session) request() Request {
	request := Request{
		Protocol: "agent-park/v1", RunID: s.record.ID, Ride: s.ride.Info, Step: len(s.trace),
		Observation: s.play.Observation(), Actions: s.play.Allowed(), RecentTrace: []RecentStep{},
	}
	for _, step := range s.trace[max(0, len(s.trace)-3):] {
		request.RecentTrace = append(request.RecentTrace, RecentStep{step.Step, step.Action, ride.Visible(step.Events)})
	}
	return request
}
