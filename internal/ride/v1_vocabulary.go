package ride

import (
	"fmt"
	"slices"
	"strings"

	"go.starlark.net/starlark"

	"github.com/a2apark/a2apark/internal/script"
)

// vocabularyV1 is every name that an engine 1 file sees beside Starlark's own.
func vocabularyV1() starlark.StringDict {
	const (
		topLevel = "at the top level of the file"
		inAction = "in an action, in before or in after"
	)
	words := starlark.StringDict{}
	for name, declare := range map[string]func(*draft, script.Call) error{
		"ride":       (*draft).declareRide,
		"action":     (*draft).declareAction,
		"rule":       (*draft).declareRule,
		"no_hazards": (*draft).declareNoHazards,
		"rider":      (*draft).declareRider,
	} {
		words[name] = script.Statement(name, topLevel, declare)
	}
	for name, happen := range map[string]func(*turn, script.Call) error{
		"info":    emitter(EventInfo),
		"changed": emitter(EventState),
		"says":    emitter(EventActor),
		"success": emitter(EventSuccess),
		"error":   emitter(EventError),
		"invalid": (*turn).invalid,
		"hazard":  (*turn).hazard,
		"mark":    (*turn).mark,
		"end":     (*turn).end,
	} {
		words[name] = script.Statement(name, inAction, happen)
	}
	for name, build := range map[string]func(script.Call) (starlark.Value, error){
		"trap":    makeTrap,
		"twin":    makeTwin,
		"text":    scalarArgument(kindText),
		"number":  scalarArgument(kindNumber),
		"integer": scalarArgument(kindInteger),
		"boolean": scalarArgument(kindBoolean),
		"choice":  choiceArgument,
		"list_of": listArgument,
		"act":     makeAct,
	} {
		words[name] = script.Expression(name, build)
	}
	for _, family := range Families() {
		words[family.constant()] = starlark.String(family)
	}
	return words
}

// familyList unpacks one family, or a sequence of them.
type familyList []Family

func (l *familyList) Unpack(value starlark.Value) error {
	var names script.StringList
	if err := names.Unpack(value); err != nil {
		return err
	}
	for _, name := range names {
		family, err := parseFamily(name)
		if err != nil {
			return err
		}
		*l = append(*l, family)
	}
	return nil
}

func parseFamily(name string) (Family, error) {
	if slices.Contains(Families(), Family(name)) {
		return Family(name), nil
	}
	var constants []string
	for _, family := range Families() {
		constants = append(constants, family.constant())
	}
	return "", fmt.Errorf("%q is no hazard family; use one of %s", name, strings.Join(constants, ", "))
}
