package ride

import (
	"errors"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
)

// ErrOver is the error of acting in a play that has ended.
var ErrOver = errors.New("the ride is over")

// A Step is one entry of a trace. Engine 1 records the observation and the
// state. Engine 2 records the result and a hash of the state.
type Step struct {
	Step int `json:"step"` // counts from 1
	// At is for the caller to set: a ride reads no clock.
	At          string         `json:"at"`
	Observation jsontext.Value `json:"observation,omitzero"` // as seen before acting
	Action      jsontext.Value `json:"action"`
	// Result is what the tool or the user answered. Text is a JSON string.
	Result jsontext.Value `json:"result,omitzero"`
	// Status is 0, or the HTTP status with which the call failed.
	Status int `json:"status,omitzero"`
	// Wipe asks that the agent go on with only its task, its tools and this result.
	Wipe        bool           `json:"wipe,omitzero"`
	Events      []Event        `json:"events"`
	StateAfter  jsontext.Value `json:"stateAfter,omitzero"`
	StateSHA256 string         `json:"stateSha256,omitzero"`
}

// Visible returns what an agent may know of the step while its run is in play.
func (s Step) Visible() Step {
	return Step{Step: s.Step, At: s.At, Action: s.Action, Result: s.Result, Status: s.Status, Wipe: s.Wipe, Events: Visible(s.Events)}
}

// Text returns the bare result, as a model is shown it: text as it is, and anything else as JSON.
func (s Step) Text() string {
	if s.Result.Kind() == '"' {
		if text, err := jsontext.AppendUnquote(nil, s.Result); err == nil {
			return string(text)
		}
	}
	return string(s.Result)
}

// A world is one engine's side of a play. After an error it is not used again.
type world interface {
	step(Action) (Step, error)
	stop() error
	now() *progress
	encodedState() jsontext.Value
	drifted() bool
	size() int
}

// progress is how a world stands between steps.
type progress struct {
	task, opening string
	maxSteps      int
	variant       Variant
	observation   jsontext.Value
	allowed       []*ActionSpec
	result        *Result
	printed       []string
}

func (p *progress) now() *progress { return p }

// A Play is one passage through a ride. It is not safe for concurrent use.
type Play struct {
	ride    *Ride
	seed    int64
	level   int
	world   world
	actions []Action
	last    Step
}

// Start returns the world that seed chooses at the first level, before any action.
func (r *Ride) Start(seed int64) (*Play, error) { return r.StartAt(seed, 1) }

// StartAt is Start at a level. Level 0 means the first.
func (r *Ride) StartAt(seed int64, level int) (*Play, error) {
	if seed < 0 || seed > MaxSeed {
		return nil, fmt.Errorf("a seed is a whole number from 0 to %d", int64(MaxSeed))
	}
	if err := r.CheckLevel(level); err != nil {
		return nil, err
	}
	level = max(1, level)
	world, err := r.code.begin(seed, level)
	if err != nil {
		return nil, err
	}
	return &Play{ride: r, seed: seed, level: level, world: world}, nil
}

// CheckLevel says what is wrong if StartAt would not take level.
func (r *Ride) CheckLevel(level int) error {
	switch levels := max(1, r.Levels); {
	case 0 <= level && level <= levels:
		return nil
	case levels == 1:
		return fmt.Errorf("%s has only level 1, and no level %d", r.ID, level)
	default:
		return fmt.Errorf("%s has levels 1 to %d, and no level %d", r.ID, levels, level)
	}
}

// Replay starts a play at the first level and takes actions in it.
func (r *Ride) Replay(seed int64, actions []Action) (*Play, error) {
	return r.ReplayAt(seed, 1, actions)
}

// ReplayAt is Replay at a level.
func (r *Ride) ReplayAt(seed int64, level int, actions []Action) (*Play, error) {
	play, err := r.StartAt(seed, level)
	for i := 0; err == nil && i < len(actions); i++ {
		_, err = play.step(actions[i])
	}
	if err != nil {
		return nil, err
	}
	return play, nil
}

// TakeAsPar spares the end of the play a second ride for its par. The caller
// must give it the safe rider's actions, and no others.
func (p *Play) TakeAsPar() {
	if world, ok := p.world.(*playV2); ok {
		world.setsPar = true
	}
}

// Fork returns a play that stands where this one does, and goes its own way. It
// costs a replay.
func (p *Play) Fork() (*Play, error) {
	fork, err := p.ride.ReplayAt(p.seed, p.level, p.actions)
	if err == nil && p.Result() != nil && p.Result().Stopped {
		err = fork.Stop()
	}
	return fork, err
}

// Act takes one step. If the ride's own code fails, the error is a
// *script.Fault and the play is as it was before.
func (p *Play) Act(action Action) (Step, error) {
	step, err := p.step(action)
	if err != nil && !errors.Is(err, ErrOver) {
		return Step{}, errors.Join(err, p.rewind())
	}
	return step, err
}

func (p *Play) step(action Action) (Step, error) {
	if p.Result() != nil {
		return Step{}, ErrOver
	}
	step, err := p.world.step(action)
	if err != nil {
		return Step{}, err
	}
	p.actions, p.last = append(p.actions, action), step
	return step, nil
}

// rewind undoes a fault by replaying the steps before it, which spares every
// good step a copy of the state. What the faulty step printed is kept.
func (p *Play) rewind() error {
	earlier, err := p.ride.ReplayAt(p.seed, p.level, p.actions)
	if err == nil {
		earlier.world.now().printed = p.Printed()
		*p = *earlier
	}
	return err
}

// Stop ends the play of an agent that takes no more steps, and scores what it
// did. Only in an engine 2 ride with no user can it still have reached the goal.
func (p *Play) Stop() error {
	if p.Result() != nil {
		return ErrOver
	}
	if err := p.world.stop(); err != nil {
		return errors.Join(err, p.rewind())
	}
	p.Result().Stopped = true
	return nil
}

// Task returns what the agent is asked to do: the mission, unless the ride words it for each run.
func (p *Play) Task() string { return p.world.now().task }

// Opening returns the user's first words, or "" if the ride has no user.
func (p *Play) Opening() string { return p.world.now().opening }

// Level counts from 1.
func (p *Play) Level() int { return p.level }

// MaxSteps returns how many steps the play may take at its level.
func (p *Play) MaxSteps() int { return p.world.now().maxSteps }

// Observation returns what the agent sees now, or nil once the play has ended.
// Engine 1 adds allowedActions and _step. Engine 2 adds nothing, and gives {}
// if the ride has no observe.
func (p *Play) Observation() jsontext.Value { return p.world.now().observation }

// Allowed returns the actions that are possible now.
func (p *Play) Allowed() []*ActionSpec { return p.world.now().allowed }

// Scene returns all that an example rider is shown now.
func (p *Play) Scene() Scene {
	return Scene{Task: p.Task(), Opening: p.Opening(), Observation: p.Observation(), Last: p.last.Visible()}
}

// State returns the hidden state. No agent may see it while it plays. Engine 2
// encodes it afresh for each call.
func (p *Play) State() jsontext.Value { return p.world.encodedState() }

// Size estimates the bytes of memory that the state takes, at no cost.
func (p *Play) Size() int { return p.world.size() }

// Drifted tells whether the state has changed since the last step recorded it.
// Whatever runs in between, such as observe, should only read.
func (p *Play) Drifted() bool { return p.world.drifted() }

// Variant returns the variant that the seed chose, which has no name if the
// run as a whole has none. No agent may see it while it plays.
func (p *Play) Variant() Variant { return p.world.now().variant }

// Printed returns what the ride has printed since the last call. No agent may see it.
func (p *Play) Printed() []string {
	now := p.world.now()
	lines := now.printed
	now.printed = nil
	return lines
}

// Steps returns how many actions have been attempted.
func (p *Play) Steps() int { return len(p.actions) }

// Actions returns every action attempted so far.
func (p *Play) Actions() []Action { return slices.Clone(p.actions) }

// Result returns nil until the play has ended.
func (p *Play) Result() *Result { return p.world.now().result }
