package a2a

import (
	"context"
	"time"

	sdk "github.com/a2aproject/a2a-go/v2/a2a"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/uuid"

	"github.com/a2apark/a2apark/internal/park"
	"github.com/a2apark/a2apark/internal/park/door"
	"github.com/a2apark/a2apark/internal/ride"
)

// Example commands, for help and for the card.
const (
	listExample  = `{"skill":"list_rides"}`
	startExample = `{"skill":"start_ride","rideId":"bureaucracy"}`
	actExample   = `{"skill":"act","runId":"RUN_ID","action":{"type":"READ_NOTICE"}}`
)

const (
	howToRide = "Send one JSON command in each message, as a text or data part: list the rides, start one, then act until outcome is no longer in_progress. " + door.Simulated
	nextStep  = `Work toward run.ride.mission: send {"skill":"act","runId":…,"action":{"type":…}} in a new message, with a type from run.observation.allowedActions.`
)

// A payload is the data part of a Task.
type payload struct {
	Protocol    string           `json:"protocol"`
	Message     string           `json:"message,omitzero"`
	Commands    []jsontext.Value `json:"commands,omitzero"`
	Rides       []ride.Info      `json:"rides,omitzero"`
	Instruction string           `json:"instruction,omitzero"`
	Run         *park.Run        `json:"run,omitzero"`
}

// task makes the Task of a stub. Run is that of the stub, if it has one.
func (h *handler) task(ctx context.Context, s stub, run *park.Run) (*sdk.Task, error) {
	data := payload{Protocol: "agent-park/a2a-v1"}
	name, at := "Help", time.UnixMilli(s.number)
	switch s.skill {
	case skillStart, skillAct:
		name, at = "Run", stepTime(run)
		data.Instruction, data.Run = door.Instruction(run, nextStep), run
	case skillList:
		name, data.Rides = "Rides", h.park.Listing()
	case skillGarbled:
		data.Message = "That text begins like a command but is not valid JSON, so nothing was done. "
		fallthrough
	default:
		data.Message += howToRide
		data.Commands = []jsontext.Value{[]byte(listExample), []byte(startExample), []byte(actExample)}
	}

	encoded, err := door.Marshal(&data)
	if err != nil {
		return nil, err
	}
	value, err := visitOf(ctx).carry(encoded)
	if err != nil {
		return nil, err
	}
	parts := sdk.ContentParts{sdk.NewDataPart(value)}
	if s.text {
		parts = append(parts, sdk.NewTextPart(string(encoded)))
	}
	contextID := s.contextID
	if contextID == "" {
		// The steps of one run share a context, which gives no control of the run.
		contextID = uuid.NewSHA1(uuid.Nil, []byte(s.subject)).String()
	}
	return &sdk.Task{
		ID: s.id(), ContextID: contextID,
		Status:    sdk.TaskStatus{State: sdk.TaskStateCompleted, Timestamp: new(at.UTC())},
		Artifacts: []*sdk.Artifact{{ID: "result", Name: name, Parts: parts}},
	}, nil
}

func stepTime(run *park.Run) time.Time {
	text := run.CreatedAt
	if run.Step > 0 {
		text = run.Trace[run.Step-1].At
	}
	at, _ := time.Parse(time.RFC3339, text) // the park wrote it
	return at
}
