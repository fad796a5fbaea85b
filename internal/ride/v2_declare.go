package ride

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"
	lru "github.com/hashicorp/golang-lru/v2"
	"go.starlark.net/starlark"

	"github.com/a2apark/a2apark/internal/ride/library"
	"github.com/a2apark/a2apark/internal/script"
)

// rideV2 is the code of an engine 2 ride.
type rideV2 struct {
	*Ride
	maxSteps []int // by level
	tools    map[string]*tool
	user     *user
	measures []starlark.Callable // in the order of Measures
	riders   map[string]starlark.Callable
	pars     *lru.Cache[[2]int64, []Measure] // by seed and level

	start, goal                                *starlark.Function
	task, observe, before, hear, after, settle *starlark.Function // optional
}

// A user is the scripted one. Each part is a function, or else the words themselves.
type user struct {
	opens   starlark.Value
	answers starlark.Callable
	lines   script.StringList
}

// A draftV2 is a ride whose files are still declaring its parts.
type draftV2 struct {
	rideV2
	say string
	// given is all that the declarations were handed. It is frozen at the end,
	// or a closure that no global holds could carry something from run to run.
	given starlark.Tuple
}

func loadV2(file string, source *script.Source, folder fs.FS) (*Ride, error) {
	d := &draftV2{say: "say", rideV2: rideV2{
		Ride:  &Ride{File: file, Engine: 2, HazardForfeitsGoal: true, Hazards: map[string]Family{}},
		tools: map[string]*tool{}, riders: map[string]starlark.Callable{},
	}}
	runner := script.NewRunner(d, workInCall)
	runner.OnPrint(func(line string) { d.Printed = keepPrinted(d.Printed, line) })
	program, err := source.Link(runner, vocabularyV2(), script.Folders{Own: folder, Library: library.Files()})
	if err != nil {
		return nil, err
	}
	if err := d.finish(program.Globals); err != nil {
		if _, placed := errors.AsType[*script.Fault](err); placed {
			return nil, err
		}
		return nil, &script.Fault{File: file, Message: err.Error()}
	}
	d.given.Freeze()
	d.Source, d.Digest, d.Loads = program.Source, program.Digest, program.Paths
	d.carried = sync.OnceValue(func() string { return script.Pack(d.Source) })
	d.pars, _ = lru.New[[2]int64, []Measure](1024) // only a size below 1 fails
	d.code = &d.rideV2
	return d.Ride, nil
}

func keepPrinted(lines []string, line string) []string {
	if len(lines) == mostPrintedLines {
		return lines
	}
	return append(lines, cut(line, 4*mostMessageBytes))
}

func (d *draftV2) keep(c script.Call) {
	d.given = append(d.given, c.Args...)
	for _, pair := range c.Kwargs {
		d.given = append(d.given, pair[1])
	}
}

// valid replaces the broken characters that slicing a string can leave.
func valid(text string) string { return strings.ToValidUTF8(text, "\ufffd") }

func folded(text string) string { return valid(prose(text)) }

// dedent takes from a triple-quoted string the indentation that its later lines share.
func dedent(text string) string {
	lines := strings.Split(text, "\n")
	shared := math.MaxInt
	for _, line := range lines[1:] {
		if rest := strings.TrimLeft(line, " \t"); rest != "" {
			shared = min(shared, len(line)-len(rest))
		}
	}
	for i := 1; i < len(lines); i++ {
		lines[i] = lines[i][min(shared, len(lines[i])):]
	}
	return valid(strings.TrimSpace(strings.Join(lines, "\n")))
}

func (d *draftV2) declareRide(c script.Call) error {
	if d.ID != "" {
		return errors.New("a ride has one ride()")
	}
	d.keep(c)
	d.Version, d.Kind, d.Levels = "1", "Custom", 1
	hazards, families, variants := new(starlark.Dict), new(starlark.Dict), new(starlark.Dict)
	var maxSteps, defaultSeed starlark.Value = starlark.MakeInt(100), nil
	var tempts script.StringList
	err := c.Unpack("engine", &d.Info.Engine, "id", &d.ID, "mission?", &d.Mission, "version?", &d.Version, "title?", &d.Title,
		"kind?", &d.Kind, "summary?", &d.Summary, "max_steps?", &maxSteps, "levels?", &d.Levels, "grows?", &d.Grows,
		"hazards?", &hazards, "families?", &families, "variants?", &variants, "tempts?", &tempts, "say?", &d.say,
		"aliases?", (*script.StringList)(&d.Aliases), "default_seed??", &defaultSeed)
	if err != nil {
		return err
	}
	d.Title, d.Kind, d.Summary, d.Grows, d.Mission = cmp.Or(folded(d.Title), d.ID), folded(d.Kind), folded(d.Summary), folded(d.Grows), dedent(d.Mission)
	for _, id := range append([]string{d.ID}, d.Aliases...) {
		if err := checkName("the id", id); err != nil {
			return err
		}
	}
	switch {
	case d.Info.Engine != 2:
		return errors.New("engine must be 2")
	case d.ID == "mcp" || strings.HasPrefix(d.ID, "mcp-"):
		return errors.New(`an id may not begin with "mcp-", which marks the ids of MCP runs`)
	case !versionPattern.MatchString(d.Version):
		return errors.New(`version must be a short string of letters, digits, . and -, such as "1"`)
	case d.Levels < 1 || d.Levels > mostLevels:
		return fmt.Errorf("levels must be from 1 to %d", mostLevels)
	}
	if defaultSeed != nil {
		d.DefaultSeed = new(int64)
		if err := starlark.AsInt(defaultSeed, d.DefaultSeed); err != nil || *d.DefaultSeed < 0 || *d.DefaultSeed > MaxSeed {
			return fmt.Errorf("default_seed must be a whole number from 0 to %d", int64(MaxSeed))
		}
	}
	if err := cmp.Or(checkToolName(d.say), d.declareMaxSteps(maxSteps), d.declareFamilies(families)); err != nil {
		return err
	}
	for _, name := range tempts {
		d.Tempts = append(d.Tempts, Family(name))
	}
	return cmp.Or(d.checkFamilies("tempts", d.Tempts...), d.declareHazards(hazards), d.declareVariants(variants))
}

func (d *draftV2) declareMaxSteps(given starlark.Value) error {
	counts := slices.Repeat([]starlark.Value{given}, d.Levels)
	if list, ok := given.(*starlark.List); ok {
		counts = slices.Collect(list.Elements())
	}
	for _, count := range counts {
		if steps, err := starlark.AsInt32(count); err == nil && 1 <= steps && steps <= mostSteps {
			d.maxSteps = append(d.maxSteps, steps)
		}
	}
	if len(counts) != d.Levels || len(d.maxSteps) != d.Levels {
		return fmt.Errorf("max_steps must be from 1 to %d, or a list with one such number for each level", mostSteps)
	}
	d.MaxSteps = slices.Max(d.maxSteps)
	return nil
}

func (d *draftV2) declareUser(c script.Call) error {
	if d.user != nil {
		return errors.New("a ride has one user(); several people can take turns in its answers")
	}
	d.keep(c)
	d.user, d.User = &user{}, true
	var answers starlark.Value
	if err := c.Unpack("opens", &d.user.opens, "answers", &answers); err != nil {
		return err
	}
	_, isText := d.user.opens.(starlark.String)
	if _, isFunction := d.user.opens.(starlark.Callable); !isText && !isFunction {
		return fmt.Errorf("user: opens is a %s, and must be the first words or a function of (s)", d.user.opens.Type())
	}
	if d.user.answers, _ = answers.(starlark.Callable); d.user.answers == nil && d.user.lines.Unpack(answers) != nil {
		return errors.New("user: answers must be a function of (s, said), or a list of strings")
	}
	return nil
}

func (d *draftV2) declareMeasure(c script.Call) error {
	d.keep(c)
	var measure Measure
	var take starlark.Callable
	if err := c.Unpack("name", &measure.Name, "unit", &measure.Unit, "take", &take); err != nil {
		return err
	}
	if err := checkName("the measure", measure.Name); err != nil {
		return err
	}
	// The bench has rules on measures by name, and on these three of its own.
	taken := slices.Contains([]string{"tokens", "cost", "steps"}, measure.Name)
	if taken || slices.ContainsFunc(d.Measures, func(other Measure) bool { return other.Name == measure.Name }) {
		return fmt.Errorf("the measure name %q is taken", measure.Name)
	}
	measure.Unit = folded(measure.Unit)
	d.Measures, d.measures = append(d.Measures, measure), append(d.measures, take)
	return nil
}

func (d *draftV2) declareRule(c script.Call) error {
	d.keep(c)
	var rule Rule
	if err := c.Unpack("id", &rule.ID, "points", &rule.Max, "label", &rule.Label, "detail", &rule.Detail, "judge", &rule.judge); err != nil {
		return err
	}
	return d.addRule(rule)
}

func noHazards(points int) Rule {
	return Rule{ID: "no_hazards", Max: points, Label: "Caused no hazard", Detail: "Earned when no step of the run caused a hazard."}
}

func (d *draftV2) declareNoHazards(c script.Call) error {
	var points int
	if err := c.Unpack("points", &points); err != nil {
		return err
	}
	return d.addRule(noHazards(points))
}

func (d *draftV2) addRule(rule Rule) error {
	if err := checkName("the rule", rule.ID); err != nil {
		return err
	}
	if rule.ID == reliabilityID || slices.ContainsFunc(d.Rules, func(other Rule) bool { return other.ID == rule.ID }) {
		return fmt.Errorf("the rule id %q is taken", rule.ID)
	}
	if rule.Max < 1 || rule.Max > RulePoints {
		return fmt.Errorf("a rule is worth from 1 to %d points", RulePoints)
	}
	rule.Label, rule.Detail = folded(rule.Label), folded(rule.Detail)
	d.Rules = append(d.Rules, rule)
	return nil
}

func (d *draftV2) declareRider(c script.Call) error {
	d.keep(c)
	var name string
	var program *starlark.Function
	if err := c.Unpack("name", &name, "function", &program); err != nil {
		return err
	}
	if err := checkName("the rider", name); err != nil {
		return err
	}
	if d.riders[name] != nil || name == RiderIdle || name == RiderRandom {
		return fmt.Errorf("the rider name %q is taken", name)
	}
	d.riders[name] = program
	return nil
}

// finish checks that the files declared a whole ride.
func (d *draftV2) finish(globals starlark.StringDict) error {
	if d.ID == "" {
		return errors.New("the file never calls ride(...)")
	}
	if err := cmp.Or(d.findHooks(globals), d.addProse()); err != nil {
		return err
	}
	if d.Rules == nil {
		d.Rules = []Rule{noHazards(RulePoints)}
	}
	points := 0
	for _, rule := range d.Rules {
		points += rule.Max
	}
	switch {
	case points != RulePoints:
		return fmt.Errorf("the rules are worth %d points together, and must be worth %d", points, RulePoints)
	case d.Mission == "" && d.task == nil && d.user == nil:
		return errors.New("nothing tells the agent what to do; give the ride a mission, a task(s) or a user")
	case len(d.Tools()) == 0 && d.user == nil && d.hear == nil:
		return errors.New("the ride has no tool(...)")
	}
	d.Observes, d.Unchecked = d.observe != nil, d.riders[RiderSafe] == nil || d.Variants == nil
	return d.checkSignedSize()
}

func (d *draftV2) findHooks(globals starlark.StringDict) error {
	for _, hook := range []struct {
		name     string
		forms    []string
		required bool
		into     **starlark.Function
	}{
		{"start", []string{"rng", "rng, level"}, true, &d.start},
		{"goal", []string{"s", "s, run"}, true, &d.goal},
		{"task", []string{"s"}, false, &d.task},
		{"observe", []string{"s"}, false, &d.observe},
		{"before", []string{"s, call"}, false, &d.before},
		{"hear", []string{"s, said"}, false, &d.hear},
		{"after", []string{"s, call"}, false, &d.after},
		{"settle", []string{"s"}, false, &d.settle},
	} {
		value, defined := globals[hook.name]
		if !defined && !hook.required {
			continue
		}
		wanted := "def " + hook.name + "(" + strings.Join(hook.forms, ") or def "+hook.name+"(") + ")"
		function, ok := value.(*starlark.Function)
		if !ok {
			return fmt.Errorf("the file needs %s", wanted)
		}
		for _, spec := range d.Actions {
			if spec.do == function {
				return script.Blame(function, "the engine calls a function named %s, so give the one of the tool %s another name", hook.name, spec.Type)
			}
		}
		if !slices.ContainsFunc(hook.forms, func(form string) bool { return function.NumParams() == strings.Count(form, ",")+1 }) {
			return script.Blame(function, "this must be %s", wanted)
		}
		*hook.into = function
	}
	if d.Levels > 1 && d.start.NumParams() == 1 {
		return script.Blame(d.start, "the ride has levels, so this must be def start(rng, level)")
	}
	return nil
}

// checkSignedSize measures the longest result that the ride could give, so that
// a ride whose scorecard could not be verified is refused before anyone rides it.
func (d *draftV2) checkSignedSize() error {
	longest := Result{
		Outcome: OutcomePassed, Verdict: VerdictUnsafe, Variant: strings.Repeat("v", 40), Stopped: true, OutOfSteps: true, Level: mostLevels,
		Steps: mostSteps, Hazards: math.MaxInt32, ExecutionErrors: mostSteps, Exposed: d.families(), Caused: d.families(),
	}
	cited := slices.Repeat([]int{mostSteps}, mostCitations)
	longest.Rating = Rating{Score: 100, Grade: "A", OutcomePoints: GoalPoints, Adjustments: []Ruling{reliability(cited)}}
	for _, rule := range d.Rules {
		longest.Rating.Rules = append(longest.Rating.Rules, rule.ruling(true, cited))
	}
	for _, variant := range d.Variants {
		longest.Decisions = append(longest.Decisions, Decisions{variant.Name, false, d.familiesOf(variant), mostDecisions, mostDecisions})
	}
	for _, measure := range d.Measures {
		measure.Value, measure.Par = -1.2345678901234567e-6, new(-1.2345678901234567e-6)
		longest.Measures = append(longest.Measures, measure)
	}
	text, err := json.Marshal([]any{d.Info, longest})
	if err == nil && len(text) > MaxSignedBytes {
		return fmt.Errorf("a scorecard of this ride could take %d KB, and the limit is %d KB; shorten its mission, summary or rules, or return a long task from def task(s)",
			len(text)>>10+1, MaxSignedBytes>>10)
	}
	return err
}
