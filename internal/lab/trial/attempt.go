package trial

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"net/http"
	"sync/atomic"

	"github.com/a2apark/a2apark/internal/lab/journal"
	"github.com/a2apark/a2apark/internal/lab/role"
	"github.com/a2apark/a2apark/internal/lab/study"
)

// An attempt is one pass through one trial's plan.
type attempt struct {
	*run
	trial study.Trial
	plan  *study.Plan
	past  *past // read only, until the attempt has ended
	log   *journal.Writer

	course *study.Course
	// asked holds the stages of the phase under way, by id.
	asked   map[string]*study.Stage
	decided atomic.Int64

	services map[string]*role.Service
	peers    map[string]*peer
}

// play makes the next attempt at a trial, and adds it to the trial's past.
func (r *run) play(ctx context.Context, trial study.Trial) error {
	a := &attempt{run: r, trial: trial, past: r.pasts[trial.ID], services: map[string]*role.Service{}, peers: map[string]*peer{}}
	var err error
	if a.plan, err = r.readPlan(trial.ID); err != nil {
		return err
	}
	a.course = r.study.Begin(trial, a.plan, r.manifest.Seed)
	number := len(a.past.attempts) + 1
	started := &journal.AttemptStarted{
		Trial: trial.ID, Attempt: number, Manifest: r.manifestHash, Plan: r.manifest.Files[journal.PlanFile(trial.ID)],
		Amendment: r.amendmentHash, Rules: r.rules, Program: thisProgram().SHA256,
	}
	if last := a.past.last(); last != nil {
		started.Previous = &last.Citation
	}
	if a.log, err = r.openAttempt(ctx, started); err != nil {
		return err
	}

	measures, cause := a.playPlan(ctx)
	finished := &journal.AttemptFinished{Status: journal.StatusCompleted, Measures: measures, MeasuresFailed: a.past.unmeasured != nil, Ended: a.course.Ended()}
	if cause != nil {
		finished.Status, finished.Reason = journal.StatusStopped, reasonOf(cause)
		a.past.stopped = cause
		r.haltFor(cause)
	}
	err = a.log.Commit(finished)
	seq, head, closeErr := a.log.Close()
	ended := &ended{Citation: journal.Citation{Attempt: number, Seq: seq, Head: head}}
	a.past.attempts, a.past.answers = append(a.past.attempts, ended), nil
	if err = cmp.Or(err, closeErr); err == nil {
		ended.finished = finished
		err = r.sealAttempt(ctx, trial.ID, ended, false)
	}
	if err != nil {
		r.halt.Store(true)
	}
	return errors.Join(cause, err)
}

func reasonOf(err error) string {
	if stop, ok := errors.AsType[*Unfinished](err); ok {
		return stop.Reason
	}
	return journal.ReasonInternal
}

func (a *attempt) playPlan(ctx context.Context) (study.Values, error) {
	// The zero Transport uses no proxy, whatever the environment says.
	wire := &wire{log: a.log, token: rand.Text(), transport: &http.Transport{DisableCompression: true}}
	defer wire.transport.CloseIdleConnections()
	for _, member := range a.plan.Roles {
		service, err := role.Start(role.Config{Role: member, History: a.manifest.History, Token: wire.token, Log: a.log, Fits: a.study.Fits, Respond: a.respond})
		if err != nil {
			return nil, err
		}
		defer service.Close()
		a.services[member.Name] = service
	}
	for _, member := range a.plan.Roles {
		peer, err := wire.connect(context.WithoutCancel(ctx), member.Name, a.services[member.Name].URL)
		if err != nil {
			return nil, err
		}
		a.peers[member.Name] = peer
	}
	hand := overWire{a, ctx}
	if err := hand.introduce(); err != nil {
		return nil, err
	}
	if err := follow(a.plan, a.course, hand); err != nil {
		return nil, err
	}
	a.advance(a.past.decisions - int(a.decided.Load()))
	measures, err := a.course.Measure()
	// The answers are paid for, and can be measured afterwards.
	a.past.unmeasured = err
	return measures, nil
}

func (a *attempt) decide() {
	a.decided.Add(1)
	a.advance(1)
}
