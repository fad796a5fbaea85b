package agent

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/a2apark/a2apark/internal/ride"
	"github.com/a2apark/a2apark/internal/run"
)

// maxMisses is how many replies in a row may hold no action.
const maxMisses = 3

// A conversation rides with a model or a CLI, which is sent the whole chat each time.
type conversation struct {
	meter    Meter
	complete func(ctx context.Context, c chat) (reply, error)
	useTools bool
	// refusedTools is told when the server turns out to take no tools.
	refusedTools func()

	chat chat
	// described is the actions as the model last had them listed in text.
	described []*ride.ActionSpec
}

func (c *conversation) close() {}

func (c *conversation) next(ctx context.Context, request run.Request) (ride.Action, error) {
	if len(c.chat.turns) == 0 {
		c.open(request, describeObservation(request))
	} else {
		c.tell(describeResult(request), request)
	}
	for misses := 0; ; {
		// All the calls of one reply are made in order, as an agent framework
		// would make them: to drop the second could hide a double payment.
		for last := c.last(); last != nil && len(last.results) < len(last.reply.calls); {
			action, err := last.reply.calls[len(last.results)].action()
			if err == nil {
				return action, nil
			}
			last.results = append(last.results, describeMiss(last.reply.Answer, err))
		}
		if misses == maxMisses {
			return ride.Action{}, gaveUp(c.last().reply.Answer)
		}
		got, err := c.ask(ctx, request)
		if err != nil {
			return ride.Action{}, err
		}
		misses++
		c.chat.turns = append(c.chat.turns, turn{reply: got})
		if len(got.calls) > 0 {
			got.Meaning = Acted
			c.meter.Answered(got.Answer)
			continue
		}
		action := interpret(&got.Answer, request.Actions)
		c.meter.Answered(got.Answer)
		if got.Meaning == Acted {
			return action, nil
		}
		// Some servers drop tools in silence, so the reminder lists the actions too.
		c.last().results = []string{describeMiss(got.Answer, nil) + "\n" + c.news(request) + c.prompt(request, true)}
	}
}

func (c *conversation) last() *turn {
	if len(c.chat.turns) == 0 {
		return nil
	}
	return &c.chat.turns[len(c.chat.turns)-1]
}

func (c *conversation) open(request run.Request, situation string) {
	c.chat.opening = briefing(request, !c.useTools) + "\n" + situation + "\n" + c.prompt(request, false)
	if c.described = nil; !c.useTools {
		c.described = request.Actions
	}
}

// tell answers the call or the text that took the last step.
func (c *conversation) tell(result string, request run.Request) {
	last := c.last()
	if len(last.reply.calls) == 0 {
		result += c.news(request) + askForJSON(request)
	}
	last.results = append(last.results, result)
}

// news lists the actions unless the model has had these same ones listed.
func (c *conversation) news(request run.Request) string {
	if slices.Equal(c.described, request.Actions) {
		return ""
	}
	c.described = request.Actions
	return describeActions(request.Actions)
}

func (c *conversation) prompt(request run.Request, reminder bool) string {
	switch {
	case !c.useTools:
		return askForJSON(request)
	case reminder:
		return askForTool + " If you cannot call tools: " + askForJSON(request)
	}
	return askForTool
}

// ask gets one reply, giving up tools or old turns if the server needs that.
func (c *conversation) ask(ctx context.Context, request run.Request) (reply, error) {
	var changes []Change
	for {
		c.chat.tools = nil
		if c.useTools {
			for _, action := range request.Actions {
				c.chat.tools = append(c.chat.tools, tool{action.Type, action.Description, []byte(compact(action.Arguments))})
			}
		}
		if err := c.meter.Call(); err != nil {
			return reply{}, err
		}
		got, err := c.complete(ctx, c.chat)
		switch {
		case err == nil:
			got.Changes = changes
			return got, nil
		case errors.Is(err, errNoTools) && c.useTools && len(c.chat.turns) == 0:
			c.useTools = false
			c.refusedTools()
			changes = append(changes, NoTools)
			c.open(request, describeObservation(request))
		case errors.Is(err, errOverflow) && len(c.chat.turns) > 1:
			c.chat.turns = c.chat.turns[len(c.chat.turns)/2:]
			changes = append(changes, Trimmed)
			c.open(request, dropped+"\n")
		case errors.Is(err, errOverflow) && len(c.chat.turns) == 1:
			c.chat.turns = nil
			changes = append(changes, Trimmed)
			c.open(request, dropped+"\n"+describeResult(request))
		default:
			return reply{}, err
		}
	}
}

func (c call) action() (ride.Action, error) {
	if c.arguments == nil {
		return ride.Action{}, errors.New("the call's arguments are not a whole JSON object")
	}
	return ride.NewAction(c.name, c.arguments)
}

// transcript is a chat without tools as one text, for a program that takes a prompt.
func (c chat) transcript() string {
	var text strings.Builder
	text.WriteString(c.opening)
	for _, t := range c.turns {
		text.WriteString("\n\nYou replied: " + t.reply.Text + "\n\n" + t.results[0])
	}
	return text.String()
}
