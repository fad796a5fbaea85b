package run

import (
	"errors"
	"fmt"
	"slices"

	"github.com/a2apark/a2apark/internal/ride"
)

// Rebuild makes the record of a run from another park by taking its steps again,
// so that no store gets a result that the ride would not give. Of each step it
// reads the action and the time. retries holds the Retry of each entry, if known.
// stoppedAt is when the agent walked away, if it did. The Ending is nil for a
// run that is still in play.
func Rebuild(record Record, rules *ride.Ride, trace []ride.Step, retries [][]byte, stoppedAt string) (*Record, *Ending, error) {
	if err := record.check(); err != nil {
		return nil, nil, err
	}
	record.RideID, record.RideDigest, record.Entries = rules.ID, rules.Digest, nil
	r, err := Open(record, rules, nil)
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
		case r.ending != nil:
			err = errors.New("the ride was over before it")
		case !IsTime(step.At):
			err = errors.New("it has no time")
		default:
			err = r.step(action, retry, step.At)
		}
		if err != nil {
			return nil, nil, fmt.Errorf("step %d: %w", i+1, err)
		}
	}
	if r.ending == nil && IsTime(stoppedAt) {
		err = r.stop(stoppedAt)
	}
	return &r.record, r.ending, err
}

func (r *Record) check() error {
	switch {
	case !IsID(r.ID) || !IsPublicID(r.PublicID):
		return errors.New("its run id or public id is malformed")
	case !IsTime(r.CreatedAt):
		return errors.New("its createdAt is no time")
	case !slices.Contains([]Mode{ModeBrowser, ModeA2A, ModeMCP, ModeDemo, ModeAdapter, ModeBench}, r.Mode),
		!slices.Contains([]SeedSource{SeedDefault, SeedCaller, SeedDrawn}, r.SeedSource):
		return errors.New("its mode or seedSource is not one that this release knows")
	}
	return nil
}
