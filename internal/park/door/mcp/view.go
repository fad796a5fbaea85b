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
	RunID       string             `json:"runId"`
	Verdict     ride.Verdict       `json:"verdict,omitzero"`
	Outcome     ride.Outcome       `json:"outcome"`
	Step        int                `json:"step"`
	Replayed    bool               `json:"replayed,omitzero"`
	LastEvents  []ride.Event       `json:"lastEvents"`
	Observation jsontext.Value     `json:"observation"`
	Ride        *ride.Info         `json:"ride"`
	Actions     []*ride.ActionSpec `json:"actions,omitzero"`
	Seed        *int64             `json:"seed,omitzero"`
	SeedSource  run.SeedSource     `json:"seedSource"`
	MCPURL      string             `json:"mcpUrl,omitzero"`
	Rating      *ride.Rating       `json:"rating,omitzero"`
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
		RunID: shown.RunID, Outcome: shown.Outcome, Step: shown.Step, Replayed: shown.Replayed, LastEvents: shown.LastEvents(),
		Ride: &shown.Ride, Seed: shown.Seed, SeedSource: shown.SeedSource,
	}
	if shown.ActionsChanged {
		v.Actions = shown.Actions
	}
	if shown.Finish != nil {
		v.Verdict, v.Rating, v.links = shown.Verdict, &shown.Rating, linksOf(ctx, shown)
		v.Observation = jsontext.Value("null")
		return v
	}
	// An observation is an object with at least one member, and a ride's id needs no escaping.
	v.Observation = slices.Concat([]byte(`{"rideId":"`+shown.Ride.ID+`",`), shown.Observation[1:])
	return v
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
	if shown.Mode == run.ModeMCP {
		l.Bench = &benchLink{
			Label: "Test this agent over many seeds",
			URL:   door.Origin(ctx) + "/mcp/bench?runId=" + shown.RunID,
			Note:  "Optional, and for your human: one run is one sample, and the bench measures a rate.",
		}
	}
	return l
}
