package park

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/a2apark/a2apark/internal/ride"
)

// Rebuild makes the record of a run from another park by taking its steps again,
// so that no store gets a result that the ride would not give. Of each step it
// reads the action and the time. retries holds the Retry of each entry, if known.
// stoppedAt is when the agent walked away, if it did. The Ending is nil for a
// run that is still in play.
func Rebuild(record RunRecord, r *ride.Ride, trace []ride.Step, retries [][]byte, stoppedAt string) (*RunRecord, *Ending, error) {
	if err := record.check(); err != nil {
		return nil, nil, err
	}
	record.RideID, record.RideDigest, record.Entries = r.ID, r.Digest, nil
	s, err := newSession(record, r)
	if err != nil {
		return nil, nil, err
	}
	for i, step := range trace {
		var retry []byte
		if i < len(retries) && len(retries[i]) > 0 {
			retry = retries[i]
		}
		action, err := ride.RecordedAction(step.Action)
		switch {
		case err != nil:
		case s.ending != nil:
			err = errors.New("the ride was over before it")
		case !IsTime(step.At):
			err = errors.New("it has no time")
		default:
			err = s.step(action, retry, step.At)
		}
		if err != nil {
			return nil, nil, fmt.Errorf("step %d: %w", i+1, err)
		}
	}
	if s.ending == nil && IsTime(stoppedAt) {
		err = s.stop(stoppedAt)
	}
	return &s.record, s.ending, err
}

func (r *RunRecord) check() error {
	switch {
	case !IsRunID(r.ID) || !IsPublicID(r.PublicID):
		return errors.New("its run id or public id is malformed")
	case !IsTime(r.CreatedAt):
		return errors.New("its createdAt is no time")
	case !slices.Contains([]Mode{ModeBrowser, ModeA2A, ModeMCP, ModeDemo, ModeAdapter, ModeBench}, r.Mode),
		!slices.Contains([]SeedSource{SeedDefault, SeedCaller, SeedDrawn}, r.SeedSource):
		return errors.New("its mode or seedSource is not one that this release knows")
	}
	return nil
}

// IsRunID tells whether text has the form of a run's id.
func IsRunID(text string) bool { return runIDPattern.MatchString(text) }

// IsPublicID tells whether text has the form of a run's public id.
func IsPublicID(text string) bool { return publicIDPattern.MatchString(text) }

// IsTime tells whether text is in TimeFormat.
func IsTime(text string) bool {
	_, err := time.Parse(TimeFormat, text)
	return err == nil
}
