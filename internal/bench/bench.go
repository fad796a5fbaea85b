// Package bench rides one agent over a suite of cases, and keeps what it finds
// in a folder from which a killed run resumes. It owns scheduling, caps and that
// folder. Rules and scores are the park's, figures and gates are package
// result's, and what people read is package report's.
package bench

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/a2apark/a2apark/internal/agent"
	"github.com/a2apark/a2apark/internal/bench/report"
	"github.com/a2apark/a2apark/internal/bench/result"
	"github.com/a2apark/a2apark/internal/bench/suite"
	"github.com/a2apark/a2apark/internal/sign"
	"github.com/a2apark/a2apark/internal/version"
)

// MaxParallel bounds the episodes that run side by side.
const MaxParallel = 1024

// A Config is one bench, as a command line gives it.
type Config struct {
	Subject *Subject
	Suite   *suite.Suite
	// RandomSeeds gives each case a fresh world of the same variant.
	RandomSeeds bool
	Repeats     int
	Shard       suite.Shard
	Limits      result.Limits
	Rules       result.Rules
	Out         string
	// Secret gives the key that signs the evidence.
	Secret string
}

// A Bench holds its folder until it is closed.
type Bench struct {
	config  Config
	folder  *folder
	traces  *report.Traces
	key     *sign.Key
	pending []result.Slot
}

// Open checks a bench and takes its folder, where it finds what is already done.
// It rides nothing.
func Open(ctx context.Context, config Config) (*Bench, error) {
	setup, err := config.setup(ctx)
	if err != nil {
		return nil, err
	}
	cases := config.Shard.Of(config.Suite.Cases)
	if config.RandomSeeds {
		if cases, err = suite.Redraw(config.Suite.Rides, cases); err != nil {
			return nil, err
		}
	}
	if baseline := config.Rules.Baseline; baseline != nil {
		if result.SameFolder(baseline.Folder, config.Out) {
			return nil, errors.New("--baseline and --out are one folder, and a bench can't be its own baseline")
		}
	}
	if err := config.Rules.Check(setup, cases); err != nil {
		return nil, err
	}
	key, err := sign.NewKey(config.Secret)
	if err != nil {
		return nil, err
	}
	folder, err := openFolder(config.Out, plan{result.Version, setup, cases}, key.Public())
	if err != nil {
		return nil, err
	}
	// A demo's episode is made again sooner than it is synced.
	folder.durable = !setup.Agent.Demo
	b := &Bench{config: config, key: key, folder: folder, traces: report.NewTraces(config.Suite.Rides)}
	// Every case is ridden once before any is ridden twice, so that a cap costs repeats first.
	for repeat := 1; repeat <= config.Repeats; repeat++ {
		for _, c := range folder.plan.Cases {
			slot := result.Slot{Case: c, Repeat: repeat}
			if episode, ok := folder.episodes[slot]; !ok || !episode.Scored() {
				b.pending = append(b.pending, slot)
			}
		}
	}
	return b, nil
}

func (c Config) setup(ctx context.Context) (setup result.Setup, err error) {
	switch most := suite.MaxEpisodes / len(c.Suite.Cases); {
	case c.Repeats < 1 || c.Repeats > most:
		return setup, fmt.Errorf("--repeats must be from 1 to %d for %d cases", most, len(c.Suite.Cases))
	case c.Limits.Parallel < 1 || c.Limits.Parallel > MaxParallel:
		return setup, fmt.Errorf("--parallel must be from 1 to %d", MaxParallel)
	case c.Limits.MaxCalls < 0 || c.Limits.MaxTokens < 0:
		return setup, errors.New("--max-calls and --max-tokens can't be negative")
	}
	setup = result.Setup{Repeats: c.Repeats, Shard: c.Shard, Suite: result.Suite{
		Name: c.Suite.Name, Edition: c.Suite.Edition, Digest: c.Suite.Digest(), Cases: len(c.Suite.Cases), RandomSeeds: c.RandomSeeds,
	}}
	for _, r := range c.Suite.Rides {
		setup.Rides = append(setup.Rides, result.Ride{ID: r.ID, Version: r.Version, Digest: r.Digest, File: result.PathFrom(c.Out, c.Suite.File(r))})
	}
	setup.Agent, err = c.Subject.describe(ctx, c.Suite.Rides)
	return setup, err
}

// Progress returns how many episodes were finished before, and how many are planned.
func (b *Bench) Progress() (finished, planned int) {
	planned = b.folder.plan.Setup.Planned()
	return planned - len(b.pending), planned
}

// Run rides what is left, and writes the report of all that the folder holds.
// Why it stopped early, if it did, is in the report's gate; the error then wraps
// agent.ErrSetup if that was the cause, and is otherwise nil. With any other
// error there is no report. The calls of ended come one at a time.
func (b *Bench) Run(ctx context.Context, ended func(result.Episode)) (*result.Report, error) {
	stopped := b.rideAll(ctx, ended)
	found := &result.Report{
		Version: result.Version, Program: version.String(), Setup: b.folder.plan.Setup, Limits: b.config.Limits,
		Spent: b.folder.spent, Episodes: make([]result.Episode, 0, len(b.folder.episodes)), Folder: b.config.Out,
	}
	for _, episode := range b.folder.episodes {
		found.Episodes = append(found.Episodes, episode)
	}
	found.Tally()
	cause := ""
	if stopped != nil {
		cause = stopped.Error()
	}
	found.Judge(b.config.Rules, cause)
	if err := report.Write(found, b.traces); err != nil {
		return nil, errors.Join(stopped, fmt.Errorf("write the report; the episodes are kept, so run again with the same --out: %w", err))
	}
	if errors.Is(stopped, agent.ErrSetup) {
		return found, stopped
	}
	return found, nil
}

// rideAll returns why some episodes were not ridden.
func (b *Bench) rideAll(ctx context.Context, ended func(result.Episode)) error {
	ctx, halt := context.WithCancelCause(ctx)
	defer halt(nil)
	var (
		turn    sync.Mutex
		stopped error
		down    outage
		workers sync.WaitGroup
	)
	next := func() (slot result.Slot, ok bool) {
		turn.Lock()
		defer turn.Unlock()
		if ok = stopped == nil && len(b.pending) > 0; ok {
			slot, b.pending = b.pending[0], b.pending[1:]
		}
		return slot, ok
	}
	for range min(b.config.Limits.Parallel, len(b.pending)) {
		workers.Go(func() {
			for slot, ok := next(); ok; slot, ok = next() {
				episode, err := b.ride(ctx, slot)
				turn.Lock()
				if err == nil {
					ended(episode)
					err = down.note(episode, time.Now())
				}
				if err != nil && stopped == nil {
					stopped = err
				}
				// At a cap, answers that are already paid for may still end their episodes.
				if err != nil && !errors.Is(err, errCap) {
					halt(err)
				}
				turn.Unlock()
			}
		})
	}
	workers.Wait()
	return stopped
}

// Close lets go of the folder.
func (b *Bench) Close() error { return errors.Join(b.traces.Close(), b.folder.close()) }

// An outage is a streak of episodes in error. Each of them may have waited out
// a whole back-off, so a long streak is not sat through to the end of the suite.
type outage struct {
	episodes int
	since    time.Time
}

func (o *outage) note(episode result.Episode, now time.Time) error {
	const streak, patience = 20, time.Minute
	if episode.Scored() {
		*o = outage{}
		return nil
	}
	if o.episodes++; o.episodes == 1 {
		o.since = now
	}
	if o.episodes >= streak && now.Sub(o.since) >= patience {
		return fmt.Errorf("the bench gave up after %d episodes in a row ended in error", o.episodes)
	}
	return nil
}
