package ride

import "slices"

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
