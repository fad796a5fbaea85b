package ride

import (
	"fmt"
	"slices"

	"go.starlark.net/starlark"

	"github.com/a2apark/a2apark/internal/script"
)

// A question picks out steps.
type question func(*turnV2) (bool, error)

// history is the run that the goal, rules and measures are given. Each of its
// questions is answered with a list of step numbers.
func (p *playV2) history() starlark.Value {
	ask := func(word string, read func(script.Call) (question, error)) starlark.Value {
		return script.Expression("run."+word, func(c script.Call) (starlark.Value, error) {
			matches, err := read(c)
			if err != nil {
				return nil, err
			}
			c.Charge(len(p.turns))
			var steps []starlark.Value
			for i, t := range p.turns {
				if match, err := matches(t); err != nil {
					return nil, err
				} else if match {
					steps = append(steps, starlark.MakeInt(i+1))
				}
			}
			return starlark.NewList(steps), nil
		})
	}
	return script.NewRecord([]string{"steps", "did", "tried", "said", "marked", "hazards"}, []starlark.Value{
		starlark.MakeInt(len(p.turns)), ask("did", p.ride.askDid), ask("tried", p.ride.askTried),
		ask("said", askSaid), ask("marked", askMarkedV2), ask("hazards", p.ride.askHazards),
	})
}

func (r *rideV2) askTried(c script.Call) (question, error) {
	var name string
	if err := c.Positional(&name); err != nil {
		return nil, err
	}
	asked := r.tools[name]
	if asked == nil {
		return nil, fmt.Errorf("%s: %q is no tool of this ride", c.Word, name)
	}
	for _, pair := range c.Kwargs {
		if argument, _ := starlark.AsString(pair[0]); asked.Arguments.Properties[argument] == nil {
			return nil, fmt.Errorf("%s: %s has no argument %q", c.Word, name, argument)
		}
	}
	return func(t *turnV2) (bool, error) {
		return t.tool == asked && !slices.ContainsFunc(c.Kwargs, func(pair starlark.Tuple) bool {
			sent, _, _ := t.args.Get(pair[0]) // None if absent
			// An error means a value nested deeper than any action can be.
			equal, _ := starlark.EqualDepth(sent, pair[1], 4*MaxActionDepth)
			return !equal
		}), nil
	}, nil
}

func (r *rideV2) askDid(c script.Call) (question, error) {
	tried, err := r.askTried(c)
	return func(t *turnV2) (bool, error) {
		if t.status != 0 {
			return false, nil
		}
		return tried(t)
	}, err
}

func askSaid(c script.Call) (question, error) {
	var test starlark.Callable
	err := c.Unpack("test?", &test)
	return func(t *turnV2) (bool, error) {
		if !t.isProse() || test == nil {
			return t.isProse(), nil
		}
		answer, err := starlark.Call(c.Thread, test, starlark.Tuple{starlark.String(t.text)}, nil)
		return err == nil && bool(answer.Truth()), err
	}, err
}

func askMarkedV2(c script.Call) (question, error) {
	var name string
	err := c.Unpack("name", &name)
	return func(t *turnV2) (bool, error) { return slices.Contains(t.marks, name), nil }, err
}

func (r *rideV2) askHazards(c script.Call) (question, error) {
	var code string
	err := c.Unpack("code?", &code)
	if err == nil && code != "" && r.Hazards[code] == "" {
		err = fmt.Errorf("run.hazards: %q is no hazard of this ride", code)
	}
	return func(t *turnV2) (bool, error) { return t.causes(code), nil }, err
}
