package study

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.starlark.net/starlark"

	"github.com/a2apark/a2apark/internal/script"
	"github.com/a2apark/a2apark/internal/setting"
)

// MaxTrials bounds one run.
const MaxTrials = 10_000

// CastFactor names the factor whose levels are a run's casts. It is no Param, so no plan depends on it.
const CastFactor = "cast"

// A Param is something that a run may set or vary. Its values are float64s or
// strings, as they are after a passage through JSON.
type Param struct {
	Name    string   `json:"name"`
	Help    string   `json:"help"`
	Default []any    `json:"default"`
	Choices []any    `json:"choices,omitempty"`
	Min     *float64 `json:"min,omitempty"`
	Max     *float64 `json:"max,omitempty"`
	Kind    string   `json:"kind"` // integer, number or text
}

// A Trial is one repetition of one condition.
type Trial struct {
	ID         string         `json:"id"`
	Condition  string         `json:"condition"` // the parameters that vary, as "sellers=2 private=0"
	Repetition int            `json:"repetition"`
	Params     map[string]any `json:"params"`
}

func declareParam(c script.Call) (Param, error) {
	p := Param{Kind: "integer"}
	var defaults starlark.Value
	var low, high starlark.Value
	choices := new(starlark.List)
	if err := c.Unpack(
		"default", &defaults, "help", &p.Help, "choices?", &choices, "min?", &low, "max?", &high); err != nil {
		return p, err
	}
	list, ok := defaults.(*starlark.List)
	if !ok {
		list = starlark.NewList([]starlark.Value{defaults})
	}
	texts := 0
	for i, value := range slices.Concat(slices.Collect(list.Elements()), slices.Collect(choices.Elements())) {
		var plain any
		switch value := value.(type) {
		case starlark.Int:
			plain = float64(value.Float())
		case starlark.Float:
			plain, p.Kind = float64(value), "number"
		case starlark.String:
			plain, p.Kind = string(value), "text"
			texts++
		default:
			return p, fmt.Errorf("param: %s is a %s; use numbers or strings", value, value.Type())
		}
		if i < list.Len() {
			p.Default = append(p.Default, plain)
		} else {
			p.Choices = append(p.Choices, plain)
		}
	}
	if len(p.Default) == 0 || texts > 0 && texts < len(p.Default)+len(p.Choices) {
		return p, errors.New("param: give at least one default, and only numbers or only strings")
	}
	if n, ok := starlark.AsFloat(low); ok {
		p.Min = &n
	}
	if n, ok := starlark.AsFloat(high); ok {
		p.Max = &n
	}
	for _, value := range p.Default {
		if _, err := p.parse(show(value)); err != nil {
			return p, fmt.Errorf("param: the default %w", err)
		}
	}
	return p, nil
}

func show(value any) string {
	if n, ok := value.(float64); ok {
		return strconv.FormatFloat(n, 'f', -1, 64)
	}
	return fmt.Sprint(value)
}

// Show returns values as Settings takes them.
func Show(values []any) string {
	texts := make([]string, len(values))
	for i, value := range values {
		texts[i] = show(value)
	}
	return strings.Join(texts, ",")
}

func (p Param) parse(text string) (any, error) {
	var value any = text
	if p.Kind != "text" {
		n, err := strconv.ParseFloat(text, 64)
		switch {
		case err != nil || math.IsNaN(n) || math.Abs(n) > script.MaxExactInt:
			return nil, fmt.Errorf("%q is not a number", text)
		case p.Kind == "integer" && n != math.Trunc(n):
			return nil, fmt.Errorf("%s is not a whole number", text)
		case p.Min != nil && n < *p.Min:
			return nil, fmt.Errorf("%s is below the minimum of %s", text, show(*p.Min))
		case p.Max != nil && n > *p.Max:
			return nil, fmt.Errorf("%s is above the maximum of %s", text, show(*p.Max))
		}
		value = n
	}
	if len(p.Choices) == 0 || slices.Contains(p.Choices, value) {
		return value, nil
	}
	for _, choice := range p.Choices {
		if strings.EqualFold(show(choice), text) {
			return choice, nil
		}
	}
	return nil, fmt.Errorf("%q is not one of %s", text, Show(p.Choices))
}

// Settings returns the values of every parameter: its defaults, unless one of
// sets, each NAME=V1,V2, gives others.
func (s *Study) Settings(sets []string) (map[string][]any, error) {
	settings := map[string][]any{}
	var names []string
	for _, p := range s.Params {
		names = append(names, p.Name)
	}
	for _, set := range sets {
		name, list, ok := strings.Cut(set, "=")
		name = strings.ToLower(strings.TrimSpace(name))
		at := slices.Index(names, name)
		switch {
		case !ok:
			return nil, fmt.Errorf("%q must have the form NAME=V1,V2", set)
		case at < 0:
			return nil, fmt.Errorf("the study %s has no parameter %q; it has: %s", s.ID, name, strings.Join(names, ", "))
		case settings[name] != nil:
			return nil, fmt.Errorf("%s is set twice; give all its values at once, as %s=V1,V2", name, name)
		}
		for text := range strings.SplitSeq(list, ",") {
			value, err := s.Params[at].parse(strings.TrimSpace(text))
			if err != nil {
				return nil, fmt.Errorf("%s: %w", name, err)
			}
			if slices.Contains(settings[name], value) {
				return nil, setting.Errorf("%s: %s is given twice; use %s to repeat a condition", name, show(value), setting.Name("reps"))
			}
			settings[name] = append(settings[name], value)
		}
	}
	for _, p := range s.Params {
		if settings[p.Name] == nil {
			settings[p.Name] = p.Default
		}
	}
	return settings, nil
}

var notInID = regexp.MustCompile(`[^a-z0-9]+`)

// Trials lists every combination of settings, once for each repetition. The
// last parameter varies fastest and the repetition slowest.
func (s *Study) Trials(settings map[string][]any, repetitions int) ([]Trial, error) {
	if repetitions < 1 {
		return nil, errors.New("there must be at least one repetition")
	}
	conditions := []Trial{{Params: map[string]any{}}}
	factors := s.Params
	if settings[CastFactor] != nil && !slices.ContainsFunc(factors, func(p Param) bool { return p.Name == CastFactor }) {
		factors = append(slices.Clip(factors), Param{Name: CastFactor})
	}
	for _, p := range factors {
		values := settings[p.Name]
		if len(values) == 0 {
			return nil, fmt.Errorf("the parameter %s has no value", p.Name)
		}
		if len(conditions)*len(values) > MaxTrials {
			return nil, fmt.Errorf("the settings make more than %d trials", MaxTrials)
		}
		var crossed []Trial
		for _, condition := range conditions {
			for _, value := range values {
				next := Trial{Condition: condition.Condition, Params: maps.Clone(condition.Params)}
				next.Params[p.Name] = value
				if len(values) > 1 {
					next.Condition = strings.TrimSpace(next.Condition + " " + p.Name + "=" + show(value))
				}
				crossed = append(crossed, next)
			}
		}
		conditions = crossed
	}
	if repetitions > MaxTrials/len(conditions) {
		return nil, fmt.Errorf("the settings and repetitions make more than %d trials", MaxTrials)
	}
	width := max(2, len(strconv.Itoa(len(conditions)*repetitions)))
	var trials []Trial
	for repetition := 1; repetition <= repetitions; repetition++ {
		for _, trial := range conditions {
			if trial.Condition == "" {
				trial.Condition = "all"
			}
			slug := notInID.ReplaceAllString(strings.ToLower(trial.Condition), "-")
			trial.ID = fmt.Sprintf("%0*d-%s-r%d", width, len(trials)+1, strings.Trim(slug[:min(len(slug), 48)], "-"), repetition)
			trial.Repetition = repetition
			trials = append(trials, trial)
		}
	}
	return trials, nil
}

// CompareTrials puts trials in the listed order. Those that were added later may have a wider number.
func CompareTrials(a, b Trial) int {
	return cmp.Or(cmp.Compare(strings.Index(a.ID, "-"), strings.Index(b.ID, "-")), cmp.Compare(a.ID, b.ID))
}

func (s *Study) paramsRecord(trial Trial) (starlark.Value, error) {
	var names []string
	var values []starlark.Value
	for _, p := range s.Params {
		names = append(names, p.Name)
		switch value := trial.Params[p.Name].(type) {
		case float64:
			values = append(values, script.Number(value))
		case string:
			values = append(values, starlark.String(value))
		default:
			return nil, fmt.Errorf("trial %s gives the parameter %s no number or text", trial.ID, p.Name)
		}
	}
	return script.NewRecord(names, values), nil
}
