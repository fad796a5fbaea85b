package study

import (
	"cmp"
	"iter"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"
	"go.starlark.net/starlark"

	"github.com/a2apark/a2apark/internal/script"
)

// PlanFormat is the version of a plan's JSON form.
const PlanFormat = "a2apark-lab-plan/1"

// Limits on one plan.
const (
	MaxRoles  = 64
	MaxStages = 100_000
)

// MessagesField is the field of an answer that holds its private messages,
// a list of {to, text}.
const MessagesField = "messages"

// A Plan is all that happens in one trial, as plain data. Every JSON value in
// it is in RFC 8785 form.
type Plan struct {
	Format string  `json:"format"`
	Roles  []Role  `json:"roles"`
	Phases []Phase `json:"phases"`
}

// A Role is one party to a trial. Brief and Facts are shown to it alone.
type Role struct {
	Name  string         `json:"name"`
	Brief string         `json:"brief"`
	Facts jsontext.Value `json:"facts"`          // an object, perhaps empty
	Rule  string         `json:"rule,omitempty"` // names the function that answers in place of an agent
}

// A Phase is stages that run at once. Their deliveries follow when all have answered.
type Phase struct {
	Round  int     `json:"round"`
	Stages []Stage `json:"stages"`
}

// A Stage is one question to one role.
type Stage struct {
	ID          string         `json:"id"` // r<round>.<name>.<role>, unique in the plan
	Name        string         `json:"name"`
	Role        string         `json:"role"`
	Instruction string         `json:"instruction"`
	Schema      jsontext.Value `json:"schema"`
	Deliveries  []Delivery     `json:"deliveries"`
}

// A Delivery lets one role hear part of a stage's answer.
type Delivery struct {
	To       string   `json:"to"`
	Fields   []string `json:"fields"`   // top-level fields of the answer; never MessagesField
	Messages bool     `json:"messages"` // whether messages addressed to To go along
}

// Plan returns the plan of a trial. Trials of one repetition draw the same
// random numbers, so that conditions differ only in their parameters.
func (s *Study) Plan(trial Trial, seed int64) (*Plan, error) {
	params, err := s.paramsRecord(trial)
	if err != nil {
		return nil, err
	}
	rng := script.NewRandom(s.ID+"/plan/"+strconv.Itoa(trial.Repetition), seed)
	host := &planning{Study: s}
	result, err := script.NewRunner(host, wholeTrialSteps).Call(s.design, starlark.Tuple{params, rng}, nil)
	if err != nil {
		return nil, cmp.Or(host.mistake, err)
	}
	plan, ok := result.(*script.Opaque[*Plan])
	if !ok {
		return nil, script.Blame(s.design, "%s must return plan(roles, phases), and returned a %s", s.design.Name(), result.Type())
	}
	return plan.Value, nil
}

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
