package agent

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/a2apark/a2apark/internal/ride"
)

var (
	thinking = regexp.MustCompile(`(?s)^.*</think(ing)?>|<think(ing)?>.*$`)
	fenced   = regexp.MustCompile("(?s)```[A-Za-z_]*(.*?)```|<tool_call>(.*?)</tool_call>")
)

// findAction finds the action in a model's text. An action that opens the text
// wins, then the first in a fence, then the last amid prose, where a model
// weighs others before it settles. Text that was cut off has no such end, so
// only an opening action counts.
func findAction(answer Answer, allowed []*ride.ActionSpec) (ride.Action, bool) {
	text := strings.TrimSpace(answer.Text)
	if !strings.HasPrefix(text, "{") {
		text = strings.TrimSpace(thinking.ReplaceAllString(text, ""))
	}
	isAllowed := func(name string) bool {
		return slices.ContainsFunc(allowed, func(spec *ride.ActionSpec) bool { return strings.EqualFold(spec.Type, name) })
	}
	var found []ride.Action
	opening := strings.TrimLeft(strings.TrimPrefix(strings.TrimPrefix(text, "```"), "json"), "[ \r\n\t")
	if object, _ := leadingObject(opening); object != nil {
		found = actionsIn(string(object))
	}
	if !answer.CutOff {
		for _, fence := range fenced.FindAllStringSubmatch(text, -1) {
			found = append(found, actionsIn(fence[1]+fence[2])...)
		}
		inProse := actionsIn(text)
		slices.Reverse(inProse)
		found = append(found, inProse...)
	}
	if len(found) > 0 {
		// An object of another type may be an event quoted back. If there is
		// nothing better it is an attempt all the same, which the ride corrects.
		best := slices.IndexFunc(found, func(action ride.Action) bool { return isAllowed(action.Type()) })
		return found[max(0, best)], true
	}
	if name := strings.Trim(text, "`\"'*. \n"); isAllowed(name) && !answer.CutOff {
		action, err := ride.NewAction(name, nil)
		return action, err == nil
	}
	return ride.Action{}, false
}

// actionsIn returns the outermost JSON objects of text that are actions.
func actionsIn(text string) (actions []ride.Action) {
	// Each false start can read to the end of the text, so they are counted.
	for falseStarts := 0; falseStarts < 100; {
		start := strings.IndexByte(text, '{')
		if start < 0 {
			break
		}
		object, length := leadingObject(text[start:])
		if object == nil {
			falseStarts++
		} else if action, err := objectAction(object); err == nil {
			actions = append(actions, action)
		}
		text = text[start+max(1, length):]
	}
	return actions
}

func leadingObject(text string) (object jsontext.Value, length int) {
	if !strings.HasPrefix(text, "{") {
		return nil, 0
	}
	object, err := jsontext.NewDecoder(strings.NewReader(text), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)).ReadValue()
	if err != nil {
		return nil, 0
	}
	return object, len(object)
}

// objectAction reads an action, or a tool call that a server left in the text.
func objectAction(object jsontext.Value) (ride.Action, error) {
	var written struct {
		Type, Name, Action    string
		Arguments, Parameters jsontext.Value
	}
	var keys map[string]jsontext.Value
	if decode(object, &written) == nil && decode(object, &keys) == nil {
		name := cmp.Or(written.Name, written.Action, written.Type)
		arguments := jsontext.Value(cmp.Or(string(written.Arguments), string(written.Parameters)))
		if name != "" && len(arguments) > 0 && (len(keys) == 2 || written.Type == "function") {
			return call{name: name, arguments: objectArguments(arguments)}.action()
		}
	}
	return ride.ActionIn(object)
}
