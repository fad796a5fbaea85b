package trial

import (
	"github.com/go-json-experiment/json/jsontext"

	"github.com/a2apark/a2apark/internal/lab/journal"
	"github.com/a2apark/a2apark/internal/lab/study"
)

// A stagehand does what a plan calls for: among role services, or in a rehearsal.
type stagehand interface {
	// askAll returns an outcome for each stage of the plan's nth phase that happens.
	askAll(n int, stages []*study.Stage) ([]outcome, error)
	// deliver is given a stage with only the deliveries that happen.
	deliver(round int, stage *study.Stage, answer outcome) error
}

// follow takes a trial through its plan, as far as the study's rules let it go.
func follow(plan *study.Plan, course *study.Course, hand stagehand) error {
	for n, phase := range plan.Phases {
		stages, err := happening(course, phase)
		if err != nil {
			return studyFault(err)
		}
		if len(stages) == 0 {
			continue
		}
		outcomes, err := hand.askAll(n, stages)
		if err != nil {
			return err
		}
		ended := addAll(course, phase.Round, stages, outcomes)
		for i, stage := range stages {
			if stages[i], err = withOpenDeliveries(course, phase.Round, stage, outcomes[i].value); err != nil {
				return studyFault(err)
			}
		}
		for i, stage := range stages {
			if outcomes[i].value == nil {
				continue
			}
			if err := hand.deliver(phase.Round, stage, outcomes[i]); err != nil {
				return err
			}
		}
		if ended == "" {
			if ended, err = course.Ends(phase); err != nil {
				return studyFault(err)
			}
		}
		if course.End(ended); ended != "" {
			break
		}
	}
	return nil
}

func studyFault(err error) error { return &Unfinished{journal.ReasonStudy, err} }

func happening(course *study.Course, phase study.Phase) (stages []*study.Stage, _ error) {
	if holds, err := course.Holds(study.When{Rule: phase.When}, study.Place{Round: phase.Round}, nil); !holds {
		return nil, err
	}
	for i := range phase.Stages {
		stage := &phase.Stages[i]
		holds, err := course.Holds(stage.When, study.Place{Round: phase.Round, Stage: stage}, nil)
		if err != nil {
			return nil, err
		}
		if holds {
			stages = append(stages, stage)
		}
	}
	return stages, nil
}

// addAll returns why the trial ends, if an unusable answer means that.
func addAll(course *study.Course, round int, stages []*study.Stage, outcomes []outcome) (ended string) {
	for i, stage := range stages {
		got := outcomes[i]
		if got.unusable {
			course.AddUnusable(study.Unusable{Round: round, Stage: stage.Name, Role: stage.Role, Meaning: stage.Unusable.Meaning})
			if stage.Unusable.Meaning == study.MeansEnd {
				ended = study.EndedByUnusable
			}
		}
		if got.value != nil {
			course.Add(study.Answer{Round: round, Stage: stage.Name, Role: stage.Role, Value: got.value, Given: got.given})
		}
	}
	return ended
}

func withOpenDeliveries(course *study.Course, round int, stage *study.Stage, answer jsontext.Value) (*study.Stage, error) {
	narrowed := *stage
	narrowed.Deliveries = nil
	for i := 0; answer != nil && i < len(stage.Deliveries); i++ {
		edge := stage.Deliveries[i]
		holds, err := course.Holds(edge.When, study.Place{Round: round, Stage: stage, To: edge.To}, answer)
		if err != nil {
			return nil, err
		}
		if holds {
			narrowed.Deliveries = append(narrowed.Deliveries, edge)
		}
	}
	return &narrowed, nil
}

// ruleAnswer returns what a rule answers at a stage, which must fit its schema.
func ruleAnswer(s *study.Study, course *study.Course, rule string, at study.Place, view func() study.View) (jsontext.Value, error) {
	value, err := course.Answer(rule, at, view)
	if err != nil {
		return nil, err
	}
	if err := s.Fits(at.Stage.Schema, value); err != nil {
		return nil, s.BlameRule(rule, "the answer of the rule %s does not fit the schema of the stage %s: %v", rule, at.Stage.Name, err)
	}
	return value, nil
}

// cardDelivery gives a role what another's Agent Card says.
func cardDelivery(of string, card study.Card) (journal.Delivery, error) {
	data, err := study.Encode(card)
	return journal.Delivery{Type: journal.TypeDelivery, Stage: study.CardStage, Name: study.CardStage, Sender: of, Data: data, Messages: []string{}}, err
}
