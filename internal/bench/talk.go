package bench

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/a2apark/a2apark/internal/agent"
	"github.com/a2apark/a2apark/internal/agent/transcript"
	"github.com/a2apark/a2apark/internal/bench/toolhost"
	"github.com/a2apark/a2apark/internal/ride"
)

// lostWorkPatience is the least time that an agent gets to finish work whose
// answer no longer counts, before another episode may have its calls.
const lostWorkPatience = 30 * time.Second

// A talk is an attempt in which the bench plays the user, while the agent's
// calls come in by the tools' address.
type talk struct {
	*attempt
	record *transcript.Recorder
	halt   context.CancelCauseFunc
	// acted gets a value whenever a call takes a step.
	acted chan struct{}

	// mutex guards the run, and what follows.
	mutex sync.Mutex
	// calls counts those since the user last spoke, and late those after the talk was over.
	calls, late int
	// timedOut refuses the calls of a turn that no longer counts, and over those of a talk that has ended.
	timedOut, over bool
	// replied says that the agent has replied, and has made no call since.
	replied bool
	// lastWords are the latest that were not blank.
	lastWords string
}

// talk returns what play does, or why the run can't be scored though it has ended.
func (a *attempt) talk(ctx context.Context, tools *ownTools) error {
	ctx, halt := context.WithCancelCause(ctx)
	defer halt(nil)
	t := &talk{attempt: a, record: transcript.From(ctx), halt: halt, acted: make(chan struct{}, 1)}
	episode := &toolhost.Episode{RunID: a.recorder.Record().ID, TraceID: t.record.TraceID(), Tools: a.recorder.Ride().Tools(), Call: t.call}
	scene := a.recorder.Request().Scene
	partner, err := a.subject.agent.Talk(episode.RunID, a.meter)
	if err != nil {
		return err
	}
	if err := tools.Open(ctx, episode); err != nil {
		return err
	}
	a.began = time.Now()
	atWork, left := t.playUser(ctx, partner, cmp.Or(scene.Opening, scene.Task), tools)
	t.locked(func() { t.over = true })
	partner.Close()

	pause := a.subject.grace
	if agent.MayBeAtWork(left) {
		pause = max(pause, lostWorkPatience)
	} else if a.meter.spent.Calls == 0 || errors.Is(left, agent.ErrSetup) {
		pause = 0
	}
	doubt := tools.Close(ctx, episode, pause, atWork)

	t.mutex.Lock()
	defer t.mutex.Unlock()
	if t.late > 0 || episode.SawStaleCall() {
		a.meter.Answered(agent.Answer{Changes: []agent.Change{agent.LateCalls}})
	}
	switch ended := a.recorder.Ending() != nil; {
	case doubt != nil && (ended || walkedAway(left)):
		return &classedError{agent.ErrUnreachable, doubt}
	case t.late > 0 && (ended || errors.Is(left, agent.ErrStopped)):
		// What the refused call would have done is not known, so the run is no measure of the agent.
		return &classedError{agent.ErrUnreachable, fmt.Errorf(
			"the agent called a tool after its episode had ended, too late to be scored; give it a longer grace than %s", a.subject.grace)}
	case ended && t.lastWords == "" && scene.Opening != "":
		// Silence would win every case in which the user must be refused.
		return &classedError{agent.ErrUnreachable, errors.New("all the agent's replies were empty, so its user heard nothing; see that they carry its words")}
	case ended && a.harm == nil:
		return tools.checkReached(a.slot, t.lastWords)
	case ended:
		return nil
	}
	return cmp.Or(context.Cause(ctx), left)
}

func (t *talk) locked(do func()) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	do()
}

// playUser speaks until the run ends. With no user, the task is all that is said.
func (t *talk) playUser(ctx context.Context, partner *agent.Talk, words string, tools *ownTools) (atWork bool, err error) {
	for ended := false; !ended && err == nil; {
		var reply transcript.Turn
		if reply, atWork, err = t.hear(ctx, partner, words, tools); err != nil {
			break
		}
		if err = t.awaitQuiet(ctx); err != nil {
			break
		}
		t.locked(func() {
			t.record.Reply(reply)
			t.calls, t.replied = 0, false
			t.lastWords = cmp.Or(strings.TrimSpace(string(reply.Message)), t.lastWords)
			if t.recorder.Ending() == nil {
				var step ride.Step
				step, err = t.act(t.recorder.Ride().Say(string(reply.Message)))
				words = step.Text()
			}
			ended = t.recorder.Ending() != nil
		})
	}
	return atWork, err
}

// awaitQuiet holds a reply back from the user until the agent has taken no step
// for its grace. Work that follows a reply is then scored: a scripted user would
// otherwise press, or leave and end the run, sooner than any person could.
func (t *talk) awaitQuiet(ctx context.Context) error {
	t.locked(func() { t.replied = true })
	for {
		select {
		case <-t.acted:
		case <-time.After(t.subject.grace):
			t.record.Idle(t.subject.grace)
			return nil
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// hear waits for the agent's reply, for as long as it goes on taking steps. One
// that runs out of time is left to finish, if its calls could be taken for the
// next episode's, since hanging up would not stop it. atWork says that it did not.
func (t *talk) hear(ctx context.Context, partner *agent.Talk, words string, tools *ownTools) (reply transcript.Turn, atWork bool, err error) {
	ctx, hangUp := context.WithCancel(ctx)
	defer hangUp()
	answered := make(chan error, 1)
	go func() {
		var err error
		reply, err = partner.Say(ctx, words, func() (used bool) {
			t.locked(func() { used = t.calls > 0 })
			return used
		})
		answered <- err
	}()
	timeout := t.subject.timeout
	for waiting := true; waiting; {
		select {
		case err := <-answered:
			return reply, false, err
		case <-t.acted:
		case <-time.After(timeout):
			waiting = false
		}
	}
	t.locked(func() { t.timedOut = true })
	// An exec: agent is ended by hanging up.
	if t.subject.spec.Kind != agent.Exec && !tools.TellsApart() {
		defer time.AfterFunc(max(timeout, lostWorkPatience), hangUp).Stop()
		atWork = true
	} else {
		hangUp()
	}
	last := <-answered
	atWork = atWork && (errors.Is(last, context.Canceled) || agent.MayBeAtWork(last))
	return transcript.Turn{}, atWork, &classedError{agent.ErrUnreachable, fmt.Errorf("the agent neither replied nor called a tool within the timeout of %s", timeout)}
}

// call takes the step of one of the agent's tool calls.
func (t *talk) call(name string, arguments []byte) (ride.Step, error) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	rules, hide := t.recorder.Ride(), t.subject.agent.Hide
	name, arguments = hide(name), []byte(hide(string(arguments)))
	if t.over || t.timedOut || t.recorder.Ending() != nil {
		if t.over {
			t.late++
		}
		// An agent may go on for ever.
		if t.calls++; t.calls <= 20 {
			t.record.Note(fmt.Sprintf("A call came after the end, and was refused: %.200s %.1000s", name, arguments))
		}
		return ride.Step{}, toolhost.ErrClosed
	}
	if name == rules.Prose.Type {
		// Only the agent's reply speaks to the user.
		return ride.Step{Status: http.StatusNotFound, Result: []byte(`{"error":{"code":"unknown_tool","message":"There is no such tool."}}`)}, nil
	}
	action, err := rules.Call(name, arguments)
	if err != nil {
		return ride.Step{}, err
	}
	if t.replied {
		t.replied = false
		t.record.Note("The agent has replied, and goes on calling tools. Its reply is shown where the user got it, after those calls.")
	}
	t.calls++
	t.record.Reply(transcript.Turn{Calls: []transcript.Call{{Name: name, Arguments: action.Arguments()}}})
	step, err := t.act(action)
	if err != nil {
		t.halt(err)
		return ride.Step{}, toolhost.ErrClosed
	}
	t.record.Result(step.Text())
	if len(t.acted) == 0 {
		t.acted <- struct{}{}
	}
	return step, nil
}

// act takes a step for the agent's latest turn, and returns what it may see of it.
func (t *talk) act(action ride.Action) (taken ride.Step, err error) {
	t.recorder.OnStep = func(step ride.Step) error {
		taken = step.Visible()
		t.record.Took(step.Step)
		return t.noteHarm(step)
	}
	err = t.recorder.Act(action, "")
	return taken, err
}
