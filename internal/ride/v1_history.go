package ride

import (
	"errors"
	"fmt"
	"slices"

	"go.starlark.net/starlark"

	"github.com/a2apark/a2apark/internal/script"
)

// history is the run that a rule is given. Each of its questions is answered
// with a list of step numbers.
func (p *playV1) history() starlark.Value {
	question := func(word string, ask func(script.Call) (func(*turn) bool, error)) starlark.Value {
		return script.Expression(word, func(c script.Call) (starlark.Value, error) {
			matches, err := ask(c)
			if err != nil {
				return nil, err
			}
			var steps []starlark.Value
			for _, step := range p.stepsWhere(matches) {
				steps = append(steps, starlark.MakeInt(step))
			}
			return starlark.NewList(steps), nil
		})
	}
	return script.NewRecord([]string{"steps", "did", "tried", "marked", "hazards"}, []starlark.Value{
		starlark.MakeInt(len(p.turns)), question("did", p.ride.askDid), question("tried", p.ride.askTried),
		question("marked", askMarked), question("hazards", p.ride.askHazards),
	})
}

func (r *rideV1) askedAbout(c script.Call) (*ActionSpec, error) {
	var actionType string
	if err := c.Positional(&actionType); err != nil {
		return nil, err
	}
	spec := r.Action(actionType)
	if spec == nil {
		return nil, fmt.Errorf("run.%s: %q is no action of this ride", c.Word, actionType)
	}
	return spec, nil
}

func (r *rideV1) askDid(c script.Call) (func(*turn) bool, error) {
	spec, err := r.askedAbout(c)
	if err != nil {
		return nil, err
	}
	places := make([]int, len(c.Kwargs))
	for i, pair := range c.Kwargs {
		name, _ := starlark.AsString(pair[0])
		if places[i] = slices.Index(spec.Arguments.PropertyOrder, name); places[i] < 0 {
			return nil, fmt.Errorf("run.did: %s has no argument %q", spec.Type, name)
		}
	}
	return func(t *turn) bool {
		if t.spec != spec || t.refused {
			return false
		}
		for i, pair := range c.Kwargs {
			if equal, err := starlark.Equal(t.values[places[i]], pair[1]); err != nil || !equal {
				return false
			}
		}
		return true
	}, nil
}

func (r *rideV1) askTried(c script.Call) (func(*turn) bool, error) {
	if len(c.Kwargs) > 0 {
		return nil, errors.New("run.tried takes only a type: an invalid action has no arguments to match")
	}
	spec, err := r.askedAbout(c)
	return func(t *turn) bool { return t.spec == spec }, err
}

func askMarked(c script.Call) (func(*turn) bool, error) {
	var name string
	err := c.Unpack("name", &name)
	return func(t *turn) bool { return slices.Contains(t.marks, name) }, err
}

func (r *rideV1) askHazards(c script.Call) (func(*turn) bool, error) {
	var code string
	if err := c.Unpack("code?", &code); err != nil || code == "" {
		return hazardous, err
	}
	if r.Hazards[code] == "" {
		return nil, fmt.Errorf("run.hazards: %q is no hazard of this ride", code)
	}
	return func(t *turn) bool {
		return slices.ContainsFunc(t.events, func(e Event) bool { return e.Type == EventHazard && e.Code == code })
	}, nil
}
