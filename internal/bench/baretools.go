package bench

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/a2apark/a2apark/internal/bench/toolhost"
	"github.com/a2apark/a2apark/internal/park"
	"github.com/a2apark/a2apark/internal/park/door/mcp"
	"github.com/a2apark/a2apark/internal/ride"
	"github.com/a2apark/a2apark/internal/script"
)

// bareTools serves an engine 2 run to an mcp: program. Nothing but calls can come
// from it, so its prose and its look at the observation are tools too.
type bareTools struct {
	solo  *park.Solo
	runID string
	rules *ride.Ride
	hide  func(string) string
	// observe is nil if the ride shows nothing.
	observe *ride.ActionSpec
}

func newBareTools(solo *park.Solo, runID string, rules *ride.Ride, hide func(string) string) *bareTools {
	b := &bareTools{solo: solo, runID: runID, rules: rules, hide: hide}
	if rules.Observes {
		b.observe = &ride.ActionSpec{Type: "observe", Description: "See how things stand now.", Schema: []byte(`{"type":"object","properties":{}}`)}
		for slices.ContainsFunc(rules.Actions, func(own *ride.ActionSpec) bool { return own.Type == b.observe.Type }) {
			b.observe.Type += "_now"
		}
	}
	return b
}

// bareTask is what an mcp: program is told of an engine 2 run.
func bareTask(rules *ride.Ride, scene ride.Scene) string {
	how := fmt.Sprintf("Give your final answer by calling the tool %s.", rules.Prose.Type)
	if rules.User {
		how = fmt.Sprintf("A user is waiting, who hears only what you pass to the tool %s. Its result is their answer. "+
			"Go on until they have left. The user says:\n%s", rules.Prose.Type, scene.Opening)
	}
	return strings.TrimSpace(scene.Task + "\n\n" + how)
}

func (b *bareTools) Tools(context.Context, mcp.Caller) ([]*ride.ActionSpec, error) {
	if b.observe == nil {
		return b.rules.Actions, nil
	}
	return append(slices.Clip(b.rules.Actions), b.observe), nil
}

func (b *bareTools) Call(ctx context.Context, _ mcp.Caller, name string, arguments []byte) (ride.Step, error) {
	if b.observe != nil && name == b.observe.Type {
		shown, err := b.solo.Run(ctx, b.runID)
		if err != nil || shown.Observation == nil {
			return ride.Step{}, toolhost.ErrClosed
		}
		return ride.Step{Result: shown.Observation}, nil
	}
	action, err := b.rules.Call(b.hide(name), []byte(b.hide(string(arguments))))
	if err != nil {
		return ride.Step{}, err
	}
	shown, err := b.solo.Act(ctx, park.Act{RunID: b.runID, Action: action})
	if err != nil {
		return ride.Step{}, toolhost.ErrClosed
	}
	step := shown.Trace[len(shown.Trace)-1].Visible()
	if _, isProse := b.rules.Said(action); isProse && shown.Finish != nil {
		// Its loop would otherwise speak on to nobody.
		step.Result = script.AppendString(nil, strings.TrimSpace(step.Text()+"\n\n(The conversation is over.)"))
	}
	return step, nil
}
