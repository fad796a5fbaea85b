package trial

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"sync"

	"github.com/a2aproject/a2a-go/v2/a2a"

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
	finished := &journal.AttemptFinished{Status: journal.StatusCompleted, Measures: measures, MeasuresFailed: a.past.unmeasured != nil}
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

// playPlan plays the plan. When ctx ends it starts no more calls, and waits for
// those in flight, since they are paid for.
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
	var answers []study.Answer
	for _, phase := range a.plan.Phases {
		outcomes, err := a.askAll(ctx, phase)
		if err != nil {
			return nil, err
		}
		for i, stage := range phase.Stages {
			answers = append(answers, study.Answer{Round: phase.Round, Stage: stage.Name, Role: stage.Role, Value: outcomes[i].value})
			if err := a.deliver(context.WithoutCancel(ctx), phase.Round, &stage, outcomes[i]); err != nil {
				return nil, err
			}
		}
	}
	measures, err := a.study.Measure(a.trial, a.plan, answers)
	// The answers are paid for, and can be measured afterwards.
	a.past.unmeasured = err
	return measures, nil
}

func (a *attempt) askAll(ctx context.Context, phase study.Phase) ([]outcome, error) {
	if ctx.Err() != nil {
		return nil, errInterrupted
	}
	outcomes, errs := make([]outcome, len(phase.Stages)), make([]error, len(phase.Stages))
	var stages sync.WaitGroup
	for i := range phase.Stages {
		stages.Go(func() { outcomes[i], errs[i] = a.ask(ctx, phase.Round, &phase.Stages[i]) })
	}
	stages.Wait()
	return outcomes, cmp.Or(errs...)
}

func (a *attempt) ask(ctx context.Context, round int, stage *study.Stage) (outcome, error) {
	peer, service := a.peers[stage.Role], a.services[stage.Role]
	for try := 1; ; try++ {
		task, err := peer.send(context.WithoutCancel(ctx), question(round, stage, try))
		if err != nil {
			return outcome{}, fmt.Errorf("stage %s: %w", stage.ID, cmp.Or(service.Cause(), err))
		}
		if task.Status.State == a2a.TaskStateCompleted {
			if a.plan.Role(stage.Role).Rule == "" {
				a.advance(1)
			}
			return peer.fetch(context.WithoutCancel(ctx), task.ID)
		}
		switch reason := failure(task); {
		case reason != journal.RejectedNotJSON && reason != journal.RejectedSchema:
			return outcome{}, &Unfinished{reason, fmt.Errorf("stage %s: %w", stage.ID, service.Cause())}
		case try > a.rules.Retries:
			return outcome{}, &Unfinished{journal.ReasonAnswer, fmt.Errorf("stage %s: the answer at try %d of %d was refused: %w", stage.ID, try, try, service.Cause())}
		case ctx.Err() != nil:
			return outcome{}, errInterrupted
		}
	}
}

func (a *attempt) deliver(ctx context.Context, round int, stage *study.Stage, answer outcome) error {
	envelopes, dropped, err := route(round, stage, answer)
	if err != nil {
		return err
	}
	for _, message := range dropped {
		if err := a.log.Append(message); err != nil {
			return err
		}
	}
	for _, envelope := range envelopes {
		if _, err := a.peers[envelope.to].send(ctx, envelope.delivery); err != nil {
			return fmt.Errorf("deliver %s to %s: %w", stage.ID, envelope.to, cmp.Or(a.services[envelope.to].Cause(), err))
		}
	}
	return nil
}
