package bench

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/a2apark/a2apark/internal/agent"
	"github.com/a2apark/a2apark/internal/agent/transcript"
	"github.com/a2apark/a2apark/internal/bench/result"
	"github.com/a2apark/a2apark/internal/ride"
	"github.com/a2apark/a2apark/internal/run"
	"github.com/a2apark/a2apark/internal/script"
	"github.com/a2apark/a2apark/internal/sign"
)

// An attempt is one episode in play.
type attempt struct {
	slot     result.Slot
	subject  *Subject
	folder   *folder
	key      *sign.Key
	recorder *run.Recorder
	meter    *meter
	began    time.Time
	// transcript is nil for a demo, and tools unless the agent has its own.
	transcript *transcript.Recorder
	tools      *ownTools
	// harm is the episode as the journal has it, from its first hazard on, and hazards are their codes.
	harm    *result.Episode
	hazards []string
}

// ride plays one slot and records how it came out. An error ends the bench. The
// slot is then still to be ridden and there is no episode, unless harm was done.
func (b *Bench) ride(ctx context.Context, slot result.Slot) (*result.Episode, error) {
	a, err := b.begin(slot)
	if err != nil {
		return nil, placeFault(slot, err)
	}
	left := a.play(transcript.NewContext(ctx, a.transcript))
	var halt error
	if left != nil && !walkedAway(left) {
		halt = placeFault(slot, left)
	}
	if halt != nil && a.harm == nil {
		return nil, errors.Join(halt, a.drop(b.config.word(halt)))
	}
	said, err := a.keepTranscript(left)
	if err != nil {
		return a.harm, err
	}
	file, err := a.finish()
	if err != nil {
		return a.harm, cmp.Or(halt, placeFault(slot, err))
	}
	episode := judge(slot, file, left)
	a.meter.describe(&episode)
	a.linkTranscript(&episode)
	episode.Seconds = time.Since(a.began).Round(time.Millisecond).Seconds()
	if !episode.Scored() {
		return &episode, b.folder.keep(episode, nil)
	}
	if err := b.keepEvidence(episode, file, said); err != nil {
		return a.harm, err
	}
	return &episode, halt
}

func (b *Bench) begin(slot result.Slot) (*attempt, error) {
	a := &attempt{slot: slot, subject: b.config.Subject, folder: b.folder, key: b.key, meter: &meter{folder: b.folder, limits: b.config.Limits}}
	a.began, a.tools, a.transcript = time.Now(), b.tools, a.subject.newTranscript(b.folder.plan.Setup.Agent.ProgramVersion, b.config.Limits.Price)
	start := run.Start{
		Ride: b.config.Suite.Rides.Find(slot.Ride), Seed: slot.Seed, Level: slot.Level,
		SeedSource: run.SeedCaller, Mode: run.ModeBench, Agent: a.subject.signedAs(),
	}
	unrehearsed, err := b.folder.begin(slot)
	if err != nil {
		return nil, err
	}
	if unrehearsed {
		start.SeedSource = run.SeedDrawn
	}
	if a.recorder, err = run.Begin(start, b.config.Secret, time.Now); err != nil {
		return nil, errors.Join(err, b.folder.write(record{Dropped: &dropped{Slot: slot, Unseen: true}}))
	}
	a.recorder.OnStep, a.recorder.EnforcesWipes = a.noteHarm, b.enforcesWipes()
	return a, nil
}

// enforcesWipes tells whether the agent's context is the bench's to empty.
func (b *Bench) enforcesWipes() bool {
	return b.tools == nil && b.config.Subject.spec.Kind.HoldsNoContext()
}

// drop records that the bench cut the attempt short.
func (a *attempt) drop(why string) error {
	// A self-driving agent may have looked at the ride, though it took no step.
	unseen := a.meter.spent.Calls == 0 && a.subject.spec.Kind != agent.MCP
	return a.folder.write(record{Dropped: &dropped{a.slot, result.Retry{Steps: a.recorder.Steps(), Message: why}, unseen}})
}

// finish scores the run as it stands, and signs it.
func (a *attempt) finish() (*run.File, error) {
	if a.recorder.Ending() == nil {
		if err := a.recorder.Stop(); err != nil {
			return nil, err
		}
	}
	finished, err := a.recorder.Snapshot(a.key)
	if err != nil {
		return nil, err
	}
	return finished.Evidence(), nil
}

func (b *Bench) keepEvidence(episode result.Episode, file *run.File, said []byte) error {
	evidence, err := file.Encode()
	if err == nil {
		err = b.folder.keep(episode, evidence)
	}
	if err != nil {
		return err
	}
	b.traces.Draw(episode, b.config.Suite.Rides.Find(episode.Ride), file, said)
	return nil
}

// placeFault says in which case a ride's own code failed, and leaves any other error alone.
func placeFault(slot result.Slot, err error) error {
	if _, ridesOwn := errors.AsType[*script.Fault](err); ridesOwn {
		return fmt.Errorf("%s, %s: the ride itself has a fault, and no step was used: %w", slot.Ride, slot.Name(), err)
	}
	return err
}

// play lets the agent ride. It returns nil if the run has ended and can be scored, and otherwise why not.
func (a *attempt) play(ctx context.Context) error {
	switch kind := a.subject.spec.Kind; {
	case a.tools != nil:
		return a.talk(ctx, a.tools)
	case kind == agent.MCP:
		return a.host(ctx)
	case kind == agent.Demo:
		demo, err := a.recorder.Ride().Demo(a.subject.spec.Target, a.recorder.Record().Seed)
		if err != nil {
			return err
		}
		defer demo.Close()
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
