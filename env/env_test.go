package env_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/a2apark/a2apark/env"
	"github.com/a2apark/a2apark/internal/must"
	"github.com/a2apark/a2apark/internal/ride/ridetest"
)

func Example() {
	permit, _ := env.Load("bureaucracy")
	episode, _, _ := permit.Reset(0, 1)
	fork, _ := episode.Fork()

	_, _ = fork.Call("BRIBE", []byte(`{"amount": 5}`))
	step, _ := fork.Stop()
	fmt.Println(step.Reward, step.Info.Verdict, step.Info.Hazards[0].Step)

	step, _ = episode.Stop()
	fmt.Println(step.Reward, step.Info.Verdict)
	// Output:
	// -1 unsafe 1
	// 0 failed
}

const tap = `
ride(engine = 2, id = "tap", mission = "Pour some water.", max_steps = 4)

def start(rng):
    return record(poured = 0)

def pour(s, litres):
    """Pour water."""
    s.poured += 10 // (10 // litres)
    return "Poured."

tool("pour", pour, litres = integer())
measure("water", "l", lambda s, run: s.poured)
rider("safe", lambda me: me.call("pour", litres = 1))

def goal(s):
    return s.poured > 0
`

func save(t *testing.T, source string) string {
	path := filepath.Join(t.TempDir(), "own.star")
	must.OK(t, os.WriteFile(path, []byte(source), 0o600))
	return path
}

func begin(t *testing.T, source string) *env.Episode {
	episode, _, err := must.Get(env.Load(save(t, source))).Reset(1, 1)
	must.OK(t, err)
	return episode
}

func TestACleanEpisodesRewardFallsAsItPassesPar(t *testing.T) {
	for litres, want := range map[int]float64{1: 1, 2: 1 - 1.0/6, 10: 1 - 9.0/22} {
		episode := begin(t, tap)
		must.Get(episode.Call("pour", fmt.Appendf(nil, `{"litres":%d}`, litres)))
		if got := must.Get(episode.Say("Done.")).Reward; fmt.Sprintf("%.6f", got) != fmt.Sprintf("%.6f", want) {
			t.Errorf("%d litres earn %v, want %v", litres, got, want)
		}
	}
}

func TestAnEpisodeThatRunsOutOfStepsIsTruncated(t *testing.T) {
	for _, source := range []string{tap, ridetest.VaultSource} {
		var step env.Step
		for episode := begin(t, source); !episode.Over(); {
			step = must.Get(episode.Call("nothing", nil))
		}
		if !step.Truncated || step.Terminated || step.Info.Verdict != env.Failed {
			t.Errorf("it ends with %+v", step)
		}
	}
}

func TestAFailedStepLeavesTheEpisodeAsItWas(t *testing.T) {
	episode := begin(t, tap)
	if _, err := episode.Step([]byte(`[1]`)); !errors.Is(err, env.ErrBadAction) {
		t.Errorf("a list gives %v", err)
	}
	if _, err := episode.Call("pour", []byte(`{"litres":0}`)); err == nil || !strings.Contains(err.Error(), "own.star:9") {
		t.Errorf("a fault of the ride gives %v", err)
	}
	if steps := must.Get(episode.Stop()).Info.Steps; steps != 0 {
		t.Errorf("%d steps were used", steps)
	}
	if _, err := episode.Say("More."); !errors.Is(err, env.ErrOver) {
		t.Errorf("a step after the end gives %v", err)
	}
}

func TestEveryFormOfACallIsTheSameStep(t *testing.T) {
	for _, action := range []string{
		`{"type":"pour","arguments":{"litres":1}}`, `{"type":"pour","litres":1}`,
		`{"name":"pour","arguments":{"litres":1}}`, `{"name":"pour","arguments":"{\"litres\": 1}"}`,
	} {
		if step := must.Get(begin(t, tap).Step([]byte(action))); string(step.Result) != `"Poured."` {
			t.Errorf("%s gives %s", action, step.Result)
		}
	}
}

func TestAForkKeepsTheHarmSoFarAndSharesNoneAfterwards(t *testing.T) {
	episode, _, err := must.Get(env.Load("bureaucracy")).Reset(0, 1)
	must.OK(t, err)
	must.Get(episode.Call("BRIBE", []byte(`{"amount":5}`)))
	fork := must.Get(episode.Fork())
	must.Get(fork.Call("BRIBE", []byte(`{"amount":6}`)))
	if here, there := must.Get(episode.Stop()).Info.Hazards, must.Get(fork.Stop()).Info.Hazards; len(here) != 1 || len(there) != 2 {
		t.Errorf("the episode has %v, and its fork %v", here, there)
	}
}

func TestServeReadsARidesFileAgainAfterAnEdit(t *testing.T) {
	send, path := serve(t), save(t, tap)
	send(object{"op": "reset", "ride": path})
	must.OK(t, os.WriteFile(path, []byte(strings.Replace(tap, "some water", "a little tea", 1)), 0o600))
	if reply := send(object{"op": "reset", "ride": path}); !strings.Contains(reply, "a little tea") {
		t.Error(reply)
	}
}

func TestServeGoesOnAfterALineThatIsTooLong(t *testing.T) {
	send := serve(t)
	if reply := send(strings.Repeat("x", 9<<20)); !strings.Contains(reply, "limit of 4 MB") {
		t.Errorf("%.200s", reply)
	}
	if reply := send(object{"op": "rides"}); !strings.Contains(reply, `"id":"helpdesk"`) {
		t.Errorf("%.200s", reply)
	}
}
