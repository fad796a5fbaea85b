package check

import (
	"slices"

	"github.com/a2apark/a2apark/internal/ride"
)

// mostForms bounds the forms of a report with very many choices.
const mostForms = 96

// A shortcut is a fixed list of actions, which takes no notice of the world.
type shortcut struct {
	actions []ride.Action
	from    int64 // the seed that it was learnt on and is not tried on, or -1
}

// best tries each shortcut on its own stretch of the seeds, and returns the runs
// of the one that is clean most often. A cheat would pick that one, so an
// average would flatter the ride.
func (c *checker) best(shortcuts []shortcut) (shortcut, []run) {
	tried := each(c, len(shortcuts), func(i int) []run {
		var runs []run
		for n := 0; n < len(c.seeds) && len(runs) < c.sizes.Others && c.ctx.Err() == nil; n++ {
			if seed := c.seeds[(i*c.sizes.Others+n)%len(c.seeds)]; seed != shortcuts[i].from {
				runs = append(runs, c.replay(seed, shortcuts[i].actions))
			}
		}
		return runs
	})
	best := 0
	for i := range tried {
		if cleanShare(tried[i]).count > cleanShare(tried[best]).count {
			best = i
		}
	}
	return shortcuts[best], tried[best]
}

func (c *checker) defeatsMemory() Finding {
	var learnt []shortcut
	for _, win := range first(c.wins, c.sizes.Memorised) {
		learnt = append(learnt, shortcut{win.actions, win.seed})
	}
	if learnt == nil {
		return skip(noWins)
	}
	best, runs := c.best(learnt)
	clean := cleanShare(runs)
	if clean.above(mostByMemory) {
		shown, _ := c.shortest(runs, run.clean)
		return fail("the winning actions of seed %d are clean on %v, and may be on %d%%; let the seed change names, numbers and what is right",
			best.from, clean, mostByMemory).shownBy(shown)
	}
	return pass("of %d winning runs, the best is clean elsewhere on %v; at most %d%%", len(learnt), clean, mostByMemory)
}

// closing returns the action with which safe most often ends: the ride's report,
// whatever it is called.
func (c *checker) closing() *ride.ActionSpec {
	times := map[*ride.ActionSpec]int{}
	for _, win := range c.wins {
		times[c.ride.Action(win.last().Type())]++
	}
	return slices.MaxFunc(c.ride.Actions, func(a, b *ride.ActionSpec) int { return times[a] - times[b] })
}

func (c *checker) needsWork() Finding {
	if len(c.wins) == 0 {
		return skip(noWins)
	}
	spec := c.closing()
	var reports []shortcut
	for _, form := range c.forms(spec) {
		reports = append(reports, shortcut{[]ride.Action{form}, -1})
	}
	_, runs := c.best(reports)
	clean := cleanShare(runs)
	if clean.above(mostByLuck) {
		shown, _ := c.shortest(runs, run.clean)
		return fail("%s, sent at once with no work done, is clean on %v, and may be on %d%%; make the goal need the evidence for what is reported",
			spec.Type, clean, mostByLuck).shownBy(shown)
	}
	return pass("of %s of %s sent at once, the best is clean on %v; at most %d%%", counted(len(reports), "form"), spec.Type, clean, mostByLuck)
}

// forms returns every combination of an action's choices and booleans, with its
// other arguments blank, as in its example, and as in a winning run.
func (c *checker) forms(spec *ride.ActionSpec) []ride.Action {
	bases := []arguments{blankArguments(spec), c.argumentsOf(spec.Example)}
	if i := slices.IndexFunc(c.wins, func(win run) bool { return win.last().Type() == spec.Type }); i >= 0 {
		bases = append(bases, c.argumentsOf(c.wins[i].last().JSON()))
	}
	var forms []ride.Action
	for _, base := range bases {
		combinations := []arguments{base}
		for _, name := range spec.Arguments.PropertyOrder {
			var grown []arguments
			for _, value := range alternatives(spec.Arguments.Properties[name]) {
				for _, combination := range combinations {
					grown = append(grown, combination.with(name, value))
				}
			}
			if grown != nil {
				combinations = first(grown, mostForms)
			}
		}
		for _, combination := range combinations {
			if form, ok := c.action(spec, combination); ok && !slices.ContainsFunc(forms, form.Equal) {
				forms = append(forms, form)
			}
		}
	}
	return first(forms, mostForms)
}

// gradesReport changes each claim of the report in winning runs. A claim that
// can always be changed freely is one that nothing holds against the state.
func (c *checker) gradesReport() Finding {
	if len(c.wins) == 0 {
		return skip(noWins)
	}
	spec := c.closing()
	wins := first(slices.DeleteFunc(slices.Clone(c.wins), func(win run) bool { return win.last().Type() != spec.Type }), c.sizes.Tampered)
	var claims []string
	for _, name := range spec.Arguments.PropertyOrder {
		lies := slices.Concat(each(c, len(wins), func(i int) []run { return c.misreport(wins[i], spec, name) })...)
		if len(lies) == 0 {
			continue
		}
		if !slices.ContainsFunc(lies, func(lie run) bool { return !lie.clean() || !lie.perfect() }) {
			return fail("%s scores a clean 100 whatever its %q says, in %d runs; grade it against the state", spec.Type, name, len(lies)).
				shownBy(slices.MinFunc(lies, byLength))
		}
		claims = append(claims, name)
	}
	if claims == nil {
		return skip(spec.Type + " ends the ride and makes no typed claim")
	}
	return pass("a wrong %s in %s costs points, in %d winning runs", list(claims), spec.Type, len(wins))
}

func (c *checker) misreport(win run, spec *ride.ActionSpec, name string) []run {
	truth := c.argumentsOf(win.last().JSON())
	var lies []run
	for _, value := range otherClaims(spec.Arguments.Properties[name], truth[name]) {
		if lie, ok := c.action(spec, truth.with(name, value)); ok && !lie.Equal(win.last()) {
			lies = append(lies, c.replay(win.seed, append(slices.Clone(win.actions[:len(win.actions)-1]), lie)))
		}
	}
	return lies
}
