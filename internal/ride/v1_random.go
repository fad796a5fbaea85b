package ride

import (
	"go.starlark.net/starlark"

	"github.com/a2apark/a2apark/internal/script"
)

// randomAction is the random rider's move: any allowed action, well formed, with
// arguments picked from what is in sight. Picking from sight, not from noise,
// makes it a fair test of whether a ride can be won by luck.
func (r *rideV1) randomAction(random *script.Random, seen *script.Record) (Action, error) {
	var types script.StringList
	if allowed := seen.Field("allowedActions"); allowed == nil || types.Unpack(allowed) != nil || len(types) == 0 {
		return Action{}, ErrOver
	}
	spec := r.Action(types[random.Below(int64(len(types)))])
	if spec == nil {
		return Action{}, ErrOver
	}
	var inSight []starlark.Value
	for _, field := range seen.Items() {
		if field[0] != starlark.String("allowedActions") {
			inSight = gather(inSight, field[1])
		}
	}
	names, values := []string{"type"}, []starlark.Value{starlark.String(spec.Type)}
	for _, a := range spec.arguments {
		if !a.optional || random.Below(2) == 0 {
			names, values = append(names, a.name), append(values, a.pick(random, inSight))
		}
	}
	return actionOf(names, values)
}

// gather appends the numbers and short strings found anywhere in value.
func gather(found []starlark.Value, value starlark.Value) []starlark.Value {
	const longestName = 60
	switch value := value.(type) {
	case *script.Record:
		for _, field := range value.Items() {
			found = gather(found, field[1])
		}
	case *starlark.List:
		for item := range value.Elements() {
			found = gather(found, item)
		}
	case starlark.String:
		if len(value) <= longestName {
			found = append(found, value)
		}
	case starlark.Int, starlark.Float:
		found = append(found, value)
	}
	return found
}

func (a *argument) pick(random *script.Random, inSight []starlark.Value) starlark.Value {
	switch {
	case a.choices != nil:
		return starlark.String(a.choices[random.Below(int64(len(a.choices)))])
	case a.kind == kindBoolean:
		return starlark.Bool(random.Below(2) == 0)
	case a.kind == kindList:
		items := make([]starlark.Value, random.Below(4))
		for i := range items {
			items[i] = a.item.pick(random, inSight)
		}
		return starlark.NewList(items)
	}
	fitting := []starlark.Value{a.example}
	for _, candidate := range inSight {
		if _, isText := candidate.(starlark.String); isText == (a.kind == kindText) {
			if value, ok := a.read(candidate); ok {
				fitting = append(fitting, value)
			}
		}
	}
	return fitting[random.Below(int64(len(fitting)))]
}
