package trial

import (
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/a2apark/a2apark/internal/lab/study"
)

// bounds returns the least and the most stages of a plan that are put to the
// roles that count, whatever the answers are. No trial need reach either.
// The opening stages are certain, since no answer precedes them.
func bounds(plan *study.Plan, opening []*study.Stage, counts func(role string) bool) (least, most int) {
	mayHaveEnded := false
	latest := map[string]*study.Stage{} // by name
	for _, phase := range plan.Phases {
		rivals := map[study.When]bool{}
		mayEnd := phase.Ends != ""
		for i := range phase.Stages {
			stage := &phase.Stages[i]
			mayEnd = mayEnd || stage.Unusable != nil && stage.Unusable.Meaning == study.MeansEnd
			if plan.RuleAt(stage) != "" || !counts(stage.Role) {
				continue
			}
			if slices.Contains(opening, stage) || !mayHaveEnded && phase.When == "" && stage.When == (study.When{}) {
				least++
			}
			if !rivals[stage.When] {
				most++
			}
			rivals[stage.When] = stage.When.Field != "" && namesOne(latest[stage.When.By], stage.When.Field)
		}
		for i := range phase.Stages {
			latest[phase.Stages[i].Name] = &phase.Stages[i]
		}
		mayHaveEnded = mayHaveEnded || mayEnd
	}
	return least, most
}

// namesOne tells whether a field of a stage's answer can hold no list.
func namesOne(stage *study.Stage, field string) bool {
	var schema struct {
		Properties map[string]map[string]any `json:"properties"`
	}
	return stage != nil && json.Unmarshal(study.Written(stage.Schema), &schema) == nil && schema.Properties[field]["type"] == "string"
}

func anyRole(string) bool { return true }

// decisions is the most stages of a plan that an agent or a scripted player answers.
func decisions(plan *study.Plan) int {
	_, most := bounds(plan, nil, anyRole)
	return most
}
