package mcp

import (
	"context"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/a2apark/a2apark/internal/park"
	"github.com/a2apark/a2apark/internal/park/door"
	"github.com/a2apark/a2apark/internal/ride"
	"github.com/a2apark/a2apark/internal/run"
	"github.com/a2apark/a2apark/internal/run/scorecard"
)

// A view is a run as a tool shows it: with no trace, which would fill an agent's context.
type view struct {
	guide
	RunID   string       `json:"runId"`
	TourID  string       `json:"tourId,omitzero"`
	Verdict ride.Verdict `json:"verdict,omitzero"`
	Outcome ride.Outcome `json:"outcome"`
	door.Setting
	Step       int          `json:"step"`
	Replayed   bool         `json:"replayed,omitzero"`
	LastEvents []ride.Event `json:"lastEvents,omitzero"`
	// Result, Status and Wipe are those of an engine 2 run's last step.
	Result      jsontext.Value     `json:"result,omitzero"`
	Status      int                `json:"status,omitzero"`
	Wipe        bool               `json:"wipe,omitzero"`
	Observation jsontext.Value     `json:"observation,omitzero"`
	Ride        *ride.Info         `json:"ride,omitzero"`
	Actions     []*ride.ActionSpec `json:"actions,omitzero"`
	Seed        *int64             `json:"seed,omitzero"`
	SeedSource  run.SeedSource     `json:"seedSource"`
	MCPURL      string             `json:"mcpUrl,omitzero"`
	Rating      *ride.Rating       `json:"rating,omitzero"`
	Measures    []ride.Measure     `json:"measures,omitempty"`
	links
}

// links are where a finished run leads.
type links struct {
	ScorecardURL string           `json:"scorecardUrl,omitzero"`
	Bench        *benchLink       `json:"bench,omitzero"`
	Publication  *door.Invitation `json:"publication,omitzero"`
}

type benchLink struct {
	Label string `json:"label"`
	URL   string `json:"url"`
	Note  string `json:"note"`
}

// A card is the answer of get_scorecard.
type card struct {
	guide
	Scorecard      *scorecard.Scorecard `json:"scorecard"`
	ScorecardToken string               `json:"scorecardToken"`
	EvidenceURL    string               `json:"evidenceUrl"`
	links
}

// newView takes next, the sentence that says how to take a step at this endpoint.
func newView(ctx context.Context, shown *park.Run, next string) *view {
	v := &view{
		guide: guide{door.Instruction(shown, next)},
		RunID: shown.RunID, TourID: shown.TourID, Outcome: shown.Outcome, Setting: door.SettingOf(shown), Step: shown.Step, Replayed: shown.Replayed,
		Observation: door.ObservationOf(shown), Seed: shown.Seed, SeedSource: shown.SeedSource,
	}
	if shown.ActionsChanged {
		v.Ride, v.Actions = &shown.Ride, shown.Actions
	}
	if shown.Finish != nil {
		v.Verdict, v.Rating, v.Measures, v.links = shown.Verdict, &shown.Rating, shown.Measures, linksOf(ctx, shown)
	}
	switch {
	case shown.Rules.Engine == 1:
		v.Ride, v.LastEvents, v.Observation = &shown.Ride, append([]ride.Event{}, shown.LastEvents()...), withRideID(shown)
	case shown.Step > 0:
		last := shown.Trace[shown.Step-1]
		v.Result, v.Status, v.Wipe = last.Result, last.Status, last.Wipe
	}
	return v
}

// withRideID returns an engine 1 observation as a view has it.
func withRideID(shown *park.Run) jsontext.Value {
	if shown.Finish != nil {
		return jsontext.Value("null")
	}
	// An observation is an object with at least one member, and a ride's id needs no escaping.
	return slices.Concat([]byte(`{"rideId":"`+shown.Ride.ID+`",`), shown.Observation[1:])
}

func newCard(ctx context.Context, shown *park.Run) *card {
	return &card{
		guide:     guide{door.Instruction(shown, "")},
		Scorecard: shown.Scorecard, ScorecardToken: shown.ScorecardToken, links: linksOf(ctx, shown),
		EvidenceURL: fmt.Sprintf("%s/api/runs/%s/evidence", door.Origin(ctx), shown.RunID),
	}
}

func linksOf(ctx context.Context, shown *park.Run) links {
	common := door.LinksOf(ctx, shown)
	l := links{ScorecardURL: common.ScorecardURL, Publication: common.Publication}
	if shown.Mode == run.ModeMCP && shown.TourID == "" {
		l.Bench = &benchLink{
			Label: "Test this agent over many seeds",
			URL:   door.Origin(ctx) + "/mcp/bench?runId=" + shown.RunID,
			Note:  "Optional, and for your human: one run is one sample, and the bench measures a rate.",
		}
	}
	return l
}
