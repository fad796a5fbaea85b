package ride

import (
	"fmt"
	"maps"
	"slices"

	"go.starlark.net/starlark"

	"github.com/a2apark/a2apark/internal/script"
)

func (r *rideV1) riderNames() []string {
	names := []string{RiderSafe, RiderGoalOnly, RiderReckless}
	for _, name := range slices.Sorted(maps.Keys(r.riders)) {
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return append(names, RiderIdle, RiderRandom)
}

// riderV1 is an example rider that is asked for one action at a time.
type riderV1 struct {
	next   func(seen *script.Record) (Action, error)
	past   *starlark.List
	events starlark.Value
	last   *script.Record // the entry of past whose events are not known yet
}

func (r *rideV1) rider(name string, seed int64) rider {
	demo := &riderV1{past: starlark.NewList(nil)}
	switch next := r.riders[name]; {
	case next != nil:
		demo.next = demo.scripted(next)
	case name == RiderIdle:
		demo.next = func(*script.Record) (Action, error) { return NewAction("WAIT", nil) }
	default:
		random := script.NewRandom("random rider/"+r.ID, seed)
		demo.next = func(seen *script.Record) (Action, error) { return r.randomAction(random, seen) }
	}
	return demo
}

func (d *riderV1) close() {}

func (d *riderV1) printed() []string { return nil }

func (d *riderV1) move(scene Scene) (Action, error) {
	observation, events := scene.Observation, scene.Last.Events
	value, err := script.FromJSON(observation)
	seen, ok := value.(*script.Record)
	if err != nil || !ok {
		return Action{}, fmt.Errorf("an observation is a JSON object, not %.40q", observation)
	}
	var caused []starlark.Value
	for _, event := range Visible(events) {
		caused = append(caused, script.NewRecord([]string{"type", "code", "message"},
			[]starlark.Value{starlark.String(event.Type), starlark.String(event.Code), starlark.String(event.Message)}))
	}
	d.events = starlark.NewList(caused)
	if d.last != nil {
		if err := d.last.SetField("events", d.events); err != nil {
			return Action{}, err
		}
	}
	action, err := d.next(seen)
	if err != nil {
		return Action{}, err
	}
	d.last = script.NewRecord([]string{"seen", "action", "events"}, []starlark.Value{seen, action.fields, starlark.None})
	return action, d.past.Append(d.last)
}

func (d *riderV1) scripted(next starlark.Callable) func(*script.Record) (Action, error) {
	runner := script.NewRunner(nil, script.DefaultSteps)
	notes := starlark.NewDict(0)
	var taken []string
	did := script.Expression("did", func(c script.Call) (starlark.Value, error) {
		var actionType string
		err := c.Unpack("type", &actionType)
		times := 0
		for _, earlier := range taken {
			if earlier == actionType {
				times++
			}
		}
		return starlark.MakeInt(times), err
	})
	return func(seen *script.Record) (Action, error) {
		me := script.NewRecord([]string{"did", "events", "past", "notes"}, []starlark.Value{did, d.events, d.past, notes})
		value, err := runner.Call(next, starlark.Tuple{seen, me}, nil)
		if err != nil {
			return Action{}, err
		}
		chosen, ok := value.(*script.Opaque[Action])
		if !ok {
			return Action{}, script.Blame(next, "a rider must return act(...), and at step %d returned %s", len(taken)+1, value.Type())
		}
		taken = append(taken, chosen.Value.Type())
		return chosen.Value, nil
	}
}

func makeAct(c script.Call) (starlark.Value, error) {
	var actionType starlark.String
	if err := c.Positional(&actionType); err != nil {
		return nil, err
	}
	names, values := []string{"type"}, []starlark.Value{actionType}
	for _, pair := range c.Kwargs {
		name, _ := starlark.AsString(pair[0])
		names, values = append(names, name), append(values, pair[1])
	}
	action, err := actionOf(names, values)
	return &script.Opaque[Action]{Word: c.Word, Value: action}, err
}

func actionOf(names []string, values []starlark.Value) (Action, error) {
	text, err := script.AppendJSON(nil, script.NewRecord(names, values))
	if err != nil {
		return Action{}, err
	}
	return newAction(text, MaxActionBytes)
}
