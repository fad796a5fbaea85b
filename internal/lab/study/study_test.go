package study

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/go-cmp/cmp"
)

const sample = `NUMBER = {"type": "number"}
def design(p, rng):
    return plan([
        role("a", "Bid.", facts = {"draw": rng.int(1, 1000000)}),
        role("b", "Listen.", rule = "echo"),
    ], [
        phase([stage("bid", "a", "Bid.", fields(x = NUMBER, why = {"type": "string"}), [
            deliver("b", fields = ["x"]),
        ])], round = 2),
        phase([stage("echo", "b", "Echo.", fields(x = NUMBER), [deliver("a")])], round = 3),
    ])
def echo(view):
    return {"x": view.inbox[-1].data.x}
def measure(trial):
    return {"x": trial.answers[0].value.x}
study(
    id = "sample", version = 1, engine = 1, title = "T", summary = "S", design = design,
    params = {"n": param([1, 2], "N", min = 1, max = 9), "kind": param("Dry", "K", choices = ["Dry", "Wet"])},
    rules = {"echo": echo}, players = {"one": lambda view: {"x": 1, "why": ""}}, measures = {"x": "X"}, measure = measure,
)
`

// exercise asks a study for everything that it can give.
func exercise(source string) error {
	s, err := Load("sample.star", []byte(source))
	if err != nil {
		return err
	}
	trial := Trial{Params: map[string]any{"n": 1.0, "kind": "Dry"}}
	plan, err := s.Plan(trial, 1)
	if err != nil {
		return err
	}
	value := jsontext.Value(`{"x":1}`)
	if _, err := s.Rule("echo", View{Facts: value, Inbox: []Received{{Data: value}}}); err != nil {
		return err
	}
	_, err = s.Measure(trial, plan, []Answer{{Value: value}})
	return err
}

func TestAMistakeIsRefusedWithItsPlace(t *testing.T) {
	if err := exercise("\ufeff" + strings.ReplaceAll(sample, "\n", "\r\n")); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ old, mistake, want string }{
		{`role("b"`, `role("a"`, "5: two roles are named a"},
		{`role("a"`, `role("../a"`, `4: the role "../a" must be`},
		{`rule = "echo"`, `rule = "eco"`, `5: the role b follows the rule "eco"`},
		{`"bid", "a"`, `"bid", "c"`, `7: the stage bid is for "c", who is not a role; the roles are a, b`},
		{`deliver("b"`, `deliver("c"`, `8: the stage bid delivers to "c"`},
		{`deliver("b"`, `deliver("a"`, "8: the stage bid delivers to its own role"},
		{`["x"]),`, `["x"]), deliver("b"),`, "8: the stage bid delivers to b twice"},
		{`["x"])`, `["y"])`, `8: the stage bid delivers the field "y", but its schema has only why, x`},
		{`["x"])`, `["messages"])`, "8: deliver: the field messages would show everyone's messages"},
		{`["x"])`, `[])`, "8: deliver: with no fields and no messages"},
		{`["x"])`, `["x"], messages = True)`, "8: the stage bid delivers messages, but its schema has none"},
		{`round = 3`, `round = 1`, "10: a phase of round 1 follows one of round 2"},
		{`[deliver("a")])]`, `[]), stage("more", "b", "", fields())]`, "10: b has two stages in one phase"},
		{`round = 3),`, `round = 3), phase([stage("echo", "b", "", fields())], round = 3),`, "10: b has the stage echo twice in round 3"},
		{`"number"}`, `"float"}`, `7: the schema of the stage bid: "float" is not a type`},
		{`"number"}`, `"number", "max": 3}`, `7: the schema of the stage bid: "max" is not a JSON Schema keyword`},
		{`{"type": "number"}`, `{"$ref": "other.json"}`, "7: the schema of the stage bid: not a usable JSON Schema"},
		{`"Echo.", fields(x = NUMBER)`, `"Echo.", NUMBER`, "10: the schema of the stage echo: an answer must be an object"},
		{`[deliver("a")]`, `["a"]`, "10: stage: expected a list of deliver(...), and found a string"},
		{`return plan([`, `plan([`, "2: design must return plan(roles, phases)"},
		{`rng.int(1, 1000000)`, `p.m`, "4: record has no .m field"},
		{`data.x}`, `data.why}`, "13: record has no .why field"},
		{`def echo(view):`, "def echo(view):\n    while True: pass", "12: more than 1000000 steps"},
		{`def echo(view):`, "def echo(view):\n    NUMBER[\"seen\"] = 1", "13: cannot insert into frozen hash table"},
		{`{"x": trial`, `{"y": trial`, `14: "y" is not among the study's measures`},
		{`trial.answers[0].value.x`, `float("nan")`, "14: the measure x: nan is not a finite number"},
		{`{"x": "X"}`, `{"x": "X", "y": "Y"}`, "14: the measure y is missing"},
		{`engine = 1`, `engine = 2`, "16: the study is written for engine 2"},
		{`[1, 2]`, `[1, 20]`, "18: param: the default 20 is above the maximum of 9"},
		{`study(`, `dict(`, " the file never calls study(...)"},
	} {
		err := exercise(strings.Replace(sample, c.old, c.mistake, 1))
		if err == nil || !strings.HasPrefix(err.Error(), "sample.star:"+c.want) {
			t.Errorf("%s: got %v, want %s", c.mistake, err, c.want)
		}
	}
}

func loaded(t *testing.T) *Study {
	s, err := Load("sample.star", []byte(sample))
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestSettingsCrossIntoTrialsWhoseRepetitionsShareTheirDraws(t *testing.T) {
	s := loaded(t)
	settings, err := s.Settings([]string{" Kind = dry, WET"})
	if err != nil {
		t.Fatal(err)
	}
	trials, _ := s.Trials(settings, 2)
	var ids []string
	draws := map[string]int{}
	for _, trial := range trials {
		plan, err := s.Plan(trial, 1)
		if err != nil {
			t.Fatal(err)
		}
		ids = append(ids, trial.ID)
		draws[string(plan.Role("a").Facts)]++
	}
	want := strings.Fields(`01-n-1-kind-dry-r1 02-n-1-kind-wet-r1 03-n-2-kind-dry-r1 04-n-2-kind-wet-r1
		05-n-1-kind-dry-r2 06-n-1-kind-wet-r2 07-n-2-kind-dry-r2 08-n-2-kind-wet-r2`)
	if diff := cmp.Diff(want, ids); diff != "" || len(draws) != 2 || trials[1].Condition != "n=1 kind=Wet" {
		t.Errorf("draws %v, condition %q; %s", draws, trials[1].Condition, diff)
	}
}

func TestABadSettingIsRefused(t *testing.T) {
	for sets, want := range map[string]string{
		"n":         "must have the form NAME=V1,V2",
		"m=1":       `no parameter "m"; it has: n, kind`,
		"n=1 n=2":   "n is set twice",
		"n=1,1.0":   "1 is given twice",
		"n=":        `"" is not a number`,
		"n=NaN":     `"NaN" is not a number`,
		"n=1.5":     "not a whole number",
		"n=0":       "below the minimum of 1",
		"kind=damp": `"damp" is not one of Dry,Wet`,
	} {
		if _, err := loaded(t).Settings(strings.Fields(sets)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", sets, err, want)
		}
	}
}

func TestExpAndLogAreAccurateAndTheSameOnEveryCPU(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var bits uint64
	for range 10_000 {
		x := float64(random.IntN(1_400_000)-700_000) / 1000
		y := math.Ldexp(float64(1+random.IntN(1<<30)), random.IntN(200)-130)
		if math.Abs(exp(x)/math.Exp(x)-1) > 1e-15 || math.Abs(log(y)-math.Log(y)) > 1e-15*math.Abs(math.Log(y)) {
			t.Fatalf("exp(%v) = %v, log(%v) = %v", x, exp(x), y, log(y))
		}
		bits = bits*31 + math.Float64bits(exp(x)) + math.Float64bits(log(y))
	}
	if got := fmt.Sprintf("%x", bits); got != "a61fe757fdf2943a" {
		t.Errorf("the results sum to %s", got)
	}
}
