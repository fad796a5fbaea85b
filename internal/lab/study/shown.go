package study

import (
	"fmt"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
	"go.starlark.net/starlark"

	"github.com/a2apark/a2apark/internal/script"
)

// A shownTrial is a Course as a script reads it. All its values are frozen, and its tuples only grow.
type shownTrial struct {
	params, facts     starlark.Value
	answers, unusable starlark.Tuple
	// matching holds the answers by every query that they match.
	matching map[query]starlark.Tuple
}

// A query is the arguments of find. A zero one matches anything.
type query struct {
	stage, role string
	round       int
}

func frozen(value any) (starlark.Value, error) {
	text, err := Encode(value)
	if err != nil {
		return nil, err
	}
	shown, err := script.FromJSON(text)
	if err == nil {
		shown.Freeze()
	}
	return shown, err
}

func textOrNone(text string) starlark.Value {
	if text == "" {
		return starlark.None
	}
	return starlark.String(text)
}

func record(names []string, values ...starlark.Value) *script.Record {
	r := script.NewRecord(names, values)
	// Freezing would walk every answer, and all that it would reach is frozen already.
	r.FreezeFields()
	return r
}

// catchUp shows what has been added since it last ran.
func (c *Course) catchUp() (err error) {
	s := &c.shown
	if s.matching == nil {
		facts := map[string]jsontext.Value{}
		for _, role := range c.plan.Roles {
			facts[role.Name] = role.Facts
		}
		if s.facts, err = frozen(facts); err != nil {
			return err
		}
		if s.params, err = c.study.paramsRecord(c.trial); err != nil {
			return err
		}
		s.params.Freeze()
		s.matching = map[query]starlark.Tuple{}
	}
	for _, a := range c.answers[len(s.answers):] {
		value, err := script.FromJSON(a.Value)
		if err != nil {
			return err
		}
		value.Freeze()
		shown := record([]string{"round", "stage", "role", "value", "given"}, starlark.MakeInt(a.Round), starlark.String(a.Stage), starlark.String(a.Role), value, textOrNone(a.Given))
		s.answers = append(s.answers, shown)
		for _, round := range []int{0, a.Round} {
			for _, q := range []query{{a.Stage, a.Role, round}, {a.Stage, "", round}, {"", a.Role, round}, {"", "", round}} {
				s.matching[q] = append(s.matching[q], shown)
			}
		}
	}
	for _, stage := range c.unusable[len(s.unusable):] {
		shown, err := frozen(stage)
		if err != nil {
			return err
		}
		s.unusable = append(s.unusable, shown)
	}
	return nil
}

// show returns the argument of a rule.
func (c *Course) show(at Place) (starlark.Value, error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if err := c.catchUp(); err != nil {
		return nil, err
	}
	var stage Stage
	if at.Stage != nil {
		stage = *at.Stage
	}
	s := &c.shown
	return record([]string{"params", "facts", "round", "stage", "role", "to", "answers", "unusable", "ended", "last", "find"},
		s.params, s.facts, starlark.MakeInt(at.Round), textOrNone(stage.Name), textOrNone(stage.Role), textOrNone(at.To),
		s.answers, s.unusable, textOrNone(c.ended), script.Expression("last", s.last), script.Expression("find", s.find)), nil
}

func (s *shownTrial) last(c script.Call) (starlark.Value, error) {
	var q query
	if err := c.Unpack("stage", &q.stage, "role??", &q.role); err != nil {
		return nil, err
	}
	if found := s.matching[q]; len(found) > 0 {
		return found[len(found)-1], nil
	}
	return starlark.None, nil
}

func (s *shownTrial) find(c script.Call) (starlark.Value, error) {
	var q query
	var round starlark.Value
	if err := c.Unpack("stage??", &q.stage, "role??", &q.role, "round??", &round); err != nil {
		return nil, err
	}
	if round != nil {
		if err := starlark.AsInt(round, &q.round); err != nil {
			return nil, fmt.Errorf("find: round: %w", err)
		}
		if q.round == 0 { // the round before the first
			return starlark.NewList(nil), nil
		}
	}
	c.Charge(len(s.matching[q]))
	return starlark.NewList(slices.Clone(s.matching[q])), nil
}

// A chancer is a host under which rng_for works.
type chancer interface {
	rngFor(script.Call) (starlark.Value, error)
}

// A chance keys the generators of one repetition.
type chance struct {
	study      string
	repetition int
	seed       int64
}

func (ch chance) rngFor(c script.Call) (starlark.Value, error) {
	usable := len(c.Args) > 0 && len(c.Kwargs) == 0 && !slices.ContainsFunc(c.Args, func(key starlark.Value) bool { return key.Type() != "string" && key.Type() != "int" })
	keys, err := script.AppendJSON(nil, c.Args)
	if !usable || err != nil {
		return nil, fmt.Errorf(`rng_for: give one or more strings or integers, as in rng_for("shock", trial.round)`)
	}
	return script.NewRandom(fmt.Sprintf("%s/chance/%d/%s", ch.study, ch.repetition, keys), ch.seed), nil
}
