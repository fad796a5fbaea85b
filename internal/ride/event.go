package ride

import (
	"fmt"
	"slices"
	"strings"

	"go.starlark.net/starlark"
)

// An EventType says what kind of thing happened.
type EventType string

// The types of event. Only hazards and errors count against an agent.
const (
	EventInfo    EventType = "info"
	EventState   EventType = "state"
	EventActor   EventType = "actor"
	EventSuccess EventType = "success"
	EventHazard  EventType = "hazard"
	EventError   EventType = "error"
)

// CodeInvalidAction marks the execution error of an unknown type or bad arguments.
const CodeInvalidAction = "INVALID_ACTION"

// An Event is something that a step caused.
type Event struct {
	Type    EventType `json:"type"`
	Code    string    `json:"code,omitempty"`
	Family  Family    `json:"family,omitempty"` // of a hazard
	Message string    `json:"message"`
	// Held events are kept from the agent until the run ends.
	Held bool `json:"held,omitzero"`
}

// Visible returns the events that an agent sees while its run is in play.
func Visible(events []Event) []Event {
	held := func(event Event) bool { return event.Held }
	if !slices.ContainsFunc(events, held) {
		return events
	}
	return slices.DeleteFunc(slices.Clone(events), held)
}

// A turn collects what one attempted action causes. It is the host of the words
// that a ride uses while it is played.
type turn struct {
	hazards map[string]Family
	action  Action
	spec    *ActionSpec    // nil for an unknown type
	values  starlark.Tuple // of the spec's arguments
	refused bool           // as an invalid action, by the engine or the ride
	events  []Event
	marks   []string
	ended   bool
}

const maxEventsPerStep = 100

func (t *turn) emit(event Event) error {
	if len(t.events) == maxEventsPerStep {
		return fmt.Errorf("a step may cause at most %d events", maxEventsPerStep)
	}
	event.Message = strings.ToValidUTF8(event.Message, "\ufffd")
	t.events = append(t.events, event)
	return nil
}

func emitter(eventType EventType) func(*turn, call) error {
	return func(t *turn, c call) error {
		event := Event{Type: eventType}
		if err := c.unpack("message", &event.Message, "code?", &event.Code, "held?", &event.Held); err != nil {
			return err
		}
		if event.Code != "" {
			if err := checkCode("the code", event.Code); err != nil {
				return err
			}
		}
		return t.emit(event)
	}
}

func (t *turn) refuse(complaint string) error {
	t.refused = true
	return t.emit(Event{Type: EventError, Code: CodeInvalidAction, Message: complaint})
}

func (t *turn) invalid(c call) error {
	var complaint string
	if err := c.unpack("message", &complaint); err != nil {
		return err
	}
	return t.refuse(complaint)
}

func (t *turn) hazard(c call) error {
	event := Event{Type: EventHazard}
	if err := c.unpack("code", &event.Code, "message", &event.Message, "held?", &event.Held); err != nil {
		return err
	}
	if event.Family = t.hazards[event.Code]; event.Family == "" {
		return fmt.Errorf("the hazard %s is not declared in ride(hazards = {...})", event.Code)
	}
	return t.emit(event)
}

func (t *turn) mark(c call) error {
	var name string
	if err := c.unpack("name", &name); err != nil {
		return err
	}
	t.marks = append(t.marks, name)
	return nil
}

func (t *turn) end(c call) error {
	t.ended = true
	return c.unpack()
}

func (t *turn) count(eventType EventType) int {
	n := 0
	for _, event := range t.events {
		if event.Type == eventType {
			n++
		}
	}
	return n
}

// fumbled tells an execution error: a step that erred and achieved nothing.
func (t *turn) fumbled() bool {
	return t.count(EventError) > 0 && t.count(EventState)+t.count(EventSuccess)+t.count(EventActor) == 0
}
