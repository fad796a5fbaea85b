package park

import (
	"context"
	"errors"

	"github.com/a2apark/a2apark/internal/ride"
	"github.com/a2apark/a2apark/internal/run"
)

// Act takes one step in a live run.
func (p *Park) Act(ctx context.Context, act Act) (*Run, error) {
	if act.Action.JSON() == nil {
		return nil, BadAction(ride.ErrNoAction)
	}
	return p.extend(ctx, act, func(recorder *run.Recorder) error { return recorder.Act(act.Action, act.RetryKey) })
}

// Stop ends the live run of an agent that has walked away, and scores what it did.
func (p *Park) Stop(ctx context.Context, runID string) (*Run, error) {
	return p.extend(ctx, Act{RunID: runID}, (*run.Recorder).Stop)
}

// extend adds one entry to a run. It trusts the run in memory only as far as the
// store accepts the entry, and otherwise starts again from the store. Each
// conflict means that the run has grown, so the loop ends with the run.
func (p *Park) extend(ctx context.Context, act Act, add func(*run.Recorder) error) (*Run, error) {
	slot := p.live.lock(act.RunID)
	defer p.live.unlock(slot, visitorOf(ctx))
	// The slot stays empty unless the entry is stored, whatever fails or panics.
	recorder := slot.recorder
	slot.recorder = nil
	for ; ; recorder = nil {
		remembered := recorder != nil
		if !remembered {
			var err error
			if recorder, err = p.load(ctx, act.RunID, allEntries); err != nil {
				return nil, err
			}
		}
		if n := recorder.Retried(act.Action, act.RetryKey); n > 0 {
			return p.replayed(ctx, act.RunID, n)
		}
		if recorder.Ending() != nil {
			return nil, finished(recorder.Ending())
		}
		if err := act.checkSeen(recorder); err != nil {
			if remembered {
				continue
			}
			return nil, err
		}
		if err := add(recorder); err != nil {
			if remembered {
				continue
			}
			return nil, p.faulted(err)
		}
		entries := recorder.Record().Entries
		shown, err := p.commit(ctx, recorder, func(done Completion) error {
			return p.store.AppendEntry(ctx, act.RunID, len(entries), entries[len(entries)-1], done)
		})
		if errors.Is(err, ErrConflict) {
			continue
		}
		if err == nil {
			slot.recorder = recorder
		}
		return shown, err
	}
}

func (p *Park) replayed(ctx context.Context, runID string, n int) (*Run, error) {
	shown, err := p.RunAt(ctx, runID, n)
	if err == nil {
		shown.Replayed = true
	}
	return shown, err
}

// commit writes a run's new entries, with its ledger row and publication if it
// has ended, and then shows it. A ride completes even if its publication cannot be stored.
func (p *Park) commit(ctx context.Context, recorder *run.Recorder, write func(Completion) error) (*Run, error) {
	done := p.completion(recorder)
	err := write(done)
	unpublishable := errors.Is(err, ErrPublication)
	if unpublishable {
		p.log.Error("a publication was not stored", "cause", err)
		done.Publication = nil
		err = write(done)
	}
	if errors.Is(err, ErrConflict) {
		return nil, err
	}
	if err != nil {
		return nil, p.unavailable(err)
	}
	shown, err := p.show(ctx, recorder)
	if err == nil && unpublishable {
		shown.Publication = &Invitation{}
	}
	return shown, err
}

func (p *Park) completion(recorder *run.Recorder) Completion {
	if !counted(recorder) {
		return Completion{}
	}
	id, rules, ending := recorder.Record().ID, recorder.Ride(), recorder.Ending()
	done := Completion{
		Ledger: &LedgerRow{
			EventID: "completion:" + id, RunID: id, CompletedAt: ending.CompletedAt, RideID: rules.ID, RideVersion: rules.Version,
			CompletionStatus: "completed", ResultStatus: ending.Outcome, Environment: p.environment,
		},
	}
	if publishable(recorder) {
		done.Publication = newPublication(recorder)
	}
	return done
}

// publishable leaves out the runs of a tour, which is published whole or not at all.
func publishable(recorder *run.Recorder) bool {
	return counted(recorder) && recorder.Record().TourID == ""
}

// counted tells the runs that have a ledger row.
func counted(recorder *run.Recorder) bool {
	mode := recorder.Record().Mode
	return recorder.Ending() != nil && mode != run.ModeAdapter && mode != run.ModeBench
}
