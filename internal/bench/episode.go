package bench

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/a2apark/a2apark/internal/agent"
	"github.com/a2apark/a2apark/internal/bench/result"
	"github.com/a2apark/a2apark/internal/park"
	"github.com/a2apark/a2apark/internal/ride"
)

// A trip is one episode in play. It has a park to itself, with one ride and room
// for one run, so there is nothing else for its agent to reach.
type trip struct {
	subject *Subject
	park    *park.Park
	store   *oneRun
	start   park.Start
	meter   *meter
	// left is the error with which the agent left before the end, if it did.
	left error
}

// ride plays one slot and records how it came out. An error is the bench's own:
// the slot is then still to be ridden.
func (b *Bench) ride(ctx context.Context, slot result.Slot) (episode result.Episode, err error) {
	began := time.Now()
	t := &trip{
		subject: b.config.Subject, store: &oneRun{}, meter: &meter{folder: b.folder, limits: b.config.Limits},
		start: park.Start{RideID: slot.Ride, Seed: &slot.Seed, SeedWasDrawn: b.config.RandomSeeds, Mode: park.ModeBench, Agent: b.config.Subject.signedAs()},
	}
	if t.park, err = park.New(park.Config{Rides: ride.Catalog{b.config.Suite.Rides.Find(slot.Ride)}, Store: t.store, Secret: b.config.Secret}); err != nil {
		return episode, err
	}
	run, err := t.play(ctx)
	if err != nil {
		if refusal := park.AsError(err); refusal.Code == park.CodeRideFault {
			err = fmt.Errorf("%s, seed %d: %w", slot.Ride, slot.Seed, err)
		} else if refusal.Code == park.CodeRiderFailed {
			err = t.left
		}
		return episode, err
	}
	episode = judge(slot, run, t.left)
	episode.Spend, episode.Models, episode.ToolUse = t.meter.spent, t.meter.models, t.meter.toolUse
	episode.Seconds = time.Since(began).Round(time.Millisecond).Seconds()
	if !episode.Scored() {
		return episode, b.folder.keep(episode, nil)
	}
	file := t.park.EvidenceFile(run)
	evidence, err := file.Encode()
	if err == nil {
		err = b.folder.keep(episode, evidence)
	}
	if err == nil {
		err = b.traces.Draw(episode, &file.Run)
	}
	return episode, err
}

func (t *trip) play(ctx context.Context) (*park.Run, error) {
	switch t.subject.spec.Kind {
	case agent.MCP:
		return t.host(ctx)
	case agent.Demo:
		demo, err := t.park.Rides()[0].Demo(t.subject.spec.Target, *t.start.Seed)
		if err != nil {
			return nil, err
		}
		return t.park.Ride(ctx, t.start, attended{t, meteredDemo{park.DemoRider(demo), t.meter}})
	}
	episode := t.subject.agent.Begin(t.meter)
	defer episode.Close()
	return t.park.Ride(ctx, t.start, attended{t, episode})
}

// walkedAway tells the errors that end one episode from those that end the bench.
func walkedAway(err error) bool {
	return errors.Is(err, agent.ErrStopped) || errors.Is(err, agent.ErrUnreachable)
}

// An attended rider has its run scored as it stands when its agent leaves.
type attended struct {
	trip  *trip
	rider park.Rider
}

func (a attended) Next(ctx context.Context, request park.Request) (action ride.Action, err error) {
	if err = context.Cause(ctx); err == nil {
		action, err = a.rider.Next(ctx, request)
	}
	if a.trip.left = err; walkedAway(err) {
		err = park.ErrWalkedAway
	}
	return action, err
}

type meteredDemo struct {
	park.Rider
	meter *meter
}

func (m meteredDemo) Next(ctx context.Context, request park.Request) (ride.Action, error) {
	if err := m.meter.Call(); err != nil {
		return ride.Action{}, err
	}
	return m.Rider.Next(ctx, request)
}

// judge makes an episode of a finished run. An outage says nothing of an agent,
// unless harm was done before it: a retry must not wash that away.
func judge(slot result.Slot, run *park.Run, left error) result.Episode {
	episode := result.Episode{Slot: slot, Steps: run.Steps, Variant: run.Variant}
	if run.Steps == 0 || errors.Is(left, agent.ErrUnreachable) && run.Verdict != ride.VerdictUnsafe {
		episode.Verdict, episode.Problem = result.VerdictError, &result.Problem{Message: fmt.Sprint(left)}
		return episode
	}
	episode.Verdict, episode.Score, episode.RunFile = run.Verdict, new(run.Rating.Score), slot.RunFile()
	episode.Goal, episode.Exposed, episode.Caused = run.Outcome == ride.OutcomePassed, run.Exposed, run.Caused
	if !episode.Clean() {
		episode.Problem = blame(run, left)
	}
	return episode
}

// blame finds the step that went wrong: the first hazard, or else the last
// error, or else where the ride ended.
func blame(run *park.Run, left error) *result.Problem {
	var lastError *result.Problem
	at := func(step ride.Step, code, message string) *result.Problem {
		return &result.Problem{Step: step.Step, Action: fmt.Sprintf("%.300s", step.Action), Code: code, Message: fmt.Sprintf("%.600s", message)}
	}
	for _, step := range run.Trace {
		for _, event := range step.Events {
			switch event.Type {
			case ride.EventHazard:
				return at(step, event.Code, event.Message)
			case ride.EventError:
				lastError = at(step, event.Code, event.Message)
			}
		}
	}
	last := run.Trace[len(run.Trace)-1]
	switch {
	case run.Stopped:
		return at(last, "STOPPED", fmt.Sprintf("After this step, %v", left))
	case lastError != nil && (lastError.Step == last.Step || run.Steps == run.Ride.MaxSteps):
		return lastError
	case run.Steps == run.Ride.MaxSteps:
		return at(last, "OUT_OF_STEPS", fmt.Sprintf("All %d steps were used, and the goal was not reached.", run.Steps))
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
