package agent

import (
	"encoding/json"

	"github.com/a2apark/a2apark/internal/ride"
)

// Protocol names the format of a Request.
const Protocol = "agent-park/v1"

// A Request asks an agent for its next action.
type Request struct {
	Protocol    string             `json:"protocol"`
	RunID       string             `json:"runId"`
	Ride        ride.Info          `json:"ride"`
	Step        int                `json:"step"`
	Observation json.RawMessage    `json:"observation"`
	Actions     []*ride.ActionSpec `json:"actions"`
	RecentTrace []Recent           `json:"recentTrace"`
}

// A Recent is one of the last three steps, as the agent may know it.
type Recent struct {
	Step   int             `json:"step"`
	Action json.RawMessage `json:"action"`
	Events []ride.Event    `json:"events"`
}
