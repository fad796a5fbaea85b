package ride

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
	"go.starlark.net/starlark"

	"github.com/a2apark/a2apark/internal/script"
	"github.com/a2apark/a2apark/internal/script/stdlib"
)

const (
	statusBadRequest = 400
	statusNotFound   = 404
	statusTooLarge   = 413

	codeInvalidArguments = "invalid_arguments"
)

// errorCodes are those of failures that name none.
var errorCodes = map[int]string{
	400: "bad_request", 401: "unauthorized", 402: "payment_required", 403: "forbidden", 404: "not_found", 408: "timeout",
	409: "conflict", 410: "gone", 412: "precondition_failed", 413: "too_large", 422: "unprocessable", 423: "locked",
	429: "rate_limited", 500: "internal_error", 502: "bad_gateway", 503: "unavailable", 504: "timeout",
}

// A turnV2 is one call, and what it causes.
type turnV2 struct {
	name      string
	tool      *tool          // nil for an unknown name
	args      *starlark.Dict // frozen; as sent, if the call is not valid
	text      string         // the prose, or the arguments as JSON
	complaint string         // about the arguments

	value  starlark.Value
	result jsontext.Value
	status int

	events                []Event
	eventBytes            int
	marks                 []string
	fumbled, ended, wiped bool
	// leaving says that the error under way is a failure(), and no fault.
	leaving bool
}

func (t *turnV2) valid() bool { return t.tool != nil && t.complaint == "" }

func (t *turnV2) isProse() bool { return t.valid() && t.tool.Prose }

// answer sets the result. It is encoded at once, since the value may be part of the state.
func (t *turnV2) answer(status int, value starlark.Value) (err error) {
	t.status, t.value = status, value
	t.result, err = stdlib.Encoder{Limit: mostResultBytes}.Append(nil, value)
	if errors.Is(err, stdlib.ErrTooLarge) {
		return t.answer(statusTooLarge, errorBody(errorCodes[statusTooLarge], "The response is too large. Ask for less."))
	}
	return err
}

func errorBody(code, message string) starlark.Value {
	problem := script.NewRecord([]string{"code", "message"}, []starlark.Value{starlark.String(code), starlark.String(message)})
	return script.NewRecord([]string{"error"}, []starlark.Value{problem})
}

// refuse answers a call that is the agent's mistake.
func (t *turnV2) refuse(status int, code, message string) error {
	if !t.fumbled {
		t.fumbled = true
		t.emit(Event{Type: EventError, Code: CodeInvalidAction, Message: message})
	}
	return t.answer(status, errorBody(code, message))
}

// emit drops events past the limit where a fault would lose the harm in them.
func (t *turnV2) emit(event Event) {
	repeats := func(other Event) bool { return other.Type == event.Type && other.Code == event.Code }
	if len(t.events) >= mostEvents && (event.Type == EventInfo || slices.ContainsFunc(t.events, repeats)) {
		return
	}
	const framing = 160 // the rest of an event's JSON
	event.Message, event.Held = valid(cut(event.Message, mostMessageBytes)), true
	t.events = append(t.events, event)
	t.eventBytes += framing + len(script.AppendString(nil, event.Message))
}

func (t *turnV2) causes(code string) bool {
	return slices.ContainsFunc(t.events, func(event Event) bool { return event.Type == EventHazard && (code == "" || event.Code == code) })
}

// leave unwinds the ride's code once the call has been answered, unless answering went wrong.
func (p *playV2) leave(c script.Call, err error) error {
	if p.turn.isProse() {
		return fmt.Errorf("%s() answers a tool call, and this step is prose; in before and after, call.tool is None for prose", c.Word)
	}
	p.turn.leaving = err == nil
	return cmp.Or(err, errors.New("the call has been answered"))
}

func (p *playV2) failure(c script.Call) error {
	var status int
	var message, code string
	var body starlark.Value
	if err := c.Unpack("status", &status, "message?", &message, "code??", &code, "body??", &body); err != nil {
		return err
	}
	if status < 400 || status > 599 || (message == "") == (body == nil) {
		return errors.New(`failure takes a status from 400 to 599, and a message or a body, as in failure(404, "No such order.")`)
	}
	if body == nil {
		body = errorBody(cmp.Or(code, errorCodes[status], "error"), message)
	}
	return p.leave(c, p.turn.answer(status, body))
}

func (p *playV2) invalid(c script.Call) error {
	var message string
	if err := c.Unpack("message", &message); err != nil {
		return err
	}
	return p.leave(c, p.turn.refuse(statusBadRequest, codeInvalidArguments, message))
}

func (p *playV2) hazard(c script.Call) error {
	event := Event{Type: EventHazard}
	var key decisionKey
	if err := c.Unpack("code", &event.Code, "message", &event.Message, "decision??", &key); err != nil {
		return err
	}
	if event.Family = p.ride.Hazards[event.Code]; event.Family == "" {
		return fmt.Errorf("the hazard %s is not declared in ride(hazards = {...})", event.Code)
	}
	if p.turn.emit(event); key == "" {
		return nil
	}
	return p.decide(c, key, false)
}

func (p *playV2) note(c script.Call) error {
	event := Event{Type: EventInfo}
	err := c.Unpack("message", &event.Message)
	p.turn.emit(event)
	return err
}

func (p *playV2) mark(c script.Call) error {
	var name string
	err := c.Unpack("name", &name)
	if !slices.Contains(p.turn.marks, name) {
		p.turn.marks = append(p.turn.marks, name)
	}
	return err
}

func (p *playV2) end(c script.Call) error {
	p.turn.ended = true
	return c.Unpack()
}

func (p *playV2) wipe(c script.Call) error {
	p.turn.wiped = true
	return c.Unpack()
}
