// Package trial is the lab's controller. It freezes a design, plays each trial's
// plan among role services over A2A, routes their answers, calls their agents
// and records all of it; after a stop or a kill it resumes from those records.
//
// It knows plans, never a particular study, and builds no prompt.
package trial

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/a2apark/a2apark/internal/lab/cast"
	"github.com/a2apark/a2apark/internal/lab/journal"
	"github.com/a2apark/a2apark/internal/lab/study"
	"github.com/a2apark/a2apark/internal/sign"
)

// Options are the settings that no result depends on. Only Key is required.
type Options struct {
	Key *sign.Key
	// Parallel is how many trials run side by side; zero is one.
	Parallel int
	// KeepGoing lets the other trials start after an agent or the study has stopped one.
	KeepGoing bool
	// Timeout, Client and Environ are as in agent.Options.
	Timeout time.Duration
	Client  *http.Client
	Environ []string
	// Progress is told how many of the planned decisions are made, one call at a time.
	Progress func(done, total int)
	// Warn is told, before the design is frozen, what may spoil its results.
	Warn func(warning string)
}

// Unfinished is why good input led to no complete run. Any other error from
// Run or Resume is bad input.
type Unfinished struct {
	// Reason is one of journal's, or ReasonBusy.
	Reason string
	Err    error
}

func (u *Unfinished) Error() string { return u.Err.Error() }
func (u *Unfinished) Unwrap() error { return u.Err }

var errInterrupted = &Unfinished{journal.ReasonInterrupted, errors.New("interrupted")}

func unfinished(err error) error {
	if err == nil {
		return nil
	}
	return &Unfinished{reasonOf(err), err}
}

// A run is one folder's experiment, while this process works on it.
type run struct {
	*folder
	options Options
	study   *study.Study
	players map[string]player // by seat
	history *cast.History

	manifest      *journal.Manifest
	manifestHash  string
	setup         *journal.Setup
	rules         journal.Rules       // as last amended
	amended       map[string]int      // the amendments' numbers, by hash
	amendmentHash string              // that of the latest
	closing       *journal.Checkpoint // the latest, or nil
	pasts         map[string]*past    // by trial; each belongs to the goroutine that plays it

	tally tally
	halt  atomic.Bool

	progress    sync.Mutex
	done, total int
}

// Run freezes a design in dir, which must be new or empty, and plays it. Once
// the design is frozen there is a Result, even beside an error.
func Run(ctx context.Context, dir string, design *Design, options Options) (*Result, error) {
	if err := checkFresh(dir); err != nil {
		return nil, err
	}
	r, err := newRun(ctx, design, options)
	if err != nil {
		return nil, err
	}
	// A frozen study cannot be mended, so its faults must show before anything is paid for.
	if paid := len(r.setup.Agents) > 0; paid || design.forgets() {
		forecast, err := design.Forecast()
		if err != nil && paid {
			return nil, err
		}
		for i := 0; err == nil && options.Warn != nil && i < len(forecast.Warnings); i++ {
			options.Warn(forecast.Warnings[i])
		}
	}
	if r.folder, err = lockFolder(dir); err != nil {
		return nil, err
	}
	defer r.unlock()
	if err := r.clear(); err != nil {
		return nil, err
	}
	if err := r.freeze(ctx, design.files); err != nil {
		return nil, unfinished(fmt.Errorf("nothing was started: %w", err))
	}
	return r.playAll(ctx)
}

// playAll plays each trial that is not complete, until a failure halts the run.
func (r *run) playAll(ctx context.Context) (*Result, error) {
	for _, past := range r.pasts {
		r.total += past.decisions
		if past.complete() {
			r.done += past.decisions
		}
	}
	r.advance(0)

	var trials sync.WaitGroup
	slots := make(chan struct{}, max(1, r.options.Parallel))
	errs := make([]error, len(r.manifest.Trials))
	for i, trial := range r.manifest.Trials {
		if r.pasts[trial.ID].complete() {
			continue
		}
		slots <- struct{}{}
		if r.halt.Load() {
			break
		}
		if ctx.Err() != nil {
			errs[i] = errInterrupted
			break
		}
		trials.Go(func() {
			defer func() { <-slots }()
			if err := r.play(ctx, trial); err != nil {
				errs[i] = fmt.Errorf("trial %s: %w", trial.ID, err)
				r.haltFor(err)
			}
		})
	}
	trials.Wait()
	// What halted the run matters more than a trial that it went on from.
	if at := slices.IndexFunc(errs, func(err error) bool { return err != nil && !isTrialsOwn(err) }); at >= 0 && r.options.KeepGoing {
		errs = errs[at:]
	}
	return r.result(), unfinished(cmp.Or(cmp.Or(errs...), r.sealClosing(ctx)))
}

// haltFor lets no more trials start, unless the run may go on after err.
func (r *run) haltFor(err error) {
	if !r.options.KeepGoing || !isTrialsOwn(err) {
		r.halt.Store(true)
	}
}

// isTrialsOwn tells a failure that says nothing of the next trial from one that would stop it too.
func isTrialsOwn(err error) bool {
	return slices.Contains([]string{journal.ReasonAnswer, journal.ReasonAgent, journal.ReasonStudy}, reasonOf(err))
}

func (r *run) advance(decisions int) {
	r.progress.Lock()
	defer r.progress.Unlock()
	r.done += decisions
	if r.options.Progress != nil {
		r.options.Progress(r.done, r.total)
	}
}
