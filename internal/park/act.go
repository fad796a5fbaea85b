package park

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"strings"

	"github.com/a2apark/a2apark/internal/ride"
)

// Act takes one step in a live run.
func (p *Park) Act(ctx context.Context, act Act) (*Run, error) {
	if act.Action.JSON() == nil {
		return nil, BadAction(ride.ErrNoAction)
	}
	var retry []byte
	if act.RetryKey != "" {
		// An action's JSON ends itself, so no two pairs give the same text.
		digest := sha256.Sum256(append(bytes.Clone(act.Action.Canonical()), act.RetryKey...))
		retry = digest[:16]
	}
	return p.extend(ctx, act.RunID, retry, func(s *session) error {
		return s.step(s.record.withoutID(act.Action), retry, p.timestamp())
	})
}

// Stop ends the live run of an agent that has walked away, and scores what it did.
func (p *Park) Stop(ctx context.Context, runID string) (*Run, error) {
	return p.extend(ctx, runID, nil, func(s *session) error { return s.stop(p.timestamp()) })
}

// extend adds one entry to a run. It trusts the session in memory only as far
// as the store accepts the entry, and otherwise starts again from the store.
// Each conflict means that the run has grown, so the loop ends with the run.
func (p *Park) extend(ctx context.Context, runID string, retry []byte, add func(*session) error) (*Run, error) {
	slot := p.live.hold(runID)
	defer p.live.release(slot)
	// The slot stays empty unless the entry is stored, whatever fails or panics.
	s := slot.session
	slot.session = nil
	for ; ; s = nil {
		remembered := s != nil
		if !remembered {
			var err error
			if s, err = p.load(ctx, runID, allEntries); err != nil {
				return nil, err
			}
		}
		if n := s.retried(retry); n > 0 {
			return p.replayed(ctx, runID, n)
		}
		if s.ending != nil {
			return nil, Errorf(CodeFinished, "the run has finished, %s with a score of %d, and takes no more actions; read its result or start a new ride",
				s.ending.Verdict, s.ending.Rating.Score)
		}
		if err := add(s); err != nil {
			if remembered {
				continue
			}
			return nil, p.faulted(err)
		}
		n := len(s.record.Entries)
		err := p.commit(s, func(done Completion) error { return p.store.AppendEntry(ctx, runID, n, s.record.Entries[n-1], done) })
		if errors.Is(err, ErrConflict) {
			continue
		}
		if err != nil {
			return nil, p.unavailable(err)
		}
		slot.session = s
		return p.show(ctx, s)
	}
}

func (p *Park) replayed(ctx context.Context, runID string, n int) (*Run, error) {
	run, err := p.RunAt(ctx, runID, n)
	if err == nil {
		run.Replayed = true
	}
	return run, err
}

// commit writes a session's new entries, with its ledger row and publication if
// it has ended. A ride completes even if its publication cannot be stored.
func (p *Park) commit(s *session, write func(Completion) error) error {
	if s.ending == nil || !s.record.Mode.counted() {
		return write(Completion{})
	}
	done := Completion{
		Ledger: &LedgerRow{
			EventID: "completion:" + s.record.ID, RunID: s.record.ID, CompletedAt: s.ending.CompletedAt,
			RideID: s.ride.ID, RideVersion: s.ride.Version,
			CompletionStatus: "completed", ResultStatus: s.ending.Outcome, Environment: p.environment,
		},
		Publication: s.publication(),
	}
	err := write(done)
	if errors.Is(err, ErrPublication) {
		p.log.Error("a publication was not stored", "cause", err)
		done.Publication, s.unpublishable = nil, true
		err = write(done)
	}
	return err
}

// withoutID puts the public id wherever an agent has copied the private one into
// its action, since the trace is what people share. The id's random end counts
// as the whole, since a scorecard gives the rest.
func (r *RunRecord) withoutID(action ride.Action) ride.Action {
	random := r.ID[max(0, len(r.ID)-2*runIDRandomBytes):]
	if !bytes.Contains(action.Canonical(), []byte(random)) {
		return action
	}
	masked, err := ride.RecordedAction([]byte(strings.NewReplacer(r.ID, r.PublicID, random, r.PublicID).Replace(string(action.Canonical()))))
	if err != nil {
		return action // it has both ids as keys, which would now collide
	}
	return masked
}
