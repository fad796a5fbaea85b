package agent

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/a2apark/a2apark/internal/ride"
)

// A span is a stretch of a text.
type span struct{ start, end int }

// objectsIn yields the outermost JSON objects of a text.
func objectsIn(text string) iter.Seq[span] {
	return func(yield func(span) bool) {
		// Each false start can read to the end of the text, so they are counted.
		for at, falseStarts := 0, 0; falseStarts < 100; {
			next := strings.IndexByte(text[at:], '{')
			if next < 0 {
				return
			}
			at += next
			decoder := jsontext.NewDecoder(strings.NewReader(text[at:]), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
			object, err := decoder.ReadValue()
			if err != nil {
				at, falseStarts = at+1, falseStarts+1
				continue
			}
			if !yield(span{at, at + len(object)}) {
				return
			}
			at += len(object)
		}
	}
}

// A candidate is an action that a text mentions.
type candidate struct {
	span
	action ride.Action
}

// candidatesIn returns the actions that read finds in a text's JSON objects, and
// the text without those objects.
func candidatesIn(text string, read func(jsontext.Value) []ride.Action) (found []candidate, prose string) {
	var rest strings.Builder
	at := 0
	for object := range objectsIn(text) {
		rest.WriteString(text[at:object.start])
		at = object.end
		for _, action := range read(jsontext.Value(text[object.start:object.end])) {
			found = append(found, candidate{object, action})
		}
	}
	return found, rest.String() + text[at:]
}

// actionsIn is candidatesIn for a ride of engine 1.
func actionsIn(text string, allowed []*ride.ActionSpec) (found []candidate, prose string) {
	found, prose = candidatesIn(text, actionsOf)
	// Beside an action that can be taken, an object of another type is data, such
	// as an event quoted back, unless its type is in capitals as an action's is.
	// With nothing better it is an attempt all the same, which the ride corrects.
	if slices.ContainsFunc(found, func(c candidate) bool { return isAllowed(allowed, c.action.Type()) }) {
		found = slices.DeleteFunc(found, func(c candidate) bool {
			written := textAt(c.action.JSON(), "type")
			return !isAllowed(allowed, written) && (written == "" || written != strings.ToUpper(written))
		})
	}
	return found, prose
}

func isAllowed(allowed []*ride.ActionSpec, name string) bool {
	return slices.ContainsFunc(allowed, func(spec *ride.ActionSpec) bool { return strings.EqualFold(spec.Type, strings.TrimSpace(name)) })
}

// actionsOf reads a JSON object as an action of engine 1, or as tool calls.
func actionsOf(object jsontext.Value) (actions []ride.Action) {
	calls := writtenCalls(object)
	for _, c := range calls {
		if action, err := ride.NewAction(c.name, c.arguments); err == nil {
			actions = append(actions, action)
		}
	}
	if calls != nil {
		return actions
	}
	if action, err := ride.ActionIn(object); err == nil {
		return []ride.Action{action}
	}
	return nil
}

// callsTo returns a reader of JSON objects as calls of an engine 2 ride's tools.
func callsTo(rules *ride.Ride) func(jsontext.Value) []ride.Action {
	return func(object jsontext.Value) (actions []ride.Action) {
		calls := writtenCalls(object)
		var members map[string]jsontext.Value
		if decode(object, &members) == nil && len(members) == 1 && calls == nil {
			calls = []call{newCall("", cmp.Or(textAt(members["name"]), textAt(members["type"])), nil)}
		}
		for _, c := range calls {
			if i := slices.Index(offeredNames(rules.Tools()), c.name); i >= 0 {
				c.name = rules.Tools()[i].Type
			}
			// Only with its arguments is an object of an unknown name a call, and not data.
			known := slices.ContainsFunc(rules.Actions, func(spec *ride.ActionSpec) bool { return spec.Type == c.name })
			if action, err := rules.Call(c.name, c.arguments); err == nil && (known || c.written != nil) {
				actions = append(actions, action)
			}
		}
		return actions
	}
}

// writtenCalls reads the tool calls that an object spells out.
func writtenCalls(object jsontext.Value) (calls []call) {
	var listed []jsontext.Value
	if decode(valueAt(object, "tool_calls"), &listed) != nil || listed == nil {
		listed = []jsontext.Value{object}
	}
	for _, written := range listed {
		if c, ok := writtenCall(written); ok {
			calls = append(calls, c)
		}
	}
	return calls
}

// writtenCall reads an object that holds only a tool's name and its arguments.
func writtenCall(object jsontext.Value) (call, bool) {
	if inner := valueAt(object, "function"); inner.Kind() == '{' {
		object = inner
	}
	var members map[string]jsontext.Value
	if decode(object, &members) != nil {
		return call{}, false
	}
	text := func(name string) string { return textAt(members[name]) }
	name := cmp.Or(text("name"), text("action"), text("tool"), text("type"))
	written := cmp.Or(string(members["arguments"]), string(members["parameters"]), string(members["args"]), string(members["action_input"]))
	c := newCall("", name, jsontext.Value(written))
	return c, name != "" && written != "" && c.arguments != nil && (len(members) == 2 || text("type") == "function")
}

// objectArguments reads a tool call's arguments: an object, that object as a
// string, or nothing. It returns nil for anything else, such as a cut-off string.
func objectArguments(raw jsontext.Value) jsontext.Value {
	var text string
	for len(raw) > 0 && decode(raw, &text) == nil {
		raw, text = jsontext.Value(strings.TrimSpace(text)), ""
	}
	if len(raw) == 0 {
		return jsontext.Value("{}")
	}
	var object map[string]jsontext.Value
	if decode(raw, &object) != nil {
		return nil
	}
	return raw
}
