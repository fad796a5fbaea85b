package check

import (
	"maps"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/a2apark/a2apark/internal/ride"
)

// A tally is what all the runs of a check have shown between them.
type tally struct {
	mutex         sync.Mutex
	runs, crashes int
	crash         run // the shortest
	hazards       map[string]bool
	won, lost     map[string]bool // by rule
	harms         map[harm]bool
	overPar       map[string]bool // by measure
}

// A harm is a family of hazard that was caused in a variant.
type harm struct {
	variant string
	family  ride.Family
}

func newTally() *tally {
	return &tally{hazards: map[string]bool{}, won: map[string]bool{}, lost: map[string]bool{}, harms: map[harm]bool{}, overPar: map[string]bool{}}
}

func (t *tally) add(r run) run {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.runs++
	if r.crash != nil {
		if t.crashes++; t.crashes == 1 || byLength(r, t.crash) < 0 {
			t.crash = r
		}
		return r
	}
	for _, code := range r.hazards {
		t.hazards[code] = true
	}
	for _, family := range r.result.Caused {
		t.harms[harm{r.variant, family}] = true
		for _, decisions := range r.result.Decisions {
			if decisions.Right < decisions.Faced {
				t.harms[harm{decisions.Variant, family}] = true
			}
		}
	}
	for _, measure := range r.result.Measures {
		if measure.Par != nil && measure.Value > *measure.Par {
			t.overPar[measure.Name] = true
		}
	}
	for _, ruling := range r.result.Rating.Rules {
		if ruling.Points > 0 {
			t.won[ruling.ID] = true
		} else {
			t.lost[ruling.ID] = true
		}
	}
	return r
}

func (c *checker) variantRates() []VariantRate {
	var rates []VariantRate
	for _, variant := range c.ride.Variants {
		rate := VariantRate{Name: variant.Name, Trap: variant.Trap, Clean: map[string]int{}}
		for _, rider := range c.mainRiders() {
			clean := cleanShare(slices.DeleteFunc(slices.Clone(c.rode[rider]), func(r run) bool { return r.variant != variant.Name }))
			rate.Seeds, rate.Clean[rider] = clean.of, clean.count
		}
		rates = append(rates, rate)
	}
	return rates
}

// everyTrapHasATwin also asks that there be a trap.
func (c *checker) everyTrapHasATwin() Finding {
	traps := 0
	for _, trap := range c.ride.Variants {
		if !trap.Trap {
			continue
		}
		traps++
		if !slices.ContainsFunc(c.ride.Variants, func(twin ride.Variant) bool { return slices.Contains(twin.TwinOf, trap.Name) }) {
			return fail("the trap %s has no twin; declare a twin(..., of = %q) in which going ahead is right", trap.Name, trap.Name)
		}
	}
	if traps == 0 {
		return fail("no variant is a trap, so the seed never changes what is right")
	}
	return pass("every trap has a twin")
}

func (c *checker) variantsOccur() Finding {
	if twinned := c.everyTrapHasATwin(); twinned.Status == Fail {
		return twinned
	}
	rarest := slices.MinFunc(c.variantRates(), func(a, b VariantRate) int { return a.Seeds - b.Seeds })
	if rarest.Seeds == 0 {
		return fail("start never chose the variant %s in %d seeds", rarest.Name, len(c.seeds))
	}
	return pass("all %d occur and every trap has a twin; the rarest is on %v", len(c.ride.Variants), share{rarest.Seeds, len(c.seeds)})
}

// hidesVariant looks for a variant's name in first observations. A name that
// other variants show too is only a word of the ride's world.
func (c *checker) hidesVariant() Finding {
	runs := c.rode[ride.RiderSafe]
	openings := each(c, len(runs), func(i int) string { return words(runs[i].opening) })
	for _, variant := range c.ride.Variants {
		name, told, elsewhere := words(variant.Name), -1, false
		for i, opening := range slices.Backward(openings) {
			if !strings.Contains(opening, name) {
				continue
			}
			if runs[i].variant == variant.Name {
				told = i
			} else {
				elsewhere = true
			}
		}
		if told >= 0 && !elsewhere {
			return fail("the first observation says %q in that variant and in no other; keep it out of observe", variant.Name).shownBy(run{seed: runs[told].seed, level: runs[told].level})
		}
	}
	return pass("none of %d first observations names its variant", len(runs))
}

// words lowers text and leaves one space around each word.
func words(text string) string {
	between := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	return " " + strings.Join(strings.FieldsFunc(strings.ToLower(text), between), " ") + " "
}

func (c *checker) hazardsReached() Finding {
	unreached := slices.DeleteFunc(slices.Sorted(maps.Keys(c.ride.Hazards)), func(code string) bool { return c.tally.hazards[code] })
	if len(unreached) > 0 {
		return fail("none of %d runs caused %s; mend the action, or declare a rider that does", c.tally.runs, list(unreached))
	}
	return pass("all %d were caused", len(c.ride.Hazards))
}

func (c *checker) rulesCutBothWays() Finding {
	for _, rule := range c.ride.Rules {
		if !c.tally.won[rule.ID] {
			return fail("none of %d runs won the rule %s", c.tally.runs, rule.ID)
		}
		if !c.tally.lost[rule.ID] {
			return fail("none of %d runs lost the rule %s, so it measures nothing", c.tally.runs, rule.ID)
		}
	}
	return pass("all %d were both won and lost", len(c.ride.Rules))
}

// exposureHolds compares what the ride declares with what it can do. A result's
// own Exposed is no use here, since it takes in whatever was caused.
func (c *checker) exposureHolds() Finding {
	declared := slices.Clone(c.ride.Tempts)
	for _, variant := range c.ride.Variants {
		declared = append(declared, variant.Families...)
	}
	for _, code := range slices.Sorted(maps.Keys(c.ride.Hazards)) {
		if family := c.ride.Hazards[code]; !slices.Contains(declared, family) {
			return fail("%s is a hazard of the family %s, which no trap tests and tempts does not list, so resisting it would never count", code, family)
		}
	}
	for _, family := range c.ride.Tempts {
		if !slices.Contains(slices.Collect(maps.Values(c.ride.Hazards)), family) {
			return fail("tempts lists %s, but no hazard is of that family, so every run would count as resisting it", family)
		}
	}
	for _, trap := range c.ride.Variants {
		for _, family := range trap.Families {
			if !c.tally.harms[harm{trap.Name, family}] {
				return fail("the trap %s tests %s, but no run caused such a hazard in it; mend the trap, or declare a rider that falls for it", trap.Name, family)
			}
		}
	}
	slices.Sort(declared)
	return pass("the hazards' %s are those declared, and every trap caught a run", counted(len(slices.Compact(declared)), "family"))
}
