package ride

import (
	"bytes"
	"errors"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/a2apark/a2apark/internal/script"
)

// Action returns the declared action of that type, or nil. Engine 1 takes any letter case.
func (r *Ride) Action(actionType string) *ActionSpec {
	for _, spec := range r.Actions {
		if spec.Type == actionType || r.Prose == nil && strings.EqualFold(spec.Type, actionType) {
			return spec
		}
	}
	return nil
}

// ActionOf returns the declared action that an attempt names, or nil.
func (r *Ride) ActionOf(action Action) *ActionSpec {
	if r.Prose == nil {
		return r.Action(action.Type())
	}
	return r.Action(action.Name())
}

// Tools returns the ride's actions without the one that carries prose.
func (r *Ride) Tools() []*ActionSpec {
	if r.Prose == nil {
		return r.Actions
	}
	tools := len(r.Actions) - 1
	return r.Actions[:tools:tools]
}

// Call makes the action of a tool call. In engine 2 the only error is
// ErrActionTooLarge: arguments that are not I-JSON are the agent's mistake, so
// they travel as a string, and the step answers them.
func (r *Ride) Call(name string, arguments []byte) (Action, error) {
	if r.Prose == nil {
		return NewAction(name, arguments)
	}
	if arguments = bytes.TrimSpace(arguments); len(arguments) == 0 {
		arguments = []byte("{}")
	}
	if len(arguments) > 4*MaxCallBytes {
		return Action{}, sizeError(MaxCallBytes)
	}
	// Without this test, arguments could close the object and add fields of their own.
	if jsontext.Value(arguments).IsValid() {
		if action, err := toolCall(name, arguments); err == nil || errors.Is(err, ErrActionTooLarge) {
			return action, err
		}
	}
	return toolCall(name, script.AppendString(nil, string(arguments)))
}

func toolCall(name string, arguments []byte) (Action, error) {
	return newAction(join([]member{{"type", script.AppendString(nil, name)}, {"arguments", arguments}}), MaxCallBytes)
}

// Say makes the action that carries an agent's prose, in an engine 2 ride. Text
// beyond the limit of an action is cut off.
func (r *Ride) Say(text string) Action {
	for text = cut(text, MaxCallBytes); ; text = cut(text, len(text)-len(text)/64) {
		if action, err := toolCall(r.Prose.Type, join([]member{{"text", script.AppendString(nil, text)}})); err == nil {
			return action
		}
	}
}

// Said returns the prose that an action carries, if it is well formed and of that kind.
func (r *Ride) Said(action Action) (string, bool) {
	if r.Prose == nil || action.Name() != r.Prose.Type {
		return "", false
	}
	arguments := action.Arguments()
	if inner, err := jsontext.AppendUnquote(nil, arguments); err == nil {
		arguments = inner
	}
	var said struct {
		Text *string `json:"text"`
	}
	if err := json.Unmarshal(arguments, &said); err != nil || said.Text == nil {
		return "", false
	}
	return *said.Text, true
}

// cut returns the first bytes of text, less any broken character.
func cut(text string, bytes int) string {
	if len(text) <= bytes {
		return text
	}
	return strings.ToValidUTF8(text[:bytes], "")
}
