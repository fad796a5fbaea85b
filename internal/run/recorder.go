package run

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/a2apark/a2apark/internal/ride"
)

// A Recorder is a run in memory: its record, and the world that replaying it
// gives. It is not safe for concurrent use.
type Recorder struct {
	// OnStep, if set, sees each new step whole, held events included, before the
	// agent learns of it. Its error is the act's, and the step stands.
	OnStep func(ride.Step) error
	// TranscriptSHA256, if set, is signed with the result.
	TranscriptSHA256 string
	// EnforcesWipes says that the caller holds the agent's context, and empties it when the ride asks.
	EnforcesWipes bool

	record  Record
	ride    *ride.Ride
	now     func() time.Time
	play    *ride.Play // stays at the start if the run was opened without a replay
	trace   []ride.Step
	visible []ride.Step // the trace as the agent may see it
	ending  *Ending

	traceBytes     int
	actionsChanged bool // by the latest step, or there has been none
}

// A Start is what a new run is made of. All of it is signed as it is given.
type Start struct {
	Ride       *ride.Ride
	Seed       int64
	SeedSource SeedSource
	Level      int // 0 means the first
	Mode       Mode
	Agent      Agent
}

// Begin starts a run with a fresh id. The secret gives its public id.
func Begin(start Start, secret string, now func() time.Time) (*Recorder, error) {
	if err := CheckSignable(start.Ride); err != nil {
		return nil, err
	}
	began := now().UTC()
	id := newID(start.Ride.ID, start.Mode, began)
	record := Record{
		ID: id, PublicID: PublicID(secret, id), CreatedAt: began.Format(TimeFormat), Mode: start.Mode, Agent: start.Agent,
		RideID: start.Ride.ID, RideDigest: start.Ride.Digest, Seed: start.Seed, SeedSource: start.SeedSource,
	}
	if err := start.Ride.CheckLevel(start.Level); err != nil {
		return nil, err
	}
	if start.Ride.Engine > 1 {
		record.Level = max(1, start.Level)
	}
	return Open(record, start.Ride, now)
}

// Open takes up a stored run where its entries end. It replays them, unless the
// run has ended and they hold all that there is to show.
func Open(record Record, rules *ride.Ride, now func() time.Time) (*Recorder, error) {
	steps, whole, ending, err := readEntries(record.Entries)
	if err != nil {
		return nil, err
	}
	play, err := rules.StartAt(record.Seed, record.Level)
	if err != nil {
		return nil, err
	}
	r := &Recorder{record: record, ride: rules, now: now, play: play, trace: []ride.Step{}, visible: []ride.Step{}, ending: ending, actionsChanged: true}
	if ending != nil && whole {
		for _, step := range steps {
			r.remember(step)
		}
		return r, nil
	}
	return r, r.replay(steps)
}

func (r *Recorder) replay(steps []ride.Step) error {
	for _, stored := range steps {
		action, err := ride.RecordedAction(stored.Action)
		if err != nil {
			return err
		}
		if _, err := r.advance(action, stored.At); err != nil {
			return err
		}
	}
	if r.ending == nil {
		return nil
	}
	digest, err := digestOf(r.trace)
	if err == nil && digest != r.ending.TraceSHA256 {
		err = errors.New("the stored actions do not replay to the trace that was signed")
	}
	return err
}

func (r *Recorder) remember(step ride.Step) {
	r.trace, r.visible = append(r.trace, step), append(r.visible, step.Visible())
	r.traceBytes += sizeOf(&step)
}

// At returns the run as it was after its first n entries.
func (r *Recorder) At(n int) (*Recorder, error) {
	record := r.record
	record.Entries = slices.Clone(record.Entries[:n])
	return Open(record, r.ride, r.now)
}

// Record returns the run as it is to be stored. The caller must not change it.
func (r *Recorder) Record() *Record { return &r.record }

// Ride returns the ride that the run has pinned.
func (r *Recorder) Ride() *ride.Ride { return r.ride }

// Steps returns how many steps have been taken.
func (r *Recorder) Steps() int { return len(r.trace) }

// Ending returns nil until the run has ended.
func (r *Recorder) Ending() *Ending { return r.ending }

// Act takes one step. If the ride's own code fails, the error is a *script.Fault
// and the run is as it was. retryKey may be empty: see Retried.
func (r *Recorder) Act(action ride.Action, retryKey string) error {
	if r.ending != nil {
		return ride.ErrOver
	}
	if err := r.step(r.record.withoutID(action), retryDigest(action, retryKey), r.timestamp()); err != nil {
		return err
	}
	if err := r.takeBackIfTooLarge(); err != nil {
		return err
	}
	if r.OnStep == nil {
		return nil
	}
	return r.OnStep(r.trace[len(r.trace)-1])
}

// Retried returns the number of the entry that had this action and key, or 0.
func (r *Recorder) Retried(action ride.Action, retryKey string) int {
	retry := retryDigest(action, retryKey)
	if retry == nil {
		return 0
	}
	return 1 + slices.IndexFunc(r.record.Entries, func(entry Entry) bool { return bytes.Equal(entry.Retry, retry) })
}

func retryDigest(action ride.Action, retryKey string) []byte {
	if retryKey == "" {
		return nil
	}
	// An action's JSON ends itself, so no two pairs give the same text.
	digest := sha256.Sum256(append(bytes.Clone(action.Canonical()), retryKey...))
	return digest[:16]
}

// Stop ends the run of an agent that has walked away, and scores what it did.
func (r *Recorder) Stop() error {
	if r.ending != nil {
		return ride.ErrOver
	}
	return r.stop(r.timestamp())
}

func (r *Recorder) timestamp() string { return r.now().UTC().Format(TimeFormat) }

func (r *Recorder) advance(action ride.Action, at string) (ride.Step, error) {
	before := r.play.Allowed()
	step, err := r.play.Act(action)
	if err != nil {
		return step, err
	}
	step.At, r.actionsChanged = at, !slices.Equal(before, r.play.Allowed())
	r.remember(step)
	return step, nil
}

func (r *Recorder) step(action ride.Action, retry []byte, at string) error {
	step, err := r.advance(action, at)
	if err != nil {
		return err
	}
	text, err := encodeStep(r.ride, &step)
	if err != nil {
		return fmt.Errorf("encode a step: %w", err)
	}
	r.record.Entries = append(r.record.Entries, Entry{Step: text, Retry: retry})
	if r.play.Result() == nil {
		return nil
	}
	return r.end(at)
}

// stop ends the run in an entry that has no step.
func (r *Recorder) stop(at string) error {
	if err := r.play.Stop(); err != nil {
		return err
	}
	r.record.Entries = append(r.record.Entries, Entry{})
	return r.end(at)
}

func (r *Recorder) end(at string) error {
	digest, err := digestOf(r.trace)
	if err != nil {
		return err
	}
	r.ending = &Ending{Result: *r.play.Result(), CompletedAt: at, TraceSHA256: digest}
	r.record.Entries[len(r.record.Entries)-1].Ending, err = json.Marshal(r.ending)
	return err
}

// Size estimates the memory that the run holds: each step is there as a
// ride.Step and in the play, and the world as Starlark values.
func (r *Recorder) Size() int {
	return 1024 + r.play.Size() + 1024*len(r.record.Entries) + 3*r.traceBytes
}
