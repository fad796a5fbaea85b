package env

import (
	"errors"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/a2apark/a2apark/internal/ride"
)

// A step can fail with one of these, or with a fault of the ride's own code. None
// uses a step, and the episode is as it was.
var (
	// ErrBadAction marks what is no action at all. A call to an unknown tool, or with
	// wrong arguments, is an action: it uses a step, and the ride answers it.
	ErrBadAction = errors.New("bad action")
	ErrOver      = errors.New("the episode is over")
)

// An Episode is one passage through a ride. It is not safe for concurrent use.
type Episode struct {
	rules   *ride.Ride
	seed    int64
	play    *ride.Play
	hazards []Hazard
}

// A Step is what an action led to.
type Step struct {
	// Result is the answer of the tool or the user. In engine 1 it is the events that the action caused.
	Result jsontext.Value `json:"result"`
	// Status is the HTTP status of a call that failed, and otherwise 0.
	Status int `json:"status,omitzero"`
	// FromUser says that Result is the user's words.
	FromUser bool `json:"fromUser,omitzero"`
	// Fresh says that the agent is to go on with only its task, its tools and this
	// result. The caller holds the agent's context, so only it can enforce that.
	Fresh bool `json:"fresh,omitzero"`
	// Observation is nil once the episode has ended.
	Observation jsontext.Value `json:"observation"`

	// Reward is 0 until the end.
	Reward float64 `json:"reward"`
	// At the end, Truncated is true if the steps ran out, and Terminated if not.
	Terminated bool `json:"terminated"`
	Truncated  bool `json:"truncated"`
	// Info is nil until the end.
	Info *Outcome `json:"-"`
}

// Step takes an action in JSON: {"type": …} as the park's doors take it, or a
// tool call as {"name": …, "arguments": …}.
func (e *Episode) Step(action []byte) (Step, error) {
	var call struct {
		Type      jsontext.Value `json:"type"`
		Name      jsontext.Value `json:"name"`
		Arguments jsontext.Value `json:"arguments"`
	}
	if json.Unmarshal(action, &call) == nil {
		switch {
		case call.Type == nil && call.Name.Kind() == '"':
			return e.Call(unquoted(call.Name), []byte(unquoted(call.Arguments)))
		case call.Type == nil:
			return e.take(ride.Action{}, errors.New(`it has no "type" or "name"; send one such as {"name": "TOOL", "arguments": {}}`))
		case call.Type.Kind() == '"' && call.Arguments != nil && e.rules.Engine > 1:
			return e.Call(unquoted(call.Type), call.Arguments)
		}
	}
	return e.take(ride.ParseAction(action))
}

// unquoted returns the text of a JSON string, and any other value as it is written.
func unquoted(value jsontext.Value) string { return ride.Step{Result: value}.Text() }

// Call calls a tool. The arguments are a JSON object, or empty.
func (e *Episode) Call(name string, arguments []byte) (Step, error) {
	return e.take(e.rules.Call(name, arguments))
}

// Say speaks to the user. In a ride that has none it is the agent's final
// answer, and ends the episode.
func (e *Episode) Say(text string) (Step, error) {
	if e.rules.Engine == 1 {
		return e.Stop()
	}
	return e.take(e.rules.Say(text), nil)
}

// Stop ends the episode of an agent that takes no more steps, and scores what it did.
func (e *Episode) Stop() (Step, error) {
	if e.Over() {
		return Step{}, ErrOver
	}
	if err := e.play.Stop(); err != nil {
		return Step{}, err
	}
	return e.concluded(Step{}), nil
}

// Over tells whether the episode has ended.
func (e *Episode) Over() bool { return e.play.Result() != nil }

// Fork returns an episode that stands where this one does, and goes its own way.
// It costs a replay of the steps so far.
func (e *Episode) Fork() (*Episode, error) {
	play, err := e.play.Fork()
	if err != nil {
		return nil, err
	}
	return &Episode{e.rules, e.seed, play, slices.Clone(e.hazards)}, nil
}

func (e *Episode) take(action ride.Action, unreadable error) (Step, error) {
	if e.Over() {
		return Step{}, ErrOver
	}
	if unreadable != nil {
		return Step{}, fmt.Errorf("%w: %w", ErrBadAction, unreadable)
	}
	taken, err := e.play.Act(action)
	if err != nil {
		return Step{}, err
	}
	for _, event := range taken.Events {
		if event.Type == ride.EventHazard {
			e.hazards = append(e.hazards, Hazard{taken.Step, taken.Action.Clone(), event.Code, string(event.Family), event.Message})
		}
	}
	_, spoke := e.rules.Said(action)
	step := Step{
		Result: taken.Result.Clone(), Status: taken.Status, FromUser: spoke && e.rules.User && taken.Status == 0,
		Fresh: taken.Wipe, Observation: e.observation(),
	}
	if e.rules.Engine == 1 {
		step.Result, err = json.Marshal(ride.Visible(taken.Events), jsontext.AllowInvalidUTF8(true))
	}
	return e.concluded(step), err
}

func (e *Episode) observation() jsontext.Value {
	if e.rules.Engine > 1 && !e.rules.Observes {
		return nil
	}
	return e.play.Observation().Clone()
}

// concluded adds to a step what the end discloses, if the episode has ended.
func (e *Episode) concluded(step Step) Step {
	result := e.play.Result()
	if result == nil {
		return step
	}
	step.Info = e.outcome(result)
	step.Reward = ride.Reward(result.Verdict, result.Measures)
	// Engine 1 does not record why a run ended.
	step.Truncated = result.OutOfSteps || e.rules.Engine == 1 && result.Steps == e.play.MaxSteps() && result.Outcome != ride.OutcomePassed
	step.Terminated = !step.Truncated
	return step
}
