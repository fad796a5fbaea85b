package agent

import (
	"context"

	"github.com/a2apark/a2apark/internal/ride"
	"github.com/a2apark/a2apark/internal/run"
)

// What a rehearsal assumes of every model.
const (
	bytesPerToken = 3.5
	// tokensPerMessage is a chat template's marks round a message, a call or a tool.
	tokensPerMessage = 8
	// leastCached is the shortest prompt that most providers cache.
	leastCached = 1024
)

// Rehearse returns a rider that takes the script's steps and calls nobody. The
// meter hears of each call that the agent would get. For a model it also hears
// an estimate of the tokens, from the very conversation that would be sent, if
// the model said nothing but its actions and its provider cached all it could.
func Rehearse(spec Spec, settings Settings, script run.Rider, meter Meter) run.Rider {
	r := &rehearsal{script: script, meter: meter, ownTools: settings.OwnTools}
	if spec.Model() != "" && !settings.OwnTools {
		useTools := spec.Kind.has(modelAPI) && !settings.NoTools
		r.talk = &conversation{meter: meter, complete: r.complete, chat: chat{system: settings.System}, useTools: useTools}
	}
	return r
}

type rehearsal struct {
	script run.Rider
	meter  Meter
	// ownTools is an agent that is called only when its user speaks.
	ownTools bool
	// talk is nil for an agent whose prompts are its own.
	talk *conversation
	// due is the reply that takes the script's next step.
	due    reply
	cached int
}

func (r *rehearsal) Next(ctx context.Context, request run.Request) (ride.Action, error) {
	action, err := r.script.Next(ctx, request)
	if err != nil {
		return action, err
	}
	said, isProse := request.Rules.Said(action)
	switch {
	case r.ownTools && !isProse:
		return action, nil
	case r.talk == nil:
		return action, r.meter.Call()
	case isProse:
		r.due = reply{Answer: Answer{Text: said}}
	case r.talk.useTools:
		r.due = reply{calls: []call{newCall("", action.Name(), action.Arguments())}}
	default:
		r.due = reply{Answer: Answer{Text: action.String()}}
	}
	_, err = r.talk.next(ctx, request)
	return action, err
}

func (r *rehearsal) complete(_ context.Context, c chat) (reply, error) {
	input := estimate(c.system) + estimate(c.opening)
	for _, t := range c.tools {
		input += estimate(t.name + t.description + string(t.schema))
	}
	for _, t := range c.turns {
		input += t.reply.Usage.OutputTokens + estimate(t.results[0].text)
	}
	got := r.due
	got.Usage = Usage{InputTokens: input, OutputTokens: estimate(got.Text)}
	for _, made := range got.calls {
		got.Usage.OutputTokens += estimate(made.name + string(made.arguments))
	}
	if len(c.turns) == 0 {
		r.cached = 0
	}
	if input >= leastCached {
		got.Usage.CachedTokens, got.Usage.CacheWriteTokens, r.cached = r.cached, input-r.cached, input
	}
	return got, nil
}

func estimate(text string) int { return tokensPerMessage + int(float64(len(text))/bytesPerToken) }
