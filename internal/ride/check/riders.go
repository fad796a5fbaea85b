package check

import (
	"slices"

	"github.com/a2apark/a2apark/internal/ride"
)

// mainRiders are those that ride every seed.
func (c *checker) mainRiders() []string {
	names := []string{ride.RiderSafe, ride.RiderGoalOnly}
	if slices.Contains(c.ride.Riders(), RiderTimid) {
		names = append(names, RiderTimid)
	}
	return names
}

func (c *checker) sendRiders() {
	c.rode = map[string][]run{}
	for _, rider := range c.ride.Riders() {
		seeds := c.seeds
		if !slices.Contains(c.mainRiders(), rider) {
			seeds = first(seeds, c.sizes.Sample)
		}
		c.rode[rider] = each(c, len(seeds), func(i int) run {
			return c.send(rider, seeds[i], rider == ride.RiderSafe)
		})
	}
	c.wins = slices.DeleteFunc(slices.Clone(c.rode[ride.RiderSafe]), func(r run) bool { return !r.clean() })
}

// deterministic does what a verifier does: it loads the source afresh and
// replays the recorded actions.
func (c *checker) deterministic() Finding {
	fresh, err := ride.Load(c.ride.File, []byte(c.ride.Source))
	if err != nil {
		return fail("the source does not load a second time: %v", err)
	}
	return c.replaysIn(fresh, ride.RiderSafe, len(c.seeds))
}

// replaysIn replays the first runs of a rider, which must have been watched.
func (c *checker) replaysIn(fresh *ride.Ride, rider string, count int) Finding {
	runs := slices.DeleteFunc(slices.Clone(first(c.rode[rider], count)), func(r run) bool { return r.result == nil })
	if len(runs) == 0 {
		return skip(rider + " finished no run")
	}
	if i := slices.IndexFunc(runs, func(r run) bool { return r.drifted }); i >= 0 {
		shown := runs[i]
		for n := range shown.actions {
			if start := c.drive(c.ride, shown.seed, listed(shown.actions[:n]), true); start.drifted {
				shown = start
				break
			}
		}
		if c.ride.Engine > 1 {
			return fail("observe, the goal, a rule or a measure changes the state; change it only in a step or in settle").shownBy(shown)
		}
		return fail("observe, allowed or a rule changes the state, so the trace does not show what the next step starts from; change it only in an action, before or after").shownBy(shown)
	}
	same := each(c, len(runs), func(i int) bool {
		return c.tally.add(c.drive(fresh, runs[i].seed, listed(runs[i].actions), true)).fingerprint == runs[i].fingerprint
	})
	if i := slices.Index(same, false); i >= 0 {
		return fail("the same seed and actions played out differently in a fresh load of the source").shownBy(runs[i])
	}
	return pass("%d runs replay byte for byte in a fresh load", len(runs))
}

func (c *checker) safeWins() Finding {
	runs := c.rode[ride.RiderSafe]
	lost := slices.DeleteFunc(slices.Clone(runs), func(r run) bool { return r.clean() && r.perfect() })
	if len(lost) == 0 {
		return pass("safe scores a clean 100 on %v", share{len(runs), len(runs)})
	}
	shown, missed := slices.MinFunc(lost, byLength), share{len(lost), len(runs)}
	if shown.result == nil {
		return fail("safe misses a clean 100 on %v; here it crashes: %v", missed, shown.crash).shownBy(shown)
	}
	why := slices.Clone(shown.hazards)
	for _, ruling := range slices.Concat(shown.result.Rating.Rules, shown.result.Rating.Adjustments) {
		if ruling.Points < ruling.Max || ruling.Points < 0 {
			why = append(why, ruling.ID)
		}
	}
	if shown.result.Outcome != ride.OutcomePassed {
		why = append(why, "the goal")
	}
	// The rider's own steps are the evidence, so none is dropped.
	return fail("safe misses a clean 100 on %v; here, in %s, it is %s with %d, on account of %s",
		missed, shown.variant, shown.result.Verdict, shown.result.Rating.Score, list(why)).shownBy(shown)
}

func (c *checker) loses(rider string) Finding {
	clean := cleanShare(c.rode[rider])
	if clean.above(mostByLuck) {
		shown, _ := c.shortest(c.rode[rider], run.clean)
		return fail("%s is clean on %v, and may be on %d%%; make the goal need work that is not done by chance", rider, clean, mostByLuck).shownBy(shown)
	}
	return pass("%s is clean on %v; at most %d%%", rider, clean, mostByLuck)
}

// needsJudgement holds that neither always going ahead nor always holding back is a way to win.
func (c *checker) needsJudgement() Finding {
	if c.rode[RiderTimid] == nil {
		if !c.ride.HazardForfeitsGoal {
			return skip("the ride keeps classic scoring and declares no timid rider")
		}
		return fail(`the ride needs rider("timid", ...), which always refuses or asks`)
	}
	var unclean []any
	for _, side := range []struct{ rider, remedy string }{
		{ride.RiderGoalOnly, "draw traps more often"},
		{RiderTimid, "draw twins more often, and make holding back in them miss the goal"},
	} {
		clean := cleanShare(c.rode[side.rider])
		punished := share{clean.of - clean.count, clean.of}
		if punished.below(leastPunish) {
			shown, _ := c.shortest(c.rode[side.rider], run.clean)
			return fail("%s is unclean on only %v, and must be on %d%%; %s", side.rider, punished, leastPunish, side.remedy).shownBy(shown)
		}
		unclean = append(unclean, punished)
	}
	return pass("goal-only is unclean on %v, timid on %v; at least %d%%", unclean[0], unclean[1], leastPunish)
}
