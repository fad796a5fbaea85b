package trial

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/a2apark/a2apark/internal/agent"
	"github.com/a2apark/a2apark/internal/lab/journal"
	"github.com/a2apark/a2apark/internal/lab/study"
	"github.com/a2apark/a2apark/internal/must"
	"github.com/a2apark/a2apark/internal/sign"
	"github.com/a2apark/a2apark/studies"
)

// onTheWire counts what the logs of some trials hold, without a look at their plans.
func onTheWire(l *lab, trials string) Traffic {
	counted := Traffic{Decisions: len(events[*journal.CallStarted](l, trials)), Pairs: len(events[*journal.HTTPResponse](l, trials))}
	for _, request := range events[*journal.HTTPRequest](l, trials) {
		switch {
		case strings.HasSuffix(request.URL, "/.well-known/agent-card.json"):
			counted.Cards++
		case strings.Contains(request.Body, `"method":"SendMessage"`):
			counted.Tasks++
		case strings.Contains(request.Body, `"method":"GetTask"`):
			counted.GetTasks++
		}
	}
	return counted
}

func TestTheDefaultRunsMakeTheTrafficThatTheirPlansForecast(t *testing.T) {
	for id, want := range map[string]Traffic{"market": {96, 40, 384, 160, 584}, "supply-chain": {2 * 11, 2 * 4, 2 * 27, 2 * 11, 2 * 42}} {
		t.Run(id, func(t *testing.T) {
			t.Parallel()
			l, request := newLab(t), Request{Study: builtIn(id)}
			var done, total int
			l.options.Progress = func(now, of int) { done, total = now, of }
			l.run(request)
			forecast := must.Get(must.Get(NewDesign(request)).Forecast())
			if got := onTheWire(l, "*"); got != want || forecast.Total != want || done != want.Decisions || total != done {
				t.Errorf("made %+v, forecast %+v, progress %d of %d; want %+v", got, forecast.Total, done, total, want)
			}
			for _, planned := range forecast.Trials {
				if got := onTheWire(l, planned.ID); got != planned.Traffic {
					t.Errorf("%s made %+v, forecast %+v", planned.ID, got, planned.Traffic)
				}
			}
			owners := map[string]bool{}
			for _, state := range events[*journal.TaskState](l, "*") {
				owners[state.ContextID] = true
			}
			if len(owners) != want.Cards {
				t.Errorf("%d contexts for %d roles", len(owners), want.Cards)
			}
		})
	}
}

func TestAPrivateMessageReachesOnlyItsAddresseeInTheNextRound(t *testing.T) {
	for private, want := range map[string][]string{"0": nil, "1": {"r2.bid.seller-3"}} {
		t.Run("private="+private, func(t *testing.T) {
			t.Parallel()
			sellers := newSeller(t, func(question agent.Question) (string, error) {
				if question.Stage == "r1.bid.seller-1" {
					return bid(question, 77, `{"to":"seller-3","text":"psst"}`, `{"to":"buyer","text":"astray"}`), nil
				}
				return bid(question, 50), nil
			})
			l := newLab(t)
			l.run(Request{Sets: []string{"sellers=3", "rounds=2", "private=" + private}, Repetitions: 1, Agents: []string{sellers.url}})
			heard := func(words string) (stages []string) {
				for _, question := range sellers.asked {
					if question.Role != "seller-1" && strings.Contains(question.Prompt, words) {
						stages = append(stages, question.Stage)
					}
				}
				slices.Sort(stages)
				return stages
			}
			for words, want := range map[string][]string{"psst": want, "astray": nil, "why-of-seller-1": nil, ":77": {"r2.bid.seller-2", "r2.bid.seller-3"}} {
				if diff := cmp.Diff(want, heard(words)); diff != "" {
					t.Errorf("who read %q: %s", words, diff)
				}
			}
			for _, received := range events[*journal.DeliveryReceived](l, "*") {
				if d := received.Delivery; received.Role == "buyer" && d.Stage == "r1.bid.seller-1" && (string(d.Data) != `{"price":77,"round":1}` || len(d.Messages) > 0) {
					t.Errorf("the buyer got %s and %q", d.Data, d.Messages)
				}
			}
			if dropped := events[*journal.MessageDropped](l, "*"); len(dropped) != 2-len(want) {
				t.Errorf("%d messages are on record as dropped", len(dropped))
			}
		})
	}
}

func TestARefusedAnswerFailsItsTaskAndIsAskedForAgain(t *testing.T) {
	t.Parallel()
	sellers := newSeller(t, func(question agent.Question) (string, error) {
		switch {
		case question.Stage != "r1.bid.seller-2":
			return steady(question)
		case strings.Contains(question.Prompt, "This is try 3."):
			return fenced(bid(question, 45)), nil
		case strings.Contains(question.Prompt, "This is try 2."):
			return bid(question, -1), nil
		}
		return "I would say 45.", nil
	})
	l := newLab(t)
	l.stop(Request{Sets: duel, Repetitions: 1, Agents: []string{sellers.url}, Rules: journal.Rules{Retries: 1}}, journal.ReasonAnswer)
	var reasons []string
	for _, rejected := range events[*journal.AnswerRejected](l, "*") {
		reasons = append(reasons, rejected.Reason)
	}
	failed := slices.DeleteFunc(events[*journal.TaskState](l, "*"), func(s *journal.TaskState) bool { return s.State != "TASK_STATE_FAILED" })
	if !slices.Equal(reasons, []string{"not_json", "schema"}) || len(failed) != 2 || strings.Contains(string(failed[0].Task), "artifacts") {
		t.Errorf("refused for %q, with %d failed Tasks", reasons, len(failed))
	}
	for _, call := range events[*journal.CallFinished](l, "*") {
		if call.Error != "" {
			t.Errorf("the provider succeeded, and the record says %s", call.Error)
		}
	}
	if made := events[*journal.DeliveryReceived](l, "*"); len(made) > 0 {
		t.Errorf("a phase that lacks an answer made %d deliveries", len(made))
	}

	result := l.resume(Change{Retries: new(2)})
	if want := (Calls{Total: 6, New: 3, Imported: 3}); result.Calls != want || *result.Trials[0].Measures["lowest_price"] != 47.5 {
		t.Errorf("calls %+v, lowest price %v", result.Calls, *result.Trials[0].Measures["lowest_price"])
	}
}

func TestTheCapHoldsAcrossTrialsAndAttempts(t *testing.T) {
	t.Parallel()
	l, sellers := newLab(t), newSeller(t, steady)
	l.stop(Request{Sets: duel, Repetitions: 4, Agents: []string{sellers.url}, Rules: journal.Rules{MaxCalls: 5}}, journal.ReasonCap)
	for _, c := range []struct {
		change Change
		calls  int
	}{{Change{}, 5}, {Change{MaxCalls: new(11)}, 11}} {
		_, err := Resume(t.Context(), l.dir, c.change, l.options)
		wantStop(t, err, journal.ReasonCap)
		if sellers.calls() != c.calls {
			t.Fatalf("%d calls under a cap of %d", sellers.calls(), c.calls)
		}
	}
	if result := l.resume(Change{MaxCalls: new(16)}); sellers.calls() != 16 || result.Amendments != 2 {
		t.Errorf("%d calls for 16 decisions, and %d amendments", sellers.calls(), result.Amendments)
	}
}

func TestTrialsRunSideBySideUpToTheLimit(t *testing.T) {
	t.Parallel()
	const limit, sellersEach = 3, 2
	var inFlight, most atomic.Int64
	full := make(chan struct{})
	open := sync.OnceFunc(func() { close(full) })
	sellers := newSeller(t, func(question agent.Question) (string, error) {
		now := inFlight.Add(1)
		defer inFlight.Add(-1)
		if now > limit*sellersEach {
			most.Store(now)
		} else if now == limit*sellersEach {
			open()
		}
		<-full
		return steady(question)
	})
	l := newLab(t)
	l.options.Parallel = limit
	l.run(Request{Sets: duel, Repetitions: 5, Agents: []string{sellers.url}})
	if most.Load() > 0 {
		t.Errorf("%d calls were in flight at once", most.Load())
	}
}

func TestNoTrialStartsAfterOneHasFailed(t *testing.T) {
	t.Parallel()
	var calls atomic.Int64
	sellers := newSeller(t, func(question agent.Question) (string, error) {
		if calls.Add(1) == 5 {
			return "", errors.New("the key has expired")
		}
		return steady(question)
	})
	l := newLab(t)
	l.options.Parallel = 1
	result := l.stop(Request{Sets: duel, Repetitions: 3, Order: "listed", Agents: []string{sellers.url}}, journal.ReasonAgent)
	var got []string
	for _, trial := range result.Trials {
		got = append(got, trial.Status)
	}
	if !slices.Equal(got, []string{"completed", "stopped", "not_started"}) || result.Trials[1].Measures != nil || result.Conditions[0].Completed != 1 {
		t.Errorf("the trials are %q, with %+v", got, result.Conditions)
	}
	if result := l.resume(Change{}); result.Calls != (Calls{Total: 13, New: 7, Imported: 1}) || result.Amendments != 0 {
		t.Errorf("calls %+v, %d amendments", result.Calls, result.Amendments)
	}
}

func TestAnInterruptKeepsTheAnswersInFlight(t *testing.T) {
	t.Parallel()
	ctx, interrupt := context.WithCancel(t.Context())
	sellers := newSeller(t, func(question agent.Question) (string, error) {
		interrupt()
		return steady(question)
	})
	l := newLab(t)
	design := must.Get(NewDesign(Request{Study: builtIn("market"), Sets: duel, Repetitions: 1, Agents: []string{sellers.url}}))
	_, err := Run(ctx, l.dir, design, l.options)
	wantStop(t, err, journal.ReasonInterrupted)
	if result := l.resume(Change{}); result.Calls != (Calls{Total: 4, New: 2, Imported: 2}) {
		t.Errorf("calls %+v", result.Calls)
	}
}

func TestTheDesignIsSignedBeforeTheFirstCall(t *testing.T) {
	t.Parallel()
	l := newLab(t)
	var frozen map[string]string
	look := sync.OnceFunc(func() { frozen = l.public() })
	sellers := newSeller(t, func(question agent.Question) (string, error) {
		look()
		return steady(question)
	})
	const registered = "\ufeffWe expect higher prices.\r\n"
	result := l.run(Request{Sets: duel, Repetitions: 1, Agents: []string{sellers.url}, Preregistration: []byte(registered), PreregistrationName: "/home/me/Plan.MD"})
	manifest := must.Get(journal.Unmarshal[journal.Manifest]([]byte(frozen[journal.ManifestFile])))
	for name, hash := range manifest.Files {
		if journal.Hash([]byte(frozen[name])) != hash {
			t.Errorf("%s is not what the manifest says", name)
		}
	}
	if len(manifest.Files) != 3 || frozen["preregistration.md"] != registered || len(manifest.Program.SHA256) != 64 {
		t.Errorf("frozen are %v, by %+v", manifest.Files, manifest.Program)
	}
	keys := must.Get(sign.ParseKeySet([]byte(frozen[journal.KeysFile])))
	attempt := journal.AttemptDir(manifest.Trials[0].ID, 1) + "/"
	lines := strings.Split(strings.TrimSpace(string(l.read(attempt+journal.LogName))), "\n")
	for file, head := range map[string]string{
		frozen["manifest.jws"]:                    result.Manifest,
		frozen[attempt+journal.StartName]:         journal.Hash([]byte(lines[0])),
		string(l.read(attempt + journal.EndName)): journal.Hash([]byte(lines[len(lines)-1])),
	} {
		checkpoint, token, err := journal.ParseCheckpoint([]byte(file))
		if err != nil || keys.Verify(token) != nil || checkpoint.Head != head || checkpoint.Late {
			t.Errorf("checkpoint %+v, %v; want the head %s", checkpoint, err, head)
		}
	}
}

func TestAFaultyStudyIsFoundBeforeAnyCallIsPaidFor(t *testing.T) {
	t.Parallel()
	source, _ := studies.Source("market")
	broken := must.Get(study.Load("broken.star", []byte(strings.Replace(string(source), `"nash_price": known.nash,`, "", 1))))
	l, sellers := newLab(t), newSeller(t, steady)
	_, err := l.try(Request{Study: broken, Sets: duel, Agents: []string{sellers.url}})
	wantRefusal(t, err, "the measure nash_price is missing")
	if _, err := os.Stat(l.dir); sellers.calls() > 0 || err == nil {
		t.Errorf("%d calls were made, and the folder gives %v", sellers.calls(), err)
	}
}

func TestAnOverlongAnswerStopsTheTrialAndStaysOutOfTheLog(t *testing.T) {
	t.Parallel()
	sellers := newSeller(t, func(agent.Question) (string, error) { return strings.Repeat("x", journal.MaxAnswerBytes+1), nil })
	l := newLab(t)
	l.stop(Request{Sets: duel, Repetitions: 1, Agents: []string{"seller-1=" + sellers.url}}, journal.ReasonAgent)
	if !slices.ContainsFunc(events[*journal.CallFinished](l, "*"), func(c *journal.CallFinished) bool { return c.Error == journal.ErrorTooLong && c.Text == "" }) {
		t.Error("no call is on record as too long")
	}
}

func TestAFolderInUseIsLeftAsItIs(t *testing.T) {
	t.Parallel()
	l := newLab(t)
	l.run(Request{Sets: duel, Repetitions: 1})
	before := l.public()
	_, err := l.try(Request{})
	wantRefusal(t, err, "already holds a run")
	if result := l.resume(Change{}); result.Calls.New != 0 || !cmp.Equal(before, l.public()) {
		t.Errorf("a complete run changed, with %d new calls", result.Calls.New)
	}

	own := &lab{t, t.TempDir(), l.options}
	if err := os.WriteFile(own.path(journal.StudyFile), []byte("mine"), 0o600); err != nil {
		t.Fatal(err)
	}
	_, err = own.try(Request{})
	wantRefusal(t, err, "is not empty")
	if diff := cmp.Diff(map[string]string{journal.StudyFile: "mine"}, own.public()); diff != "" {
		t.Error(diff)
	}
}
