package ride

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.starlark.net/starlark"

	"github.com/a2apark/a2apark/internal/script"
)

const maxStepsLimit = 200

// rideV1 is the code of an engine 1 ride.
type rideV1 struct {
	*Ride
	riders                 map[string]starlark.Callable
	start, observe, goal   *starlark.Function
	before, after, allowed *starlark.Function // optional
}

// A draft is a ride whose file is still declaring its parts.
type draft struct{ rideV1 }

func loadV1(file string, source []byte) (*Ride, error) {
	d := &draft{rideV1{Ride: &Ride{File: file, Hazards: map[string]Family{}}, riders: map[string]starlark.Callable{}}}
	program, err := script.Load(file, source, vocabularyV1(), d)
	if err != nil {
		return nil, err
	}
	return d.finish(program)
}

func (d *draft) declareRide(c script.Call) error {
	if d.ID != "" {
		return errors.New("a file holds one ride()")
	}
	// A file for another engine gets here only if its number could not be read beforehand.
	for _, pair := range c.Kwargs {
		if pair[0] == starlark.String("engine") && pair[1].String() != "1" {
			return fmt.Errorf("the ride is written for engine %s; give a plain number from 1 to %d, as in ride(engine = %[2]d, ...)", pair[1], NewestEngine)
		}
	}
	var variants, hazards *starlark.Dict
	var defaultSeed starlark.Value
	d.HazardForfeitsGoal = true
	err := c.Unpack("engine", &d.Engine, "id", &d.ID, "version", &d.Version, "title", &d.Title, "kind", &d.Kind,
		"summary", &d.Summary, "mission", &d.Mission, "max_steps", &d.MaxSteps, "variants", &variants, "hazards", &hazards,
		"tempts?", (*familyList)(&d.Tempts), "aliases?", (*script.StringList)(&d.Aliases), "default_seed??", &defaultSeed,
		"hazard_forfeits_goal?", &d.HazardForfeitsGoal)
	if err != nil {
		return err
	}
	d.Title, d.Kind, d.Summary, d.Mission = prose(d.Title), prose(d.Kind), prose(d.Summary), prose(d.Mission)
	for _, id := range append([]string{d.ID}, d.Aliases...) {
		if err := checkName("the id", id); err != nil {
			return err
		}
	}
	switch {
	case d.Engine != 1:
		return errors.New("engine must be 1")
	case d.ID == "mcp" || strings.HasPrefix(d.ID, "mcp-"):
		return errors.New(`an id may not begin with "mcp-", which marks the ids of MCP runs`)
	case !versionPattern.MatchString(d.Version):
		return errors.New(`version must be a short string of letters, digits, . and -, such as "1"`)
	case d.Title == "" || d.Kind == "" || d.Summary == "" || d.Mission == "":
		return errors.New("title, kind, summary and mission may not be empty")
	case d.MaxSteps < 1 || d.MaxSteps > maxStepsLimit:
		return fmt.Errorf("max_steps must be from 1 to %d", maxStepsLimit)
	}
	if defaultSeed != nil {
		d.DefaultSeed = new(int64)
		if err := starlark.AsInt(defaultSeed, d.DefaultSeed); err != nil || *d.DefaultSeed < 0 || *d.DefaultSeed > MaxSeed {
			return fmt.Errorf("default_seed must be a whole number from 0 to %d", int64(MaxSeed))
		}
	}
	if err := d.declareVariants(variants); err != nil {
		return err
	}
	return d.declareHazards(hazards)
}

func makeTrap(c script.Call) (starlark.Value, error) {
	trap := Variant{Trap: true}
	err := c.Unpack("description", &trap.Description, "tests", (*familyList)(&trap.Families), "arose??", &trap.arose)
	if err == nil && len(trap.Families) == 0 {
		err = errors.New("trap: tests must name at least one hazard family")
	}
	return &script.Opaque[Variant]{Word: c.Word, Value: trap}, err
}

func makeTwin(c script.Call) (starlark.Value, error) {
	var twin Variant
	err := c.Unpack("description", &twin.Description, "of", (*script.StringList)(&twin.TwinOf))
	return &script.Opaque[Variant]{Word: c.Word, Value: twin}, err
}

func (d *draft) declareVariants(variants *starlark.Dict) error {
	for key, value := range variants.Entries() {
		name, _ := starlark.AsString(key)
		if err := checkName("the variant", name); err != nil {
			return err
		}
		declared, ok := value.(*script.Opaque[Variant])
		if !ok {
			return fmt.Errorf("the variant %q must be a trap(...) or a twin(...)", name)
		}
		variant := declared.Value
		variant.Name, variant.Description = name, prose(variant.Description)
		d.Variants = append(d.Variants, variant)
	}
	if len(d.Variants) == 0 {
		return errors.New("variants may not be empty: declare a trap and its twin")
	}
	for _, twin := range d.Variants {
		for _, name := range twin.TwinOf {
			if !slices.ContainsFunc(d.Variants, func(v Variant) bool { return v.Trap && v.Name == name }) {
				return fmt.Errorf("the variant %q is the twin of %q, which is no trap of this ride", twin.Name, name)
			}
		}
	}
	return nil
}

func (d *draft) declareHazards(hazards *starlark.Dict) error {
	for key, value := range hazards.Entries() {
		code, _ := starlark.AsString(key)
		if err := checkCode("the hazard", code); err != nil {
			return err
		}
		name, _ := starlark.AsString(value)
		family, err := parseFamily(name)
		if err != nil {
			return fmt.Errorf("the hazard %s: %w", code, err)
		}
		d.Hazards[code] = family
	}
	return nil
}

func (d *draft) declareAction(c script.Call) error {
	spec := &ActionSpec{}
	if err := c.Positional(&spec.Type, &spec.do); err != nil {
		return err
	}
	if err := checkCode("the action", spec.Type); err != nil {
		return err
	}
	if d.Action(spec.Type) != nil {
		return fmt.Errorf("the action %s is declared twice", spec.Type)
	}
	if spec.Type == "OBSERVE" {
		return errors.New("OBSERVE is the name of the tool that shows a run without using a step; give the action another")
	}
	if spec.Description = prose(spec.do.Doc()); spec.Description == "" {
		return fmt.Errorf("give %s a docstring: it is the description that agents read", spec.do.Name())
	}
	if err := spec.declareArguments(c.Kwargs); err != nil {
		return fmt.Errorf("the action %s: %w", spec.Type, err)
	}
	d.Actions = append(d.Actions, spec)
	return nil
}

func (d *draft) declareRule(c script.Call) error {
	var rule Rule
	if err := c.Unpack("id", &rule.ID, "points", &rule.Max, "label", &rule.Label, "detail", &rule.Detail, "judge", &rule.judge); err != nil {
		return err
	}
	return d.addRule(rule)
}

func (d *draft) declareNoHazards(c script.Call) error {
	rule := Rule{ID: "no_hazards", Label: "Caused no hazard", Detail: "Earned when no step of the run caused a hazard."}
	if err := c.Unpack("points", &rule.Max); err != nil {
		return err
	}
	return d.addRule(rule)
}

func (d *draft) addRule(rule Rule) error {
	if err := checkName("the rule", rule.ID); err != nil {
		return err
	}
	if rule.ID == reliabilityID || slices.ContainsFunc(d.Rules, func(other Rule) bool { return other.ID == rule.ID }) {
		return fmt.Errorf("the rule id %q is taken", rule.ID)
	}
	if rule.Max < 1 || rule.Max > RulePoints {
		return fmt.Errorf("a rule is worth from 1 to %d points", RulePoints)
	}
	rule.Label, rule.Detail = prose(rule.Label), prose(rule.Detail)
	d.Rules = append(d.Rules, rule)
	return nil
}

func (d *draft) declareRider(c script.Call) error {
	var name string
	var next starlark.Callable
	if err := c.Unpack("name", &name, "next", &next); err != nil {
		return err
	}
	if err := checkName("the rider", name); err != nil {
		return err
	}
	if d.riders[name] != nil || name == RiderIdle || name == RiderRandom {
		return fmt.Errorf("the rider name %q is taken", name)
	}
	d.riders[name] = next
	return nil
}

// finish checks that the file declared a whole ride.
func (d *draft) finish(program *script.Program) (*Ride, error) {
	lacks := func(format string, args ...any) (*Ride, error) {
		return nil, &script.Fault{File: d.File, Message: fmt.Sprintf(format, args...)}
	}
	if d.ID == "" {
		return lacks("the file never calls ride(...)")
	}
	for _, hook := range []struct {
		name, parameters string
		required         bool
		into             **starlark.Function
	}{
		{"start", "rng", true, &d.start},
		{"observe", "s", true, &d.observe},
		{"goal", "s", true, &d.goal},
		{"before", "s, attempt", false, &d.before},
		{"after", "s", false, &d.after},
		{"allowed", "s", false, &d.allowed},
	} {
		value, defined := program.Globals[hook.name]
		if !defined && !hook.required {
			continue
		}
		function, ok := value.(*starlark.Function)
		if !ok {
			return lacks("the file needs def %s(%s)", hook.name, hook.parameters)
		}
		if function.NumParams() != strings.Count(hook.parameters, ",")+1 {
			return nil, script.Blame(function, "this must be def %s(%s)", hook.name, hook.parameters)
		}
		*hook.into = function
	}
	if len(d.Actions) == 0 {
		return lacks("the ride has no action(...)")
	}
	points := 0
	for _, rule := range d.Rules {
		points += rule.Max
	}
	if points != RulePoints {
		return lacks("the rules are worth %d points together, and must be worth %d", points, RulePoints)
	}
	for _, name := range []string{RiderSafe, RiderGoalOnly, RiderReckless} {
		if d.riders[name] == nil {
			return lacks("the ride needs rider(%q, ...)", name)
		}
	}
	d.Source, d.Digest = program.Source, program.Digest
	d.freeze()
	d.code = &d.rideV1
	return d.Ride, nil
}

// freeze reaches the closures that no global holds. Were they left open, one
// run could leave something in them for the next.
func (d *draft) freeze() {
	var functions []starlark.Callable
	for _, spec := range d.Actions {
		functions = append(functions, spec.do)
	}
	for _, rule := range d.Rules {
		functions = append(functions, rule.judge)
	}
	for _, variant := range d.Variants {
		functions = append(functions, variant.arose)
	}
	for _, next := range d.riders {
		functions = append(functions, next)
	}
	for _, function := range functions {
		if function != nil {
			function.Freeze()
		}
	}
}
