package park

import (
	"context"
	"errors"

	"github.com/a2apark/a2apark/internal/run"
)

// Run returns a run as it stands, with the actions that are possible in it.
func (p *Park) Run(ctx context.Context, runID string) (*Run, error) {
	slot := p.live.lock(runID)
	defer p.live.unlock(slot, visitorOf(ctx))
	recorder, err := p.current(ctx, slot)
	if err != nil {
		return nil, err
	}
	shown, err := p.show(ctx, recorder)
	if err != nil {
		return nil, err
	}
	shown.ActionsChanged = true
	return shown, nil
}

// current returns the slot's run, unless the store says that another replica has
// moved it on or that it was erased.
func (p *Park) current(ctx context.Context, slot *slot) (*run.Recorder, error) {
	if slot.recorder != nil {
		stored, err := p.store.CountEntries(ctx, slot.runID)
		if err != nil && !errors.Is(err, ErrNotFound) {
			return nil, p.unavailable(err)
		}
		if err == nil && stored == len(slot.recorder.Record().Entries) {
			return slot.recorder, nil
		}
	}
	var err error
	slot.recorder, err = p.load(ctx, slot.runID, allEntries)
	return slot.recorder, err
}

// RunAt returns the answer that a run's nth act got, or its start for 0.
func (p *Park) RunAt(ctx context.Context, runID string, n int) (*Run, error) {
	if n < 0 {
		return nil, Errorf(CodeNotFound, "the run has no step %d", n)
	}
	recorder, err := p.load(ctx, runID, n)
	if err != nil {
		return nil, err
	}
	return p.show(ctx, recorder)
}

// Finished returns a run that has ended, and refuses one that has not.
func (p *Park) Finished(ctx context.Context, runID string) (*Run, error) {
	shown, err := p.Run(ctx, runID)
	if err == nil && shown.Finish == nil {
		return nil, Errorf(CodeInProgress, "the run is still in play, after %d of at most %d steps; it has a result once it has finished", shown.Step, shown.Ride.MaxSteps)
	}
	return shown, err
}

const allEntries = -1

// load rebuilds a run from the store, as it was after that many entries.
func (p *Park) load(ctx context.Context, runID string, entries int) (*run.Recorder, error) {
	if !run.IsID(runID) {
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
	rules, err := p.rideOf(ctx, record.RideID, record.RideDigest)
	if err != nil {
		return nil, err
	}
	recorder, err := run.Open(*record, rules, p.now)
	if err != nil {
		return nil, p.faulted(err)
	}
	return recorder, nil
}
