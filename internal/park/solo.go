package park

import (
	"context"
	"sync"

	"github.com/a2apark/a2apark/internal/ride"
	"github.com/a2apark/a2apark/internal/run"
	"github.com/a2apark/a2apark/internal/sign"
)

// A Solo is a park of one run, which its owner began and will keep: it has no
// store, and can start, list and publish nothing. It lets the doors serve that
// run to an agent that calls in. It is safe for concurrent use.
type Solo struct {
	// OnFault, if set, is told why an act could not be taken, as when the ride's own code fails.
	OnFault func(error)

	mutex    sync.Mutex
	recorder *run.Recorder // nil once closed
	key      *sign.Key
	admit    func() error
}

// NewSolo lends a run to the doors until Close. admit is asked before each step, and may refuse it.
func NewSolo(recorder *run.Recorder, key *sign.Key, admit func() error) *Solo {
	return &Solo{recorder: recorder, key: key, admit: admit}
}

// Close waits for any act in hand, and refuses all later ones.
func (s *Solo) Close() {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.recorder = nil
}

// Run is as Park.Run.
func (s *Solo) Run(_ context.Context, runID string) (*Run, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if !s.serves(runID) {
		return nil, unknownRun(runID)
	}
	shown, err := s.show(s.recorder)
	if err == nil {
		shown.ActionsChanged = true
	}
	return shown, err
}

// Act is as Park.Act.
func (s *Solo) Act(_ context.Context, act Act) (*Run, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	switch {
	case act.Action.JSON() == nil:
		return nil, BadAction(ride.ErrNoAction)
	case !s.serves(act.RunID):
		return nil, unknownRun(act.RunID)
	}
	if n := s.recorder.Retried(act.Action, act.RetryKey); n > 0 {
		return s.replayed(n)
	}
	if ending := s.recorder.Ending(); ending != nil {
		return nil, finished(ending)
	}
	if err := act.checkSeen(s.recorder); err != nil {
		return nil, err
	}
	if err := s.admit(); err != nil {
		return nil, storageUnavailable(err)
	}
	if err := s.recorder.Act(act.Action, act.RetryKey); err != nil {
		if s.OnFault != nil {
			s.OnFault(err)
		}
		return nil, rideFault(err)
	}
	return s.show(s.recorder)
}

func (s *Solo) serves(runID string) bool { return s.recorder != nil && s.recorder.Record().ID == runID }

func (s *Solo) replayed(n int) (*Run, error) {
	earlier, err := s.recorder.At(n)
	if err != nil {
		return nil, rideFault(err)
	}
	shown, err := s.show(earlier)
	if err == nil {
		shown.Replayed = true
	}
	return shown, err
}

func (s *Solo) show(recorder *run.Recorder) (*Run, error) {
	snapshot, err := recorder.Snapshot(s.key)
	if err != nil {
		return nil, AsError(err)
	}
	return &Run{Snapshot: *snapshot}, nil
}
