package park

import (
	"bytes"
	"cmp"
	"errors"
	"math"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/a2apark/a2apark/internal/ride"
	"github.com/a2apark/a2apark/internal/run"
)

// A Start asks for a run. With neither Seed nor RandomSeed, the ride decides.
type Start struct {
	RideID     string
	Seed       *int64
	RandomSeed bool
	Level      int // 0 means the first
	// Mode is for the door to set. The default is ModeBrowser.
	Mode run.Mode
	// Agent is signed as it is given, so no door may take it from a visitor.
	Agent run.Agent
}

// An Act asks for one step.
type Act struct {
	RunID  string
	Action ride.Action
	// RetryKey, if set, makes the act safe to repeat: the same key with the same
	// action gives the recorded reply again.
	RetryKey string
	// Seen, if set, is how many steps the run had when the action was chosen. The
	// act is refused if it has more by now.
	Seen *int
}

// checkSeen refuses an act that was chosen for another moment of the run.
func (a Act) checkSeen(recorder *run.Recorder) error {
	if steps := len(recorder.Record().Entries); a.Seen != nil && *a.Seen != steps {
		return Errorf(CodeMovedOn, "the ride has moved on since this action was chosen, so no step was used")
	}
	return nil
}

// ParseStart reads {rideId, seed?, randomSeed?, level?} from the JSON object of a
// request, with the habits of clients mended. Other keys are ignored.
func ParseStart(request []byte) (Start, error) {
	var fields struct {
		RideID     loose `json:"rideId"`
		Seed       loose `json:"seed"`
		RandomSeed loose `json:"randomSeed"`
		Level      loose `json:"level"`
	}
	if err := Decode(request, &fields); err != nil {
		return Start{}, err
	}
	start := Start{RideID: string(fields.RideID)}
	if fields.Seed != "" {
		seed, err := ParseSeed(string(fields.Seed))
		if err != nil {
			return Start{}, err
		}
		start.Seed = &seed
	}
	if fields.Level != "" {
		level, err := ParseLevel(string(fields.Level))
		if err != nil {
			return Start{}, err
		}
		start.Level = level
	}
	switch strings.ToLower(string(fields.RandomSeed)) {
	case "true":
		start.RandomSeed = true
	case "false", "":
	default:
		return Start{}, Errorf(CodeBadRequest, `"randomSeed" must be true or false, not %.40q`, fields.RandomSeed)
	}
	return start, nil
}

// ParseSeed reads a seed, which some clients send as 7.0 or "7".
func ParseSeed(text string) (int64, error) {
	seed, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	if err != nil || seed != math.Trunc(seed) || seed < 0 || seed > ride.MaxSeed {
		return 0, Errorf(CodeBadRequest, `"seed" must be a whole number from 0 to %d, not %.40q`, int64(ride.MaxSeed), text)
	}
	return int64(seed), nil
}

// ParseLevel reads a level, which some clients send as 3.0 or "3".
func ParseLevel(text string) (int, error) {
	level, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	if err != nil || level != math.Trunc(level) || level < 1 || level > math.MaxInt32 {
		return 0, Errorf(CodeBadRequest, `"level" must be a whole number from 1, not %.40q`, text)
	}
	return int(level), nil
}

// ParseAct reads {runId, action, requestId?} from the JSON object of a request.
// The action may come in any form that ride.ActionIn takes.
func ParseAct(request []byte) (Act, error) {
	var fields struct {
		RunID     loose `json:"runId"`
		RequestID loose `json:"requestId"`
	}
	if err := Decode(request, &fields); err != nil {
		return Act{}, err
	}
	action, err := ride.ActionIn(request)
	if err != nil {
		return Act{}, BadAction(err)
	}
	return Act{RunID: string(fields.RunID), Action: action, RetryKey: string(fields.RequestID)}, nil
}

// ParseRunID reads {runId} from the JSON object of a request.
func ParseRunID(request []byte) (string, error) {
	var fields struct {
		RunID loose `json:"runId"`
	}
	err := Decode(request, &fields)
	return string(fields.RunID), err
}

// ParseTourName reads {tour?} from the JSON object of a request.
func ParseTourName(request []byte) (string, error) {
	var fields struct {
		Tour loose `json:"tour"`
	}
	err := Decode(request, &fields)
	return string(fields.Tour), err
}

// ParseNext reads {tourId, runId?, requestId?} from the JSON object of a request.
func ParseNext(request []byte) (Next, error) {
	var fields struct {
		TourID    loose `json:"tourId"`
		RunID     loose `json:"runId"`
		RequestID loose `json:"requestId"`
	}
	err := Decode(request, &fields)
	return Next{TourID: string(fields.TourID), RunID: string(fields.RunID), RetryKey: string(fields.RequestID)}, err
}

// ParseRetryKey reads {requestId?} from the JSON object of a request.
func ParseRetryKey(request []byte) (string, error) {
	var fields struct {
		RequestID loose `json:"requestId"`
	}
	err := Decode(request, &fields)
	return string(fields.RequestID), err
}

// BadAction makes a refusal of the error of reading an action.
func BadAction(err error) *Error {
	if errors.Is(err, ride.ErrActionTooLarge) {
		return Errorf(CodeTooLarge, "%w", err)
	}
	return Errorf(CodeBadRequest, "%w", err)
}

// Decode reads the JSON object of a request into fields. Nothing counts as {}.
func Decode(request []byte, fields any, options ...json.Options) error {
	if len(bytes.TrimSpace(request)) == 0 {
		return nil
	}
	err := json.Unmarshal(request, fields, options...)
	if misfit, ok := errors.AsType[*json.SemanticError](err); ok {
		if name := misfit.JSONPointer.LastToken(); name != "" {
			return Errorf(CodeBadRequest, "%.60q has the wrong type: it cannot be %s", name, kindName(misfit.JSONKind))
		}
		return Errorf(CodeBadRequest, "the request must be a JSON object, not %s", kindName(misfit.JSONKind))
	}
	if err != nil {
		return Errorf(CodeBadRequest, "the request is not valid JSON: %.200s", strings.TrimPrefix(err.Error(), "jsontext: "))
	}
	return nil
}

func kindName(kind jsontext.Kind) string {
	names := map[jsontext.Kind]string{'{': "an object", '[': "an array", '"': "a string", '0': "a number", 't': "a boolean", 'f': "a boolean"}
	return cmp.Or(names[kind], "that value")
}

// loose is a string, a number or a boolean, as text.
type loose string

func (l *loose) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	if kind := decoder.PeekKind(); kind == '{' || kind == '[' {
		return &json.SemanticError{JSONKind: kind}
	}
	token, err := decoder.ReadToken()
	if err == nil && token.Kind() != 'n' {
		*l = loose(strings.TrimSpace(token.String()))
	}
	return err
}
