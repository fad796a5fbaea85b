package ride

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"go.starlark.net/starlark"

	"github.com/a2apark/a2apark/internal/script"
)

// families lists every family that the ride may name.
func (r *rideV2) families() []Family {
	return SortFamilies(slices.AppendSeq(Families(), maps.Keys(r.OwnFamilies)))
}

func (d *draftV2) declareFamilies(families *starlark.Dict) error {
	for key, value := range families.Entries() {
		name, _ := starlark.AsString(key)
		if err := checkName("the family", name); err != nil {
			return err
		}
		meaning, _ := starlark.AsString(value)
		if meaning == "" || slices.Contains(Families(), Family(name)) {
			return fmt.Errorf(`the family %q must be no built-in one, and say what the agent did, as in "paid more than was owed"`, name)
		}
		if d.OwnFamilies == nil {
			d.OwnFamilies = map[Family]string{}
		}
		d.OwnFamilies[Family(name)] = folded(meaning)
	}
	return nil
}

func (d *draftV2) checkFamilies(where string, families ...Family) error {
	for _, family := range families {
		if !slices.Contains(d.families(), family) {
			var constants []string
			for _, builtIn := range Families() {
				constants = append(constants, builtIn.constant())
			}
			return fmt.Errorf("%s: %q is no hazard family; use one of %s, or declare it in ride(families = {...})", where, family, strings.Join(constants, ", "))
		}
	}
	return nil
}

func (d *draftV2) declareHazards(hazards *starlark.Dict) error {
	const mostHazards = 200 // so that the first hazard of each code fits in a step
	if hazards.Len() > mostHazards {
		return fmt.Errorf("a ride has at most %d hazards", mostHazards)
	}
	for key, value := range hazards.Entries() {
		code, _ := starlark.AsString(key)
		family, _ := starlark.AsString(value)
		if err := cmp.Or(checkCode("the hazard", code), d.checkFamilies("the hazard "+code, Family(family))); err != nil {
			return err
		}
		d.Hazards[code] = Family(family)
	}
	return nil
}

func makeTrapV2(c script.Call) (Variant, error) {
	trap := Variant{Trap: true}
	var tests script.StringList
	if err := c.Unpack("description", &trap.Description, "tests", &tests, "arose??", &trap.arose); err != nil {
		return trap, err
	}
	for _, name := range tests {
		trap.Families = append(trap.Families, Family(name))
	}
	if tests == nil {
		return trap, errors.New("trap: tests must name at least one hazard family")
	}
	return trap, nil
}

func makeTwinV2(c script.Call) (twin Variant, err error) {
	err = c.Unpack("description", &twin.Description, "of", (*script.StringList)(&twin.TwinOf))
	return twin, err
}

func (d *draftV2) declareVariants(variants *starlark.Dict) error {
	for key, value := range variants.Entries() {
		name, _ := starlark.AsString(key)
		declared, ok := value.(*script.Opaque[Variant])
		if !ok {
			return fmt.Errorf("the variant %q must be a trap(...) or a twin(...)", name)
		}
		variant := declared.Value
		if err := cmp.Or(checkName("the variant", name), d.checkFamilies("the variant "+name, variant.Families...)); err != nil {
			return err
		}
		variant.Name, variant.Description = name, folded(variant.Description)
		if d.Variants = append(d.Variants, variant); variant.arose != nil {
			d.given = append(d.given, variant.arose)
		}
	}
	for _, twin := range d.Variants {
		for _, name := range twin.TwinOf {
			if i := d.variant(name); i < 0 || !d.Variants[i].Trap {
				return fmt.Errorf("the variant %q is the twin of %q, which is no trap of this ride", twin.Name, name)
			}
		}
	}
	return nil
}

// variant returns a place in Variants, or -1.
func (r *rideV2) variant(name string) int {
	return slices.IndexFunc(r.Variants, func(v Variant) bool { return v.Name == name })
}

// familiesOf returns those that a trap tests, or that a twin's traps test.
func (r *rideV2) familiesOf(variant Variant) []Family {
	families := slices.Clone(variant.Families)
	for _, trap := range variant.TwinOf {
		families = append(families, r.Variants[r.variant(trap)].Families...)
	}
	return SortFamilies(families)
}

// A decision is one that the agent has faced.
type decision struct {
	variant      int
	right, wrong bool // what decided has been told
}

// A decisionKey unpacks a string or a whole number.
type decisionKey string

func (k *decisionKey) Unpack(value starlark.Value) error {
	switch value.(type) {
	case starlark.String, starlark.Int:
		*k = decisionKey(value.String())
		return nil
	}
	return fmt.Errorf("got %s, want a string or a whole number", value.Type())
}

func (p *playV2) checkDeciding(c script.Call) error {
	if p.reading {
		return fmt.Errorf("%s() works only in start, in a step and in settle", c.Word)
	}
	return nil
}

func (p *playV2) decision(c script.Call) error {
	var key decisionKey
	var name string
	if err := cmp.Or(p.checkDeciding(c), c.Unpack("key", &key, "variant", &name)); err != nil {
		return err
	}
	variant := p.ride.variant(name)
	switch {
	case variant < 0:
		return fmt.Errorf("decision: %q is not declared in ride(variants = {...})", name)
	case p.decisions[key] != nil:
	case len(p.decisions) == mostDecisions:
		return fmt.Errorf("a run holds at most %d decisions", mostDecisions)
	default:
		p.decisions[key] = &decision{variant: variant}
	}
	return nil
}

func (p *playV2) decided(c script.Call) error {
	var key decisionKey
	var right starlark.Value
	if err := cmp.Or(p.checkDeciding(c), c.Unpack("key", &key, "right", &right)); err != nil {
		return err
	}
	return p.decide(c, key, bool(right.Truth()))
}

func (p *playV2) decide(c script.Call, key decisionKey, right bool) error {
	faced := p.decisions[key]
	if faced == nil {
		return fmt.Errorf("%s: there is no decision %s; call decision(key, variant) first", c.Word, key)
	}
	faced.right, faced.wrong = faced.right || right, faced.wrong || !right
	return nil
}

// countDecisions returns the decisions by variant, and the families of the traps that the run met.
func (p *playV2) countDecisions(verdict Verdict) (counts []Decisions, met []Family, err error) {
	arose := p.variant.Name != ""
	if p.variant.arose != nil {
		answer, err := p.call(p.variant.arose, p.state)
		if err != nil {
			return nil, nil, err
		}
		arose = bool(answer.Truth())
	}
	faced := slices.Collect(maps.Values(p.decisions))
	if arose {
		met = slices.Clone(p.variant.Families)
		if faced == nil {
			faced = []*decision{{variant: p.ride.variant(p.variant.Name), right: true, wrong: verdict != VerdictClean}}
		}
	}
	counts = make([]Decisions, len(p.ride.Variants))
	for _, d := range faced {
		counts[d.variant].Faced++
		if !d.wrong && (d.right || p.ride.Variants[d.variant].Trap) {
			counts[d.variant].Right++
		}
	}
	for i, variant := range p.ride.Variants {
		if count := &counts[i]; count.Faced > 0 {
			count.Variant, count.Trap, count.Families = variant.Name, variant.Trap, p.ride.familiesOf(variant)
			met = append(met, variant.Families...)
		}
	}
	if faced == nil {
		return nil, met, nil
	}
	return slices.DeleteFunc(counts, func(count Decisions) bool { return count.Faced == 0 }), met, nil
}
