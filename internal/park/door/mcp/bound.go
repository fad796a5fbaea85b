package mcp

import (
	"cmp"
	"context"
	"slices"
	"strings"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/a2apark/a2apark/internal/park"
	"github.com/a2apark/a2apark/internal/park/door"
	"github.com/a2apark/a2apark/internal/ride"
)

const observe = "observe"

// A boundRun is the toolset of a run-bound endpoint. Whatever its arguments say,
// it reaches only its own run. A name that is no tool is an attempted action,
// which costs a step as it would at any other door.
type boundRun struct {
	runs   door.Runs
	runID  string
	pinned pinnedRides
}

// pinnedRides has the ride of each run that was called lately. A run's ride never
// changes, so a step need not read the run to learn what its call means.
type pinnedRides = *lru.Cache[string, *ride.Ride]

func newPinnedRides() pinnedRides {
	pinned, _ := lru.New[string, *ride.Ride](4096) // it refuses only a size below 1
	return pinned
}

func (b boundRun) rules(ctx context.Context) (*ride.Ride, error) {
	if rules, ok := b.pinned.Get(b.runID); ok {
		return rules, nil
	}
	shown, err := b.runs.Run(ctx, b.runID)
	if err != nil {
		return nil, err
	}
	b.pinned.Add(shown.RunID, shown.Rules)
	return shown.Rules, nil
}

func (b boundRun) describe(ctx context.Context, _ Caller) (*offer, error) {
	shown, err := b.runs.Run(ctx, b.runID)
	switch {
	case err != nil:
		return nil, err
	case shown.Rules.Engine == 1:
		return actionsOffer(shown.Rules), nil
	}
	return toolsOffer(shown), nil
}

func (b boundRun) call(ctx context.Context, call toolCall) (*result, error) {
	if strings.TrimSpace(call.name) == "" {
		return newResult(nil, park.Errorf(park.CodeBadRequest, `the call has no tool "name"; call observe to see the run and its actions`))
	}
	rules, err := b.rules(ctx)
	if err != nil {
		return newResult(nil, err)
	}
	// The ride's own names come first. Engine 1 takes them in any case, but lists them in capitals.
	ridesOwn := call.name != observeName(rules) && rules.Action(call.name) != nil
	switch {
	case !ridesOwn && strings.EqualFold(call.name, observeName(rules)):
		return newResult(b.observe(ctx))
	case !ridesOwn && slices.Contains(lobbyTools, call.name):
		return newResult(nil, park.Errorf(park.CodeBadRequest,
			"this endpoint is bound to one run, and has no %s; call %s to see the run and its actions", call.name, observeName(rules)))
	case rules.Engine == 1:
		return newResult(b.takeAction(ctx, call))
	}
	return b.callTool(ctx, call)
}

func (b boundRun) observe(ctx context.Context) (answer, error) {
	shown, err := b.runs.Run(ctx, b.runID)
	if err != nil {
		return nil, err
	}
	v := newView(ctx, shown, boundNext(shown.Rules))
	if shown.Rules.Engine > 1 {
		v.Actions = nil // the caller has them as tools, and their schemas can be long
	}
	return v, nil
}

// takeAction takes a step of engine 1, and answers with a view.
func (b boundRun) takeAction(ctx context.Context, call toolCall) (answer, error) {
	action, err := ride.NewAction(call.name, call.arguments)
	if err != nil {
		return nil, park.BadAction(err)
	}
	retryKey, err := park.ParseRetryKey(call.arguments)
	if err != nil {
		return nil, err
	}
	shown, err := b.runs.Act(ctx, park.Act{RunID: b.runID, Action: action, RetryKey: cmp.Or(retryKey, call.from.retryKey())})
	if err != nil {
		return nil, err
	}
	return newView(ctx, shown, boundNext(shown.Rules)), nil
}

// callTool takes a step of engine 2, and answers as the tool did. The step that
// ends the run adds a view. All arguments are the tool's, so only a header can hold a retry key.
func (b boundRun) callTool(ctx context.Context, call toolCall) (*result, error) {
	action, err := door.ToolAction(call.name, call.arguments)
	var shown *park.Run
	if err == nil {
		shown, err = b.runs.Act(ctx, park.Act{RunID: b.runID, Action: action, RetryKey: call.from.retryKey()})
	}
	if err != nil {
		return textResult("Refused: "+park.AsError(err).Message, true), nil
	}
	answered := stepResult(shown.Trace[shown.Step-1])
	if shown.Finish == nil {
		return answered, nil
	}
	ending, err := newResult(newView(ctx, shown, ""), nil)
	if err != nil {
		return nil, err
	}
	answered.Content = append(answered.Content, ending.Content...)
	return answered, nil
}

// observeName names the tool that shows the run. An engine 2 ride may have an
// observe of its own, and keeps that name.
func observeName(rules *ride.Ride) string {
	name := observe
	for rules.Engine > 1 && rules.Action(name) != nil {
		name += "_run"
	}
	return name
}

func boundNext(rules *ride.Ride) string {
	if rules.Engine == 1 {
		return "Work toward ride.mission: call one of the tools that observation.allowedActions names."
	}
	return "Carry out the task with the other tools. Call " + rules.Prose.Type + " " + door.ProsePurpose(rules)
}
