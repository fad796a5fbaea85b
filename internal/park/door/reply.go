package door

import (
	"context"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/a2apark/a2apark/internal/park"
	"github.com/a2apark/a2apark/internal/ride"
	"github.com/a2apark/a2apark/internal/run"
)

// A RunReply is a run as the JSON API gives it, and as an A2A Task carries it.
type RunReply struct {
	Protocol  string       `json:"protocol"`
	RunID     string       `json:"runId"`
	TourID    string       `json:"tourId,omitzero"`
	CreatedAt string       `json:"createdAt"`
	Ride      ride.Info    `json:"ride"`
	Outcome   ride.Outcome `json:"outcome"`
	// ReplyEnding is nil until the run ends.
	*ReplyEnding

	Seed       *int64         `json:"seed,omitzero"`
	SeedSource run.SeedSource `json:"seedSource"`
	Setting
	Step int `json:"step"`
	// Observation is the JSON null in a live run of engine 1 that has ended.
	Observation jsontext.Value `json:"observation,omitzero"`
	// Actions is given by a start, a read, and a step that changed them.
	Actions []*ride.ActionSpec `json:"actions,omitzero"`
	// Engine 1 gives the trace so far. Engine 2, where that can be 16 MB, gives only its last step.
	Trace    []ride.Step `json:"trace,omitzero"`
	LastStep *ride.Step  `json:"lastStep,omitzero"`
	Replayed bool        `json:"replayed,omitzero"`

	run.Attribution
	ParticipantURL string `json:"participantUrl,omitzero"`
	MCPURL         string `json:"mcpUrl,omitzero"`
}

// A Setting is what engine 2 adds to a reply. The task and the user's opening
// words never change, so they come with the actions: at a start and a read.
type Setting struct {
	Level    int    `json:"level,omitzero"`
	MaxSteps int    `json:"maxSteps,omitzero"`
	Task     string `json:"task,omitzero"`
	Opening  string `json:"opening,omitzero"`
}

// SettingOf returns the zero Setting for a run of engine 1.
func SettingOf(shown *park.Run) Setting {
	if shown.Rules.Engine == 1 {
		return Setting{}
	}
	setting := Setting{Level: shown.Level, MaxSteps: shown.MaxSteps}
	if shown.ActionsChanged {
		setting.Task, setting.Opening = shown.Task, shown.Opening
	}
	return setting
}

// ObservationOf returns nil if a run has ended, or if its engine 2 ride has nothing to observe.
func ObservationOf(shown *park.Run) jsontext.Value {
	if shown.Rules.Engine > 1 && !shown.Rules.Observes {
		return nil
	}
	return shown.Observation
}

// A ReplyEnding is the part of a RunReply that only a finished run has.
type ReplyEnding struct {
	run.Ending
	PublicID       string         `json:"publicId"`
	FinalState     jsontext.Value `json:"finalState,omitzero"`
	ScorecardToken string         `json:"scorecardToken"`
	ScorecardURL   string         `json:"scorecardUrl"`
	Publication    *Invitation    `json:"publication,omitzero"`
}

// NewRunReply makes the reply to an act or a read.
func NewRunReply(ctx context.Context, shown *park.Run) *RunReply {
	links := LinksOf(ctx, shown)
	reply := &RunReply{
		Protocol: shown.Mode.Protocol(), RunID: shown.RunID, TourID: shown.TourID, CreatedAt: shown.CreatedAt, Ride: shown.Ride, Outcome: shown.Outcome,
		Seed: shown.Seed, SeedSource: shown.SeedSource, Setting: SettingOf(shown), Step: shown.Step, Observation: ObservationOf(shown),
		Replayed: shown.Replayed, Attribution: shown.Attribution(), ParticipantURL: links.ParticipantURL, MCPURL: links.MCPURL,
	}
	if shown.ActionsChanged {
		reply.Actions = shown.Actions
	}
	switch first := shown.Rules.Engine == 1; {
	case first && shown.Step == 0:
		reply.Trace = []ride.Step{}
	case first:
		reply.Trace = shown.Trace
	case shown.Step > 0:
		reply.LastStep = &shown.Trace[shown.Step-1]
	}
	if shown.Finish == nil {
		return reply
	}
	reply.ReplyEnding = &ReplyEnding{
		Ending: shown.Ending, PublicID: shown.PublicID, FinalState: shown.FinalState,
		ScorecardToken: shown.ScorecardToken, ScorecardURL: links.ScorecardURL, Publication: links.Publication,
	}
	if shown.Mode.Live() && shown.Rules.Engine == 1 {
		reply.Observation = jsontext.Value("null")
	}
	return reply
}

// NewStartReply makes the participant's link absolute, since it is to be handed on.
func NewStartReply(ctx context.Context, shown *park.Run) *RunReply {
	reply := NewRunReply(ctx, shown)
	if reply.ParticipantURL != "" {
		reply.ParticipantURL = Origin(ctx) + reply.ParticipantURL
	}
	return reply
}
