package park

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"slices"
	"strings"

	"github.com/a2apark/a2apark/internal/ride"
	"github.com/a2apark/a2apark/internal/run"
	"github.com/a2apark/a2apark/internal/run/tour"
)

// A Tour is all that the holder of a tour's id may know of it.
type Tour struct {
	ID, Tour, CreatedAt string
	Stops               []tour.Stop
	// Results are those of the rides that the tour has moved on from.
	Results []tour.Result
	tour.Signed
	// Run is the present ride's, which may have ended. It is nil once the tour has finished.
	Run *Run
	// PageKey and Publication are empty until then.
	PageKey     string
	Publication *Invitation
	// Replayed says that a Next was taken for a repeat, and changed nothing.
	Replayed bool
	// Left says that a Next ended a ride that was in play.
	Left bool
}

// Position is the number of the present ride, from 1, or of the last once the tour has finished.
func (t *Tour) Position() int { return min(len(t.Results)+1, len(t.Stops)) }

// A Next asks for a tour's next ride.
type Next struct {
	TourID string
	// RunID names the run to move on from. With it, or with a RetryKey, the
	// request can be repeated at any time and moves the tour on once.
	RunID    string
	RetryKey string
}

// Routes returns the tours on offer.
func (p *Park) Routes() []tour.Route { return tour.Routes(p.rides) }

// StartTour draws a tour, and begins its first ride. The name may be empty.
func (p *Park) StartTour(ctx context.Context, name string, mode run.Mode) (*Tour, error) {
	route, err := p.findRoute(cmp.Or(strings.ToLower(name), tour.Short))
	if err != nil {
		return nil, err
	}
	record := tour.Draw(route, p.rides, mode, p.secrets[0], p.now())
	first, err := p.beginRide(record, 0, p.rides.Find(route.Stops[0].RideID))
	if err != nil {
		return nil, err
	}
	// Every ride is pinned now, so that the tour outlives an upgrade.
	for _, stop := range route.Stops {
		if err := p.pin(ctx, p.rides.Find(stop.RideID)); err != nil {
			return nil, err
		}
	}
	if err := p.store.CreateTour(ctx, record, first.Record()); err != nil {
		return nil, p.unavailable(err)
	}
	p.remember(ctx, first)
	return p.showTour(ctx, record)
}

func (p *Park) findRoute(id string) (tour.Route, error) {
	var choices []string
	for _, route := range p.Routes() {
		if route.ID == id {
			return route, nil
		}
		choices = append(choices, route.ID)
	}
	return tour.Route{}, Errorf(CodeBadRequest, `there is no tour %.64q; "tour" must be %s`, id, cmp.Or(strings.Join(choices, " or "), "one whose rides this park has"))
}

func (p *Park) beginRide(record *tour.Record, i int, rules *ride.Ride) (*run.Recorder, error) {
	recorder, err := run.Open(record.Run(i, anonymous(record.Mode), p.timestamp()), rules, p.now)
	if err != nil {
		return nil, p.faulted(err)
	}
	return recorder, nil
}

// Tour returns a tour as it stands.
func (p *Park) Tour(ctx context.Context, tourID string) (*Tour, error) {
	record, err := p.loadTour(ctx, tourID)
	if err != nil {
		return nil, err
	}
	return p.showTour(ctx, record)
}

// TourAt returns the answer that a tour gave when it had moved on from n rides.
func (p *Park) TourAt(ctx context.Context, tourID string, n int) (*Tour, error) {
	record, err := p.loadTour(ctx, tourID)
	if err != nil {
		return nil, err
	}
	if n < 0 || n > len(record.Results) {
		return nil, Errorf(CodeNotFound, "the tour has not moved on from %d rides", n)
	}
	record.Results = record.Results[:n]
	shown, err := p.showTour(ctx, record)
	if err == nil && shown.Run != nil {
		shown.Run, err = p.RunAt(ctx, shown.Run.RunID, 0)
	}
	return shown, err
}

// NextRide ends the present ride if it is in play, and begins the next or
// finishes the tour. The store moves a tour on from each ride only once.
func (p *Park) NextRide(ctx context.Context, next Next) (*Tour, error) {
	record, err := p.loadTour(ctx, next.TourID)
	if err != nil {
		return nil, err
	}
	shown, err := p.showTour(ctx, record)
	if err != nil {
		return nil, err
	}
	shown.Replayed, err = next.repeats(record, shown.Run)
	if err != nil || shown.Replayed {
		return shown, err
	}
	err = p.moveOn(ctx, record, shown.Run, next.retryDigest())
	overtaken := errors.Is(err, ErrConflict)
	if err != nil && !overtaken {
		return nil, err
	}
	left := shown.Run.Finish == nil
	if shown, err = p.Tour(ctx, next.TourID); err != nil {
		return nil, err
	}
	shown.Replayed, shown.Left = overtaken, left
	return shown, nil
}

func (n Next) retryDigest() []byte {
	if n.RetryKey == "" {
		return nil
	}
	digest := sha256.Sum256([]byte(n.RetryKey))
	return digest[:16]
}

// repeats tells a request that the tour has answered already.
func (n Next) repeats(record *tour.Record, present *Run) (bool, error) {
	for i := range record.Results {
		if n.RunID == record.RunID(i) {
			return true, nil
		}
	}
	switch {
	case record.Finished():
		return true, nil
	case n.RunID == present.RunID:
		return false, nil
	case n.RunID != "":
		return false, Errorf(CodeBadRequest, `%.100q is no run of this tour so far; "runId" is that of the ride to move on from`, n.RunID)
	}
	return slices.ContainsFunc(record.Retries, func(known []byte) bool { return bytes.Equal(known, n.retryDigest()) }), nil
}

func (p *Park) moveOn(ctx context.Context, record *tour.Record, present *Run, retry []byte) error {
	// The next world is made before the first write, while the work counts as the
	// visitor's, and so that a fault in it ends nothing.
	following, err := p.followingRide(ctx, record)
	if err != nil {
		return err
	}
	if present.Finish == nil {
		if present, err = p.leave(ctx, present.RunID); err != nil {
			return err
		}
	}
	record.Results = append(record.Results, tour.ResultOf(present.Scorecard.Run))
	if retry != nil {
		record.Retries = append(record.Retries, retry)
	}
	if following == nil {
		record.CompletedAt = p.timestamp()
		err = p.store.AdvanceTour(ctx, record, nil, TourPublication(record))
	} else if err = p.store.AdvanceTour(ctx, record, following.Record(), nil); err == nil {
		p.remember(ctx, following)
	}
	if err != nil && !errors.Is(err, ErrConflict) {
		return p.unavailable(err)
	}
	return err
}

// followingRide returns nil if the present ride is the last.
func (p *Park) followingRide(ctx context.Context, record *tour.Record) (*run.Recorder, error) {
	i := len(record.Results) + 1
	if i == len(record.Plan.Rides) {
		return nil, nil
	}
	planned := record.Plan.Rides[i]
	rules, err := p.rideOf(ctx, planned.RideID, planned.RideDigest)
	if err != nil {
		return nil, err
	}
	return p.beginRide(record, i, rules)
}

// leave returns a run once it has ended, whoever ended it.
func (p *Park) leave(ctx context.Context, runID string) (*Run, error) {
	ended, err := p.Stop(ctx, runID)
	if err != nil && AsError(err).Code == CodeFinished {
		return p.Finished(ctx, runID)
	}
	return ended, err
}

func (p *Park) loadTour(ctx context.Context, tourID string) (*tour.Record, error) {
	if tourID == "" {
		return nil, Errorf(CodeBadRequest, `"tourId" is missing; starting a tour returns it`)
	}
	if tour.IsID(tourID) {
		record, err := p.store.LoadTour(ctx, tourID)
		if err == nil {
			return record, nil
		}
		if !errors.Is(err, ErrNotFound) {
			return nil, p.unavailable(err)
		}
	}
	return nil, Errorf(CodeUnknownTour, "there is no tour %.100q; check the id that the start returned, or start a new tour", tourID)
}

func (p *Park) showTour(ctx context.Context, record *tour.Record) (*Tour, error) {
	signed, err := p.signTour(ctx, record)
	if err != nil {
		return nil, err
	}
	shown := &Tour{ID: record.ID, Tour: record.Tour, CreatedAt: record.CreatedAt, Results: record.Results, Signed: signed}
	for _, planned := range record.Plan.Rides {
		shown.Stops = append(shown.Stops, tour.Stop{RideID: planned.RideID, Level: planned.Level})
	}
	if record.Finished() {
		shown.PageKey, shown.Publication = record.PageKey, &Invitation{Token: capability(p.secrets[0], record.ID)}
		return shown, nil
	}
	shown.Run, err = p.Run(ctx, record.RunID(len(record.Results)))
	if err != nil && AsError(err).Code == CodeUnknownRun {
		return nil, Errorf(CodeUnknownTour, "the tour's present run has been erased, so it cannot go on; start a new tour")
	}
	return shown, err
}

func (p *Park) signTour(ctx context.Context, record *tour.Record) (tour.Signed, error) {
	key, err := p.Key(ctx)
	if err != nil {
		return tour.Signed{}, err
	}
	signed, err := record.Sign(key)
	if err != nil {
		return signed, p.broken(err)
	}
	return signed, nil
}
