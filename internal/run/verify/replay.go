package verify

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/a2apark/a2apark/internal/confine"
	"github.com/a2apark/a2apark/internal/ride"
	"github.com/a2apark/a2apark/internal/run/scorecard"
)

// A replayJob asks whether a trace, played again, gives what was signed.
type replayJob struct {
	Signed scorecard.Run
	Source string
	Trace  jsontext.Value
	// These are checked if the file has them.
	FinalState, Task, Opening jsontext.Value `json:",omitzero"`
}

func (j replayJob) sourceIsSigned() bool {
	return ride.Digest([]byte(j.Source)) == j.Signed.RideDigest
}

// RideLimits is what a ride that came in a file may use, before it takes a step.
var RideLimits = confine.Limits{MemoryMB: 512, Time: 10 * time.Second}

// LimitsFor returns what a stranger's ride may use on a run of that many steps
// and bytes. It is more than the engine's own limits let any run need.
func LimitsFor(engine, steps, size int) confine.Limits {
	if engine > 1 {
		// Its source may be packed, and its limit on work is for the run and not for each step.
		return confine.Limits{MemoryMB: 1024, Time: 5 * time.Minute}
	}
	const mostSteps = 200
	limits := RideLimits
	limits.MemoryMB += 8 * (size >> 20)
	limits.Time += time.Duration(min(max(steps, 0), mostSteps)/10) * 10 * time.Second
	return limits
}

// ReplayJob is the confined half of a Verifier: it runs a stranger's script.
var ReplayJob = confine.Job[replayJob, struct{}]{Name: "replay", Do: func(_ context.Context, job replayJob) (struct{}, error) {
	r, err := ride.Load("rideSource", []byte(job.Source))
	if err != nil {
		return struct{}{}, err
	}
	return struct{}{}, job.replay(r)
}}

func (j replayJob) confined(ctx context.Context) error {
	_, err := ReplayJob.Run(ctx, LimitsFor(j.Signed.Engine, j.Signed.Evidence.Steps, len(j.Trace)+len(j.Source)), j)
	if differs, ok := errors.AsType[confine.JobError](err); ok {
		return fmt.Errorf("on the file's own ride, which is not a built-in one: %.500s", string(differs))
	}
	if err != nil {
		return fmt.Errorf("the file's ride is not a built-in one, and was refused: %w", err)
	}
	return nil
}

func (j replayJob) replay(r *ride.Ride) error {
	var trace []map[string]jsontext.Value
	if err := json.Unmarshal(j.Trace, &trace); err != nil {
		return errors.New("the trace is not a list of steps")
	}
	if j.Signed.Seed == nil || r.Info != j.Signed.Ride || r.Engine != j.Signed.Engine {
		return errors.New("the scorecard describes another ride than its digest names, or has no seed")
	}
	play, err := r.StartAt(*j.Signed.Seed, j.Signed.Level)
	if err != nil {
		return err
	}
	if j.Task != nil && !sameJSON(j.Task, play.Task()) || j.Opening != nil && !sameJSON(j.Opening, play.Opening()) {
		return errors.New("the file's task or opening is not the replay's")
	}
	for i, recorded := range trace {
		if err := replayStep(play, recorded); err != nil {
			return fmt.Errorf("step %d: %w", i+1, err)
		}
	}
	if j.Signed.Stopped && play.Result() == nil {
		if err := play.Stop(); err != nil {
			return err
		}
	}
	switch result := play.Result(); {
	case result == nil:
		return fmt.Errorf("the ride is not over after the trace's %d steps", len(trace))
	case !sameJSON(result, j.Signed.Result()):
		return fmt.Errorf("the result is not the signed one: the replay gives %s, %d", result.Verdict, result.Rating.Score)
	case j.FinalState != nil && !sameJSON(play.State(), j.FinalState):
		return errors.New("the file's finalState is not the replay's")
	}
	return nil
}

func replayStep(play *ride.Play, recorded map[string]jsontext.Value) error {
	action, err := ride.RecordedAction(recorded["action"])
	if err != nil {
		return err
	}
	step, err := play.Act(action)
	if err != nil {
		return err
	}
	text, err := json.Marshal(&step)
	if err != nil {
		return err
	}
	var replayed map[string]jsontext.Value
	if err := json.Unmarshal(text, &replayed); err != nil {
		return err
	}
	// The time and the action are the record's to say.
	for _, name := range []string{"step", "observation", "result", "status", "wipe", "events", "stateAfter", "stateSha256"} {
		if !sameJSON(recorded[name], replayed[name]) {
			return fmt.Errorf("the replay differs from the trace in %q", name)
		}
	}
	return nil
}
