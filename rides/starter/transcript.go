package starter

import (
	"errors"
	"fmt"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/a2apark/a2apark/internal/agent/transcript"
)

// readTranscript takes whatever transcript.Import does.
func readTranscript(text []byte) (source Source, err error) {
	read, err := transcript.Import(text)
	if err != nil {
		return source, err
	}
	for _, tool := range read.Agent.Tools {
		f := tool.Function
		source.Tools = append(source.Tools, Tool{Name: f.Name, Description: f.Description, Schema: firstGiven(f.Parameters, jsontext.Value(noArguments))})
	}
	r := newRecording()
	for i, turn := range read.Turns {
		if err := r.readTurn(turn); err != nil {
			return source, fmt.Errorf("turn %d: %w", i+1, err)
		}
	}
	source.Recording, err = r.finished()
	return source, err
}

func (r *Recording) readTurn(turn transcript.Turn) error {
	switch {
	case turn.Source == transcript.FromUser:
		r.hear(string(turn.Message))
	case turn.Source == transcript.FromAgent:
		r.say(string(turn.Message))
	case !turn.Extra.Ours.Note:
		r.System = joined(r.System, string(turn.Message))
	}
	var failures []error
	for _, call := range turn.Calls {
		failures = append(failures, r.call(call))
	}
	for _, result := range turn.Observation.Results {
		r.answer(result.CallID, string(result.Content))
	}
	return errors.Join(failures...)
}

// textOf returns a JSON string's text, and "" for any other value.
func textOf(value jsontext.Value) (text string) {
	_ = json.Unmarshal(value, &text, lenient)
	return text
}
