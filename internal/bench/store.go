package bench

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/a2apark/a2apark/internal/park"
	"github.com/a2apark/a2apark/internal/sign"
)

var errOneRun = errors.New("a bench's park holds one run and nothing else")

// oneRun is a park.Store in memory with room for one run, and no ledger or
// publications. What must outlast the episode goes in its evidence file.
type oneRun struct {
	// admit, if set, is asked before each entry is added, and may refuse it.
	admit func(park.Entry) error

	mutex sync.Mutex
	run   *park.RunRecord
	keys  sign.KeySet
}

func (s *oneRun) CreateRun(_ context.Context, run *park.RunRecord, _ park.Completion) error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.run != nil {
		return errOneRun
	}
	s.run = copyOf(run)
	return nil
}

func (s *oneRun) AppendEntry(_ context.Context, runID string, n int, entry park.Entry, _ park.Completion) error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.run == nil || s.run.ID != runID || n != len(s.run.Entries)+1 {
		return park.ErrConflict
	}
	if s.admit != nil {
		if err := s.admit(entry); err != nil {
			return err
		}
	}
	s.run.Entries = append(s.run.Entries, entry)
	return nil
}

func (s *oneRun) LoadRun(_ context.Context, runID string) (*park.RunRecord, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.run == nil || s.run.ID != runID {
		return nil, park.ErrNotFound
	}
	return copyOf(s.run), nil
}

func copyOf(run *park.RunRecord) *park.RunRecord {
	copied := *run
	copied.Entries = slices.Clone(run.Entries)
	return &copied
}

func (s *oneRun) SaveKeys(_ context.Context, keys sign.KeySet) error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.keys = keys
	return nil
}

func (s *oneRun) Keys(context.Context) (sign.KeySet, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.keys, nil
}

// The park's one ride never changes, so it never asks for the source back.

func (*oneRun) SaveRide(context.Context, string, string) error     { return nil }
func (*oneRun) RideSource(context.Context, string) (string, error) { return "", park.ErrNotFound }

func (*oneRun) Check(context.Context) error                              { return nil }
func (*oneRun) NoteEvent(context.Context, park.Event) error              { return park.ErrNotFound }
func (*oneRun) SavePublication(context.Context, *park.Publication) error { return errOneRun }

func (*oneRun) LoadPublication(context.Context, string) (*park.Publication, error) {
	return nil, park.ErrNotFound
}

func (*oneRun) PublicResult(context.Context, string) (*park.Summary, error) {
	return nil, park.ErrNotFound
}

func (*oneRun) PublicResults(context.Context, string, int) ([]park.Summary, error) { return nil, nil }
