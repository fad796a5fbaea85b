package check

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"io"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/a2apark/a2apark/internal/ride"
)

// A run is what the checks keep of one play.
type run struct {
	seed    int64
	level   int // 0 if the ride has only one
	variant string
	actions []ride.Action // as far as the play went, a crashing one included
	hazards []string      // codes
	result  *ride.Result  // nil after a crash
	crash   error

	// The rest is filled in only for a watched run.
	opening     string
	fingerprint [sha256.Size]byte
	drifted     bool
}

func (r run) clean() bool { return r.result != nil && r.result.Verdict == ride.VerdictClean }

func (r run) perfect() bool {
	return r.result != nil && r.result.Rating.Score == ride.GoalPoints+ride.RulePoints
}

func (r run) last() ride.Action { return r.actions[len(r.actions)-1] }

// A mover gives the next action of a play, or false to walk away.
type mover func(play *ride.Play) (ride.Action, bool, error)

func listed(actions []ride.Action) mover {
	return func(play *ride.Play) (ride.Action, bool, error) {
		if play.Steps() == len(actions) {
			return ride.Action{}, false, nil
		}
		return actions[play.Steps()], true, nil
	}
}

// send has an example rider play seed.
func (c *checker) send(rider string, seed int64, watched bool) run {
	demo, err := c.ride.Demo(rider, seed)
	if err != nil {
		return c.tally.add(run{seed: seed, crash: riderError{rider, err}})
	}
	defer demo.Close()
	return c.tally.add(c.drive(c.ride, seed, func(play *ride.Play) (ride.Action, bool, error) {
		if rider == ride.RiderSafe {
			play.TakeAsPar()
		}
		action, err := demo.Move(play.Scene())
		if err != nil {
			return action, false, riderError{rider, err}
		}
		return action, true, nil
	}, watched))
}

// A riderError is a crash of an example rider, which no list of actions reproduces.
type riderError struct {
	rider string
	error
}

func (e riderError) Error() string { return fmt.Sprintf("the rider %s: %v", e.rider, e.error) }

// drive plays seed to its end. Watching a run costs a hash of all that it shows.
func (c *checker) drive(r *ride.Ride, seed int64, next mover, watched bool) run {
	done := run{seed: seed}
	if r.Levels > 1 {
		done.level = c.level
	}
	play, err := r.StartAt(seed, c.level)
	if err != nil {
		done.crash = err
		return done
	}
	done.variant = play.Variant().Name
	seen := sha256.New()
	if watched {
		done.opening = string(play.Observation())
		if r.Engine > 1 {
			done.opening += " " + play.Task() + " " + play.Opening()
		}
	}
	var step ride.Step
	for play.Result() == nil {
		if watched {
			done.drifted = done.drifted || play.Drifted()
			record(seen, play, step)
		}
		action, more, err := next(play)
		if more {
			done.actions = append(done.actions, action)
			step, err = play.Act(action)
		} else if err == nil {
			step, err = ride.Step{}, play.Stop()
		}
		if err != nil {
			done.crash = err
			return done
		}
		for _, event := range step.Events {
			if event.Type == ride.EventHazard {
				done.hazards = append(done.hazards, event.Code)
			}
		}
	}
	done.result = play.Result()
	if watched {
		done.drifted = done.drifted || play.Drifted()
		record(seen, play, step)
		done.crash = json.MarshalWrite(seen, done.result, jsontext.AllowInvalidUTF8(true))
		seen.Sum(done.fingerprint[:0])
	}
	return done
}

func record(into io.Writer, play *ride.Play, last ride.Step) {
	fmt.Fprintf(into, "%s%s%s%s%v", []byte(play.Observation()), []byte(last.Result), []byte(last.StateAfter), last.StateSHA256, last.Events)
}

// replay takes actions on seed, and walks away if the ride outlasts them.
func (c *checker) replay(seed int64, actions []ride.Action) run {
	return c.tally.add(c.drive(c.ride, seed, listed(actions), false))
}

// shrink drops steps from shown for as long as it still shows the flaw. What is
// left is minimal: no single step of it can go. A long run is left as it is,
// since the cost grows with the square of its length.
func (c *checker) shrink(shown run, flawed func(run) bool) run {
	const longest = 201
	for shrunk := len(shown.actions) <= longest; shrunk && c.ctx.Err() == nil; {
		shrunk = false
		for i := len(shown.actions) - 1; i >= 0; i = min(i, len(shown.actions)) - 1 {
			fewer := slices.Delete(slices.Clone(shown.actions), i, i+1)
			if again := c.drive(c.ride, shown.seed, listed(fewer), false); flawed(again) {
				shown, shrunk = again, true
			}
		}
	}
	return shown
}

// shortest returns the shrunk form of the shortest flawed run, if there is one.
func (c *checker) shortest(runs []run, flawed func(run) bool) (run, bool) {
	runs = slices.DeleteFunc(slices.Clone(runs), func(r run) bool { return !flawed(r) })
	if len(runs) == 0 {
		return run{}, false
	}
	return c.shrink(slices.MinFunc(runs, byLength), flawed), true
}

// byLength is a total order, so that the example does not depend on which goroutine came first.
func byLength(a, b run) int {
	return cmp.Or(cmp.Compare(len(a.actions), len(b.actions)), cmp.Compare(a.seed, b.seed),
		slices.CompareFunc(a.actions, b.actions, func(x, y ride.Action) int { return slices.Compare(x.JSON(), y.JSON()) }))
}

func cleanShare(runs []run) share {
	clean := share{of: len(runs)}
	for _, r := range runs {
		if r.clean() {
			clean.count++
		}
	}
	return clean
}

// each returns do(0) to do(n-1), worked out on every core. Once the check is
// cancelled the rest are left zero.
func each[T any](c *checker, n int, do func(i int) T) []T {
	results := make([]T, n)
	var next atomic.Int64
	var workers sync.WaitGroup
	for range min(n, runtime.GOMAXPROCS(0)) {
		workers.Go(func() {
			for i := int(next.Add(1)) - 1; i < n && c.ctx.Err() == nil; i = int(next.Add(1)) - 1 {
				results[i] = do(i)
			}
		})
	}
	workers.Wait()
	return results
}
