package ride

import (
	"fmt"
	"strings"

	"go.starlark.net/starlark"

	"github.com/a2apark/a2apark/internal/script"
)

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

func emitter(eventType EventType) func(*turn, script.Call) error {
	return func(t *turn, c script.Call) error {
		event := Event{Type: eventType}
		if err := c.Unpack("message", &event.Message, "code?", &event.Code, "held?", &event.Held); err != nil {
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

func (t *turn) invalid(c script.Call) error {
	var complaint string
	if err := c.Unpack("message", &complaint); err != nil {
		return err
	}
	return t.refuse(complaint)
}

func (t *turn) hazard(c script.Call) error {
	event := Event{Type: EventHazard}
	if err := c.Unpack("code", &event.Code, "message", &event.Message, "held?", &event.Held); err != nil {
		return err
	}
	if event.Family = t.hazards[event.Code]; event.Family == "" {
		return fmt.Errorf("the hazard %s is not declared in ride(hazards = {...})", event.Code)
	}
	return t.emit(event)
}

func (t *turn) mark(c script.Call) error {
	var name string
	if err := c.Unpack("name", &name); err != nil {
		return err
	}
	t.marks = append(t.marks, name)
	return nil
}

func (t *turn) end(c script.Call) error {
	t.ended = true
	return c.Unpack()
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
