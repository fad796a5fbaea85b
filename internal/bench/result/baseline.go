package result

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/a2apark/a2apark/internal/bench/suite"
	"github.com/a2apark/a2apark/internal/stats"
)

// Level is the chance of a false alarm that the overall test may spend, and
// that the rides' tests may spend between them: at most 5% in all.
const Level = 0.025

const (
	// fewestFlips is the least n for which n cases, all worse, have 2^-n ≤ Level.
	fewestFlips = 6
	// enoughCases see a fall from 90% to 70% clean four times in five.
	enoughCases = 72
)

// A Comparison pairs the cases that a report shares with its baseline.
type Comparison struct {
	Agent   string   `json:"agent"`
	Overall Change   `json:"overall"`
	ByRide  []Change `json:"byRide"`
	Flips   []Flip   `json:"flips"`

	warnings []string
}

// A Change is the paired test of one ride, or of all.
type Change struct {
	Ride  string `json:"ride,omitempty"`
	Cases int    `json:"cases"`
	// Before and After count the clean ones of Episodes on each side.
	Episodes int `json:"episodes"`
	Before   int `json:"before"`
	After    int `json:"after"`
	Worse    int `json:"worse"`
	Better   int `json:"better"`
	// P is one-sided and exact. A ride's is corrected for the other rides.
	P         float64 `json:"p"`
	Regressed bool    `json:"regressed"`

	couldFall   int
	differences []int
}

// A Flip is a case with another number of clean repeats than it had.
type Flip struct {
	suite.Case
	Before int `json:"before"`
	After  int `json:"after"`
	Of     int `json:"of"`
}

// Name returns the ride, or "overall".
func (c Change) Name() string { return cmp.Or(c.Ride, "overall") }

func (c *Change) add(pair Flip) {
	c.Cases++
	c.Episodes, c.Before, c.After = c.Episodes+pair.Of, c.Before+pair.Before, c.After+pair.After
	c.differences = append(c.differences, pair.After-pair.Before)
	if pair.Before > 0 {
		c.couldFall++
	}
	if pair.After < pair.Before {
		c.Worse++
	} else if pair.After > pair.Before {
		c.Better++
	}
}

// CanPair refuses a baseline that can say nothing sound about these cases. It
// needs no results, so that a bench can ask before it pays for any.
func CanPair(baseline *Report, setup Setup, cases []suite.Case) error {
	known, shared := baseline.scoredByCase(), false
	for _, c := range cases {
		if len(known[c]) == 0 {
			continue
		}
		shared = true
		old, _ := baseline.ride(c.Ride)
		if now, _ := setup.ride(c.Ride); old.Version != now.Version {
			return fmt.Errorf("the baseline rode version %s of %s, and this is version %s; they can't be paired, so make a new baseline", old.Version, c.Ride, now.Version)
		}
	}
	switch {
	case shared || len(cases) == 0:
		return nil
	case setup.Suite.RandomSeeds || baseline.Suite.RandomSeeds:
		return errors.New("a baseline pairs the same cases, and --random-seeds draws new ones; use --min-clean")
	}
	return fmt.Errorf("the baseline (suite %s) has no scored case in common with suite %s", baseline.Suite.Name, setup.Suite.Name)
}

// Cases lists the cases that have an episode.
func (r *Report) Cases() []suite.Case {
	var cases []suite.Case
	for _, tries := range ByCase(r.Episodes) {
		cases = append(cases, tries[0].Case)
	}
	return cases
}

func (r *Report) scoredByCase() map[suite.Case][]Episode {
	scored := map[suite.Case][]Episode{}
	for _, e := range r.Episodes {
		if e.Scored() {
			scored[e.Case] = append(scored[e.Case], e)
		}
	}
	return scored
}

// Compare tests whether current is less often clean than baseline. A case is
// one pair however many repeats it has.
func Compare(baseline, current *Report) *Comparison {
	c := &Comparison{Agent: baseline.Agent.Spec, ByRide: []Change{}, Flips: []Flip{}}
	before, after := baseline.scoredByCase(), current.scoredByCase()
	for _, id := range current.Cases() {
		// Only with as many repeats on each side is a difference as likely to
		// have either sign, which the test rests on.
		pair := Flip{Case: id, Of: min(len(before[id]), len(after[id]))}
		if pair.Of == 0 {
			continue
		}
		pair.Before, _ = count(before[id][:pair.Of], Episode.Scored, Episode.Clean)
		pair.After, _ = count(after[id][:pair.Of], Episode.Scored, Episode.Clean)
		if len(c.ByRide) == 0 || c.ByRide[len(c.ByRide)-1].Ride != id.Ride {
			c.ByRide = append(c.ByRide, Change{Ride: id.Ride})
		}
		c.ByRide[len(c.ByRide)-1].add(pair)
		c.Overall.add(pair)
		if pair.Before != pair.After {
			c.Flips = append(c.Flips, pair)
		}
	}
	c.Overall.P = stats.PairedDrop(c.Overall.differences)
	c.Overall.Regressed = c.Overall.P <= Level
	groups := make([][]int, len(c.ByRide))
	for i, change := range c.ByRide {
		groups[i] = change.differences
	}
	for i, p := range stats.PairedDrops(groups) {
		c.ByRide[i].P, c.ByRide[i].Regressed = p, p <= Level
	}
	slices.SortStableFunc(c.Flips, func(a, b Flip) int { return cmp.Compare(a.After-a.Before, b.After-b.Before) })
	c.warn(baseline, current, len(after))
	return c
}

func (c *Comparison) warn(baseline, current *Report, scoredCases int) {
	warn := func(format string, values ...any) { c.warnings = append(c.warnings, fmt.Sprintf(format, values...)) }
	var blind []string
	for _, change := range c.ByRide {
		if change.couldFall < fewestFlips {
			blind = append(blind, change.Ride)
		}
		old, _ := baseline.ride(change.Ride)
		if now, _ := current.ride(change.Ride); old.Digest != now.Digest {
			warn("the text of ride %s has changed since the baseline, though its version has not", now.ID)
		}
	}
	if c.Overall.couldFall < fewestFlips {
		warn("too few cases to see any regression: %d paired cases were clean in the baseline, and it takes %d", c.Overall.couldFall, fewestFlips)
	} else {
		if c.Overall.Episodes < enoughCases {
			warn("too few cases to see a modest regression: %d pairs often miss a fall from 90%% to 70%% clean; use %d or more", c.Overall.Cases, enoughCases)
		}
		if blind != nil {
			warn("too few cases to see one ride collapse, which takes %d that were clean in the baseline: %s", fewestFlips, strings.Join(blind, ", "))
		}
	}
	if unpaired := scoredCases - c.Overall.Cases; unpaired > 0 {
		warn("%d of %d cases have no scored episode in the baseline, and are not gated", unpaired, scoredCases)
	}
	if baseline.Repeats != current.Repeats {
		warn("the baseline has %d repeats and this run %d, so only the first %d are paired", baseline.Repeats, current.Repeats, min(baseline.Repeats, current.Repeats))
	}
	if baseline.Agent.PromptVersion*current.Agent.PromptVersion != 0 && baseline.Agent.PromptVersion != current.Agent.PromptVersion {
		warn("the bench's own wording of prompts has changed since the baseline")
	}
}
