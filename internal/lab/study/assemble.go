package study

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"go.starlark.net/starlark"

	"github.com/a2apark/a2apark/internal/script"
)

// planning is the host of one call of a study's design function.
type planning struct {
	*Study
	chance
	drew    bool
	mistake error // placed where the faulty part was made, not at plan(...)
	// fields holds those of the latest stage of each name.
	fields map[string][]string
}

func (h *planning) rngFor(c script.Call) (starlark.Value, error) {
	h.drew = true
	return h.chance.rngFor(c)
}

func declarePlan(c script.Call) (*Plan, error) {
	host, ok := script.Host[*planning](c.Thread)
	if !ok {
		return nil, errors.New("plan(...) belongs in the study's design function")
	}
	var roleList, phaseList *starlark.List
	if err := c.Unpack("roles", &roleList, "phases", &phaseList); err != nil {
		return nil, err
	}
	roles, err := script.Opaques[Role](roleList, "role")
	if err != nil {
		return nil, fmt.Errorf("plan: %w", err)
	}
	phases, err := script.Opaques[phaseDraft](phaseList, "phase")
	if err != nil {
		return nil, fmt.Errorf("plan: %w", err)
	}
	if len(roles) == 0 || len(roles) > MaxRoles || len(phases) == 0 {
		return nil, fmt.Errorf("plan: it needs 1 to %d roles and at least one phase", MaxRoles)
	}
	plan, err := host.assemble(roles, phases)
	if err != nil {
		host.mistake = err
	}
	return plan, err
}

func (h *planning) assemble(roles []*script.Opaque[Role], phases []*script.Opaque[phaseDraft]) (*Plan, error) {
	plan := &Plan{Format: PlanFormat(h.Engine)}
	for _, role := range roles {
		if plan.Role(role.Value.Name) != nil {
			return nil, role.Fault("two roles are named %s", role.Value.Name)
		}
		if rule := role.Value.Rule; rule != "" && h.rules[rule] == nil {
			return nil, role.Fault("the role %s follows the rule %q, which is not in the study's rules", role.Value.Name, rule)
		}
		plan.Roles = append(plan.Roles, role.Value)
	}
	ids, times, round := map[string]bool{}, map[string]int{}, 1
	for _, draft := range phases {
		if draft.Value.round < round {
			return nil, draft.Fault("a phase of round %d follows one of round %d", draft.Value.round, round)
		}
		round = draft.Value.round
		phase := Phase{Round: round, When: draft.Value.when, Ends: draft.Value.ends}
		if err := h.checkRules(phase.When, phase.Ends); err != nil {
			return nil, draft.Fault("a phase of round %d: %v", round, err)
		}
		for _, made := range draft.Value.stages {
			stage, err := h.stage(plan, round, made)
			if times[stage.ID]++; h.Engine > 1 && times[stage.ID] > 1 {
				stage.ID += "." + strconv.Itoa(times[stage.ID])
			}
			switch {
			case err != nil:
				return nil, err
			case slices.ContainsFunc(phase.Stages, func(other Stage) bool { return other.Role == stage.Role }):
				return nil, made.Fault("%s has two stages in one phase; a role answers one question at a time", stage.Role)
			case ids[stage.ID]:
				return nil, made.Fault("%s has the stage %s twice in round %d; give the phase another round, or the stage another name", stage.Role, stage.Name, round)
			case len(ids) == MaxStages:
				return nil, made.Fault("the plan has more than %d stages", MaxStages)
			}
			ids[stage.ID] = true
			phase.Stages = append(phase.Stages, stage)
		}
		plan.Phases = append(plan.Phases, phase)
	}
	for _, role := range roles {
		if err := h.checkKnowledge(plan, role); err != nil {
			return nil, err
		}
	}
	return plan, nil
}

func (h *planning) stage(plan *Plan, round int, made *script.Opaque[stageDraft]) (Stage, error) {
	stage := made.Value.Stage
	stage.ID = fmt.Sprintf("r%d.%s.%s", round, stage.Name, stage.Role)
	stage.Deliveries = []Delivery{}
	if plan.Role(stage.Role) == nil {
		return stage, made.Fault("the stage %s is for %q, who is not a role; the roles are %s", stage.Name, stage.Role, plan.roleNames())
	}
	declared, err := h.schemaFields(stage.Schema)
	if err != nil {
		return stage, made.Fault("the schema of the stage %s: %v", stage.Name, err)
	}
	for _, edge := range made.Value.deliveries {
		delivery := edge.Value
		if delivery.Fields == nil {
			delivery.Fields = slices.DeleteFunc(append([]string{}, declared...), func(name string) bool { return name == MessagesField })
		}
		switch {
		case plan.Role(delivery.To) == nil:
			return stage, edge.Fault("the stage %s delivers to %q, who is not a role; the roles are %s", stage.Name, delivery.To, plan.roleNames())
		case delivery.To == stage.Role:
			return stage, edge.Fault("the stage %s delivers to its own role; a role remembers its answers anyway", stage.Name)
		case slices.ContainsFunc(stage.Deliveries, func(other Delivery) bool { return other.To == delivery.To }):
			return stage, edge.Fault("the stage %s delivers to %s twice", stage.Name, delivery.To)
		case delivery.Messages && !slices.Contains(declared, MessagesField):
			return stage, edge.Fault("the stage %s delivers messages, but its schema has none; add messages = MESSAGES", stage.Name)
		case len(delivery.Fields) == 0 && !delivery.Messages:
			return stage, edge.Fault("the stage %s has no field to deliver to %s", stage.Name, delivery.To)
		}
		for _, name := range delivery.Fields {
			if !slices.Contains(declared, name) {
				return stage, edge.Fault("the stage %s delivers the field %q, but its schema has only %s", stage.Name, name, strings.Join(declared, ", "))
			}
		}
		stage.Deliveries = append(stage.Deliveries, delivery)
	}
	if err := h.checkCourse(stage, declared); err != nil {
		return stage, made.Fault("the stage %s: %v", stage.Name, err)
	}
	return stage, nil
}

func (p *Plan) roleNames() string {
	names := make([]string, len(p.Roles))
	for i, role := range p.Roles {
		names[i] = role.Name
	}
	return strings.Join(names, ", ")
}
