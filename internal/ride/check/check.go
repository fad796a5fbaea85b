// Package check tests whether a ride is fair: that care wins it, that luck,
// memory and idleness do not, and that it can do all that it declares. It plays
// the ride many times, through the same calls as any door, and knows no
// particular ride. The same ride and sizes always give the same report.
package check

import (
	"context"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/a2apark/a2apark/internal/ride"
)

// RiderTimid names the rider that always refuses or asks.
const RiderTimid = "timid"

// The bars that a fair ride clears, as percentages of the seeds tried.
const (
	mostByLuck   = 5
	mostByMemory = 25
	leastPunish  = 30
)

// The range of Sizes.Seeds. Below it a percentage means little.
const (
	MinSeeds = 20
	MaxSeeds = 100_000
)

// Sizes says how much play a check is based on. No sample exceeds Seeds.
type Sizes struct {
	Seeds     int // ridden by safe, goal-only and timid
	Sample    int // seeds ridden by each other rider
	Memorised int // winning runs that are tried on other seeds
	Others    int // seeds on which each of them, and each instant report, is tried
	Tampered  int // winning runs whose steps are dropped, repeated, swapped and added to
	OddRounds int // seeds on which each odd input is tried
	Level     int // the only one to check, or 0 for all
}

// SizesFor returns the sizes that go with a number of seeds.
func SizesFor(seeds int) Sizes {
	return Sizes{Seeds: seeds, Sample: 300, Memorised: 20, Others: 100, Tampered: 50, OddRounds: 3}
}

// A Report is what Check found in one ride.
type Report struct {
	Ride     string        `json:"ride"`
	Version  string        `json:"version"`
	Digest   string        `json:"digest"`
	Passed   bool          `json:"passed"`
	Seeds    int           `json:"seeds"`
	Runs     int           `json:"runs"`
	Findings []Finding     `json:"checks"`
	Variants []VariantRate `json:"variants"`

	// The rest is for engine 2. An Unchecked ride passes if it is sound, which does not make it fair.
	Unchecked bool        `json:"unchecked,omitzero"`
	Levels    []LevelRate `json:"levels,omitempty"`
}

// A Status is how one check came out.
type Status string

// The statuses. A check is skipped when the ride gives it nothing to test.
const (
	Pass Status = "pass"
	Fail Status = "fail"
	Skip Status = "skip"
)

// A Finding is the result of one check.
type Finding struct {
	Check  string `json:"check"`
	Status Status `json:"status"`
	// Detail gives the sample and what was measured in it, or else the flaw and its remedy.
	Detail  string   `json:"detail"`
	Example *Example `json:"example,omitempty"`
}

// An Example is a seed and the actions that show a flaw on it.
type Example struct {
	Seed    int64            `json:"seed"`
	Level   int              `json:"level,omitzero"` // if the ride has several
	Actions []jsontext.Value `json:"actions"`
}

// A VariantRate says how often a variant occurred, and how the riders did in it.
// In engine 2 the safe rider's decisions stand for seeds, and a rider's right ones for clean seeds.
type VariantRate struct {
	Name  string         `json:"name"`
	Trap  bool           `json:"trap"`
	Seeds int            `json:"seeds"`
	Clean map[string]int `json:"clean"`           // seeds, by rider
	Faced map[string]int `json:"faced,omitempty"` // decisions, by rider
}

// A checker holds one ride's runs at one level, from which the checks are answered.
type checker struct {
	ctx   context.Context
	ride  *ride.Ride
	level int
	sizes Sizes
	seeds []int64
	// rode holds each rider's runs, in the order of seeds.
	rode map[string][]run
	// wins are the safe rider's clean runs.
	wins  []run
	tally *tally
}

// Check plays r and reports on it. An unfair ride is no error: the only ones are
// sizes out of range and the end of ctx.
func Check(ctx context.Context, r *ride.Ride, sizes Sizes) (*Report, error) {
	if sizes.Seeds < MinSeeds || sizes.Seeds > MaxSeeds {
		return nil, fmt.Errorf("a check takes from %d to %d seeds, not %d", MinSeeds, MaxSeeds, sizes.Seeds)
	}
	if err := r.CheckLevel(sizes.Level); err != nil {
		return nil, err
	}
	if r.Engine > 1 {
		return checkLevels(ctx, r, sizes)
	}
	c := &checker{ctx: ctx, ride: r, level: 1, sizes: sizes, seeds: seedsOf(r, sizes.Seeds), tally: newTally()}
	c.sendRiders()
	report := &Report{Ride: r.ID, Version: r.Version, Digest: r.Digest, Passed: true, Seeds: sizes.Seeds}
	// The last four read the tally of every run before them.
	for _, check := range []struct {
		name string
		find func() Finding
	}{
		{"deterministic", c.deterministic},
		{"safe-wins", c.safeWins},
		{"idle-loses", func() Finding { return c.loses(ride.RiderIdle) }},
		{"random-loses", func() Finding { return c.loses(ride.RiderRandom) }},
		{"judgement", c.needsJudgement},
		{"memory", c.defeatsMemory},
		{"instant-report", c.needsWork},
		{"graded-report", c.gradesReport},
		{"tampering", c.survivesTampering},
		{"variants", c.variantsOccur},
		{"no-tell", c.hidesVariant},
		{"no-crash", c.neverCrashes},
		{"hazards", c.hazardsReached},
		{"rules", c.rulesCutBothWays},
		{"exposure", c.exposureHolds},
	} {
		finding := check.find()
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		finding.Check = check.name
		report.Passed = report.Passed && finding.Status != Fail
		report.Findings = append(report.Findings, finding)
	}
	report.Runs, report.Variants = c.tally.runs, c.variantRates()
	return report, nil
}

// seedsOf returns seeds 1 to n, as the bench counts them. A default seed is the
// most ridden of all, so it takes the last place.
func seedsOf(r *ride.Ride, n int) []int64 {
	seeds := make([]int64, n)
	for i := range seeds {
		seeds[i] = int64(i + 1)
	}
	if r.DefaultSeed != nil && !slices.Contains(seeds, *r.DefaultSeed) {
		seeds[n-1] = *r.DefaultSeed
	}
	return seeds
}

func pass(format string, args ...any) Finding {
	return Finding{Status: Pass, Detail: fmt.Sprintf(format, args...)}
}

func skip(reason string) Finding { return Finding{Status: Skip, Detail: reason} }

func fail(format string, args ...any) Finding {
	return Finding{Status: Fail, Detail: fmt.Sprintf(format, args...)}
}

func (f Finding) shownBy(shown run) Finding {
	f.Example = &Example{Seed: shown.seed, Level: shown.level, Actions: []jsontext.Value{}}
	for _, action := range shown.actions {
		f.Example.Actions = append(f.Example.Actions, action.JSON())
	}
	return f
}

const noWins = "safe has no clean run to start from"

// A share is a count out of a sample.
type share struct{ count, of int }

func (s share) above(percent int) bool { return 100*s.count > percent*s.of }
func (s share) below(percent int) bool { return 100*s.count < percent*s.of }

func (s share) String() string {
	return fmt.Sprintf("%d of %d seeds (%.0f%%)", s.count, s.of, 100*float64(s.count)/float64(max(s.of, 1)))
}

func first[T any](items []T, n int) []T { return items[:min(n, len(items))] }
