package study

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/a2apark/a2apark/internal/script"
)

// These checks find in engine 2's parts of a plan what would otherwise stop a trial that is being paid for.

func (h *planning) checkRules(names ...string) error {
	for _, name := range names {
		if name != "" && h.rules[name] == nil {
			return fmt.Errorf("the rule %q is not in the study's rules", name)
		}
	}
	return nil
}

// checkCourse checks a stage's conditions and fallback. declared are the fields of its schema.
func (h *planning) checkCourse(stage Stage, declared []string) error {
	fallback := cmp.Or(stage.Unusable, &Fallback{})
	if err := h.checkRules(stage.Rule, stage.When.Rule, fallback.Rule); err != nil {
		return err
	}
	if fallback.Value != nil {
		if err := h.Fits(stage.Schema, fallback.Value); err != nil {
			return fmt.Errorf("its default does not fit its schema: %w", err)
		}
	}
	if stage.When.Field != "" && stage.When.By == "" {
		return fmt.Errorf("say whose answer chooses it, as in chosen(%q, by = STAGE)", stage.When.Field)
	}
	if err := h.checkChosen(stage.When, nil); err != nil {
		return err
	}
	h.fields[stage.Name] = declared
	for _, edge := range stage.Deliveries {
		if err := cmp.Or(h.checkRules(edge.When.Rule), h.checkChosen(edge.When, declared)); err != nil {
			return err
		}
	}
	return nil
}

func (h *planning) checkChosen(when When, own []string) error {
	fields, planned := own, true
	if when.By != "" {
		fields, planned = h.fields[when.By]
	}
	switch {
	case when.Field == "":
	case !planned:
		return fmt.Errorf("it is chosen by %q, and no stage of that name comes before it", when.By)
	case !slices.Contains(fields, when.Field):
		return fmt.Errorf("it is chosen by the field %q, and that answer has only %s", when.Field, strings.Join(fields, ", "))
	}
	return nil
}

func (h *planning) checkKnowledge(plan *Plan, role *script.Opaque[Role]) error {
	name := role.Value.Name
	for _, kind := range slices.Sorted(maps.Keys(role.Value.Windows)) {
		if _, planned := h.fields[strings.TrimPrefix(kind, OwnWindow)]; !planned && kind != MessagesWindow {
			return role.Fault(`%s has a window for %q, which is not a stage's name, "own " and such a name, or %q`, name, kind, MessagesWindow)
		}
	}
	for i, other := range role.Value.Discovers {
		if found := plan.Role(other); found == nil || found.Card == nil || slices.Contains(role.Value.Discovers[:i], other) {
			return role.Fault("%s discovers %q, who is no role with a card(...), or is named twice", name, other)
		}
	}
	return nil
}
