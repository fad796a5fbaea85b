package agent

import (
	"context"
	"fmt"
)

// A modelTalk is a conversation with a team's own agent behind a model's API. It
// is sent the chat so far, as any client would send it, with no tools.
type modelTalk struct {
	model *model
	chat  chat
	// last is the reply that the user's next words answer.
	last *reply
}

func (m *model) talk(runID string) talker {
	return &modelTalk{model: m, chat: chat{system: m.settings.System, user: runID}}
}

func (t *modelTalk) close() {}

func (t *modelTalk) say(ctx context.Context, words string) (Answer, error) {
	if t.last == nil {
		t.chat.opening = words
	} else {
		t.chat.turns = append(t.chat.turns, turn{*t.last, []result{{text: words}}})
	}
	got, err := t.model.complete(ctx, t.chat)
	if err != nil {
		return Answer{}, err
	}
	if err := relayedFault(got.Text); err != nil {
		return Answer{}, err
	}
	if len(got.calls) > 0 {
		return Answer{}, fmt.Errorf("%w: it asks its client to call %s, and an agent with tools of its own must call them itself", ErrSetup, excerpt(got.calls[0].name))
	}
	// Which model answers, and at what length, is the agent's own affair.
	got.Changes = nil
	t.last = &got
	return got.Answer, nil
}
