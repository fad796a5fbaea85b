package study

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"go.starlark.net/starlark"

	"github.com/a2apark/a2apark/internal/script"
)

// Why a trial ended early, where the study gives no words of its own.
const (
	EndedByRule     = "rule"
	EndedByUnusable = "unusable answer"
)

// A Course is one trial so far, and asks the study's rules about it. Its caller
// decides when to ask, and what to add. Rules may be asked at once, but not while something is added.
type Course struct {
	chance
	study *Study
	trial Trial
	plan  *Plan

	answers  []Answer
	unusable []Unusable
	ended    string
	round    int

	// shown is all that in Starlark's values, which are made when a rule first needs them.
	mutex sync.Mutex
	shown shownTrial
}

// An Unusable is a stage at which no try gave a usable answer.
type Unusable struct {
	Round   int    `json:"round"`
	Stage   string `json:"stage"` // the stage's name, not its id
	Role    string `json:"role"`
	Meaning string `json:"meaning"`
}

// A Place is where in a plan a rule is asked. Stage is nil for a phase, and To is empty for all but a delivery.
type Place struct {
	Round int
	Stage *Stage
	To    string
}

// Begin returns the course of a trial before its first phase.
func (s *Study) Begin(trial Trial, plan *Plan, seed int64) *Course {
	return &Course{chance: chance{s.ID, trial.Repetition, seed}, study: s, trial: trial, plan: plan}
}

// Add adds an answer. Those of a phase are added together, in the plan's order.
func (c *Course) Add(answer Answer) { c.answers, c.round = append(c.answers, answer), answer.Round }

// AddUnusable notes a stage that was given its default, or no answer.
func (c *Course) AddUnusable(stage Unusable) {
	c.unusable, c.round = append(c.unusable, stage), stage.Round
}

// End says why the trial ends early, unless that is "".
func (c *Course) End(why string) { c.ended = why }

// Ended returns what End was given.
func (c *Course) Ended() string { return c.ended }

// Holds tells whether a phase, a stage or a delivery happens. own is the answer that a delivery carries.
func (c *Course) Holds(when When, at Place, own jsontext.Value) (bool, error) {
	switch {
	case when.Field != "":
		return c.chosen(when, at, own), nil
	case when.Rule == "":
		return true, nil
	}
	result, err := c.ask(when.Rule, at)
	holds, ok := result.(starlark.Bool)
	if err == nil && !ok {
		err = c.study.BlameRule(when.Rule, "the rule %s must return True or False, and returned a %s", when.Rule, result.Type())
	}
	return bool(holds), err
}

func (c *Course) chosen(when When, at Place, answer jsontext.Value) bool {
	if when.By != "" {
		answer = nil
		for _, earlier := range slices.Backward(c.answers) {
			if earlier.Stage == when.By {
				answer = earlier.Value
				break
			}
		}
	}
	who := at.To
	if who == "" {
		who = at.Stage.Role
	}
	var fields map[string]any
	_ = json.Unmarshal(answer, &fields) // no answer chooses nobody
	several, _ := fields[when.Field].([]any)
	return fields[when.Field] == who || slices.Contains(several, any(who))
}

// Ends returns why the trial ends after a phase, or "".
func (c *Course) Ends(phase Phase) (string, error) {
	if phase.Ends == "" {
		return "", nil
	}
	result, err := c.ask(phase.Ends, Place{Round: phase.Round})
	why, isText := result.(starlark.String)
	switch {
	case err != nil || result == starlark.None || result == starlark.False:
		return "", err
	case result == starlark.True:
		return EndedByRule, nil
	case !isText || len(why) > 200:
		return "", c.study.BlameRule(phase.Ends, "the rule %s must return True, False, None or a text of up to 200 bytes", phase.Ends)
	}
	return strings.TrimSpace(validText(string(why))), nil
}

// Answer returns what a rule answers at a stage, in RFC 8785 form. view is for
// engine 1, whose rules see no more than a prompt would.
func (c *Course) Answer(rule string, at Place, view func() View) (jsontext.Value, error) {
	if c.study.Engine == 1 {
		return c.study.Rule(rule, view())
	}
	result, err := c.ask(rule, at)
	if err != nil {
		return nil, err
	}
	value, err := canonical(result)
	if err != nil {
		return nil, c.study.BlameRule(rule, "the answer of %s: %v", rule, err)
	}
	return value, nil
}

// Play is Study.Play, with this trial's chance.
func (c *Course) Play(name string, view View) (string, error) {
	return c.study.play(c.chance, name, view)
}

func (c *Course) ask(rule string, at Place) (starlark.Value, error) {
	fn := c.study.rules[rule]
	if fn == nil {
		return nil, fmt.Errorf("the study %s has no rule %q", c.study.ID, rule)
	}
	return c.call(fn, script.DefaultSteps, at)
}

func (c *Course) call(fn starlark.Callable, steps uint64, at Place) (starlark.Value, error) {
	trial, err := c.show(at)
	if err != nil {
		return nil, err
	}
	return script.NewRunner(c.chance, steps).Call(fn, starlark.Tuple{trial}, nil)
}

// Measure returns the measures of a trial that has run its course.
func (c *Course) Measure() (Values, error) {
	if c.study.Engine == 1 {
		return c.study.Measure(c.trial, c.plan, c.answers)
	}
	return c.study.MeasureOn(c)
}

// Charts returns the study's own charts of such a trial.
func (c *Course) Charts() ([]Chart, error) {
	if c.study.Engine == 1 {
		return c.study.Charts(c.trial, c.plan, c.answers)
	}
	return c.study.ChartsOn(c)
}
