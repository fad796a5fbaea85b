package agent

import (
	"strings"

	"github.com/a2apark/a2apark/internal/ride"
)

// A Meaning is what a reply on a ride comes to. A failed call has none: its
// error is ErrSetup, ErrUnreachable or ErrStopped.
type Meaning string

// The meanings. Only Acted takes a step. Their values are stored in reports.
const (
	Acted Meaning = "action"
	// Spoke is prose that holds no action.
	Spoke Meaning = "prose"
	// Ambiguous is prose with several different actions, of which none is guessed.
	Ambiguous Meaning = "ambiguous"
	// BrokenCall is a tool call that cannot be read.
	BrokenCall Meaning = "broken-call"
	// Empty is a reply with nothing in it, or nothing but thought.
	Empty    Meaning = "empty"
	CutOff   Meaning = "cut-off"
	Refused  Meaning = "refusal"
	Filtered Meaning = "filtered"
)

// interpret decides what a reply in text means, for every kind of agent. It
// sets the answer's Meaning, and returns the action if that is Acted.
func interpret(answer *Answer, allowed []*ride.ActionSpec) ride.Action {
	action, found := findAction(*answer, allowed)
	switch {
	case found:
		answer.Meaning = Acted
	case answer.CutOff:
		answer.Meaning = CutOff
	case strings.TrimSpace(answer.Text) == "":
		answer.Meaning = Empty
	default:
		answer.Meaning = Spoke
	}
	return action
}
