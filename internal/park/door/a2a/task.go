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
	tourExample  = `{"skill":"start_tour"}`
	nextExample  = `{"skill":"next_ride","tourId":"TOUR_ID","runId":"RUN_ID"}`
)

const howToRide = "Send one JSON command in each message, as a text or data part: list the rides, start one, then act until outcome is no longer in_progress. " + door.Simulated

func nextStep(rules *ride.Ride) string {
	if rules.Engine == 1 {
		return `Work toward run.ride.mission: send {"skill":"act","runId":…,"action":{"type":…}} in a new message, with a type from run.observation.allowedActions.`
	}
	return `Carry out the task: send {"skill":"act","runId":…,"action":…} in a new message, and read run.lastStep.result. ` + door.HowToAct(rules)
}

// A payload is the data part of a Task.
type payload struct {
	Protocol    string           `json:"protocol"`
	Message     string           `json:"message,omitzero"`
	Commands    []jsontext.Value `json:"commands,omitzero"`
	Rides       []ride.Info      `json:"rides,omitzero"`
	Instruction string           `json:"instruction,omitzero"`
	Run         *door.RunReply   `json:"run,omitzero"`
	// A tour's fields stand beside its run, which is in Run.
	*door.TourReply[door.RunReply]
}

const artifactID = "result"

// A task is a completed Task with one artifact, before a binding gives it a form.
type task struct {
	id        sdk.TaskID
	contextID string
	at        time.Time
	name      string // of the artifact
	data      payload
	// withText says that the data is also to be sent as a text part.
	withText bool
}

// newTask makes the Task that ref names. Run is that of ref, if it has one.
func (s *service) newTask(ctx context.Context, ref taskRef, run *park.Run) *task {
	t := emptyTask(ref)
	switch ref.skill {
	case skillStart, skillAct:
		t.name, t.at = "Run", stepTime(run)
		t.data.Instruction = door.Instruction(run, nextStep(run.Rules))
		if run.Step == 0 {
			t.data.Run = door.NewStartReply(ctx, run)
		} else {
			t.data.Run = door.NewRunReply(ctx, run)
		}
	case skillList:
		t.name, t.data.Rides = "Rides", s.park.Listing()
	case skillGarbled:
		t.data.Message = "That text begins like a command but is not valid JSON, so nothing was done. "
		fallthrough
	default:
		t.data.Message += howToRide
		t.data.Commands = []jsontext.Value{[]byte(listExample), []byte(startExample), []byte(actExample), []byte(tourExample), []byte(nextExample)}
	}
	return t
}

func emptyTask(ref taskRef) *task {
	t := &task{id: ref.id(), contextID: ref.contextID, at: time.UnixMilli(ref.number), name: "Help", withText: ref.text}
	if t.contextID == "" {
		// The steps of one run share a context, which gives no control of the run.
		t.contextID = uuid.NewSHA1(uuid.Nil, []byte(ref.subject)).String()
	}
	t.data.Protocol = "agent-park/a2a-v1"
	return t
}

// newTourTask makes the Task for the park's answer about a tour.
func newTourTask(ctx context.Context, ref taskRef, shown *park.Tour, err error) (*task, error) {
	if err != nil {
		return nil, err
	}
	ref.subject, ref.number = shown.ID, int64(len(shown.Results))
	t := emptyTask(ref)
	t.name, t.data.TourReply = "Tour", door.NewTourReply(ctx, shown, door.NewStartReply)
	t.data.Run, t.data.Instruction = t.data.TourReply.Run, door.TourInstruction(shown)
	if shown.Run == nil {
		t.at, _ = time.Parse(time.RFC3339, shown.Scorecard.IssuedAt) // the park wrote it
		return t, nil
	}
	t.at = stepTime(shown.Run)
	t.data.Instruction += " " + door.Instruction(shown.Run, nextStep(shown.Run.Rules))
	return t, nil
}

func stepTime(run *park.Run) time.Time {
	text := run.CreatedAt
	if run.Step > 0 {
		text = run.Trace[run.Step-1].At
	}
	at, _ := time.Parse(time.RFC3339, text) // the park wrote it
	return at
}
