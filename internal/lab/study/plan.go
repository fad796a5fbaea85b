package study

import (
	"cmp"
	"iter"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"
	"go.starlark.net/starlark"

	"github.com/a2apark/a2apark/internal/script"
)

// PlanFormat returns the version of the JSON form of an engine's plans.
func PlanFormat(engine int) string { return "a2apark-lab-plan/" + strconv.Itoa(engine) }

// Limits on one plan.
const (
	MaxRoles  = 64
	MaxStages = 100_000
)

// MessagesField is the field of an answer that holds its private messages,
// a list of {to, text}.
const MessagesField = "messages"

// Keys of a role's Windows, beside the names of stages.
const (
	OwnWindow      = "own "
	MessagesWindow = "private messages"
)

// CardStage is the stage, in round 0, from which a discovered card is said to come.
const CardStage = "card"

// A Plan is all that may happen in one trial, as plain data. Every JSON value in
// it is in RFC 8785 form.
type Plan struct {
	Format string  `json:"format"`
	Roles  []Role  `json:"roles"`
	Phases []Phase `json:"phases"`
	// Drawn says that the design used chance, so that another repetition may have another plan.
	Drawn bool `json:"-"`
}

// A Role is one party to a trial. Brief and Facts are shown to it alone.
type Role struct {
	Name  string         `json:"name"`
	Brief string         `json:"brief"`
	Facts jsontext.Value `json:"facts"`          // an object, perhaps empty
	Rule  string         `json:"rule,omitempty"` // names the function that answers in place of an agent

	// Windows say how many past rounds it is shown of each kind of thing.
	Windows map[string]int `json:"windows,omitempty"`
	Card    *Card          `json:"card,omitzero"`
	// Discovers are the roles whose cards it is given before the first phase.
	Discovers []string `json:"discovers,omitempty"`
}

// A Card is what a role says of itself on its Agent Card.
type Card struct {
	Description string            `json:"description"`
	Skills      map[string]string `json:"skills"`
}

// A When decides whether a stage or a delivery happens: a Rule does, or else the
// Field of the latest answer to the stage By, or of the answer itself. The zero When always holds.
type When struct {
	Rule  string `json:"rule,omitempty"`
	Field string `json:"field,omitempty"`
	By    string `json:"by,omitempty"`
}

// What an unusable answer may mean.
const (
	MeansDefault = "default"
	MeansForfeit = "forfeit"
	MeansEnd     = "end"
)

// A Fallback says what an unusable answer means. A default is a Value, or what a Rule gives.
type Fallback struct {
	Meaning string         `json:"meaning"`
	Value   jsontext.Value `json:"value,omitzero"`
	Rule    string         `json:"rule,omitempty"`
}

// A Phase is stages that run at once. Their deliveries follow when all have answered.
type Phase struct {
	Round  int     `json:"round"`
	Stages []Stage `json:"stages"`
	// When and Ends name rules.
	When string `json:"when,omitempty"`
	Ends string `json:"ends,omitempty"`
}

// A Stage is one question to one role.
type Stage struct {
	ID          string         `json:"id"` // r<round>.<name>.<role>, and then .2 and so on if that recurs
	Name        string         `json:"name"`
	Role        string         `json:"role"`
	Instruction string         `json:"instruction"`
	Schema      jsontext.Value `json:"schema"` // see Written
	Deliveries  []Delivery     `json:"deliveries"`

	When     When      `json:"when,omitzero"`
	Unusable *Fallback `json:"unusable,omitzero"`
	// Rule answers this stage in the place of the role's agent.
	Rule string `json:"rule,omitempty"`
}

// Written returns a stage's schema as an agent is shown it. Engine 2 keeps it in a string, with its fields in order.
func Written(schema jsontext.Value) jsontext.Value {
	if schema.Kind() != '"' {
		return schema
	}
	text, _ := jsontext.AppendUnquote(nil, schema) // what is no string is no schema
	return text
}

// A Delivery lets one role hear part of a stage's answer.
type Delivery struct {
	To       string   `json:"to"`
	Fields   []string `json:"fields"`   // top-level fields of the answer; never MessagesField
	Messages bool     `json:"messages"` // whether messages addressed to To go along
	When     When     `json:"when,omitzero"`
}

// Plan returns the plan of a trial. Trials of one repetition draw the same
// random numbers, so that conditions differ only in their parameters.
func (s *Study) Plan(trial Trial, seed int64) (*Plan, error) {
	params, err := s.paramsRecord(trial)
	if err != nil {
		return nil, err
	}
	rng := script.NewRandom(s.ID+"/plan/"+strconv.Itoa(trial.Repetition), seed)
	host := &planning{Study: s, chance: chance{s.ID, trial.Repetition, seed}, fields: map[string][]string{}}
	result, err := script.NewRunner(host, wholeTrialSteps).Call(s.design, starlark.Tuple{params, rng}, nil)
	if err != nil {
		return nil, cmp.Or(host.mistake, err)
	}
	plan, ok := result.(*script.Opaque[*Plan])
	if !ok {
		return nil, script.Blame(s.design, "%s must return plan(roles, phases), and returned a %s", s.design.Name(), result.Type())
	}
	plan.Value.Drawn = host.drew || rng.Used()
	return plan.Value, nil
}

// RuleAt returns the rule that answers a stage, or "" if an agent does.
func (p *Plan) RuleAt(stage *Stage) string { return cmp.Or(stage.Rule, p.Role(stage.Role).Rule) }

// Role returns the named role, or nil.
func (p *Plan) Role(name string) *Role {
	for i := range p.Roles {
		if p.Roles[i].Name == name {
			return &p.Roles[i]
		}
	}
	return nil
}

// Stages yields every stage in the plan's order, with its round.
func (p *Plan) Stages() iter.Seq2[int, *Stage] {
	return func(yield func(int, *Stage) bool) {
		for _, phase := range p.Phases {
			for i := range phase.Stages {
				if !yield(phase.Round, &phase.Stages[i]) {
					return
				}
			}
		}
	}
}
