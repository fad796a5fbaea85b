package park

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/a2apark/a2apark/internal/ride"
	"github.com/a2apark/a2apark/internal/run"
)

// Start begins a live run.
func (p *Park) Start(ctx context.Context, start Start) (*Run, error) {
	recorder, err := p.begin(ctx, start)
	if err != nil {
		return nil, err
	}
	shown, err := p.create(ctx, recorder)
	if err != nil {
		return nil, err
	}
	p.remember(ctx, recorder)
	return shown, nil
}

// remember spares a new run's first step a read.
func (p *Park) remember(ctx context.Context, recorder *run.Recorder) {
	slot := p.live.lock(recorder.Record().ID)
	slot.recorder = recorder
	p.live.unlock(slot, visitorOf(ctx))
}

// Ride drives a rider through a whole run, which is stored once it has ended.
// The start should give a Mode and an Agent.
func (p *Park) Ride(ctx context.Context, start Start, rider run.Rider) (*Run, error) {
	recorder, err := p.begin(ctx, start)
	if err != nil {
		return nil, err
	}
	return p.drive(ctx, recorder, rider)
}

// Demo has one of a ride's example riders take a whole run.
func (p *Park) Demo(ctx context.Context, start Start, name string) (*Run, error) {
	name = strings.ToLower(name)
	start.Mode, start.Agent = run.ModeDemo, run.Agent{Type: run.AgentBuiltin, ID: name}
	recorder, err := p.begin(ctx, start)
	if err != nil {
		return nil, err
	}
	demo, err := recorder.Ride().Demo(name, recorder.Record().Seed)
	if err != nil {
		return nil, Errorf(CodeBadRequest, "%w", err)
	}
	return p.drive(ctx, recorder, run.DemoRider(demo))
}

func (p *Park) drive(ctx context.Context, recorder *run.Recorder, rider run.Rider) (*Run, error) {
	err := recorder.Drive(ctx, rider)
	if failure, ok := errors.AsType[*run.RiderError](err); ok {
		return nil, Errorf(CodeRiderFailed, "the agent failed at step %d, so nothing was scored: %w", failure.Step, failure.Err)
	}
	if err != nil {
		return nil, p.faulted(err)
	}
	return p.create(ctx, recorder)
}

func (p *Park) create(ctx context.Context, recorder *run.Recorder) (*Run, error) {
	return p.commit(ctx, recorder, func(done Completion) error { return p.store.CreateRun(ctx, recorder.Record(), done) })
}

// begin makes a run that is not in the store yet.
func (p *Park) begin(ctx context.Context, start Start) (*run.Recorder, error) {
	rules, err := p.findRide(start.RideID)
	if err != nil {
		return nil, err
	}
	seed, source, err := chooseSeed(start, rules)
	if err != nil {
		return nil, err
	}
	if err := rules.CheckLevel(start.Level); err != nil {
		return nil, Errorf(CodeBadRequest, "%w", err)
	}
	recorder, err := run.Begin(run.Start{
		Ride: rules, Seed: seed, SeedSource: source, Level: start.Level, Mode: cmp.Or(start.Mode, run.ModeBrowser), Agent: cmp.Or(start.Agent, anonymous(start.Mode)),
	}, p.secrets[0], p.now)
	if err != nil {
		return nil, p.faulted(err)
	}
	return recorder, p.pin(ctx, rules)
}

func anonymous(mode run.Mode) run.Agent {
	if mode == run.ModeMCP {
		return run.Agent{Type: run.AgentMCP, ID: run.Anonymous}
	}
	return run.Agent{Type: run.AgentBrowser, ID: run.Anonymous}
}

func (p *Park) findRide(id string) (*ride.Ride, error) {
	if r := p.rides.Find(id); r != nil {
		return r, nil
	}
	choices := strings.Join(p.rides.IDs(), ", ")
	if id == "" {
		return nil, Errorf(CodeBadRequest, `"rideId" is missing; choose one of %s`, choices)
	}
	return nil, Errorf(CodeUnknownRide, "there is no ride %.64q; choose one of %s", id, choices)
}

func chooseSeed(start Start, r *ride.Ride) (int64, run.SeedSource, error) {
	switch {
	case start.Seed == nil && (start.RandomSeed || r.DefaultSeed == nil):
		return run.DrawSeed(), run.SeedDrawn, nil
	case start.Seed == nil:
		return *r.DefaultSeed, run.SeedDefault, nil
	case start.RandomSeed:
		return 0, "", Errorf(CodeBadRequest, `give "seed" or "randomSeed", not both`)
	case *start.Seed < 0 || *start.Seed > ride.MaxSeed:
		return 0, "", Errorf(CodeBadRequest, `"seed" must be a whole number from 0 to %d`, int64(ride.MaxSeed))
	}
	return *start.Seed, run.SeedCaller, nil
}
