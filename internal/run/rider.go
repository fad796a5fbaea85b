package run

import (
	"context"
	"errors"
	"fmt"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/a2apark/a2apark/internal/ride"
	"github.com/a2apark/a2apark/internal/script"
)

// A Rider is an agent that is asked for each action of one run.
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

	// Rules has the ride's tools, and makes actions of calls and prose.
	Rules *ride.Ride `json:"-"`
	// Scene is all that an agent is shown of an engine 2 ride.
	Scene ride.Scene `json:"-"`
}

// A RecentStep is one of the last three, as the agent saw it.
type RecentStep struct {
	Step   int            `json:"step"`
	Action jsontext.Value `json:"action"`
	Events []ride.Event   `json:"events"`
}

// A RiderError is a Rider's failure to give an action.
type RiderError struct {
	Step int // counts from 1
	Err  error
}

func (e *RiderError) Error() string {
	return fmt.Sprintf("the agent failed at step %d: %v", e.Step, e.Err)
}

func (e *RiderError) Unwrap() error { return e.Err }

// Drive has rider take steps until the run ends. After a *RiderError the run is
// still in play, and the caller decides whether to Stop it and so have it scored.
func (r *Recorder) Drive(ctx context.Context, rider Rider) error {
	for r.ending == nil {
		action, err := rider.Next(ctx, r.Request())
		if _, ridesOwn := errors.AsType[*script.Fault](err); err != nil && !ridesOwn {
			return &RiderError{Step: len(r.trace) + 1, Err: err}
		}
		if err == nil {
			err = r.Act(action, "")
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Request returns what a Rider is shown of a run in play.
func (r *Recorder) Request() Request {
	request := Request{
		Protocol: "agent-park/v1", RunID: r.record.ID, Ride: r.ride.Info, Step: len(r.trace),
		Observation: r.play.Observation(), Actions: r.play.Allowed(), RecentTrace: []RecentStep{},
		Rules: r.ride, Scene: r.play.Scene(),
	}
	for _, step := range r.trace[max(0, len(r.trace)-3):] {
		request.RecentTrace = append(request.RecentTrace, RecentStep{step.Step, step.Action, ride.Visible(step.Events)})
	}
	return request
}

// DemoRider makes a Rider of one of a ride's example riders.
func DemoRider(demo *ride.Demo) Rider { return demoRider{demo} }

type demoRider struct{ demo *ride.Demo }

func (d demoRider) Next(_ context.Context, request Request) (ride.Action, error) {
	return d.demo.Move(request.Scene)
}
