package mcp

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/a2apark/a2apark/internal/park"
	"github.com/a2apark/a2apark/internal/park/door"
	"github.com/a2apark/a2apark/internal/ride"
)

const (
	observe   = "observe"
	boundNext = "Work toward ride.mission: call one of the tools that observation.allowedActions names."
)

// A boundRun is the toolset of a run-bound endpoint. Whatever its arguments say, it
// reaches only its own run.
type boundRun struct {
	runs  door.Runs
	runID string
}

func (b boundRun) describe(ctx context.Context, _ Caller) (*offer, error) {
	run, err := b.runs.Run(ctx, b.runID)
	if err != nil {
		return nil, err
	}
	return boundOffer(run.Rules), nil
}

func (b boundRun) call(ctx context.Context, call toolCall) (*result, error) {
	return newResult(b.answer(ctx, call))
}

// answer takes a name that is no tool for an attempted action, which costs a step
// as it would at any other door.
func (b boundRun) answer(ctx context.Context, call toolCall) (answer, error) {
	if strings.EqualFold(call.name, observe) || slices.Contains(lobbyTools, call.name) {
		run, err := b.runs.Run(ctx, b.runID)
		switch {
		case err != nil:
			return nil, err
		case call.name != observe && run.Rules.Action(call.name) != nil:
			// The ride has an action of that name.
		case strings.EqualFold(call.name, observe):
			return newView(ctx, run, boundNext), nil
		default:
			return nil, park.Errorf(park.CodeBadRequest, "this endpoint is bound to one run, and has no %s; call observe to see the run and its actions", call.name)
		}
	}
	if strings.TrimSpace(call.name) == "" {
		return nil, park.Errorf(park.CodeBadRequest, `the call has no tool "name"; call observe to see the run and its actions`)
	}
	action, err := ride.NewAction(call.name, call.arguments)
	if err != nil {
		return nil, park.BadAction(err)
	}
	retryKey, err := park.ParseRetryKey(call.arguments)
	if err != nil {
		return nil, err
	}
	run, err := b.runs.Act(ctx, park.Act{RunID: b.runID, Action: action, RetryKey: cmp.Or(retryKey, call.from.retryKey())})
	if err != nil {
		return nil, err
	}
	return newView(ctx, run, boundNext), nil
}
