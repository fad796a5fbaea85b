package agent

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/a2apark/a2apark/internal/agent/transcript"
)

// A talker is one conversation with an agent that has tools of its own. It is
// sent only what a user says.
type talker interface {
	say(ctx context.Context, words string) (Answer, error)
	close()
}

// A Talk is a user's conversation with an agent that has tools of its own, for one goroutine.
type Talk struct {
	agent  *Agent
	runID  string
	meter  Meter
	talker talker
}

// Talk starts a conversation, which remembers no other. The agent must have been
// made with Settings.OwnTools.
func (a *Agent) Talk(runID string, meter Meter) (*Talk, error) {
	backend, ok := a.backend.(interface{ talk(runID string) talker })
	if !ok || !a.options.OwnTools {
		return nil, fmt.Errorf("%w: this %s agent has no tools of its own", ErrSetup, a.spec.Kind)
	}
	return &Talk{a, runID, meter, backend.talk(runID)}, nil
}

// StartUp is how long the first Talk waits for the agent to come up.
func (a *Agent) StartUp() time.Duration { return a.startUp }

// Say gives the agent the user's words, and returns its reply for the caller to
// record. It sets no time limit: the agent may take any number of steps first,
// and only the caller sees them. usedTools says whether it has taken one yet.
func (t *Talk) Say(ctx context.Context, words string, usedTools func() bool) (transcript.Turn, error) {
	if err := t.meter.Call(); err != nil {
		return transcript.Turn{}, err
	}
	transcript.From(ctx).User(words)
	state := &talking{runID: t.runID, usedTools: usedTools}
	if !t.agent.hasAnswered.Load() {
		state.startsBy = time.Now().Add(t.agent.startUp)
	}
	answer, err := t.talker.say(context.WithValue(ctx, talkingKey{}, state), words)
	if neverConnected(err) && !t.agent.hasAnswered.Load() {
		err = fmt.Errorf("%w: it did not come up within %s: %s", ErrSetup, t.agent.startUp, saidIn(err))
	}
	if err != nil {
		return transcript.Turn{}, t.agent.explain(ctx, err)
	}
	t.agent.hasAnswered.Store(true)
	answer.separateThought()
	if answer.Filtered {
		answer.Meaning = Filtered
		err = gaveUp(answer)
	} else {
		answer.Meaning = Acted
	}
	t.meter.Answered(answer)
	return answer.turn(), err
}

// Close ends whatever the conversation started.
func (t *Talk) Close() { t.talker.close() }

// MayBeAtWork says whether an agent whose call failed so may still be carrying it
// out: a gateway gave up on it, or the connection broke.
func MayBeAtWork(err error) bool {
	const cloudflareTimeout = 524
	f, ok := errors.AsType[*fault](err)
	return ok && (slices.Contains([]int{http.StatusBadGateway, http.StatusGatewayTimeout, http.StatusRequestTimeout, cloudflareTimeout}, f.status) ||
		f.isConnection() && !neverConnected(err))
}

// isConnection says that the call brought no whole response.
func (f *fault) isConnection() bool { return f.tries == connectionTries && f.words == "" }

// talking is what the calls under one Say must know.
type talking struct {
	runID     string
	usedTools func() bool
	// startsBy is until when the agent may still be starting. It may have had to
	// wait for its tools, which came up only with the bench.
	startsBy time.Time
}

type talkingKey struct{}

func talkingIn(ctx context.Context) *talking {
	state, _ := ctx.Value(talkingKey{}).(*talking)
	return state
}

// harmlessToRepeat marks a call under Say that only reads.
func harmlessToRepeat(ctx context.Context) context.Context {
	if state := talkingIn(ctx); state != nil {
		return context.WithValue(ctx, talkingKey{}, &talking{runID: state.runID})
	}
	return ctx
}

// guardTalk changes the retries under Say. An agent that hears a request twice
// may carry it out twice, which would be our doing and be scored as its own.
func guardTalk(ctx context.Context, try func() error) func() error {
	const pause = 200 * time.Millisecond
	state := talkingIn(ctx)
	if state == nil || state.usedTools == nil {
		return try
	}
	return func() error {
		err := try()
		for neverConnected(err) && time.Now().Before(state.startsBy) && ctx.Err() == nil {
			time.Sleep(pause)
			err = try()
		}
		if f, ok := errors.AsType[*fault](err); ok && (state.usedTools() || MayBeAtWork(err)) {
			f.passing = false
		}
		return err
	}
}
