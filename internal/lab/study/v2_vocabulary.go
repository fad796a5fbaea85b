package study

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
	"go.starlark.net/starlark"

	"github.com/a2apark/a2apark/internal/script"
	"github.com/a2apark/a2apark/internal/script/stdlib"
)

// vocabularyV2 is engine 1's, with further arguments and words.
func vocabularyV2() starlark.StringDict {
	words := vocabulary()
	maps.Copy(words, stdlib.Words())
	maps.Copy(words, starlark.StringDict{
		"study":           script.Expression("study", declareStudyV2),
		"analysis":        script.Statement("analysis", "at the top level", declareAnalysis),
		"role":            script.Maker("role", declareRoleV2),
		"deliver":         script.Maker("deliver", declareDeliveryV2),
		"stage":           script.Maker("stage", declareStageV2),
		"phase":           script.Maker("phase", declarePhaseV2),
		"card":            script.Maker("card", declareCard),
		"chosen":          script.Maker("chosen", declareChosen),
		"default":         script.Maker("default", declareDefault),
		"FORFEIT":         &script.Opaque[Fallback]{Word: "FORFEIT", Value: Fallback{Meaning: MeansForfeit}},
		"END_TRIAL":       &script.Opaque[Fallback]{Word: "END_TRIAL", Value: Fallback{Meaning: MeansEnd}},
		"false_statement": script.Maker("false_statement", declareStatement),
		"rng_for":         script.Hosted("rng_for", "in a design, a rule, a player or a measure", chancer.rngFor),
	})
	return words
}

// take unpacks the named arguments that engine 2 adds to a word, and leaves the rest in c.
func take(c *script.Call, pairs ...any) error {
	var ours, rest []starlark.Tuple
	for _, pair := range c.Kwargs {
		name, _ := starlark.AsString(pair[0])
		if slices.Contains(pairs, any(name+"??")) {
			ours = append(ours, pair)
		} else {
			rest = append(rest, pair)
		}
	}
	c.Kwargs = rest
	return starlark.UnpackArgs(c.Word, nil, ours, pairs...)
}

func declareStudyV2(c script.Call) (starlark.Value, error) {
	s, ok := script.Host[*Study](c.Thread)
	if !ok {
		return nil, errors.New("study(...) must be called once, at the top level")
	}
	if err := s.takeReview(&c); err != nil {
		return nil, err
	}
	if _, err := declareStudy(c); err != nil {
		return nil, err
	}
	if s.hasMeasure(UnusableMeasure) {
		return nil, fmt.Errorf("every study has the measure %s, so give yours another name", UnusableMeasure)
	}
	s.Measures = append(s.Measures, Measure{UnusableMeasure, "Stages at which no try gave a usable answer, as when a model refuses."})
	s.countsUnusable = true
	for _, name := range s.Primary {
		if !s.hasMeasure(name) {
			return nil, fmt.Errorf("primary names %q, which is not among the measures", name)
		}
	}
	return starlark.None, nil
}

func declareRoleV2(c script.Call) (role Role, err error) {
	windows := new(starlark.Dict)
	var card *script.Opaque[Card]
	var discovers script.StringList
	if err := take(&c, "windows??", &windows, "card??", &card, "discovers??", &discovers); err != nil {
		return role, err
	}
	if role, err = declareRole(c); err != nil {
		return role, err
	}
	if role.Discovers = discovers; card != nil {
		role.Card = &card.Value
	}
	role.Windows = map[string]int{}
	for _, item := range windows.Items() {
		kind, _ := starlark.AsString(item[0])
		rounds, err := starlark.AsInt32(item[1])
		if err != nil || rounds < 0 {
			return role, fmt.Errorf("role: the window %s must be a number of rounds, from 0", item[0])
		}
		role.Windows[kind] = rounds
	}
	return role, nil
}

func declareCard(c script.Call) (card Card, _ error) {
	skills := new(starlark.Dict)
	if err := c.Unpack("description", &card.Description, "skills?", &skills); err != nil {
		return card, err
	}
	card.Description, card.Skills = validText(card.Description), map[string]string{}
	return card, eachNamed(skills, "skill", "a sentence", func(name string, about starlark.String) { card.Skills[name] = validText(string(about)) })
}

// Unpack implements starlark.Unpacker.
func (w *When) Unpack(value starlark.Value) error {
	switch value := value.(type) {
	case starlark.String:
		w.Rule = string(value)
	case *script.Opaque[When]:
		*w = value.Value
	default:
		return fmt.Errorf("got %s, want the name of one of the study's rules, or chosen(...)", value.Type())
	}
	return nil
}

func declareChosen(c script.Call) (when When, _ error) {
	err := c.Unpack("field", &when.Field, "by?", &when.By)
	if err == nil && when.Field == "" {
		err = errors.New("chosen: name the field that holds the choice")
	}
	return when, err
}

func declareDefault(c script.Call) (fallback Fallback, err error) {
	var value starlark.Value
	if err := c.Positional(&value); err != nil {
		return fallback, err
	}
	fallback.Meaning = MeansDefault
	if rule, named := starlark.AsString(value); named {
		fallback.Rule = rule
	} else if fallback.Value, err = canonical(value); err != nil {
		return fallback, fmt.Errorf("default: %w", err)
	}
	return fallback, nil
}

func declareDeliveryV2(c script.Call) (Delivery, error) {
	var when When
	if err := take(&c, "when??", &when); err != nil {
		return Delivery{}, err
	}
	delivery, err := declareDelivery(c)
	delivery.When = when
	return delivery, err
}

func declareStageV2(c script.Call) (stageDraft, error) {
	var when When
	var unusable *script.Opaque[Fallback]
	var rule string
	if err := take(&c, "when??", &when, "unusable??", &unusable, "rule??", &rule); err != nil {
		return stageDraft{}, err
	}
	stage, err := declareStageAs(c, asWritten)
	if stage.When, stage.Rule = when, rule; unusable != nil {
		stage.Unusable = &unusable.Value
	}
	return stage, err
}

// asWritten puts a schema in a JSON string, where no canonical form can sort its fields.
func asWritten(schema starlark.Value) (jsontext.Value, error) {
	text, err := script.AppendJSON(nil, schema)
	return script.AppendString(nil, string(text)), err
}

func declarePhaseV2(c script.Call) (phaseDraft, error) {
	var when, ends string
	if err := take(&c, "when??", &when, "ends??", &ends); err != nil {
		return phaseDraft{}, err
	}
	phase, err := declarePhase(c)
	phase.when, phase.ends = when, ends
	return phase, err
}
