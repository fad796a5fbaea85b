package park

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/a2apark/a2apark/internal/ride"
	"github.com/a2apark/a2apark/internal/sign"
)

// A session is a run in memory: its record, and the world that replaying it gives.
type session struct {
	record RunRecord
	ride   *ride.Ride
	play   *ride.Play // stays at the start if the run was loaded finished
	trace  []ride.Step
	ending *Ending

	actionsChanged bool // by the latest step, or there has been none
	unpublishable  bool // its publication could not be stored
}

const allEntries = -1

var runIDPattern = regexp.MustCompile(`^[a-z0-9_-]{1,128}$`)

func unknownRun(runID string) error {
	if runID == "" {
		return Errorf(CodeBadRequest, `"runId" is missing; starting a ride returns it`)
	}
	return Errorf(CodeUnknownRun, "there is no run %.100q; check the id that the start returned, or start a new ride", runID)
}

// load rebuilds a run from the store, as it was after that many entries.
func (p *Park) load(ctx context.Context, runID string, entries int) (*session, error) {
	if !runIDPattern.MatchString(runID) {
		return nil, unknownRun(runID)
	}
	record, err := p.store.LoadRun(ctx, runID)
	switch {
	case errors.Is(err, ErrNotFound):
		return nil, unknownRun(runID)
	case err != nil:
		return nil, p.unavailable(err)
	case entries > len(record.Entries):
		return nil, Errorf(CodeNotFound, "the run has no step %d", entries)
	case entries != allEntries:
		record.Entries = record.Entries[:entries]
	}
	r, err := p.rideOf(ctx, record)
	if err != nil {
		return nil, err
	}
	s, err := newSession(*record, r)
	if err == nil {
		err = s.catchUp()
	}
	if err != nil {
		return nil, p.faulted(err)
	}
	return s, nil
}

func newSession(record RunRecord, r *ride.Ride) (*session, error) {
	play, err := r.Start(record.Seed)
	return &session{record: record, ride: r, play: play, trace: []ride.Step{}, actionsChanged: true}, err
}

// catchUp reads the stored entries. What is shown comes from them, and a replay
// only rebuilds the world of a run that is still in play.
func (s *session) catchUp() error {
	for _, entry := range s.record.Entries {
		if entry.Step != nil {
			var step ride.Step
			if err := json.Unmarshal(entry.Step, &step); err != nil {
				return fmt.Errorf("read a stored step: %w", err)
			}
			s.trace = append(s.trace, step)
		}
		if entry.Ending != nil {
			return json.Unmarshal(entry.Ending, &s.ending)
		}
	}
	for _, step := range s.trace {
		action, err := ride.RecordedAction(step.Action)
		if err == nil {
			_, err = s.advance(action)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *session) advance(action ride.Action) (ride.Step, error) {
	before := s.play.Allowed()
	step, err := s.play.Act(action)
	if err == nil {
		s.actionsChanged = !slices.Equal(before, s.play.Allowed())
	}
	return step, err
}

// step takes an action, and adds its entry to the record.
func (s *session) step(action ride.Action, retry []byte, now string) error {
	step, err := s.advance(action)
	if err != nil {
		return err
	}
	step.At = now
	text, err := json.Marshal(&step, jsontext.AllowDuplicateNames(true)) // its parts have none, and looking is slow
	if err != nil {
		return fmt.Errorf("encode a step: %w", err)
	}
	s.trace = append(s.trace, step)
	s.record.Entries = append(s.record.Entries, Entry{Step: text, Retry: retry})
	if s.play.Result() == nil {
		return nil
	}
	return s.end(now)
}

// stop ends the run of an agent that has walked away, in an entry of its own.
func (s *session) stop(now string) error {
	if err := s.play.Stop(); err != nil {
		return err
	}
	s.record.Entries = append(s.record.Entries, Entry{})
	return s.end(now)
}

func (s *session) end(now string) error {
	steps := make([][]byte, len(s.trace))
	for i := range steps {
		steps[i] = s.record.Entries[i].Step
	}
	digest, err := sign.DigestJSON(slices.Concat([]byte("["), bytes.Join(steps, []byte(",")), []byte("]")))
	if err != nil {
		return fmt.Errorf("hash a trace: %w", err)
	}
	s.ending = &Ending{Result: *s.play.Result(), CompletedAt: now, TraceSHA256: digest}
	s.record.Entries[len(s.record.Entries)-1].Ending, err = json.Marshal(s.ending)
	return err
}

// retried returns the number of the entry that an act repeats, or 0.
func (s *session) retried(retry []byte) int {
	if retry == nil {
		return 0
	}
	return 1 + slices.IndexFunc(s.record.Entries, func(entry Entry) bool { return bytes.Equal(entry.Retry, retry) })
}

// size estimates the memory that the session holds: each step is there as
// bytes, as a ride.Step and in the play, and the world as Starlark values.
func (s *session) size() int {
	size := 1024 + 8*len(s.play.State())
	for _, entry := range s.record.Entries {
		size += 512 + 3*len(entry.Step)
	}
	return size
}
