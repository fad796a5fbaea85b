package door

import (
	"github.com/go-json-experiment/json/jsontext"

	"github.com/a2apark/a2apark/internal/park"
	"github.com/a2apark/a2apark/internal/ride"
)

// ToolAction makes the engine 2 action of a tool call or a form, whose arguments
// may be nil. It refuses just what the JSON API would, so that the same call
// scores the same at every door. Its error is a *park.Error.
func ToolAction(name string, arguments jsontext.Value) (ride.Action, error) {
	if arguments == nil {
		arguments = jsontext.Value("{}")
	}
	text, err := Marshal(struct {
		Type      string         `json:"type"`
		Arguments jsontext.Value `json:"arguments"`
	}{name, arguments})
	if err != nil {
		return ride.Action{}, park.BadAction(err)
	}
	action, err := ride.ParseAction(text)
	if err != nil {
		return ride.Action{}, park.BadAction(err)
	}
	return action, nil
}
