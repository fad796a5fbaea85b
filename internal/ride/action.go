package ride

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"go.starlark.net/starlark"

	"github.com/a2apark/a2apark/internal/script"
)

// Limits on one action.
const (
	// MaxActionBytes holds for engine 1, and for whatever is read from a request.
	MaxActionBytes = 16 << 10
	// MaxCallBytes holds for what Ride.Call and Ride.Say make in engine 2.
	MaxCallBytes   = 256 << 10
	MaxActionDepth = 32
)

// Reading an action gives one of these, or another error that names the cause.
// None of them uses a step.
var (
	ErrNoAction       = errors.New(`no action was given; send one such as {"action":{"type":"WAIT"}}`)
	ErrActionTooLarge = error(sizeError(MaxActionBytes))
)

// A sizeError is ErrActionTooLarge, whichever limit it names.
type sizeError int

func (limit sizeError) Error() string {
	return fmt.Sprintf("the action is larger than the limit of %d KB", int(limit)>>10)
}

func (sizeError) Is(target error) bool { return target == ErrActionTooLarge }

// An Action is what an agent attempts: an I-JSON object within the limits,
// which may still be nonsense to the ride. It never changes.
type Action struct {
	text      []byte // as sent, without white space
	canonical []byte
	// fields is read from canonical, so that no ride can depend on the order of keys.
	fields *script.Record
}

// ParseAction reads an action in any of the forms that clients send: an object,
// an object inside a JSON string, or a bare name.
func ParseAction(text []byte) (Action, error) { return parseAction(text, nil) }

// ActionIn finds the action in the JSON object of a request: under "action", or
// flat beside the request's own keys. Flat keys beside a bare name are its arguments.
func ActionIn(request []byte) (Action, error) {
	members, err := split(request)
	if err != nil {
		return Action{}, err
	}
	var nested []byte
	if i := slices.IndexFunc(members, func(m member) bool { return m.name == "action" }); i >= 0 {
		nested = members[i].value
	}
	flat := slices.DeleteFunc(members, func(m member) bool { return isEnvelopeKey(m.name) })
	action, err := parseAction(nested, flat)
	if errors.Is(err, ErrNoAction) && slices.ContainsFunc(flat, isType) {
		return newAction(join(flat), MaxActionBytes)
	}
	return action, err
}

// NewAction makes an action from a tool call: a type, and a JSON object of
// arguments, which may be empty.
func NewAction(actionType string, arguments []byte) (Action, error) {
	members, err := split(arguments)
	if err != nil {
		return Action{}, err
	}
	return named(actionType, slices.DeleteFunc(members, func(m member) bool { return isEnvelopeKey(m.name) }))
}

// RecordedAction reads an action back from a trace, where nothing is left to mend.
func RecordedAction(text []byte) (Action, error) { return newAction(text, MaxCallBytes) }

// isEnvelopeKey tells the keys that belong to a request, and so to no action.
func isEnvelopeKey(name string) bool {
	return name == "action" || name == "runId" || name == "requestId" || name == "skill"
}

func parseAction(text []byte, flat []member) (Action, error) {
	text = bytes.TrimSpace(text)
	switch {
	case len(text) == 0 || string(text) == "null":
		return Action{}, ErrNoAction
	case text[0] != '"':
		return newAction(text, MaxActionBytes)
	}
	inner, err := jsontext.AppendUnquote(nil, text)
	if err != nil {
		return Action{}, notIJSON(err)
	}
	switch inner = bytes.TrimSpace(inner); {
	case len(inner) == 0:
		return Action{}, ErrNoAction
	case inner[0] == '{':
		return newAction(inner, MaxActionBytes)
	}
	return named(string(inner), flat)
}

func named(actionType string, arguments []member) (Action, error) {
	members := []member{{"type", script.AppendString(nil, actionType)}}
	return newAction(join(append(members, slices.DeleteFunc(arguments, isType)...)), MaxActionBytes)
}

func newAction(text []byte, limit int) (Action, error) {
	compact := jsontext.Value(slices.Clone(text))
	if err := compact.Format(jsontext.CanonicalizeRawInts(false)); err != nil {
		return Action{}, notIJSON(err)
	}
	if len(compact) > limit {
		return Action{}, sizeError(limit)
	}
	if compact.Kind() != '{' {
		return Action{}, errors.New(`an action is a JSON object with a "type", such as {"type":"WAIT"}`)
	}
	if len(compact) == len("{}") {
		return Action{}, ErrNoAction
	}
	if err := checkDepthAndNumbers(compact); err != nil {
		return Action{}, err
	}
	canonical := compact.Clone()
	if err := canonical.Canonicalize(); err != nil {
		return Action{}, notIJSON(err)
	}
	// A file may be saved again in canonical form, where a number can be longer.
	if len(canonical) > limit {
		return Action{}, sizeError(limit)
	}
	value, err := script.FromJSON(canonical)
	if err != nil {
		return Action{}, notIJSON(err)
	}
	value.Freeze()
	fields, _ := value.(*script.Record)
	return Action{text: compact, canonical: canonical, fields: fields}, nil
}

func checkDepthAndNumbers(text []byte) error {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(text))
	for {
		token, err := decoder.ReadToken()
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return notIJSON(err)
		case decoder.StackDepth() > MaxActionDepth:
			return fmt.Errorf("the action is nested deeper than the limit of %d levels", MaxActionDepth)
		case token.Kind() == '0':
			if n, _ := strconv.ParseFloat(token.String(), 64); math.Abs(n) > script.MaxExactInt {
				return fmt.Errorf("the number %.30s in the action is too large for JSON to carry exactly; send it as a string", token.String())
			}
		}
	}
}

func notIJSON(err error) error {
	return fmt.Errorf("the action is not valid I-JSON: %.200s", strings.TrimPrefix(err.Error(), "jsontext: "))
}

type member struct {
	name  string
	value []byte
}

func isType(m member) bool { return m.name == "type" }

// split returns the members of a JSON object. Nothing and null count as {}.
func split(object []byte) ([]member, error) {
	if object = bytes.TrimSpace(object); len(object) == 0 || string(object) == "null" {
		return nil, nil
	}
	decoder := jsontext.NewDecoder(bytes.NewBuffer(object))
	if token, err := decoder.ReadToken(); err != nil || token.Kind() != '{' {
		return nil, errors.New(`the request must be a JSON object, such as {"action":{"type":"WAIT"}}`)
	}
	var members []member
	for {
		token, err := decoder.ReadToken()
		if err != nil {
			return nil, notIJSON(err)
		}
		if token.Kind() == '}' {
			if int(decoder.InputOffset()) < len(object) {
				return nil, errors.New("more text follows the request's JSON object")
			}
			return members, nil
		}
		name := token.String()
		value, err := decoder.ReadValue()
		if err != nil {
			return nil, notIJSON(err)
		}
		members = append(members, member{name, value.Clone()})
	}
}

func join(members []member) []byte {
	text := []byte{'{'}
	for i, m := range members {
		if i > 0 {
			text = append(text, ',')
		}
		text = append(append(script.AppendString(text, m.name), ':'), m.value...)
	}
	return append(text, '}')
}

// Type returns the action's type in capitals, or "" if it has none.
func (a Action) Type() string {
	actionType, _ := a.fields.Field("type").(starlark.String)
	return strings.ToUpper(strings.TrimSpace(string(actionType)))
}

// Name returns the action's type as it was sent, or "" if it has none.
func (a Action) Name() string {
	name, _ := a.fields.Field("type").(starlark.String)
	return string(name)
}

// Arguments returns an engine 2 action's arguments, in canonical form: what it
// has under "arguments", or else its other fields. They need not be an object.
func (a Action) Arguments() jsontext.Value {
	members, _ := split(a.canonical) // an action is always an object
	members = slices.DeleteFunc(members, isType)
	if i := slices.IndexFunc(members, func(m member) bool { return m.name == "arguments" }); i >= 0 {
		return members[i].value
	}
	return join(members)
}

// JSON returns the action as the trace records it. The caller must not change it.
func (a Action) JSON() []byte { return a.text }

// Canonical returns the action's RFC 8785 form. The caller must not change it.
func (a Action) Canonical() []byte { return a.canonical }

// MarshalJSON implements json.Marshaler.
func (a Action) MarshalJSON() ([]byte, error) { return a.text, nil }

func (a Action) String() string { return string(a.text) }

// Equal tells whether two actions are the same JSON value.
func (a Action) Equal(other Action) bool { return bytes.Equal(a.canonical, other.canonical) }
