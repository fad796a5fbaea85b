package study

import (
	"errors"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
	"go.starlark.net/starlark"

	"github.com/a2apark/a2apark/internal/script"
	"github.com/a2apark/a2apark/internal/sign"
)

const messagesSchema = `{"type":"array","maxItems":16,"items":{"type":"object","required":["to","text"],
"additionalProperties":false,"properties":{"to":{"type":"string","maxLength":40},"text":{"type":"string","maxLength":1000}}}}`

func vocabulary() starlark.StringDict {
	messages, _ := script.FromJSON([]byte(messagesSchema))
	messages.Freeze()
	return starlark.StringDict{
		"study":    script.Expression("study", declareStudy),
		"param":    maker("param", declareParam),
		"role":     maker("role", declareRole),
		"deliver":  maker("deliver", declareDelivery),
		"stage":    maker("stage", declareStage),
		"phase":    maker("phase", declarePhase),
		"plan":     maker("plan", declarePlan),
		"chart":    maker("chart", declareChart),
		"fields":   script.Expression("fields", objectSchema),
		"MESSAGES": messages,
		"exp":      unary("exp", exp),
		"log":      unary("log", log),
		"round":    script.Expression("round", round),
		"sum":      script.Expression("sum", sum),
	}
}

// maker is script.Maker in the wording of this engine.
func maker[T any](word string, build func(script.Call) (T, error)) *starlark.Builtin {
	return script.MakerSaying(word, "a "+word+" cannot be a key", build)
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

func declareRole(c script.Call) (role Role, err error) {
	var facts starlark.IterableMapping = new(starlark.Dict)
	if err := c.Unpack("name", &role.Name, "brief", &role.Brief, "facts?", &facts, "rule?", &role.Rule); err != nil {
		return role, err
	}
	role.Brief = validText(role.Brief)
	if role.Facts, err = canonical(facts); err != nil {
		return role, fmt.Errorf("role: facts: %w", err)
	}
	return role, checkName("the role", role.Name)
}

// declareDelivery leaves Fields nil when the study means all of them.
func declareDelivery(c script.Call) (delivery Delivery, err error) {
	var fields *starlark.List
	if err := c.Unpack("to", &delivery.To, "fields??", &fields, "messages?", &delivery.Messages); err != nil {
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
	deliveries []*script.Opaque[Delivery]
}

func declareStage(c script.Call) (stageDraft, error) { return declareStageAs(c, canonical) }

func declareStageAs(c script.Call, encode func(schema starlark.Value) (jsontext.Value, error)) (stage stageDraft, err error) {
	var schema starlark.IterableMapping
	deliveries := new(starlark.List)
	if err := c.Unpack(
		"name", &stage.Name, "role", &stage.Role, "instruction", &stage.Instruction, "schema", &schema, "deliveries?", &deliveries); err != nil {
		return stage, err
	}
	stage.Instruction = validText(stage.Instruction)
	if stage.Schema, err = encode(schema); err != nil {
		return stage, fmt.Errorf("stage: schema: %w", err)
	}
	if stage.deliveries, err = script.Opaques[Delivery](deliveries, "deliver"); err != nil {
		return stage, fmt.Errorf("stage: %w", err)
	}
	return stage, checkName("the stage", stage.Name)
}

type phaseDraft struct {
	round      int
	when, ends string
	stages     []*script.Opaque[stageDraft]
}

func declarePhase(c script.Call) (phase phaseDraft, err error) {
	var stages *starlark.List
	phase.round = 1
	if err := c.Unpack("stages", &stages, "round?", &phase.round); err != nil {
		return phase, err
	}
	if phase.stages, err = script.Opaques[stageDraft](stages, "stage"); err != nil {
		return phase, fmt.Errorf("phase: %w", err)
	}
	if len(phase.stages) == 0 || phase.round < 1 {
		return phase, errors.New("phase: it needs at least one stage, and a round of 1 or more")
	}
	return phase, nil
}

// objectSchema is fields(name = schema, ...): an object with exactly those fields.
func objectSchema(c script.Call) (starlark.Value, error) {
	if len(c.Args) > 0 {
		return nil, errors.New(`fields: name each field, as in fields(price = {"type": "number"})`)
	}
	var names []string
	var required, schemas []starlark.Value
	for _, pair := range c.Kwargs {
		name, _ := starlark.AsString(pair[0])
		names, required, schemas = append(names, name), append(required, pair[0]), append(schemas, pair[1])
	}
	return script.NewRecord(
		[]string{"type", "properties", "required", "additionalProperties"},
		[]starlark.Value{starlark.String("object"), script.NewRecord(names, schemas), starlark.NewList(required), starlark.False}), nil
}
