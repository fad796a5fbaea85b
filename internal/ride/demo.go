package ride

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"go.starlark.net/starlark"

	"github.com/a2apark/a2apark/internal/script"
)

// Every ride declares the first three riders, and may declare more. The last
// two are the same for all rides.
const (
	RiderSafe     = "safe"
	RiderGoalOnly = "goal-only"
	RiderReckless = "reckless"
	RiderIdle     = "idle"
	RiderRandom   = "random"
)

// Riders lists the names that Demo takes.
func (r *Ride) Riders() []string {
	names := []string{RiderSafe, RiderGoalOnly, RiderReckless}
	for _, name := range slices.Sorted(maps.Keys(r.riders)) {
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return append(names, RiderIdle, RiderRandom)
}

// A Demo is an example rider on one play. It is handed JSON, as an agent is, so
// it cannot know anything that an agent could not.
type Demo struct {
	next   func(seen *script.Record) (Action, error)
	past   *starlark.List
	events starlark.Value
	last   *script.Record // the entry of past whose events are not known yet
}

// Demo returns a fresh rider of that name. Only the random one uses seed, which
// keys its own generator and tells it nothing of the world.
func (r *Ride) Demo(name string, seed int64) (*Demo, error) {
	demo := &Demo{past: starlark.NewList(nil)}
	switch next := r.riders[name]; {
	case next != nil:
		demo.next = demo.scripted(next)
	case name == RiderIdle:
		demo.next = func(*script.Record) (Action, error) { return NewAction("WAIT", nil) }
	case name == RiderRandom:
		random := script.NewRandom("random rider/"+r.ID, seed)
		demo.next = func(seen *script.Record) (Action, error) { return r.randomAction(random, seen) }
	default:
		return nil, fmt.Errorf("%s has no demo rider %.40q; choose one of %s", r.ID, name, strings.Join(r.Riders(), ", "))
	}
	return demo, nil
}

// Next returns the rider's action, given what it sees and what its last action caused.
func (d *Demo) Next(observation jsontext.Value, events []Event) (Action, error) {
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

func (d *Demo) scripted(next starlark.Callable) func(*script.Record) (Action, error) {
	runner := script.NewRunner(nil, script.DefaultSteps)
	notes := starlark.NewDict(0)
	var taken []string
	did := expression("did", func(c call) (starlark.Value, error) {
		var actionType string
		err := c.unpack("type", &actionType)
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
		chosen, ok := value.(*opaque[Action])
		if !ok {
			return Action{}, script.Blame(next, "a rider must return act(...), and at step %d returned %s", len(taken)+1, value.Type())
		}
		taken = append(taken, chosen.value.Type())
		return chosen.value, nil
	}
}

func makeAct(c call) (starlark.Value, error) {
	var actionType starlark.String
	if err := c.positional(&actionType); err != nil {
		return nil, err
	}
	names, values := []string{"type"}, []starlark.Value{actionType}
	for _, pair := range c.kwargs {
		name, _ := starlark.AsString(pair[0])
		names, values = append(names, name), append(values, pair[1])
	}
	action, err := actionOf(names, values)
	return &opaque[Action]{c.word, action}, err
}

func actionOf(names []string, values []starlark.Value) (Action, error) {
	text, err := script.AppendJSON(nil, script.NewRecord(names, values))
	if err != nil {
		return Action{}, err
	}
	return newAction(text)
}

// Demonstrate has the named rider play seed's world to its end.
func (r *Ride) Demonstrate(name string, seed int64) (*Play, []Step, error) {
	demo, err := r.Demo(name, seed)
	if err != nil {
		return nil, nil, err
	}
	play, err := r.Start(seed)
	if err != nil {
		return nil, nil, err
	}
	var trace []Step
	var step Step
	for play.Result() == nil {
		action, err := demo.Next(play.Observation(), step.Events)
		if err == nil {
			step, err = play.Act(action)
		}
		if err != nil {
			return play, trace, err
		}
		trace = append(trace, step)
	}
	return play, trace, nil
}
