package study

import (
	"errors"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"github.com/a2apark/a2apark/internal/script"
	"github.com/a2apark/a2apark/internal/sign"
)

const messagesSchema = `{"type":"array","maxItems":16,"items":{"type":"object","required":["to","text"],
"additionalProperties":false,"properties":{"to":{"type":"string","maxLength":40},"text":{"type":"string","maxLength":1000}}}}`

func vocabulary() starlark.StringDict {
	messages, _ := script.FromJSON([]byte(messagesSchema))
	messages.Freeze()
	return starlark.StringDict{
		"study":    starlark.NewBuiltin("study", declareStudy),
		"param":    maker("param", declareParam),
		"role":     maker("role", declareRole),
		"deliver":  maker("deliver", declareDelivery),
		"stage":    maker("stage", declareStage),
		"phase":    maker("phase", declarePhase),
		"plan":     starlark.NewBuiltin("plan", declarePlan),
		"chart":    maker("chart", declareChart),
		"fields":   starlark.NewBuiltin("fields", objectSchema),
		"MESSAGES": messages,
		"exp":      unary("exp", exp),
		"log":      unary("log", log),
		"round":    starlark.NewBuiltin("round", round),
		"sum":      starlark.NewBuiltin("sum", sum),
	}
}

// A piece is an opaque part of a study. It remembers where it was made, so that
// a mistake found only when the parts meet still has a place.
type piece[T any] struct {
	value T
	kind  string
	at    syntax.Position
}

func (p *piece[T]) String() string        { return p.kind + "(...)" }
func (p *piece[T]) Type() string          { return p.kind }
func (p *piece[T]) Freeze()               {}
func (p *piece[T]) Truth() starlark.Bool  { return true }
func (p *piece[T]) Hash() (uint32, error) { return 0, fmt.Errorf("a %s cannot be a key", p.kind) }

func (p *piece[T]) fault(format string, args ...any) error {
	return &script.Fault{File: p.at.Filename(), Line: int(p.at.Line), Message: fmt.Sprintf(format, args...)}
}

func maker[T any](kind string, declare func(*starlark.Builtin, starlark.Tuple, []starlark.Tuple) (T, error)) *starlark.Builtin {
	return starlark.NewBuiltin(kind, func(thread *starlark.Thread, fn *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
		value, err := declare(fn, args, kwargs)
		if err != nil {
			return nil, err
		}
		made := &piece[T]{value: value, kind: kind}
		if thread.CallStackDepth() > 1 {
			made.at = thread.CallFrame(1).Pos
		}
		return made, nil
	})
}

func pieces[T any](list *starlark.List, kind string) ([]*piece[T], error) {
	var all []*piece[T]
	for value := range list.Elements() {
		made, ok := value.(*piece[T])
		if !ok {
			return nil, fmt.Errorf("expected a list of %s(...), and found a %s in it", kind, value.Type())
		}
		all = append(all, made)
	}
	return all, nil
}

func canonical(value starlark.Value) (jsontext.Value, error) {
	text, err := script.AppendJSON(nil, value)
	if err != nil {
		return nil, err
	}
	return sign.Canonical(text)
}

// validText returns text as it will read after a passage through JSON.
func validText(text string) string { return string([]rune(text)) }

func declareRole(fn *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (role Role, err error) {
	var facts starlark.IterableMapping = new(starlark.Dict)
	if err := starlark.UnpackArgs(fn.Name(), args, kwargs, "name", &role.Name, "brief", &role.Brief, "facts?", &facts, "rule?", &role.Rule); err != nil {
		return role, err
	}
	role.Brief = validText(role.Brief)
	if role.Facts, err = canonical(facts); err != nil {
		return role, fmt.Errorf("role: facts: %w", err)
	}
	return role, checkName("the role", role.Name)
}

// declareDelivery leaves Fields nil when the study means all of them.
func declareDelivery(fn *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (delivery Delivery, err error) {
	var fields *starlark.List
	if err := starlark.UnpackArgs(fn.Name(), args, kwargs, "to", &delivery.To, "fields??", &fields, "messages?", &delivery.Messages); err != nil {
		return delivery, err
	}
	if fields == nil {
		return delivery, nil
	}
	delivery.Fields = []string{}
	for value := range fields.Elements() {
		name, ok := starlark.AsString(value)
		switch {
		case !ok || slices.Contains(delivery.Fields, name):
			return delivery, fmt.Errorf("deliver: fields must be distinct names, and holds %s", value)
		case name == MessagesField:
			return delivery, errors.New("deliver: the field messages would show everyone's messages to one role; use messages = True")
		}
		delivery.Fields = append(delivery.Fields, name)
	}
	if len(delivery.Fields) == 0 && !delivery.Messages {
		return delivery, errors.New("deliver: with no fields and no messages there is nothing to deliver")
	}
	return delivery, nil
}

type stageDraft struct {
	Stage
	deliveries []*piece[Delivery]
}

func declareStage(fn *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (stage stageDraft, err error) {
	var schema starlark.IterableMapping
	deliveries := new(starlark.List)
	if err := starlark.UnpackArgs(fn.Name(), args, kwargs,
		"name", &stage.Name, "role", &stage.Role, "instruction", &stage.Instruction, "schema", &schema, "deliveries?", &deliveries); err != nil {
		return stage, err
	}
	stage.Instruction = validText(stage.Instruction)
	if stage.Schema, err = canonical(schema); err != nil {
		return stage, fmt.Errorf("stage: schema: %w", err)
	}
	if stage.deliveries, err = pieces[Delivery](deliveries, "deliver"); err != nil {
		return stage, fmt.Errorf("stage: %w", err)
	}
	return stage, checkName("the stage", stage.Name)
}

type phaseDraft struct {
	round  int
	stages []*piece[stageDraft]
}

func declarePhase(fn *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (phase phaseDraft, err error) {
	var stages *starlark.List
	phase.round = 1
	if err := starlark.UnpackArgs(fn.Name(), args, kwargs, "stages", &stages, "round?", &phase.round); err != nil {
		return phase, err
	}
	if phase.stages, err = pieces[stageDraft](stages, "stage"); err != nil {
		return phase, fmt.Errorf("phase: %w", err)
	}
	if len(phase.stages) == 0 || phase.round < 1 {
		return phase, errors.New("phase: it needs at least one stage, and a round of 1 or more")
	}
	return phase, nil
}

// objectSchema is fields(name = schema, ...): an object with exactly those fields.
func objectSchema(_ *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	if len(args) > 0 {
		return nil, errors.New(`fields: name each field, as in fields(price = {"type": "number"})`)
	}
	var names []string
	var required, schemas []starlark.Value
	for _, pair := range kwargs {
		name, _ := starlark.AsString(pair[0])
		names, required, schemas = append(names, name), append(required, pair[0]), append(schemas, pair[1])
	}
	return script.NewRecord(
		[]string{"type", "properties", "required", "additionalProperties"},
		[]starlark.Value{starlark.String("object"), script.NewRecord(names, schemas), starlark.NewList(required), starlark.False}), nil
}
