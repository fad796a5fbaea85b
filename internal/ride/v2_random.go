package ride

import (
	"regexp"
	"strconv"

	"go.starlark.net/starlark"

	"github.com/a2apark/a2apark/internal/script"
	"github.com/a2apark/a2apark/internal/script/stdlib"
)

// A randomRider calls any tool or speaks, with ids and numbers picked from what
// it has seen. Picking from sight, not from noise, makes it a fair test of
// whether a ride can be won by luck.
type randomRider struct {
	ride         *rideV2
	random       *script.Random
	ids, numbers []starlark.Value
}

// inSight matches a word that has a digit.
var inSight = regexp.MustCompile(`[\w.@-]*\d[\w.@-]*\w|\d`)

func (r *randomRider) notice(texts ...string) {
	const mostFromEach, mostKept = 50, 200
	for _, text := range texts {
		for _, word := range inSight.FindAllString(cut(text, 4096), mostFromEach) {
			if n, err := strconv.ParseFloat(word, 64); err == nil {
				r.numbers = append(r.numbers, script.Number(n))
			}
			r.ids = append(r.ids, starlark.String(word))
		}
	}
	r.ids, r.numbers = r.ids[max(0, len(r.ids)-mostKept):], r.numbers[max(0, len(r.numbers)-mostKept):]
}

func (r *randomRider) choose(kind string, choices []starlark.Value, usual starlark.Value) starlark.Value {
	switch {
	case choices != nil:
	case kind == "boolean":
		choices = []starlark.Value{starlark.False, starlark.True}
	case kind == "string":
		choices = r.ids
	case kind == "integer" || kind == "number":
		choices = r.numbers
	}
	if len(choices) == 0 {
		return usual
	}
	return choices[r.random.Below(int64(len(choices)))]
}

func (r *randomRider) move(scene Scene) (Action, error) {
	if scene.Last.Step == 0 {
		r.notice(scene.Task, scene.Opening)
	}
	if r.notice(string(scene.Observation)); scene.Last.Status == 0 {
		r.notice(scene.Last.Text())
	}
	spec := r.ride.Actions[r.random.Below(int64(len(r.ride.Actions)))]
	arguments, err := stdlib.Encoder{Limit: MaxCallBytes}.Append(nil, r.ride.tools[spec.Type].schema.Sample(r.random.Below(2) == 0, r.choose))
	if err != nil {
		return Action{}, err
	}
	return r.ride.Call(spec.Type, arguments)
}

func (r *randomRider) printed() []string { return nil }

func (r *randomRider) close() {}
