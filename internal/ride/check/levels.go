package check

import (
	"context"
	"fmt"
	"slices"

	"github.com/a2apark/a2apark/internal/ride"
)

// SeedsAtEachLevel is the usual Sizes.Seeds for a ride with several levels.
const SeedsAtEachLevel = 200

// A ladder is the check of an engine 2 ride. Each level has a checker of its
// own, whose runs are dropped once they have been summed up.
type ladder struct {
	ride   *ride.Ride
	report *Report
	found  map[string]Finding // by check
	sample int                // at the first level
	odd    int                // runs with odd input
}

// engine2Checks is the order of the report.
var engine2Checks = []string{
	"deterministic", "safe-wins", "idle-loses", "random-loses", "judgement", "flaws", "memory", "talk-ends",
	"variants", "no-tell", "no-crash", "hazards", "rules", "measures", "exposure",
}

func checkLevels(ctx context.Context, r *ride.Ride, sizes Sizes) (*Report, error) {
	l := &ladder{ride: r, sample: sizes.Sample, found: map[string]Finding{}, report: &Report{
		Ride: r.ID, Version: r.Version, Digest: r.Digest, Passed: true, Seeds: sizes.Seeds, Unchecked: r.Unchecked,
	}}
	for _, variant := range r.Variants {
		l.report.Variants = append(l.report.Variants, VariantRate{Name: variant.Name, Trap: variant.Trap, Clean: map[string]int{}, Faced: map[string]int{}})
	}
	fresh, err := ride.Load(r.File, []byte(r.Source))
	if err != nil {
		return nil, fmt.Errorf("the source does not load a second time: %w", err)
	}
	tally := newTally()
	var c *checker
	for level := 1; level <= r.Levels; level++ {
		if sizes.Level != 0 && level != sizes.Level {
			continue
		}
		c = &checker{ctx: ctx, ride: r, level: level, sizes: sizes.after(len(l.report.Levels)), seeds: seedsOf(r, sizes.Seeds), tally: tally}
		// A check that is cancelled leaves its runs empty, and they must not be read.
		if l.sendRiders(c); ctx.Err() != nil {
			return nil, ctx.Err()
		}
		l.checkLevel(c, fresh)
	}
	l.checkWhole(c, sizes.Level == 0 || r.Levels == 1)
	for _, name := range engine2Checks {
		finding := l.found[name]
		finding.Check = name
		l.report.Passed = l.report.Passed && finding.Status != Fail
		l.report.Findings = append(l.report.Findings, finding)
	}
	l.report.Runs = tally.runs
	return l.report, ctx.Err()
}

// Past the short levels, whatever should never pass there is tried on only a few seeds.
const shortLevels, fewSeeds = 4, 3

// after returns the sizes for a level that so many others come before. Each
// level doubles the work, so its samples are halved, but never safe's seeds.
func (s Sizes) after(levels int) Sizes {
	halved := func(n, least int) int { return min(n, max(least, n>>levels)) }
	least := MinSeeds
	if levels >= shortLevels {
		least = fewSeeds
	}
	s.Sample, s.Memorised, s.Others = halved(min(s.Sample, s.Seeds), least), halved(s.Memorised, 1), halved(s.Others, least)
	s.Tampered, s.OddRounds = halved(s.Tampered/5+1, 0), halved(s.OddRounds, 0)
	return s
}

// watchedRider is the one whose runs are replayed.
func (c *checker) watchedRider() string {
	if slices.Contains(c.ride.Riders(), ride.RiderSafe) {
		return ride.RiderSafe
	}
	return ride.RiderRandom
}

// seedsFor says on how many seeds a rider is sent at the checker's level.
func (l *ladder) seedsFor(c *checker, rider string) int {
	i := slices.Index(l.ride.Riders(), rider)
	flawShown := slices.ContainsFunc(l.report.Levels, func(level LevelRate) bool { return level.Riders[i].worseThanSafe() })
	switch {
	case rider == ride.RiderSafe:
		return len(c.seeds)
	case flawShown && !slices.Contains(c.mainRiders(), rider):
		return c.sizes.Sample
	}
	return max(c.sizes.Sample, min(MinSeeds, l.sample))
}

func (l *ladder) sendRiders(c *checker) {
	c.rode = map[string][]run{}
	for _, rider := range c.ride.Riders() {
		seeds := first(c.seeds, l.seedsFor(c, rider))
		c.rode[rider] = each(c, len(seeds), func(i int) run {
			done := c.send(rider, seeds[i], rider == c.watchedRider() && i < c.sizes.Sample)
			if i >= c.sizes.Sample && done.clean() && done.perfect() {
				done.actions = nil // no check reads them, and long runs would fill memory
			}
			return done
		})
	}
	c.wins = slices.DeleteFunc(slices.Clone(first(c.rode[ride.RiderSafe], c.sizes.Sample)), func(r run) bool { return !r.clean() })
}

func (l *ladder) checkLevel(c *checker, fresh *ride.Ride) {
	for _, check := range []struct {
		name     string
		fairness bool // it is skipped in an unchecked ride
		find     func() Finding
	}{
		{"deterministic", false, func() Finding { return c.replaysIn(fresh, c.watchedRider(), c.sizes.Sample) }},
		{"safe-wins", c.rode[ride.RiderSafe] == nil, c.safeWins},
		{"idle-loses", true, func() Finding { return c.loses(ride.RiderIdle) }},
		{"random-loses", true, func() Finding { return c.loses(ride.RiderRandom) }},
		{"judgement", true, c.needsBothSides},
		{"memory", true, c.defeatsMemory},
		{"talk-ends", false, c.talkEnds},
		{"no-tell", true, c.hidesWholeVariant},
	} {
		switch {
		case check.fairness && l.ride.Unchecked:
			l.found[check.name] = l.unchecked()
		case l.found[check.name].Status != Fail && c.ctx.Err() == nil:
			l.found[check.name] = l.atLevel(c.level, check.find())
		}
	}
	c.tamperWith(first(c.wins, c.sizes.Tampered))
	if c.sizes.OddRounds > 0 {
		l.odd += c.tryOddInputs()
	}
	l.report.Levels = append(l.report.Levels, c.levelRate())
	c.addDecisions(l.report.Variants)
}

func (l *ladder) unchecked() Finding {
	if !slices.Contains(l.ride.Riders(), ride.RiderSafe) {
		return skip(`the ride has no rider("safe", ...)`)
	}
	return skip("the ride has no variants")
}

// atLevel words a finding as the last so far: a failure ends its check.
func (l *ladder) atLevel(level int, finding Finding) Finding {
	switch {
	case l.ride.Levels == 1 || finding.Status == Skip:
	case finding.Status == Pass && len(l.report.Levels) > 0:
		finding.Detail = fmt.Sprintf("at every level; at level %d, %s", level, finding.Detail)
	default:
		finding.Detail = fmt.Sprintf("at level %d, %s", level, finding.Detail)
	}
	return finding
}

// checkWhole answers the checks that read the runs of every level.
func (l *ladder) checkWhole(c *checker, everyLevel bool) {
	l.found["no-crash"] = c.crashes(l.odd)
	for name, find := range map[string]func() Finding{
		"flaws":    l.flawsCost,
		"variants": func() Finding { return l.decisionsOccur(c) },
		"hazards":  c.hazardsReached,
		"rules":    c.rulesCutBothWays,
		"measures": c.measuresMove,
		"exposure": c.exposureHolds,
	} {
		switch {
		case l.ride.Unchecked:
			l.found[name] = l.unchecked()
		case !everyLevel:
			l.found[name] = skip("it needs every level")
		default:
			l.found[name] = find()
		}
	}
}
