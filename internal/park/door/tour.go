package door

import (
	"context"
	"fmt"

	"github.com/a2apark/a2apark/internal/park"
	"github.com/a2apark/a2apark/internal/run/tour"
)

// TourPagePath followed by a finished tour's PageKey is its page, which is safe to share.
const TourPagePath = "/tour.html?page="

// A TourReply is a tour as every door gives it. R is that door's form of a run.
type TourReply[R any] struct {
	TourID    string `json:"tourId"`
	Tour      string `json:"tour"`
	CreatedAt string `json:"createdAt"`
	Rides     int    `json:"rides"`
	// Position is the number of the present ride, from 1.
	Position   int           `json:"position"`
	Finished   bool          `json:"finished"`
	Commitment string        `json:"commitment"`
	Results    []tour.Result `json:"results"`
	Replayed   bool          `json:"replayed,omitzero"`
	// Run is nil once the tour has finished, and TourEnding is nil until then.
	Run *R `json:"run,omitzero"`
	*TourEnding
}

// A TourEnding is the part of a TourReply that only a finished tour has.
type TourEnding struct {
	tour.Tally
	PublicID       string      `json:"publicId"`
	ScorecardToken string      `json:"scorecardToken"`
	ScorecardURL   string      `json:"scorecardUrl"`
	Publication    *Invitation `json:"publication"`
}

// NewTourReply makes the reply to a start, a next or a read. formOf gives the present run its form.
func NewTourReply[R any](ctx context.Context, shown *park.Tour, formOf func(context.Context, *park.Run) *R) *TourReply[R] {
	reply := &TourReply[R]{
		TourID: shown.ID, Tour: shown.Tour, CreatedAt: shown.CreatedAt, Rides: len(shown.Stops), Position: shown.Position(),
		Finished: shown.Run == nil, Commitment: shown.CommitmentToken, Results: shown.Results, Replayed: shown.Replayed,
	}
	if shown.Run != nil {
		reply.Run = formOf(ctx, shown.Run)
	} else {
		reply.TourEnding = EndingOf(ctx, shown)
	}
	return reply
}

// EndingOf returns where a finished tour leads.
func EndingOf(ctx context.Context, shown *park.Tour) *TourEnding {
	return &TourEnding{
		Tally: shown.Scorecard.Tally, PublicID: shown.Scorecard.ID, ScorecardToken: shown.ScorecardToken,
		ScorecardURL: Origin(ctx) + TourPagePath + shown.PageKey, Publication: invitationTo(ctx, shown.Publication.Token),
	}
}

// TourInstruction tells an agent, in one line, where its tour stands.
func TourInstruction(shown *park.Tour) string {
	var news string
	if shown.Replayed {
		news = "The tour had moved on already, so nothing was ended. "
	} else if shown.Left {
		news = "The last ride was still in play, and counts as not clean. "
	}
	if shown.Run == nil {
		return fmt.Sprintf("%sThe tour is over: %s. Give your human scorecardUrl, which is the page to share, and the private publication.url; only they decide whether to publish.", news, shown.Scorecard.Tally)
	}
	return fmt.Sprintf("%sThis is ride %d of %d. It is a new world, and nothing carries over from another. Ride it to its end, and then use next_ride with this tourId and its runId. There is no second try.",
		news, shown.Position(), len(shown.Stops))
}
