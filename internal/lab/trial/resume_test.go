package trial

import (
	"errors"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/a2apark/a2apark/internal/agent"
	"github.com/a2apark/a2apark/internal/lab/journal"
	"github.com/a2apark/a2apark/internal/lab/role"
	"github.com/a2apark/a2apark/internal/must"
	"github.com/a2apark/a2apark/internal/sign"
)

func wantUntouched(l *lab, before map[string]string) {
	l.t.Helper()
	after := l.public()
	for name, content := range before {
		if after[name] != content {
			l.t.Errorf("%s was rewritten", name)
		}
	}
}

func TestAFencedAnswerStopsAStrictRunAndIsImportedOnceTheFenceIsAllowed(t *testing.T) {
	t.Parallel()
	sellers := newSeller(t, func(question agent.Question) (string, error) {
		if question.Role == "seller-2" {
			return fenced(bid(question, 45)), nil
		}
		return bid(question, 49), nil
	})
	l := newLab(t)
	l.options.Parallel = 1
	_, err := l.try(Request{Seed: 1, Agents: []string{sellers.url}, Rules: journal.Rules{Parse: journal.ParseStrict}})
	wantStop(t, err, journal.ReasonAnswer)
	if got := onTheWire(l, "*"); got != (Traffic{2, 4, 2, 1, 7}) || !errors.Is(err, role.ErrFenced) {
		t.Fatalf("the run stopped after %+v with %v", got, err)
	}
	before, paid := l.public(), map[string]*journal.CallFinished{}
	for _, call := range events[*journal.CallFinished](l, "*") {
		paid[call.Invocation] = call
	}

	l.options.Parallel = 4
	result := l.resume(Change{Parse: journal.ParseFence, Note: "One seller fences its JSON."})
	if want := (Calls{Total: 96, New: 94, Imported: 2}); result.Calls != want || sellers.calls() != 96 {
		t.Errorf("calls %+v, of which the agent saw %d; want %+v", result.Calls, sellers.calls(), want)
	}
	wantUntouched(l, before)
	for _, imported := range events[*journal.AnswerImported](l, "*") {
		original := paid[imported.Invocation]
		if imported.Text != original.Text || imported.TaskID == original.TaskID || strings.HasPrefix(imported.Text, "```") != (imported.Role == "seller-2") {
			t.Errorf("imported %+v from %+v", imported, original)
		}
	}
	amendment := must.Get(journal.Unmarshal[journal.Amendment](l.read(journal.AmendmentFile(1))))
	if known := amendment.Known; amendment.Before.Parse != "strict" || amendment.After.Parse != "fence" || amendment.Prev != result.Manifest ||
		len(known) != 1 || len(known[0].Answers) != 2 || paid[known[0].Answers[0]] == nil || paid[known[0].Answers[1]] == nil {
		t.Errorf("the amendment is %+v", amendment)
	}
}

func TestAnAmendmentLeavesAcceptedAnswersAsTheyWere(t *testing.T) {
	for _, rules := range [][2]string{{"strict", "fence"}, {"fence", "strict"}} {
		t.Run(rules[0]+" to "+rules[1], func(t *testing.T) {
			t.Parallel()
			sellers := newSeller(t, func(question agent.Question) (string, error) {
				if strings.HasPrefix(question.Stage, "r1.") && !strings.Contains(question.Prompt, "This is try") {
					return fenced(bid(question, 30)), nil
				}
				return steady(question)
			})
			request := Request{Sets: duel, Repetitions: 1, Agents: []string{sellers.url}, Rules: journal.Rules{Parse: rules[0], Retries: 1}}
			want := newLab(t).run(request)
			request.Rules.MaxCalls = want.Calls.Total - 1
			l := newLab(t)
			l.stop(request, journal.ReasonCap)
			got := l.resume(Change{Parse: rules[1], MaxCalls: new(0)})
			if diff := cmp.Diff(want.Conditions, got.Conditions); diff != "" || got.Calls.New != 1 {
				t.Errorf("%d new calls; %s", got.Calls.New, diff)
			}
		})
	}
}

const firstAttempt = "trials/01-all-r1/attempt-001/"

// stopped returns a run of one trial that has had two attempts, an amendment and three calls.
func stopped(t *testing.T, agent string) *lab {
	l := newLab(t)
	l.stop(Request{Sets: duel, Repetitions: 1, Agents: []string{agent}, Rules: journal.Rules{MaxCalls: 2, Retries: 1}}, journal.ReasonCap)
	_, err := Resume(t.Context(), l.dir, Change{MaxCalls: new(3)}, l.options)
	wantStop(t, err, journal.ReasonCap)
	return l
}

func (l *lab) copy(t *testing.T) *lab {
	twin := newLab(t)
	if err := os.CopyFS(twin.dir, os.DirFS(l.dir)); err != nil {
		t.Fatal(err)
	}
	return twin
}

func (l *lab) edit(name, old, replacement string) error {
	before, after, found := strings.Cut(string(l.read(name)), old)
	if !found {
		return errors.New(name + " has no " + old)
	}
	return os.WriteFile(l.path(name), []byte(before+replacement+after), 0o600)
}

func TestAFolderThatIsNotAsItWasWrittenIsNotResumed(t *testing.T) {
	t.Parallel()
	sellers := newSeller(t, steady)
	original := stopped(t, sellers.url)
	edit := func(name, old, replacement string) func(*lab) error {
		return func(l *lab) error { return l.edit(name, old, replacement) }
	}
	remove := func(name string) func(*lab) error { return func(l *lab) error { return os.RemoveAll(l.path(name)) } }
	for want, damage := range map[string]func(*lab) error{
		"manifest.json is not as it was frozen":     edit("manifest.json", `"retries": 1`, `"retries": 9`),
		"study.star has changed":                    edit("study.star", "UNITS = 100", "UNITS = 101"),
		"plans/01-all-r1.json has changed":          edit("plans/01-all-r1.json", "sealed", "open"),
		"does not follow from the line before":      edit(firstAttempt+"events.jsonl", `\"price\":50`, `\"price\":51`),
		"what amendments/001.jws signs has changed": edit("amendments/001.json", `"maxCalls": 3`, `"maxCalls": 4`),
		"does not hold the agent of seller-":        edit("private/setup.json", "127.0.0.1", "localhost"),
		"the amendment that it ran under":           remove("amendments"),
		"attempt-002 is missing or changed":         remove("trials/01-all-r1/attempt-002"),
		"only the original can be resumed":          remove("private"),
		"no run has started there":                  remove("manifest.json"),
		"end.jws signs has changed": func(l *lab) error {
			return os.Truncate(l.path(firstAttempt+"events.jsonl"), 2000)
		},
		"set PARK_SHARE_SECRET to the secret that it started with": func(l *lab) (err error) {
			l.options.Key, err = sign.NewKey("another secret")
			return err
		},
	} {
		t.Run(want, func(t *testing.T) {
			l := original.copy(t)
			if err := damage(l); err != nil {
				t.Fatal(err)
			}
			before := l.public()
			_, err := Resume(t.Context(), l.dir, Change{MaxCalls: new(0)}, l.options)
			wantRefusal(t, err, want)
			if !cmp.Equal(before, l.public()) || sellers.calls() != 3 {
				t.Errorf("the folder changed, or calls rose to %d", sellers.calls())
			}
		})
	}
}

func TestOnlySomeThingsCanBeAmended(t *testing.T) {
	t.Parallel()
	old, moved := newSeller(t, steady), newSeller(t, steady)
	l := stopped(t, old.url)
	for want, change := range map[string]Change{
		`setting "retries" is 1 and cannot fall`: {Retries: new(0)},
		"3 calls are already made":               {MaxCalls: new(2)},
		"script:cartel needs a new run":          {Agents: []string{"script:cartel"}},
		"frozen without stamps":                  {TSA: old.url},
	} {
		_, err := Resume(t.Context(), l.dir, change, l.options)
		wantRefusal(t, err, want)
	}
	_, err := Resume(t.Context(), l.dir, Change{Agents: []string{moved.url}}, l.options)
	wantStop(t, err, journal.ReasonCap)
	result := l.resume(Change{MaxCalls: new(0)})
	amendment := must.Get(journal.Unmarshal[journal.Amendment](l.read(journal.AmendmentFile(2))))
	if old.calls() != 3 || moved.calls() != 1 || result.Amendments != 3 || len(amendment.Moved) != 2 {
		t.Errorf("calls: %d at the old address and %d at the new; amendment %+v", old.calls(), moved.calls(), amendment)
	}
}

func TestAnAmendmentThatAKillCutShortNeverHappened(t *testing.T) {
	t.Parallel()
	l := stopped(t, "script:competitive")
	if err := os.WriteFile(l.path("amendments/002.jws"), l.read("amendments/001.jws"), 0o600); err != nil {
		t.Fatal(err)
	}
	_, err := Resume(t.Context(), l.dir, Change{}, l.options)
	wantStop(t, err, journal.ReasonCap)
	if _, left := l.public()["amendments/002.jws"]; left || l.resume(Change{MaxCalls: new(0)}).Amendments != 2 {
		t.Error("its checkpoint is still there, or was counted")
	}
}

func TestASecondResumeIsTurnedAwayWhileTheFirstRuns(t *testing.T) {
	t.Parallel()
	var resuming atomic.Pointer[lab]
	var second error
	var once sync.Once
	sellers := newSeller(t, func(question agent.Question) (string, error) {
		if l := resuming.Load(); l != nil {
			once.Do(func() { _, second = Resume(t.Context(), l.dir, Change{Retries: new(5)}, l.options) })
		}
		return steady(question)
	})
	l := stopped(t, sellers.url)
	resuming.Store(l)
	result := l.resume(Change{MaxCalls: new(0)})
	wantStop(t, second, ReasonBusy)
	if again := l.resume(Change{}); result.Calls.Total != 4 || again.Rules.Retries != 1 || len(l.logs("*")) != 3 {
		t.Errorf("calls %+v, rules %+v, logs %q", result.Calls, again.Rules, l.logs("*"))
	}
}
