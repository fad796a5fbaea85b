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

// Package corpus pins every other complaint.
func TestAStudyForAnotherEngineIsRefused(t *testing.T) {
	if err := exercise("\ufeff" + strings.ReplaceAll(sample, "\n", "\r\n")); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ old, mistake, want string }{
		{`engine = 1`, `engine = 0`, "16: the study is written for engine 0, and this program has engine 1"},
		{`engine = 1`, `engine = 9, words = unknown`, "17: the study is written for engine 9, and this program has engines up to 2; upgrade a2apark"},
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
