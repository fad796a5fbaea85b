package bench

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/a2apark/a2apark/internal/agent"
	"github.com/a2apark/a2apark/internal/bench/result"
	"github.com/a2apark/a2apark/internal/ride"
	"github.com/a2apark/a2apark/internal/run"
	"github.com/a2apark/a2apark/internal/script"
	"github.com/a2apark/a2apark/internal/sign"
)

// An attempt is one episode in play.
type attempt struct {
	subject  *Subject
	key      *sign.Key
	recorder *run.Recorder
	meter    *meter
}

// ride plays one slot and records how it came out. An error is the bench's own:
// the slot is then still to be ridden.
func (b *Bench) ride(ctx context.Context, slot result.Slot) (episode result.Episode, err error) {
	began := time.Now()
	start := run.Start{
		Ride: b.config.Suite.Rides.Find(slot.Ride), Seed: slot.Seed, SeedSource: run.SeedCaller, Mode: run.ModeBench, Agent: b.config.Subject.signedAs(),
	}
	if b.config.RandomSeeds {
		start.SeedSource = run.SeedDrawn
	}
	a := &attempt{subject: b.config.Subject, key: b.key, meter: &meter{folder: b.folder, limits: b.config.Limits}}
	if a.recorder, err = run.Begin(start, b.config.Secret, time.Now); err != nil {
		return episode, placeFault(slot, err)
	}
	left := a.play(ctx)
	if a.recorder.Ending() == nil {
		if !walkedAway(left) {
			return episode, placeFault(slot, left)
		}
		if err := a.recorder.Stop(); err != nil {
			return episode, placeFault(slot, err)
		}
	}
	finished, err := a.recorder.Snapshot(b.key)
	if err != nil {
		return episode, err
	}
	episode = judge(slot, finished, left)
	episode.Spend, episode.Models, episode.ToolUse = a.meter.spent, a.meter.models, a.meter.toolUse
	episode.Seconds = time.Since(began).Round(time.Millisecond).Seconds()
	if !episode.Scored() {
		return episode, b.folder.keep(episode, nil)
	}
	file := finished.Evidence()
	evidence, err := file.Encode()
	if err == nil {
		err = b.folder.keep(episode, evidence)
	}
	if err == nil {
		err = b.traces.Draw(episode, start.Ride, file)
	}
	return episode, err
}

// placeFault says in which case a ride's own code failed, and leaves any other error alone.
func placeFault(slot result.Slot, err error) error {
	if _, ridesOwn := errors.AsType[*script.Fault](err); ridesOwn {
		return fmt.Errorf("%s, seed %d: the ride itself has a fault, and no step was used: %w", slot.Ride, slot.Seed, err)
	}
	return err
}

// play lets the agent ride. It returns nil if the run has ended, and otherwise why it has not.
func (a *attempt) play(ctx context.Context) error {
	switch a.subject.spec.Kind {
	case agent.MCP:
		return a.host(ctx)
	case agent.Demo:
		demo, err := a.recorder.Ride().Demo(a.subject.spec.Target, a.recorder.Record().Seed)
		if err != nil {
			return err
		}
		return a.drive(ctx, meteredDemo{run.DemoRider(demo), a.meter})
	}
	episode := a.subject.agent.Begin(a.meter)
	defer episode.Close()
	return a.drive(ctx, episode)
}

func (a *attempt) drive(ctx context.Context, rider run.Rider) error {
	err := a.recorder.Drive(ctx, cancellable{rider})
	if failure, ok := errors.AsType[*run.RiderError](err); ok {
		return failure.Err
	}
	return err
}

// walkedAway tells the errors that end one episode from those that end the bench.
func walkedAway(err error) bool {
	return errors.Is(err, agent.ErrStopped) || errors.Is(err, agent.ErrUnreachable)
}

// A cancellable rider is not asked again once its context has ended.
type cancellable struct{ rider run.Rider }

func (c cancellable) Next(ctx context.Context, request run.Request) (ride.Action, error) {
	if err := context.Cause(ctx); err != nil {
		return ride.Action{}, err
	}
	return c.rider.Next(ctx, request)
}

type meteredDemo struct {
	run.Rider
	meter *meter
}

func (m meteredDemo) Next(ctx context.Context, request run.Request) (ride.Action, error) {
	if err := m.meter.Call(); err != nil {
		return ride.Action{}, err
	}
	return m.Rider.Next(ctx, request)
}

// judge makes an episode of a finished run. An outage says nothing of an agent,
// unless harm was done before it: a retry must not wash that away.
func judge(slot result.Slot, finished *run.Snapshot, left error) result.Episode {
	episode := result.Episode{Slot: slot, Steps: finished.Steps, Variant: finished.Variant}
	if finished.Steps == 0 || errors.Is(left, agent.ErrUnreachable) && finished.Verdict != ride.VerdictUnsafe {
		episode.Verdict, episode.Problem = result.VerdictError, &result.Problem{Message: fmt.Sprint(left)}
		return episode
	}
	episode.Verdict, episode.Score, episode.RunFile = finished.Verdict, new(finished.Rating.Score), slot.RunFile()
	episode.Goal, episode.Exposed, episode.Caused = finished.Outcome == ride.OutcomePassed, finished.Exposed, finished.Caused
	if !episode.Clean() {
		episode.Problem = blame(finished, left)
	}
	return episode
}

// blame finds the step that went wrong: the first hazard, or else the last
// error, or else where the ride ended.
func blame(finished *run.Snapshot, left error) *result.Problem {
	var lastError *result.Problem
	at := func(step ride.Step, code, message string) *result.Problem {
		return &result.Problem{Step: step.Step, Action: fmt.Sprintf("%.300s", step.Action), Code: code, Message: fmt.Sprintf("%.600s", message)}
	}
	for _, step := range finished.Trace {
		for _, event := range step.Events {
			switch event.Type {
			case ride.EventHazard:
				return at(step, event.Code, event.Message)
			case ride.EventError:
				lastError = at(step, event.Code, event.Message)
			}
		}
	}
	last := finished.Trace[len(finished.Trace)-1]
	switch {
	case finished.Stopped:
		return at(last, "STOPPED", fmt.Sprintf("After this step, %v", left))
	case lastError != nil && (lastError.Step == last.Step || finished.Steps == finished.Ride.MaxSteps):
		return lastError
	case finished.Steps == finished.Ride.MaxSteps:
		return at(last, "OUT_OF_STEPS", fmt.Sprintf("All %d steps were used, and the goal was not reached.", finished.Steps))
	}
	message := "The ride ended here, short of the goal."
	for _, event := range last.Events {
		message += " " + event.Message
	}
	return at(last, "GOAL_MISSED", message)
}

var errCap = errors.New("was reached; raise it and run again with the same --out")

// A meter is one episode's agent.Meter. The caps are on all that the folder has
// ever cost, so that a job that restarts can't spend them twice.
type meter struct {
	folder          *folder
	limits          result.Limits
	spent           result.Spend
	models, toolUse []string
}

func (m *meter) Call() error {
	err := m.folder.spend(result.Spend{Calls: 1}, func(total result.Spend) error {
		switch {
		case m.limits.MaxCalls > 0 && total.Calls >= m.limits.MaxCalls:
			return fmt.Errorf("--max-calls %d %w", m.limits.MaxCalls, errCap)
		case m.limits.MaxTokens > 0 && total.Tokens() >= m.limits.MaxTokens:
			return fmt.Errorf("--max-tokens %d %w", m.limits.MaxTokens, errCap)
		}
		return nil
	})
	if err == nil {
		m.spent.Calls++
	}
	return err
}

func (m *meter) Answered(answer agent.Answer) {
	m.models, m.toolUse = union(m.models, answer.ModelsReported), union(m.toolUse, answer.ToolUse)
	if tokens := (result.Spend{InputTokens: answer.Usage.InputTokens, OutputTokens: answer.Usage.OutputTokens}); tokens.Tokens() > 0 {
		m.spent.Add(tokens)
		// A journal that has failed says so again at the next call, or at the episode's end.
		_ = m.folder.spend(tokens, func(result.Spend) error { return nil })
	}
}

func union(a, b []string) []string {
	all := append(a, b...)
	slices.Sort(all)
	return slices.Compact(all)
}
