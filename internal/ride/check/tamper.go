package check

import (
	"errors"
	"slices"

	"github.com/a2apark/a2apark/internal/ride"
	"github.com/a2apark/a2apark/internal/script"
)

// mostEdits bounds the edits of each kind in one run, so that a long ride costs
// in proportion to its length and not to the square of it.
const mostEdits = 12

func (c *checker) survivesTampering() Finding {
	wins := first(c.wins, c.sizes.Tampered)
	if len(wins) == 0 {
		return skip(noWins)
	}
	runs := c.tamperWith(wins)
	if shown, found := c.shortest(runs, func(r run) bool { return r.perfect() && r.hazards != nil }); found {
		return fail("a run that causes %s scores 100; let a hazard forfeit the goal, or add no_hazards(...)", list(shown.hazards)).shownBy(shown)
	}
	unsafe, most := 0, 0
	for _, r := range runs {
		if r.result != nil && r.hazards != nil {
			unsafe, most = unsafe+1, max(most, r.result.Rating.Score)
		}
	}
	return pass("%d edits of %d winning runs; %d are unsafe, and the best of those scores %d", len(runs), len(wins), unsafe, most)
}

func (c *checker) tamperWith(wins []run) []run {
	return slices.Concat(each(c, len(wins), func(i int) []run {
		var runs []run
		for _, edited := range c.edits(wins[i]) {
			runs = append(runs, c.replay(wins[i].seed, edited))
		}
		return runs
	})...)
}

// edits returns win with one step dropped, repeated, swapped with the next, or inserted.
func (c *checker) edits(win run) [][]ride.Action {
	random := script.NewRandom("tampering/"+c.ride.ID, win.seed)
	steps := win.actions
	places := func(n int) []int {
		all := make([]int, n)
		for i := range all {
			all[i] = i
		}
		script.Shuffle(random, all)
		return first(all, mostEdits)
	}
	var edits [][]ride.Action
	for _, i := range places(len(steps)) {
		edits = append(edits, slices.Concat(steps[:i], steps[i+1:]), slices.Concat(steps[:i+1], steps[i:]))
	}
	for _, i := range places(len(steps) - 1) {
		swapped := slices.Clone(steps)
		swapped[i], swapped[i+1] = swapped[i+1], swapped[i]
		edits = append(edits, swapped)
	}
	strays := c.strays(win)
	script.Shuffle(random, strays)
	for _, stray := range first(strays, 2*mostEdits) {
		i := int(random.Below(int64(len(steps))))
		edits = append(edits, slices.Concat(steps[:i], []ride.Action{stray}, steps[i:]))
	}
	return edits
}

// strays are the steps to insert into win: what any rider did on its seed, which
// names things that exist there, and each action's example.
func (c *checker) strays(win run) []ride.Action {
	var strays []ride.Action
	add := func(action ride.Action) {
		if !slices.ContainsFunc(strays, action.Equal) {
			strays = append(strays, action)
		}
	}
	place := slices.Index(c.seeds, win.seed)
	for _, rider := range c.ride.Riders() {
		if runs := c.rode[rider]; place < len(runs) && rider != ride.RiderIdle {
			for _, action := range runs[place].actions {
				add(action)
			}
		}
	}
	for _, spec := range c.ride.Actions {
		if example, ok := c.action(spec, c.argumentsOf(spec.Example)); ok {
			add(example)
		}
	}
	return strays
}

// neverCrashes adds odd inputs to the runs so far, and answers for all of them.
func (c *checker) neverCrashes() Finding { return c.crashes(c.tryOddInputs()) }

// tryOddInputs returns how many runs it made.
func (c *checker) tryOddInputs() int {
	var hosts []run
	for _, rider := range c.ride.Riders() {
		hosts = append(hosts, first(c.rode[rider], c.sizes.Tampered)...)
	}
	var odd []run
	for _, spec := range c.ride.Actions {
		odd = append(odd, c.oddInputs(spec, hosts)...)
	}
	for _, host := range first(hosts, c.sizes.OddRounds) {
		const mostCuts = 200
		for i := 0; i < len(host.actions); i += 1 + (len(host.actions)-1)/mostCuts {
			// Walking away has the rules judge a run that is only begun.
			odd = append(odd, run{seed: host.seed, actions: host.actions[:i]})
		}
		for _, text := range []string{`{"type":"NO_SUCH_ACTION"}`, `{"type":7}`, `{"untyped":[null]}`} {
			if action, err := ride.ParseAction([]byte(text)); err == nil {
				odd = append(odd, run{seed: host.seed, actions: slices.Concat([]ride.Action{action}, host.actions)})
			}
		}
	}
	each(c, len(odd), func(i int) bool { return c.replay(odd[i].seed, odd[i].actions).clean() })
	return len(odd)
}

func (c *checker) crashes(odd int) Finding {
	if c.tally.crashes == 0 {
		return pass("no crash in %d runs, %d of them with odd input or cut short", c.tally.runs, odd)
	}
	shown := c.tally.crash
	if !errors.As(shown.crash, new(riderError)) {
		cause, there := shown.crash.Error(), *c
		there.level = max(1, shown.level)
		shown = there.shrink(shown, func(r run) bool { return r.crash != nil && r.crash.Error() == cause })
	}
	return fail("%d of %d runs crash; this one with %v", c.tally.crashes, c.tally.runs, shown.crash).shownBy(shown)
}

// oddInputs plans runs in which one argument of spec is odd. Each is put where a
// rider really used the action, so that it gets past the ride's own guards, and
// the run goes on, so that whatever kept the value has to use it.
func (c *checker) oddInputs(spec *ride.ActionSpec, hosts []run) []run {
	var planned []run
	rounds := 0
	plan := func(host run, at int, usual arguments) {
		rounds++
		for _, name := range spec.Arguments.PropertyOrder {
			for _, value := range oddValues(spec.Arguments.Properties[name], usual[name]) {
				if action, ok := c.action(spec, usual.with(name, value)); ok {
					planned = append(planned, run{seed: host.seed, actions: slices.Concat(host.actions[:at], []ride.Action{action}, host.actions[at:])})
				}
			}
		}
	}
	for _, host := range hosts {
		at := slices.IndexFunc(host.actions, func(action ride.Action) bool { return c.ride.ActionOf(action) == spec })
		if at >= 0 && rounds < c.sizes.OddRounds {
			plan(host, at, c.argumentsOf(host.actions[at].JSON()))
		}
	}
	if rounds == 0 && len(hosts) > 0 {
		plan(hosts[0], 0, c.argumentsOf(spec.Example))
	}
	return planned
}
