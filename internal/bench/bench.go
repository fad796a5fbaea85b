// Package bench rides one agent over a suite of cases, and keeps what it finds
// in a folder from which a killed run resumes. It owns scheduling, caps and that
// folder. Rules and scores are the ride's, figures and gates are package
// result's, and what people read is package report's.
package bench

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"github.com/a2apark/a2apark/internal/agent"
	"github.com/a2apark/a2apark/internal/bench/report"
	"github.com/a2apark/a2apark/internal/bench/result"
	"github.com/a2apark/a2apark/internal/setting"
	"github.com/a2apark/a2apark/internal/sign"
	"github.com/a2apark/a2apark/internal/version"
)

// A Bench holds its folder until it is closed.
type Bench struct {
	config Config
	folder *folder
	traces *report.Traces
	key    *sign.Key
	// tools is nil unless the agent has its own.
	tools *ownTools
}

// Open checks a bench and takes its folder, where it finds what is already done.
// It rides nothing.
func Open(ctx context.Context, config Config) (*Bench, error) {
	wanted, err := config.plan(ctx)
	if err != nil {
		return nil, err
	}
	b := &Bench{config: config, traces: report.NewTraces(config.Suite.Rides)}
	if b.key, err = sign.NewKey(config.Secret); err != nil {
		return nil, err
	}
	if config.Subject.settings.OwnTools {
		if b.tools, err = serveTools(config.ToolsAddr, config.Suite.Rides); err != nil {
			return nil, err
		}
	}
	if b.folder, err = openFolder(config.Out); err != nil {
		return nil, errors.Join(err, b.tools.close())
	}
	if err := b.resume(wanted); err != nil {
		return nil, errors.Join(err, b.Close())
	}
	return b, nil
}

func (b *Bench) resume(wanted plan) error {
	if err := b.folder.adopt(wanted, b.config.Suite); err != nil {
		return err
	}
	if err := report.AddKeys(b.config.Out, b.key.Public()); err != nil {
		return err
	}
	if err := b.reconcile(); err != nil {
		return err
	}
	finished, planned := b.Progress()
	if b.tools != nil {
		b.tools.proven = slices.ContainsFunc(b.tally().Episodes, func(e result.Episode) bool { return e.Scored() && !e.Unsafe() })
	}
	if err := b.folder.resumeAt(wanted.Commit, finished == planned); err != nil {
		return err
	}
	return b.folder.savePlan()
}

// pending returns the planned slots from one repeat to another that have no
// verdict. Every case comes once before any comes twice, so that a cap costs repeats first.
func (b *Bench) pending(firstRepeat, lastRepeat int) (slots []result.Slot) {
	cases := slices.Clone(b.folder.plan.Cases)
	for repeat := firstRepeat; repeat <= lastRepeat; repeat++ {
		if b.config.RandomSeeds {
			// In the suite's order, a case's place would give away its variant.
			rand.Shuffle(len(cases), func(i, j int) { cases[i], cases[j] = cases[j], cases[i] })
		}
		for _, c := range cases {
			slot := result.Slot{Case: c, Repeat: repeat}
			if episode, ok := b.folder.episodes[slot]; !ok || !episode.Scored() {
				slots = append(slots, slot)
			}
		}
	}
	return slots
}

// Progress returns how many episodes were finished before, and how many are planned.
func (b *Bench) Progress() (finished, planned int) {
	planned = b.folder.plan.Setup.Planned()
	return planned - len(b.pending(1, b.config.Repeats)), planned
}

// Run rides what is left, then any confirming rides, and writes the report of all
// that the folder holds. Why it stopped early, if it did, is in the report's gate;
// the error then wraps agent.ErrSetup if that was the cause, and is otherwise nil.
// With any other error there is no report. The calls of ended come one at a time.
func (b *Bench) Run(ctx context.Context, ended func(result.Episode)) (*result.Report, error) {
	stopped := b.ridePlanned(ctx, ended)
	found := b.tally()
	if stopped == nil && found.Overall.Errors == 0 && b.config.Confirm > 0 {
		stopped = b.rideAll(ctx, found.ToConfirm(b.config.Rules.Baseline), ended)
		found = b.tally()
	}
	found.Judge(b.config.Rules, b.config.word(stopped))
	if err := report.Write(found, b.traces); err != nil {
		return nil, errors.Join(stopped, setting.Errorf("write the report; the episodes are kept, so run again with the same %s: %w", outSetting, err))
	}
	if errors.Is(stopped, agent.ErrSetup) {
		return found, stopped
	}
	return found, nil
}

func (b *Bench) ridePlanned(ctx context.Context, ended func(result.Episode)) error {
	first := 1
	if b.config.RandomSeeds {
		// A seed's first ride is signed as unrehearsed, so it must end before a second begins.
		if err := b.rideAll(ctx, b.pending(1, 1), ended); err != nil {
			return err
		}
		first = 2
	}
	if err := b.rideAll(ctx, b.pending(first, b.config.Repeats), ended); err != nil {
		return err
	}
	return b.rideAll(ctx, b.tools.toRideAgain(), ended)
}

func (b *Bench) tally() *result.Report {
	f := b.folder
	found := &result.Report{
		Version: result.Version, Program: version.String(), Origin: f.plan.Origin, Setup: f.plan.Setup, Limits: b.config.Limits,
		Confirm: b.config.Confirm, Spent: f.spent, Episodes: make([]result.Episode, 0, len(f.episodes)), Folder: b.config.Out,
	}
	for _, episode := range f.episodes {
		if episode.Repeat > found.Repeats {
			found.Confirmations = append(found.Confirmations, episode)
		} else {
			found.Episodes = append(found.Episodes, episode)
		}
	}
	found.Tally()
	return found
}

// rideAll returns why some of the slots were not ridden.
func (b *Bench) rideAll(ctx context.Context, slots []result.Slot, ended func(result.Episode)) error {
	if len(slots) == 0 {
		return nil
	}
	// The report of an earlier run must not stand for this one, should this one be killed.
	if err := report.Clear(b.config.Out); err != nil {
		return err
	}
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
		if stopped != nil || len(slots) == 0 {
			return slot, false
		}
		slot, slots = slots[0], slots[1:]
		return slot, true
	}
	done := func(episode *result.Episode, err error) {
		turn.Lock()
		defer turn.Unlock()
		if episode != nil {
			ended(*episode)
			err = cmp.Or(err, down.note(*episode, time.Now()))
		}
		stopped = cmp.Or(stopped, err)
		// At a cap, answers that are already paid for may still end their episodes.
		if _, capped := errors.AsType[capError](err); err != nil && !capped {
			halt(err)
		}
	}
	for range min(b.config.Limits.Parallel, len(slots)) {
		workers.Go(func() {
			for slot, ok := next(); ok; slot, ok = next() {
				done(b.ride(ctx, slot))
			}
		})
	}
	workers.Wait()
	return stopped
}

// Close lets go of the folder.
func (b *Bench) Close() error {
	return errors.Join(b.tools.close(), b.traces.Close(), b.folder.close())
}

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
