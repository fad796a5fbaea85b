package agent

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/a2apark/a2apark/internal/agent/transcript"
	"github.com/a2apark/a2apark/internal/ride"
	"github.com/a2apark/a2apark/internal/run"
)

// A conversation rides with a model or a CLI, which is sent the whole chat each
// time. The chat only grows, with the same tools, until it is started again:
// providers cache it by its beginning, and bind signed reasoning to that.
type conversation struct {
	meter    Meter
	complete func(ctx context.Context, c chat) (reply, error)
	// chat starts with only the user's own system prompt, if there is one.
	chat     chat
	useTools bool
	// refusedTools is told when the server turns out to take no tools.
	refusedTools func()
	// ownCap says that the user chose the cap on a reply.
	ownCap bool
	// changes go with every answer.
	changes []Change

	system  string
	framing framing
	// latest is the result of the last step.
	latest string
	// retold are the turns that the chat's opening tells of.
	retold []string
	growth growth
}

// A framing is how the rides of one engine are put to a model.
type framing interface {
	// open makes a chat with no turns. Its past is "" at the start of a ride, and
	// otherwise tells where the ride stands.
	open(request run.Request, past string) chat
	// result tells what the last step caused, which a tool call or a text took.
	result(request run.Request, byCall bool) result
	// action is what a tool call asks for.
	action(request run.Request, c call) (ride.Action, error)
	// interpret sets the meaning of a reply without tool calls, and tells whether it takes a step.
	interpret(request run.Request, answer *Answer) (ride.Action, bool)
	// reminder follows the reason why a reply took no step.
	reminder(request run.Request) string
}

func newFraming(request run.Request, system string, useTools bool) framing {
	if request.Rules.Engine > 1 {
		return newBareFraming(request.Rules, system, useTools)
	}
	return &guidedFraming{system: system, useTools: useTools}
}

func (c *conversation) close() {}

func (c *conversation) next(ctx context.Context, request run.Request) (ride.Action, error) {
	c.catchUp(ctx, request)
	var misses []Answer
	for {
		// All the calls of one reply are made in order, as an agent framework
		// would make them: to drop the second could hide a double payment.
		for last := c.last(); last != nil && len(last.results) < len(last.reply.calls); {
			action, err := c.framing.action(request, last.reply.calls[len(last.results)])
			if err == nil {
				return action, nil
			}
			c.tell(ctx, result{describeMiss(last.reply.Answer, err), true})
		}
		if len(misses) == maxMisses {
			return ride.Action{}, c.giveUp(misses)
		}
		got, err := c.ask(ctx, request)
		if err != nil {
			return ride.Action{}, err
		}
		action, acts := c.take(ctx, request, &got)
		if acts {
			return action, nil
		}
		misses = append(misses, got.Answer)
		if len(got.calls) == 0 {
			c.tell(ctx, result{text: describeMiss(got.Answer, nil) + c.framing.reminder(request)})
		}
	}
}

// catchUp starts the chat, or adds the result of the step that was just taken.
func (c *conversation) catchUp(ctx context.Context, request run.Request) {
	if c.framing == nil {
		c.system = c.chat.system
		c.framing = newFraming(request, c.system, c.useTools)
		c.open(ctx, request, "")
		return
	}
	told := c.framing.result(request, len(c.last().reply.calls) > 0)
	c.latest = told.text
	c.tell(ctx, told)
	if request.Scene.Last.Wipe {
		transcript.From(ctx).Note("The ride gave the agent a fresh context.")
		c.retold = nil
		c.open(ctx, request, told.text)
	}
}

func (c *conversation) open(ctx context.Context, request run.Request, past string) {
	before := c.chat
	c.chat, c.growth = c.framing.open(request, past), growth{}
	record := transcript.From(ctx)
	if c.chat.system != "" && (before.opening == "" || before.system != c.chat.system) {
		record.System(c.chat.system)
	}
	for _, t := range c.chat.tools {
		record.Offer(transcript.Function{Name: t.name, Description: t.description, Parameters: t.schema})
	}
	record.User(c.chat.opening)
}

func (c *conversation) last() *turn {
	if len(c.chat.turns) == 0 {
		return nil
	}
	return &c.chat.turns[len(c.chat.turns)-1]
}

// tell answers the last reply, or the next of its calls.
func (c *conversation) tell(ctx context.Context, told result) {
	last := c.last()
	last.results = append(last.results, told)
	c.growth.added += len(told.text)
	transcript.From(ctx).Result(told.text)
}

// take decides what a reply means, reports it, and adds it to the chat. It
// returns the action of a reply in text; calls are left for next to make.
func (c *conversation) take(ctx context.Context, request run.Request, got *reply) (action ride.Action, acts bool) {
	got.separateThought()
	isSound := func(made call) bool {
		_, err := c.framing.action(request, made)
		return err == nil
	}
	switch withheld := got.withheld(); {
	case len(got.calls) == 0:
		action, acts = c.framing.interpret(request, &got.Answer)
		if got.Meaning == Unparsed && !c.useTools && got.Text != "" {
			// With no tools on offer, there was nothing for the server to parse.
			got.Meaning = BrokenCall
		}
	case withheld != "":
		got.Meaning = withheld
	case slices.ContainsFunc(got.calls, isSound):
		got.Meaning = Acted
	case got.CutOff:
		got.Meaning = CutOff
	default:
		got.Meaning = BrokenCall
	}
	if toolsUnseen(c.chat, *got) {
		c.change(ToolsLost)
	}
	if c.growth.stalled(*got) {
		c.change(ContextLost)
	}
	got.Changes = append(got.Changes, c.changes...)
	c.meter.Answered(got.Answer)
	transcript.From(ctx).Reply(got.turn())
	if got.withheld() != "" && len(got.calls) > 0 {
		got.calls, got.native = nil, nil
	}
	got.Raw = nil
	c.chat.turns = append(c.chat.turns, turn{reply: *got})
	return action, acts
}

func (c *conversation) change(change Change) {
	if !slices.Contains(c.changes, change) {
		c.changes = append(c.changes, change)
	}
}

func (c *conversation) giveUp(misses []Answer) error {
	last := misses[len(misses)-1]
	if last.Meaning == CutOff && last.Text == "" && len(c.last().reply.calls) == 0 && !c.ownCap {
		return &unscored{"the model's replies were cut off at a default token limit while it was still thinking; set a higher cap on a reply, or less reasoning"}
	}
	return gaveUp(misses...)
}

var staleReasoningWords = regexp.MustCompile("(?i)(invalid|missing|corrupted).{0,30}signature|encrypted.content|reasoning.{0,60}passed back|thinking.{0,80}cannot be modified")

// ask gets one reply, giving up tools or old turns if the server needs that.
func (c *conversation) ask(ctx context.Context, request run.Request) (reply, error) {
	for {
		if err := c.meter.Call(); err != nil {
			return reply{}, err
		}
		got, err := c.complete(ctx, c.chat)
		if err == nil {
			return got, nil
		}
		transcript.From(ctx).Note(err.Error())
		f, _ := errors.AsType[*fault](err)
		switch steps := len(c.retold) + len(c.chat.turns); {
		case errors.Is(err, errBrokenCall):
			got.calls, got.native, got.callFailed = nil, nil, BrokenCall
			return got, nil
		case errors.Is(err, errFiltered):
			// The same conversation would be stopped again.
			got.Filtered, got.Meaning, got.Changes = true, Filtered, c.changes
			c.meter.Answered(got.Answer)
			return reply{}, err
		case errors.Is(err, errNoTools) && c.useTools && steps == 0:
			c.useTools = false
			c.refusedTools()
			c.change(NoTools)
			c.framing = newFraming(request, c.system, false)
			c.open(ctx, request, "")
		case errors.Is(err, errOverflow) && steps > 0:
			c.change(Trimmed)
			c.restart(ctx, request, max(1, steps/2))
		case errors.Is(err, errOverflow):
			return reply{}, &unscored{err.Error() + "; give the model a larger context"}
		case errors.Is(err, errRejected) && len(c.chat.turns) > 0 && staleReasoningWords.MatchString(f.words):
			c.change(ReasoningDropped)
			c.restart(ctx, request, 0)
		default:
			return reply{}, err
		}
	}
}

// restart starts the chat again, and retells all but so many of its oldest turns
// in the opening. Turns left as they were would be refused, since each vendor
// wants their reasoning back, and some only behind the very same beginning.
func (c *conversation) restart(ctx context.Context, request run.Request, drop int) {
	for _, t := range c.chat.turns {
		c.retold = append(c.retold, t.retold())
	}
	c.retold = c.retold[drop:]
	past := strings.Join(c.retold, "")
	if !strings.Contains(past, c.latest) {
		past += "\n\n" + c.latest
	}
	if slices.Contains(c.changes, Trimmed) {
		past = dropped + past
	}
	c.open(ctx, request, strings.TrimLeft(past, "\n"))
}
