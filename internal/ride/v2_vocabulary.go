package ride

import (
	"fmt"
	"maps"

	"go.starlark.net/starlark"

	"github.com/a2apark/a2apark/internal/script"
	"github.com/a2apark/a2apark/internal/script/said"
	"github.com/a2apark/a2apark/internal/script/stdlib"
	"github.com/a2apark/a2apark/internal/script/table"
)

// vocabularyV2 is every name that an engine 2 file sees beside Starlark's own.
func vocabularyV2() starlark.StringDict {
	words := stdlib.Words()
	maps.Copy(words, said.Words())
	words["table"] = table.Word()
	for name, declare := range map[string]func(*draftV2, script.Call) error{
		"ride":       (*draftV2).declareRide,
		"tool":       (*draftV2).declareTool,
		"user":       (*draftV2).declareUser,
		"measure":    (*draftV2).declareMeasure,
		"rule":       (*draftV2).declareRule,
		"no_hazards": (*draftV2).declareNoHazards,
		"rider":      (*draftV2).declareRider,
	} {
		words[name] = script.Statement(name, "at the top level of a file", declare)
	}
	for name, happen := range map[string]func(*playV2, script.Call) error{
		"failure": (*playV2).failure,
		"invalid": (*playV2).invalid,
		"hazard":  (*playV2).hazard,
		"note":    (*playV2).note,
		"mark":    (*playV2).mark,
		"end":     (*playV2).end,
		"wipe":    (*playV2).wipe,
	} {
		const inStep = "in a step: in a tool, before, hear, the user's answer or after"
		words[name] = script.Statement(name, inStep, func(p *playV2, c script.Call) error {
			if p.turn == nil {
				return fmt.Errorf("%s() works only %s", name, inStep)
			}
			return happen(p, c)
		})
	}
	const inRun = "in a run, and not in a rider"
	words["decision"] = script.Statement("decision", inRun, (*playV2).decision)
	words["decided"] = script.Statement("decided", inRun, (*playV2).decided)
	words["rng_for"] = script.Hosted("rng_for", inRun, (*playV2).rngFor)
	words["big_dict"] = script.Expression("big_dict", makeBigDict)
	words["big_list"] = script.Expression("big_list", makeBigList)
	words["trap"] = script.Maker("trap", makeTrapV2)
	words["twin"] = script.Maker("twin", makeTwinV2)
	for name, build := range map[string]func(script.Call) (form, error){
		"text": plainForm("string"), "boolean": plainForm("boolean"), "number": plainForm("number"), "integer": plainForm("integer"),
		"choice": choiceForm, "list_of": listForm, "object_of": objectForm,
	} {
		words[name] = script.Maker(name, build)
	}
	for _, family := range Families() {
		words[family.constant()] = starlark.String(family)
	}
	return words
}
