package server

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/a2apark/a2apark/internal/park"
	"github.com/a2apark/a2apark/internal/park/store"
	"github.com/a2apark/a2apark/internal/run"
	"github.com/a2apark/a2apark/internal/run/tour"
	"github.com/a2apark/a2apark/internal/sign"
)

var errCrowded = errors.New("the runs in play fill the size budget, so no new one is started; raise PARK_RETENTION_MB")

// write lets a write through while storage is healthy. Its failure does not make
// storage unhealthy, but has it examined at once.
func (s *storage) write(ctx context.Context, change func(*opened) error) error {
	if err := s.currentFault(); err != nil {
		return err
	}
	err := change(s.opened.Load())
	if err != nil && !errors.Is(err, park.ErrConflict) && !errors.Is(err, park.ErrNotFound) && ctx.Err() == nil {
		select {
		case s.suspect <- struct{}{}:
		default:
		}
	}
	return err
}

// complete is a write that may end a run, which is not done until the ledger file has it.
func (s *storage) complete(ctx context.Context, done park.Completion, change func(*opened) error) error {
	return s.write(ctx, func(o *opened) error {
		if err := change(o); err != nil || done.Ledger == nil {
			return err
		}
		s.completions.Add(1)
		if o.ledger == nil {
			return nil
		}
		// Other runs' rows go in the same pass, so this caller cannot call it off.
		return o.ledger.Follow(context.WithoutCancel(ctx))
	})
}

func (s *storage) save(ctx context.Context, name string, save func(context.Context, *store.Store) error) error {
	s.saved.Store(name, save)
	return s.write(ctx, func(o *opened) error { return save(ctx, o.Store) })
}

// read lets a read through whenever the database is open: a full disk hides no result.
func read[T any](s *storage, query func(*opened) (T, error)) (none T, _ error) {
	if o := s.opened.Load(); o != nil {
		return query(o)
	}
	return none, errors.New("the database is not open yet")
}

// admit ends a request's turn, since it is about to wait for the disk, and refuses
// a write that its client's share has no room for.
func (s *storage) admit(t *turn, start bool) error {
	if t == nil {
		return nil
	}
	t.end()
	refused := t.share.admitWrite(start, time.Now())
	if refused == nil {
		return nil
	}
	t.retryAfter.Store(int64(refused.after))
	if start {
		s.startsOverShare.Add(1)
	}
	return refused.err
}

// admitStart refuses a new run or tour for which its client or the park has no room.
func (s *storage) admitStart(t *turn) error {
	if err := s.admit(t, true); err != nil {
		return err
	}
	if s.crowded.Load() {
		s.startsCrowdedOut.Add(1)
		return errCrowded
	}
	return nil
}

// started accounts for a new run, and for the bytes that were stored beside it.
func (s *storage) started(t *turn, record *run.Record, beside int) {
	s.starts.Add(1)
	s.steps.Add(int64(len(record.Entries)))
	if t != nil {
		t.share.wrote(record.ID, store.RecordBytes(record)+int64(beside), len(record.Entries) > 0, time.Now())
	}
}

func (s *storage) CreateRun(ctx context.Context, record *run.Record, done park.Completion) error {
	t := turnOf(ctx)
	if err := s.admitStart(t); err != nil {
		return err
	}
	return s.complete(ctx, done, func(o *opened) error {
		err := o.CreateRun(ctx, record, done)
		if err == nil {
			s.started(t, record, 0)
		}
		return err
	})
}

func (s *storage) CreateTour(ctx context.Context, record *tour.Record, first *run.Record) error {
	t := turnOf(ctx)
	if err := s.admitStart(t); err != nil {
		return err
	}
	return s.write(ctx, func(o *opened) error {
		err := o.CreateTour(ctx, record, first)
		if err == nil {
			s.started(t, first, len(record.Plan.Rides)*store.TourBytesPerRide)
		}
		return err
	})
}

// AdvanceTour admits the next ride as it would a step, so that a tour in play can
// go on when starts are refused. The end of a tour is never refused.
func (s *storage) AdvanceTour(ctx context.Context, record *tour.Record, next *run.Record, publication *park.Publication) error {
	t := turnOf(ctx)
	if next == nil {
		t.end()
	} else if err := s.admit(t, false); err != nil {
		return err
	}
	return s.write(ctx, func(o *opened) error {
		err := o.AdvanceTour(ctx, record, next, publication)
		if err == nil && next != nil {
			s.started(t, next, store.TourBytesPerRide)
		}
		return err
	})
}

func (s *storage) LoadTour(ctx context.Context, tourID string) (*tour.Record, error) {
	return read(s, func(o *opened) (*tour.Record, error) { return o.LoadTour(ctx, tourID) })
}

func (s *storage) TourOfPage(ctx context.Context, pageKey string) (*tour.Record, error) {
	return read(s, func(o *opened) (*tour.Record, error) { return o.TourOfPage(ctx, pageKey) })
}

func (s *storage) AppendEntry(ctx context.Context, runID string, n int, entry run.Entry, done park.Completion) error {
	t := turnOf(ctx)
	// An agent can always stop, and have what it did scored.
	if err := s.admit(t, false); err != nil && entry.Step != nil {
		return err
	}
	return s.complete(ctx, done, func(o *opened) error {
		if err := o.AppendEntry(ctx, runID, n, entry, done); err != nil {
			return err
		}
		s.steps.Add(1)
		if t != nil {
			t.share.wrote(runID, store.EntryBytes(entry), entry.Ending != nil, time.Now())
		}
		return nil
	})
}

// LoadRun holds back a finished run that the ledger file lacks, so that no retry
// or read shows a result early.
func (s *storage) LoadRun(ctx context.Context, runID string) (*run.Record, error) {
	return read(s, func(o *opened) (*run.Record, error) {
		record, err := o.LoadRun(ctx, runID)
		if err == nil && o.ledger != nil && len(record.Entries) > 0 && record.Entries[len(record.Entries)-1].Ending != nil {
			err = o.ledger.Hold(context.WithoutCancel(ctx), runID)
		}
		return record, err
	})
}

func (s *storage) CountEntries(ctx context.Context, runID string) (int, error) {
	return read(s, func(o *opened) (int, error) { return o.CountEntries(ctx, runID) })
}

func (s *storage) SaveRide(ctx context.Context, digest, source string) error {
	return s.save(ctx, digest, func(ctx context.Context, to *store.Store) error { return to.SaveRide(ctx, digest, source) })
}

func (s *storage) RideSource(ctx context.Context, digest string) (string, error) {
	return read(s, func(o *opened) (string, error) { return o.RideSource(ctx, digest) })
}

// SaveKeys succeeds on unhealthy storage that has the keys already, since showing any result asks for it.
func (s *storage) SaveKeys(ctx context.Context, keys sign.KeySet) error {
	ids := slices.Sorted(maps.Keys(keys))
	err := s.save(ctx, fmt.Sprint(ids), func(ctx context.Context, to *store.Store) error { return to.SaveKeys(ctx, keys) })
	if err != nil {
		if known, _ := s.Keys(ctx); !slices.ContainsFunc(ids, func(id string) bool { return known[id] == nil }) {
			return nil
		}
	}
	return err
}

func (s *storage) Keys(ctx context.Context) (sign.KeySet, error) {
	return read(s, func(o *opened) (sign.KeySet, error) { return o.Keys(ctx) })
}

func (s *storage) SavePublication(ctx context.Context, publication *park.Publication) error {
	return s.write(ctx, func(o *opened) error { return o.SavePublication(ctx, publication) })
}

func (s *storage) LoadPublication(ctx context.Context, runID string) (*park.Publication, error) {
	return read(s, func(o *opened) (*park.Publication, error) { return o.LoadPublication(ctx, runID) })
}

func (s *storage) PublicResult(ctx context.Context, publicID string) (*park.Summary, error) {
	return read(s, func(o *opened) (*park.Summary, error) { return o.PublicResult(ctx, publicID) })
}

func (s *storage) PublicResults(ctx context.Context, kind park.Kind, after string, limit int) ([]park.Summary, error) {
	return read(s, func(o *opened) ([]park.Summary, error) { return o.PublicResults(ctx, kind, after, limit) })
}

func (s *storage) NoteEvent(ctx context.Context, event park.Event) error {
	return s.write(ctx, func(o *opened) error { return o.NoteEvent(ctx, event) })
}
