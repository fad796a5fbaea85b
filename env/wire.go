package env

import (
	"errors"
	"fmt"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/a2apark/a2apark/internal/script"
)

// protocol names the format of Serve's lines.
const protocol = "a2apark-env/1"

type request struct {
	Op     string         `json:"op"`
	ID     jsontext.Value `json:"id"`
	Ride   string         `json:"ride"`
	Seed   *int64         `json:"seed"`
	Level  *int           `json:"level"`
	Action jsontext.Value `json:"action"`
	Text   *string        `json:"text"`
	As     jsontext.Value `json:"as"`
	Agent  string         `json:"agent"`
}

// readRequest gives the id even beside an error, if the line has one.
func readRequest(line []byte) (request, error) {
	var r request
	// A model's text may hold half of a surrogate pair.
	err := json.Unmarshal(line, &r, json.RejectUnknownMembers(true), jsontext.AllowInvalidUTF8(true))
	if err == nil {
		return r, nil
	}
	var named addressed
	_ = json.Unmarshal(line, &named)
	wrong, ok := errors.AsType[*json.SemanticError](err)
	switch {
	case !ok || wrong.JSONPointer == "":
		err = fmt.Errorf(`each line is one JSON object, such as {"op":"reset","ride":"market"}: %.200s`, err.Error())
	case errors.Is(err, json.ErrUnknownName):
		err = fmt.Errorf("a request has no field %.40q", wrong.JSONPointer.LastToken())
	case wrong.JSONPointer == "/seed" || wrong.JSONPointer == "/level":
		err = fmt.Errorf("%q must be a whole number", wrong.JSONPointer.LastToken())
	default:
		err = fmt.Errorf("%q must be a string", wrong.JSONPointer.LastToken())
	}
	return request{ID: named.ID}, err
}

// addressed begins every reply.
type addressed struct {
	ID jsontext.Value `json:"id,omitzero"`
}

type resetReply struct {
	addressed
	Protocol string `json:"protocol"`
	Ride     *Ride  `json:"ride"`
	Start
}

type stepReply struct {
	addressed
	Step
	// Info is {} in play, as Gymnasium's is.
	Info struct{ *Outcome } `json:"info"`
}

type ridesReply struct {
	addressed
	Rides []*Ride `json:"rides"`
}

type evidenceReply struct {
	addressed
	// Evidence is the file's text, since a client's own JSON could round its numbers.
	Evidence string `json:"evidence"`
}

type refusal struct {
	addressed
	Error struct {
		Code    string `json:"code"`
		Message string `json:"message"`
	} `json:"error"`
}

var errNoEpisode = errors.New("no episode is open")

// A rideError is a ride that cannot be found or loaded.
type rideError struct{ error }

func refuse(id jsontext.Value, err error) *refusal {
	r := &refusal{addressed: addressed{id}}
	r.Error.Code, r.Error.Message = codeOf(err), err.Error()
	return r
}

func codeOf(err error) string {
	switch {
	case errors.Is(err, ErrBadAction):
		return "bad_action"
	case errors.Is(err, ErrOver):
		return "episode_over"
	case errors.Is(err, errNoEpisode):
		return "unknown_episode"
	case errors.As(err, new(rideError)), errors.As(err, new(*script.Fault)):
		return "bad_ride"
	}
	return "bad_request"
}
