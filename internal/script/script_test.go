package script_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"go.starlark.net/starlark"

	"github.com/a2apark/a2apark/internal/script"
)

// evaluate gives the JSON of what body returns, where rng is seed 7 of "test".
func evaluate(body string) (string, error) {
	program, err := script.Load("test.star", []byte("TOP = record(a = 1)\ndef f(rng):\n    "+body), nil, nil)
	if err != nil {
		return "", err
	}
	f := program.Globals["f"].(starlark.Callable)
	value, err := script.NewRunner(nil, 10_000).Call(f, starlark.Tuple{script.NewRandom("test", 7)}, nil)
	if err != nil {
		return "", err
	}
	text, err := script.AppendJSON(nil, value)
	return string(text), err
}

func TestValuesBecomeJSON(t *testing.T) {
	for body, want := range map[string]string{
		`return record(b = 1, a = [None, True, 1.5, ("x",)])`: `{"b":1,"a":[null,true,1.5,["x"]]}`,
		`return {"z": "<\n>", "é": "é"[:1]}`:                  `{"z":"<\n>","é":"` + "\ufffd" + `"}`,
		`return record(a = 1, b = 2) == record(b = 2, a = 1)`: `true`,
		`return [dict(TOP), "a" in TOP, TOP["a"], len(TOP)]`:  `[{"a":1},true,1,1]`,
	} {
		if got, err := evaluate(body); got != want {
			t.Errorf("%s gives %s, %v; want %s", body, got, err, want)
		}
	}
}

func TestAValueWithNoJSONFormIsRefused(t *testing.T) {
	for body, want := range map[string]string{
		`return {1: 2}`:                   "JSON keys are strings",
		`return float("nan")`:             "no JSON form",
		`return f`:                        "no JSON form",
		`a = []; a.append(a); return a`:   "holds itself",
		`r = record(a=0); r.a=r;return r`: "holds itself",
	} {
		if _, err := evaluate(body); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v, want %q", body, err, want)
		}
	}
}

func TestAFaultNamesFileAndLine(t *testing.T) {
	for body, want := range map[string]string{
		`return 1 // 0`:              "division by zero",
		`return nowhere`:             "undefined: nowhere",
		`return )`:                   "unexpected",
		`TOP.a = 2`:                  "frozen",
		`r = record(a = 1); r.b = 2`: "no .b field",
		`return rng.int(2, 1)`:       "no range",
		`return rng.choice([])`:      "nothing to choose",
		`return rng.sample([1], 2)`:  "cannot take",
	} {
		_, err := evaluate(body)
		fault, ok := errors.AsType[*script.Fault](err)
		if !ok || fault.File != "test.star" || fault.Line != 3 || !strings.Contains(fault.Message, want) {
			t.Errorf("%s gives %v, want test.star:3 and %q", body, err, want)
		}
	}
}

func TestAnEndlessLoopIsStopped(t *testing.T) {
	if _, err := evaluate(`while True: pass`); err == nil || !strings.HasPrefix(err.Error(), "test.star:2: more than 10000 steps") {
		t.Errorf("got %v", err)
	}
}

func TestASourceHasOneDigestHoweverItIsSaved(t *testing.T) {
	if script.Digest([]byte("\ufeffa = 1\r\n")) != script.Digest([]byte("a = 1\n")) {
		t.Error("a byte-order mark or CRLF changed the digest")
	}
	for want, source := range map[string]string{"larger than the limit": strings.Repeat("#", script.MaxSourceBytes+1), "not UTF-8": "# \xe9"} {
		if _, err := script.Load("f", []byte(source), nil, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// Every stored run depends on these draws. They may never change.
func TestASeedMeansTheSameInEveryRelease(t *testing.T) {
	got, err := evaluate(`return [rng.int(0, 999999), rng.chance(50), rng.choice("abcdef".elems()), rng.shuffle(range(6)), rng.sample(range(9), 3)]`)
	if want := `[230708,true,"b",[4,0,1,2,3,5],[0,6,4]]`; got != want {
		t.Errorf("got %s, %v; want %s", got, err, want)
	}
}

func TestEveryOrderOfAShuffleIsAsLikely(t *testing.T) {
	random, counts := script.NewRandom("test", 1), map[[3]int]int{}
	for range 6000 {
		order := [3]int{0, 1, 2}
		script.Shuffle(random, order[:])
		counts[order]++
	}
	for order, count := range counts {
		if len(counts) != 6 || count < 900 || count > 1100 {
			t.Errorf("%v came %d times of 6000, among %d orders", order, count, len(counts))
		}
	}
}

func TestAWholeNumberIsAnIntHoweverItIsSpelt(t *testing.T) {
	value, err := script.FromJSON([]byte(`[25, 25.0, 2.5e1, 2.5]`))
	if err != nil {
		t.Fatal(err)
	}
	var types []string
	for item := range value.(*starlark.List).Elements() {
		types = append(types, item.Type())
	}
	if !slices.Equal(types, []string{"int", "int", "int", "float"}) {
		t.Errorf("got %v", types)
	}
}
