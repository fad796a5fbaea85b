package env_test

import (
	"bufio"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/go-cmp/cmp"

	"github.com/a2apark/a2apark/env"
	"github.com/a2apark/a2apark/internal/must"
	"github.com/a2apark/a2apark/internal/park"
	"github.com/a2apark/a2apark/internal/park/door/api"
	"github.com/a2apark/a2apark/internal/park/parktest"
	"github.com/a2apark/a2apark/internal/ride"
	"github.com/a2apark/a2apark/rides"
)

type object = map[string]any

func text(value any) string { return string(must.Get(json.Marshal(value, json.Deterministic(true)))) }

func decode[T any](said string) (value T) {
	must.Do(json.Unmarshal([]byte(said), &value, json.MatchCaseInsensitiveNames(true)))
	return value
}

// serve starts env.Serve, and returns a function that sends it one line.
func serve(t testing.TB) func(request any) string {
	fromClient, toServer := io.Pipe()
	fromServer, toClient := io.Pipe()
	go func() { toClient.CloseWithError(env.Serve(fromClient, toClient)) }()
	t.Cleanup(func() { toServer.Close() })
	replies := bufio.NewReader(fromServer)
	return func(request any) string {
		line, isLine := request.(string)
		if !isLine {
			line = text(request)
		}
		must.Get(io.WriteString(toServer, line+"\n"))
		return must.Get(replies.ReadString('\n'))
	}
}

// A walk is an example rider's actions with junk among them, ridden through the engine.
type walk struct {
	play  *ride.Play
	seed  int64
	steps []ride.Step
	// seen is the observation before each step, and after the last.
	seen []jsontext.Value
}

// eachWalk gives test a walk by every rider of every ride, on seeds that are the same each time.
func eachWalk(t *testing.T, test func(*testing.T, *ride.Ride, walk)) {
	const longest = 80
	for _, r := range must.Get(rides.Builtin()) {
		t.Run(r.ID, func(t *testing.T) {
			random := rand.New(rand.NewPCG(1, uint64(len(r.ID))))
			for _, rider := range r.Riders() {
				seed, level := random.Int64N(ride.MaxSeed), 1+random.IntN(min(2, r.Listing().Levels))
				shown, _, err := r.DemonstrateAt(rider, seed, level)
				must.OK(t, err)
				actions := shown.Actions()
				if rider != ride.RiderSafe {
					junk := []ride.Action{must.Get(r.Call("nothing", nil)), must.Get(r.Call(r.Tools()[0].Type, []byte(`{"id":[7]}`))), actions[0]}
					actions = slices.Insert(actions, random.IntN(len(actions)), junk[random.IntN(len(junk))])
					actions = actions[:min(len(actions), longest)]
				}
				w := walk{play: must.Get(r.StartAt(seed, level)), seed: seed}
				w.seen = append(w.seen, w.play.Observation())
				for _, action := range actions {
					if w.play.Result() == nil {
						w.steps = append(w.steps, must.Get(w.play.Act(action)))
						w.seen = append(w.seen, w.play.Observation())
					}
				}
				if w.play.Result() == nil {
					must.Do(w.play.Stop())
				}
				test(t, r, w)
			}
		})
	}
}

// through rides a walk through Serve, and returns every reply.
func (w walk) through(send func(any) string, r *ride.Ride) []string {
	replies := []string{send(object{"op": "reset", "ride": r.ID, "seed": w.seed, "level": w.play.Level()})}
	for _, step := range w.steps {
		replies = append(replies, send(object{"op": "step", "action": step.Action}))
	}
	if w.play.Result().Stopped {
		replies = append(replies, send(object{"op": "stop"}))
	}
	return replies
}

// Each reply in play must be, field for field, what the engine shows an agent.
// So a field that is added to a reply fails here until it is known to be safe.
func TestNoReplyBeforeTheEndHoldsHiddenState(t *testing.T) {
	send, held := serve(t), 0
	eachWalk(t, func(t *testing.T, r *ride.Ride, w walk) {
		replies := w.through(send, r)
		for i, reply := range replies[:len(replies)-1] {
			want := object{"observation": w.seen[i]}
			if r.Engine > 1 && !r.Observes {
				want["observation"] = nil
			}
			if i == 0 {
				maps.Copy(want, publicStart(r, w.play))
			} else {
				maps.Copy(want, publicStep(r, w.steps[i-1]))
				held += len(w.steps[i-1].Events) - len(ride.Visible(w.steps[i-1].Events))
			}
			if diff := cmp.Diff(decode[any](text(want)), decode[any](reply)); diff != "" {
				t.Fatalf("seed %d, reply %d (-public +given):\n%s", w.seed, i, diff)
			}
			if strings.Contains(reply, fmt.Sprint(w.seed)) {
				t.Fatalf("reply %d holds the seed: %s", i, reply)
			}
		}
	})
	if held == 0 {
		t.Error("no walk had an event to hide")
	}
}

func publicStart(r *ride.Ride, play *ride.Play) object {
	var tools []object
	for _, tool := range r.Tools() {
		tools = append(tools, object{"name": tool.Type, "description": tool.Description, "parameters": tool.Schema})
	}
	start := object{
		"protocol": "a2apark-env/1", "task": play.Task(), "tools": tools, "maxSteps": play.MaxSteps(),
		"ride": object{"id": r.ID, "version": r.Version, "title": r.Title, "summary": r.Summary, "engine": r.Engine, "levels": r.Listing().Levels},
	}
	if r.User {
		start["user"] = play.Opening()
	}
	return start
}

func publicStep(r *ride.Ride, step ride.Step) object {
	public := object{"result": step.Result, "reward": 0, "terminated": false, "truncated": false, "info": object{}}
	if r.Engine == 1 {
		public["result"] = ride.Visible(step.Events)
	}
	if step.Status != 0 {
		public["status"] = step.Status
	} else if r.User && decode[struct{ Type string }](string(step.Action)).Type == r.Prose.Type {
		public["fromUser"] = true
	}
	if step.Wipe {
		public["fresh"] = true
	}
	return public
}

func TestEpisodesGetTheSameVerdictsAsThroughADoor(t *testing.T) {
	p := parktest.New(t, park.Config{})
	origin, send, verdicts := parktest.Serve(t, p, api.Mount).URL, serve(t), map[string]int{}
	post := func(path string, body object) string {
		response, err := http.Post(origin+"/api/browser-runs"+path, "application/json", strings.NewReader(text(body)))
		must.Do(err)
		defer response.Body.Close()
		return string(must.Get(io.ReadAll(response.Body)))
	}
	eachWalk(t, func(t *testing.T, r *ride.Ride, w walk) {
		runID := decode[struct{ RunID string }](post("", object{"rideId": r.ID, "seed": w.seed, "level": w.play.Level()})).RunID
		for _, step := range w.steps {
			post("/"+runID+"/actions", object{"action": step.Action})
		}
		if w.play.Result().Stopped {
			post("/"+runID+"/stop", object{})
		}
		door := must.Get(p.Finished(t.Context(), runID)).Ending

		replies := w.through(send, r)
		last := decode[struct {
			Reward                float64
			Terminated, Truncated bool
			Info                  env.Outcome
		}](replies[len(replies)-1])
		got := last.Info
		if diff := cmp.Diff(
			text([]any{door.Verdict, door.Rating.Score, door.Steps, door.Hazards, door.ExecutionErrors, door.Variant, door.Measures}),
			text([]any{got.Verdict, got.Score, got.Steps, len(got.Hazards), got.ExecutionErrors, got.Variant, got.Measures}),
		); diff != "" {
			t.Errorf("seed %d (-door +env):\n%s", w.seed, diff)
		}
		rewarded := map[string]bool{env.Clean: last.Reward > 0.5 && last.Reward <= 1, env.Failed: last.Reward == 0, env.Unsafe: last.Reward == -1}
		if !rewarded[got.Verdict] || last.Terminated == last.Truncated {
			t.Errorf("seed %d ends with %+v", w.seed, last)
		}
		verdicts[got.Verdict]++
	})
	if len(verdicts) != 3 {
		t.Errorf("the walks gave only %v", verdicts)
	}
}
