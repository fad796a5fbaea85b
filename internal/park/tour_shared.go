package park

import (
	"context"
	"errors"

	"github.com/a2apark/a2apark/internal/run"
	"github.com/a2apark/a2apark/internal/run/tour"
)

// A SharedTour is a finished tour as the holder of its page's key may see it.
// Nothing that it gives holds a private id.
type SharedTour struct {
	tour.Signed
	PageKey string

	park   *Park
	record *tour.Record
}

// SharedTour finds a finished tour by the key of its page.
func (p *Park) SharedTour(ctx context.Context, pageKey string) (*SharedTour, error) {
	if tour.IsPageKey(pageKey) {
		record, err := p.store.TourOfPage(ctx, pageKey)
		if err == nil {
			return p.share(ctx, record)
		}
		if !errors.Is(err, ErrNotFound) {
			return nil, p.unavailable(err)
		}
	}
	return nil, Errorf(CodeNotFound, "no tour has its page at this address; check that it was copied whole")
}

// FinishedTour finds a tour by its private id, and refuses one that has not finished.
func (p *Park) FinishedTour(ctx context.Context, tourID string) (*SharedTour, error) {
	record, err := p.loadTour(ctx, tourID)
	if err != nil {
		return nil, err
	}
	if !record.Finished() {
		return nil, Errorf(CodeInProgress, "the tour is still on ride %d of %d; it has evidence once it has finished", len(record.Results)+1, len(record.Plan.Rides))
	}
	return p.share(ctx, record)
}

func (p *Park) share(ctx context.Context, record *tour.Record) (*SharedTour, error) {
	signed, err := p.signTour(ctx, record)
	return &SharedTour{Signed: signed, PageKey: record.PageKey, park: p, record: record}, err
}

// Kept tells for each ride whether the park still has its run. The tour outlives them.
func (t *SharedTour) Kept(ctx context.Context) ([]bool, error) {
	kept := make([]bool, len(t.record.Results))
	for i := range kept {
		_, err := t.park.store.CountEntries(ctx, t.record.RunID(i))
		if err != nil && !errors.Is(err, ErrNotFound) {
			return nil, t.park.unavailable(err)
		}
		kept[i] = err == nil
	}
	return kept, nil
}

// Ride returns the run of the nth ride, counting from 1, under its public id.
func (t *SharedTour) Ride(ctx context.Context, n int) (*run.Snapshot, error) {
	if n < 1 || n > len(t.record.Results) {
		return nil, Errorf(CodeNotFound, "the tour has rides 1 to %d", len(t.record.Results))
	}
	shown, err := t.park.Finished(ctx, t.record.RunID(n-1))
	if err != nil && AsError(err).Code == CodeUnknownRun {
		return nil, Errorf(CodeNotFound, "the park no longer keeps the run of ride %d; the tour's scorecard stands, and so does evidence that was downloaded", n)
	}
	if err != nil {
		return nil, err
	}
	shown.RunID, shown.TourID = shown.PublicID, ""
	return &shown.Snapshot, nil
}

// Evidence returns the one file that holds the whole tour.
func (t *SharedTour) Evidence(ctx context.Context) ([]byte, error) {
	file, err := t.record.File(t.park.key)
	if err != nil {
		return nil, t.park.broken(err)
	}
	for i := range t.record.Results {
		shown, err := t.Ride(ctx, i+1)
		if err != nil {
			return nil, err
		}
		if err := file.Add(shown.Evidence()); errors.Is(err, tour.ErrTooLarge) {
			return nil, Errorf(CodeTooLarge, "%w", err)
		} else if err != nil {
			return nil, t.park.broken(err)
		}
	}
	text, err := file.Encode()
	if err != nil {
		return nil, t.park.broken(err)
	}
	return text, nil
}
