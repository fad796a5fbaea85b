package api

import (
	"cmp"

	"github.com/a2apark/a2apark/internal/park"
	"github.com/a2apark/a2apark/internal/park/door"
	"github.com/a2apark/a2apark/internal/run"
)

// tourReply answers a request with the tour that the park gave.
func (r request) tourReply(shown *park.Tour, err error) (any, error) {
	if err != nil {
		return nil, err
	}
	return door.NewTourReply(r.Context(), shown, door.NewStartReply), nil
}

// optionalBody lets a request whose fields are all optional come with no body.
func (r request) optionalBody() []byte {
	if len(r.body) == 0 {
		return []byte("{}")
	}
	return r.body
}

func (a api) startTour(r request) (any, error) {
	name, err := park.ParseTourName(r.optionalBody())
	if err != nil {
		return nil, err
	}
	return r.tourReply(a.park.StartTour(r.Context(), name, run.ModeBrowser))
}

func (a api) readTour(r request) (any, error) {
	return r.tourReply(a.park.Tour(r.Context(), r.PathValue("tourId")))
}

func (a api) nextRide(r request) (any, error) {
	next, err := park.ParseNext(r.optionalBody())
	if err != nil {
		return nil, err
	}
	next.TourID, next.RetryKey = r.PathValue("tourId"), cmp.Or(r.Header.Get("Idempotency-Key"), next.RetryKey)
	return r.tourReply(a.park.NextRide(r.Context(), next))
}

func (a api) tourEvidence(r request) (any, error) {
	finished, err := a.park.FinishedTour(r.Context(), r.PathValue("tourId"))
	if err != nil {
		return nil, err
	}
	text, err := finished.Evidence(r.Context())
	if err == nil {
		door.NameDownload(r.header, finished.Scorecard.ID)
	}
	return encoded(text), err
}
