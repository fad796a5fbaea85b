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
	CreatedAt string       `json:"createdAt"`
	Ride      ride.Info    `json:"ride"`
	Outcome   ride.Outcome `json:"outcome"`
	// ReplyEnding is nil until the run ends.
	*ReplyEnding

	Seed       *int64         `json:"seed,omitzero"`
	SeedSource run.SeedSource `json:"seedSource"`
	Step       int            `json:"step"`
	// Observation is the JSON null in a live run that has ended.
	Observation jsontext.Value `json:"observation,omitzero"`
	// Actions is given by a start, a read, and a step that changed them.
	Actions  []*ride.ActionSpec `json:"actions,omitzero"`
	Trace    []ride.Step        `json:"trace"`
	Replayed bool               `json:"replayed,omitzero"`

	run.Attribution
	ParticipantURL string `json:"participantUrl,omitzero"`
	MCPURL         string `json:"mcpUrl,omitzero"`
}

// A ReplyEnding is the part of a RunReply that only a finished run has.
type ReplyEnding struct {
	run.Ending
	PublicID       string         `json:"publicId"`
	FinalState     jsontext.Value `json:"finalState"`
	ScorecardToken string         `json:"scorecardToken"`
	ScorecardURL   string         `json:"scorecardUrl"`
	Publication    *Invitation    `json:"publication,omitzero"`
}

// NewRunReply makes the reply to an act or a read.
func NewRunReply(ctx context.Context, shown *park.Run) *RunReply {
	links := LinksOf(ctx, shown)
	reply := &RunReply{
		Protocol: shown.Mode.Protocol(), RunID: shown.RunID, CreatedAt: shown.CreatedAt, Ride: shown.Ride, Outcome: shown.Outcome,
		Seed: shown.Seed, SeedSource: shown.SeedSource, Step: shown.Step, Observation: shown.Observation, Trace: shown.Trace,
		Replayed: shown.Replayed, Attribution: shown.Attribution(), ParticipantURL: links.ParticipantURL, MCPURL: links.MCPURL,
	}
	if shown.ActionsChanged {
		reply.Actions = shown.Actions
	}
	if shown.Finish == nil {
		return reply
	}
	reply.ReplyEnding = &ReplyEnding{
		Ending: shown.Ending, PublicID: shown.PublicID, FinalState: shown.FinalState,
		ScorecardToken: shown.ScorecardToken, ScorecardURL: links.ScorecardURL, Publication: links.Publication,
	}
	if shown.Mode.Live() {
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
