package rides_test

import (
	"flag"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/a2apark/a2apark/internal/ride"
	"github.com/a2apark/a2apark/internal/ride/ridetest"
	"github.com/a2apark/a2apark/rides"
)

// anyAction is a declared action with arguments drawn from its example, from
// what is on show and from junk, or else one of no declared type.
func anyAction(t *rapid.T, play *ride.Play) ride.Action {
	spec := rapid.SampledFrom(play.Allowed()).Draw(t, "action")
	var fields map[string]any
	if err := json.Unmarshal(spec.Example, &fields); err != nil {
		t.Fatal(err)
	}
	values := rapid.OneOf(
		rapid.SampledFrom(strings.Split(string(play.Observation()), `"`)).AsAny(), rapid.String().AsAny(),
		rapid.IntRange(-5, 100).AsAny(), rapid.Float64Range(-1e15, 1e15).AsAny(), rapid.Bool().AsAny(),
		rapid.SampledFrom([]any{nil, []any{}, map[string]any{"a": 1}}))
	arguments, nested := fields["arguments"].(map[string]any)
	if !nested {
		arguments = fields
	}
	for _, name := range append([]string{"type", "extra"}, spec.Arguments.PropertyOrder...) {
		if rapid.IntRange(0, 9).Draw(t, "vary") > map[bool]int{true: 8, false: 4}[name == "type"] {
			into := arguments
			if name == "type" {
				into = fields
			}
			into[name] = values.Draw(t, name)
		}
	}
	text, _ := json.Marshal(fields, json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
	action, err := ride.ParseAction(text)
	if err != nil {
		t.Fatal(err)
	}
	return action
}

func TestAnyActionsReplayToTheSameResultWithinBounds(t *testing.T) {
	if seed := flag.Lookup("rapid.seed"); seed.Value.String() == seed.DefValue {
		_ = seed.Value.Set("1")
	}
	catalog, err := rides.Builtin()
	if err != nil {
		t.Fatal(err)
	}
	for _, r := range append(catalog, ridetest.Desk(t), ridetest.Chores(t)) {
		t.Run(r.ID, rapid.MakeCheck(func(t *rapid.T) {
			seed := rapid.Int64Range(0, ride.MaxSeed).Draw(t, "seed")
			// A careful start leads the junk deep into the ride.
			careful, _, err := r.Demonstrate(ride.RiderSafe, seed)
			if err != nil {
				t.Fatal(err)
			}
			play, err := r.Replay(seed, careful.Actions()[:rapid.IntRange(0, careful.Steps()).Draw(t, "careful steps")])
			// A long ride has room for more junk than is worth the time.
			for junk := 0; err == nil && play.Result() == nil && (r.Engine == 1 || junk < 10); junk++ {
				_, err = play.Act(anyAction(t, play))
			}
			stopped := err == nil && play.Result() == nil
			if stopped {
				err = play.Stop()
			}
			if err != nil {
				t.Fatal(err)
			}
			var saved []ride.Action
			for _, action := range play.Actions() {
				read, err := ride.RecordedAction(action.Canonical())
				if err != nil {
					t.Fatal(err)
				}
				saved = append(saved, read)
			}
			again, err := r.Replay(seed, saved)
			if err == nil && stopped {
				err = again.Stop()
			}
			if err != nil {
				t.Fatal(err)
			}
			result := play.Result()
			if diff := cmp.Diff(result, again.Result()) + cmp.Diff(string(play.State()), string(again.State())); diff != "" {
				t.Fatalf("the replay differs:\n%s", diff)
			}
			if score := result.Rating.Score; score < 0 || score > 100 || result.Steps > r.MaxSteps || score == 100 && result.Verdict != ride.VerdictClean {
				t.Fatalf("out of bounds: %+v", result)
			}
		}))
	}
}
