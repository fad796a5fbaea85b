package ride

import (
	"bytes"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"go.starlark.net/starlark"

	"github.com/a2apark/a2apark/internal/script"
)

const maxValueBytes = 4 << 20

// playV1 is the world of an engine 1 ride.
type playV1 struct {
	progress
	ride      *rideV1
	state     *script.Record
	stateJSON jsontext.Value
	turns     []turn
}

func (r *rideV1) begin(seed int64, _ int) (world, error) {
	runner := script.NewRunner(nil, script.DefaultSteps)
	value, err := runner.Call(r.start, starlark.Tuple{script.NewRandom(r.ID, seed)}, nil)
	if err != nil {
		return nil, err
	}
	state, ok := value.(*script.Record)
	if !ok {
		return nil, script.Blame(r.start, "start must return record(variant = ..., ...), not a %s", value.Type())
	}
	name, _ := state.Field("variant").(starlark.String)
	chosen := slices.IndexFunc(r.Variants, func(v Variant) bool { return v.Name == string(name) })
	if chosen < 0 {
		return nil, script.Blame(r.start, "the state's variant must name one of the ride's variants, and is %v", state.Field("variant"))
	}
	play := &playV1{ride: r, state: state, progress: progress{variant: r.Variants[chosen], task: r.Mission, maxSteps: r.MaxSteps}}
	if err := play.snapshot(r.start); err != nil {
		return nil, err
	}
	return play, play.look(runner)
}

func (p *playV1) step(action Action) (Step, error) {
	if max(len(action.text), len(action.canonical)) > MaxActionBytes {
		return Step{}, ErrActionTooLarge
	}
	step := Step{Step: len(p.turns) + 1, Observation: p.observation, Action: action.text}
	t := turn{hazards: p.ride.Hazards, action: action, spec: p.ride.Action(action.Type()), events: []Event{}}
	if err := p.apply(&t); err != nil {
		return Step{}, err
	}
	p.turns = append(p.turns, t)

	runner := script.NewRunner(nil, script.DefaultSteps)
	reached, err := runner.Call(p.ride.goal, starlark.Tuple{p.state}, nil)
	if err != nil {
		return Step{}, err
	}
	blamed := p.ride.start
	if t.spec != nil {
		blamed = t.spec.do
	}
	if err := p.snapshot(blamed); err != nil {
		return Step{}, err
	}
	step.Events, step.StateAfter = t.events, p.stateJSON
	if bool(reached.Truth()) || t.ended || len(p.turns) == p.ride.MaxSteps {
		return step, p.finish(runner, bool(reached.Truth()))
	}
	return step, p.look(runner)
}

// apply runs the ride's code for one attempt: before, the action if it is well
// formed, and after.
func (p *playV1) apply(t *turn) error {
	complaint := p.checkType(t)
	if complaint == "" {
		t.values, complaint = t.spec.bind(t.action)
	}
	runner := script.NewRunner(t, script.DefaultSteps)
	if p.ride.before != nil {
		attempt := script.NewRecord([]string{"type", "valid", "args", "text"}, []starlark.Value{
			starlark.String(t.action.Type()), starlark.Bool(complaint == ""), t.action.fields, starlark.String(t.action.canonical),
		})
		if _, err := runner.Call(p.ride.before, starlark.Tuple{p.state, attempt}, nil); err != nil {
			return err
		}
	}
	var err error
	if complaint != "" {
		err = t.refuse(complaint)
	} else {
		_, err = runner.Call(t.spec.do, append(starlark.Tuple{p.state}, t.values...), nil)
	}
	if err == nil && p.ride.after != nil {
		_, err = runner.Call(p.ride.after, starlark.Tuple{p.state}, nil)
	}
	return err
}

func (p *playV1) checkType(t *turn) (complaint string) {
	if slices.Contains(p.allowed, t.spec) {
		return ""
	}
	switch given := t.action.fields.Field("type"); {
	case given == nil:
		complaint = `The action has no "type".`
	case t.spec == nil:
		complaint = "There is no action " + excerpt(given) + "."
	default:
		complaint = t.spec.Type + " is not possible now."
	}
	types := make([]string, len(p.allowed))
	for i, spec := range p.allowed {
		types[i] = spec.Type
	}
	return complaint + ` Set "type" to one of ` + strings.Join(types, ", ") + "."
}

// snapshot encodes the state, which blamed was the last to change.
func (p *playV1) snapshot(blamed *starlark.Function) (err error) {
	p.stateJSON, err = script.AppendJSON(make([]byte, 0, len(p.stateJSON)+64), p.state)
	if err != nil {
		return script.Blame(blamed, "in the state, %v", err)
	}
	if len(p.stateJSON) > maxValueBytes {
		return script.Blame(blamed, "the state has grown past the limit of %d MB", maxValueBytes>>20)
	}
	return nil
}

// look works out what the agent sees next.
func (p *playV1) look(runner *script.Runner) error {
	if err := p.findAllowed(runner); err != nil {
		return err
	}
	observe := p.ride.observe
	value, err := runner.Call(observe, starlark.Tuple{p.state}, nil)
	if err != nil {
		return err
	}
	seen, ok := value.(starlark.Mapping)
	if !ok {
		return script.Blame(observe, "observe must return a dict or a record, not a %s", value.Type())
	}
	for _, key := range []starlark.String{"allowedActions", "_step", "rideId"} {
		if _, found, _ := seen.Get(key); found {
			return script.Blame(observe, "the park adds %s to an observation; leave it out", key)
		}
	}
	text, err := script.AppendJSON(make([]byte, 0, len(p.observation)+128), value)
	if err != nil {
		return script.Blame(observe, "in the observation, %v", err)
	}
	if len(text) > maxValueBytes {
		return script.Blame(observe, "the observation is larger than the limit of %d MB", maxValueBytes>>20)
	}
	if text = text[:len(text)-1]; len(text) > 1 {
		text = append(text, ',')
	}
	text = append(text, `"allowedActions":[`...)
	for i, spec := range p.allowed {
		if i > 0 {
			text = append(text, ',')
		}
		text = script.AppendString(text, spec.Type)
	}
	text = strconv.AppendInt(append(text, `],"_step":`...), int64(len(p.turns)), 10)
	p.observation = append(text, '}')
	return nil
}

func (p *playV1) findAllowed(runner *script.Runner) error {
	allowed := p.ride.allowed
	if allowed == nil {
		p.allowed = p.ride.Actions
		return nil
	}
	value, err := runner.Call(allowed, starlark.Tuple{p.state}, nil)
	if err != nil {
		return err
	}
	var types script.StringList
	if err := types.Unpack(value); err != nil || len(types) == 0 {
		return script.Blame(allowed, "allowed must return the types of one or more actions, not %s", value)
	}
	p.allowed = nil
	for _, actionType := range types {
		spec := p.ride.Action(actionType)
		if spec == nil {
			return script.Blame(allowed, "allowed names %q, which is no action of this ride", actionType)
		}
		if !slices.Contains(p.allowed, spec) {
			p.allowed = append(p.allowed, spec)
		}
	}
	return nil
}

// stop scores an agent that has walked away. It has not reached the goal.
func (p *playV1) stop() error { return p.finish(script.NewRunner(nil, script.DefaultSteps), false) }

func (p *playV1) encodedState() jsontext.Value { return p.stateJSON }

func (p *playV1) size() int { return 8 * len(p.stateJSON) }

func (p *playV1) drifted() bool {
	now, err := script.AppendJSON(make([]byte, 0, len(p.stateJSON)), p.state)
	return err != nil || !bytes.Equal(now, p.stateJSON)
}
