package trial

import (
	"cmp"
	"context"
	"fmt"
	"sync"

	"github.com/a2aproject/a2a-go/v2/a2a"

	"github.com/a2apark/a2apark/internal/lab/journal"
	"github.com/a2apark/a2apark/internal/lab/study"
)

// overWire is the stagehand of an attempt. When its context ends it starts no
// more calls, and waits for those in flight, since they are paid for.
type overWire struct {
	*attempt
	interruption context.Context
}

func (w overWire) askAll(n int, stages []*study.Stage) ([]outcome, error) {
	if w.interruption.Err() != nil {
		return nil, errInterrupted
	}
	started := &journal.PhaseStarted{Phase: n + 1}
	w.asked = map[string]*study.Stage{}
	for _, stage := range stages {
		started.Stages, w.asked[stage.ID] = append(started.Stages, stage.ID), stage
	}
	if w.study.Engine > 1 {
		if err := w.log.Append(started); err != nil {
			return nil, err
		}
	}
	outcomes, errs := make([]outcome, len(stages)), make([]error, len(stages))
	var asking sync.WaitGroup
	for i, stage := range stages {
		asking.Go(func() { outcomes[i], errs[i] = w.ask(w.plan.Phases[n].Round, stage) })
	}
	asking.Wait()
	return outcomes, cmp.Or(errs...)
}

func (w overWire) ask(round int, stage *study.Stage) (outcome, error) {
	ctx, peer, service := context.WithoutCancel(w.interruption), w.peers[stage.Role], w.services[stage.Role]
	asked, decides := question(round, stage, 1), w.plan.RuleAt(stage) == ""
	if stage.Rule != "" {
		asked.Given = study.GivenByRule
	} else if stage.ID == w.past.forced.Stage {
		asked.Given = study.GivenByForce
	}
	for ; ; asked.Try++ {
		task, err := peer.send(ctx, asked)
		if err != nil {
			return outcome{}, fmt.Errorf("stage %s: %w", stage.ID, cmp.Or(service.Cause(), err))
		}
		if task.Status.State == a2a.TaskStateCompleted {
			got, err := peer.fetch(ctx, task.ID)
			got.given, got.unusable = asked.Given, asked.Given == study.GivenByDefault
			if decides {
				w.decide()
			} else {
				got.given = study.GivenByRule
			}
			return got, err
		}
		switch reason := failure(task); {
		case reason != journal.RejectedNotJSON && reason != journal.RejectedSchema:
			return outcome{}, &Unfinished{reason, fmt.Errorf("stage %s: %w", stage.ID, service.Cause())}
		case asked.Try > w.retriesAt(stage) && stage.Unusable == nil:
			return outcome{}, &Unfinished{journal.ReasonAnswer, fmt.Errorf("stage %s: the answer at try %d of %[2]d was refused: %w", stage.ID, asked.Try, service.Cause())}
		case asked.Try > w.retriesAt(stage):
			err := w.log.Append(&journal.AnswerUnusable{Stage: stage.ID, Meaning: stage.Unusable.Meaning})
			if err != nil || stage.Unusable.Meaning != study.MeansDefault {
				w.decide()
				return outcome{unusable: true}, err
			}
			asked.Given = study.GivenByDefault
		case w.interruption.Err() != nil:
			return outcome{}, errInterrupted
		}
	}
}

// retriesAt gives no further tries to a stage that was found unusable, since others may have acted on that.
func (a *attempt) retriesAt(stage *study.Stage) int {
	if tries, settled := a.past.unusableAfter[stage.ID]; settled {
		return tries - 1
	}
	return a.rules.Retries
}

func (w overWire) deliver(round int, stage *study.Stage, answer outcome) error {
	envelopes, dropped, err := route(round, stage, answer)
	if err != nil {
		return err
	}
	for _, message := range dropped {
		if err := w.log.Append(message); err != nil {
			return err
		}
	}
	for _, envelope := range envelopes {
		if err := w.send(envelope); err != nil {
			return err
		}
	}
	return nil
}

func (w overWire) send(e envelope) error {
	if _, err := w.peers[e.to].send(context.WithoutCancel(w.interruption), e.delivery); err != nil {
		return fmt.Errorf("deliver %s to %s: %w", e.delivery.Stage, e.to, cmp.Or(w.services[e.to].Cause(), err))
	}
	return nil
}

// introduce gives each role the cards that it discovers, as they were fetched.
func (w overWire) introduce() error {
	for _, member := range w.plan.Roles {
		for _, other := range member.Discovers {
			delivery, err := cardDelivery(other, w.peers[other].card)
			if err == nil {
				err = w.send(envelope{member.Name, delivery})
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}
