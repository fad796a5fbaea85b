package run

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/a2apark/a2apark/internal/ride"
	"github.com/a2apark/a2apark/internal/sign"
)

// An Entry is one step of a run, as bytes that no store may change. The last
// has an Ending, and no Step if the agent walked away.
type Entry struct {
	// Step is a ride.Step, whole or with only its time and action. A step of
	// engine 1 holds the whole state and observation, so only the latter form
	// grows with what is new. Format 1 of the database has whole steps of engine 1.
	Step   []byte
	Retry  []byte // a digest of the retry key and the action, if there was a key
	Ending []byte // an Ending
}

// A briefStep is all of a step that a replay cannot work out.
type briefStep struct {
	At     string         `json:"at"`
	Action jsontext.Value `json:"action"`
}

// trusted spares the encoder a search for repeated names, which a step's parts never have.
var trusted = jsontext.AllowDuplicateNames(true)

// encodeStep keeps a step of engine 2 whole: it holds only what is new, and its replay can be long.
func encodeStep(rules *ride.Ride, step *ride.Step) ([]byte, error) {
	if rules.Engine > 1 {
		return json.Marshal(step, trusted)
	}
	return json.Marshal(&briefStep{step.At, step.Action}, trusted)
}

// SameStep tells whether two entries hold the same action at the same time, in whichever form.
func (e Entry) SameStep(other Entry) bool {
	if bytes.Equal(e.Step, other.Step) {
		return true
	}
	var a, b briefStep
	if errors.Join(json.Unmarshal(e.Step, &a), json.Unmarshal(other.Step, &b), a.Action.Canonicalize(), b.Action.Canonicalize()) != nil {
		return false
	}
	return a.At == b.At && bytes.Equal(a.Action, b.Action)
}

// readEntries returns the stored steps, and whether each of them is whole.
func readEntries(entries []Entry) (steps []ride.Step, whole bool, ending *Ending, err error) {
	whole = true
	for _, entry := range entries {
		if entry.Step != nil {
			var step ride.Step
			if err := json.Unmarshal(entry.Step, &step); err != nil {
				return nil, false, nil, fmt.Errorf("read a stored step: %w", err)
			}
			steps, whole = append(steps, step), whole && step.Step > 0
		}
		if entry.Ending != nil {
			err = json.Unmarshal(entry.Ending, &ending)
			break
		}
	}
	return steps, whole, ending, err
}

func digestOf(trace []ride.Step) (string, error) {
	text, err := json.Marshal(trace, trusted)
	if err != nil {
		return "", fmt.Errorf("encode a trace: %w", err)
	}
	return sign.DigestJSON(text)
}

// sizeOf is within a few bytes of the length of a step's JSON.
func sizeOf(step *ride.Step) int {
	const names = 100
	size := names + len(step.Observation) + len(step.Action) + len(step.Result) + len(step.StateAfter) + len(step.StateSHA256)
	var quoted [256]byte
	for _, event := range step.Events {
		message, _ := jsontext.AppendQuote(quoted[:0], event.Message) // the engine has made it valid
		size += names + len(event.Code) + len(message)
	}
	return size
}
