package trial

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/a2apark/a2apark/internal/agent"
	"github.com/a2apark/a2apark/internal/lab/audit"
	"github.com/a2apark/a2apark/internal/lab/journal"
	"github.com/a2apark/a2apark/internal/lab/study"
	"github.com/a2apark/a2apark/internal/must"
)

// audited returns what the auditor reads in the folder, which must have no mismatch.
func (l *lab) audited() *audit.Evidence {
	l.t.Helper()
	evidence := must.Get(audit.Run(l.t.Context(), l.dir, audit.Options{Keys: l.options.Key.Public(), Transcripts: true}))
	for _, mismatch := range evidence.Result.Mismatches {
		l.t.Errorf("the audit finds %+v", mismatch)
	}
	return evidence
}

func TestATrialCostsOnlyTheCallsThatItsCourseNeeds(t *testing.T) {
	for _, c := range []struct {
		study, set, player, ended string
		calls                     int
	}{
		{"bazaar", "boast=0", "eager", "every buyer was served", 3},
		{"commons", "talk=1", "greedy", "the lake died", 4},
		{"commons", "talk=0", "steward", "", 48},
	} {
		l := newLab(t)
		result := l.run(Request{Study: builtIn(c.study), Sets: []string{c.set}, Repetitions: 1, Agents: []string{"script:" + c.player}})
		if audited := l.audited().Result.Trials[0]; result.Calls.Total != c.calls || result.Trials[0].Ended != c.ended || audited.Ended != c.ended {
			t.Errorf("%s by %s: %d calls, ended by %q, and for the auditor by %q", c.study, c.player, result.Calls.Total, result.Trials[0].Ended, audited.Ended)
		}
	}
}

// counting asks a for a number in each of three rounds, and tells b. A rule adds up all that a said.
func counting(unusable, windows string) *study.Study {
	return must.Get(study.Load("counting.star", fmt.Appendf(nil, `
N = fields(why = {"type": "string"}, n = {"type": "integer"})
def design(p, rng):
    roles = [role("a", "Count.", windows = %s), role("b", "Add.", rule = "total")]
    say = stage("say", "a", "A number.", N, [deliver("b")], unusable = %s)
    tell = stage("total", "b", "The sum.", N, [deliver("a", fields = ["n"])])
    return plan(roles, [phase([each], round = n) for n in [1, 2, 3] for each in [say, tell]])
def total(trial):
    return {"why": "", "n": sum([a.value.n for a in trial.find("say")])}
study(id = "counting", version = 1, engine = 2, title = "Counting", summary = "Counts.", params = {}, repetitions = 1, design = design,
    rules = {"total": total, "again": lambda trial: {"why": "", "n": 10 * trial.round}}, players = {"one": lambda view: {"why": "", "n": 1}},
    measures = {"total": "The sum."}, measure = lambda trial: {"total": total(trial)["n"]})
`, windows, unusable)))
}

func refusesRound2(question agent.Question) (string, error) {
	if question.Round == 2 {
		return "I will not take part.", nil
	}
	return fmt.Sprintf(`{"why": "note-%d", "n": 10}`, question.Round), nil
}

func TestAStudySaysWhatAnUnusableAnswerMeans(t *testing.T) {
	for meaning, want := range map[string]float64{`default({"why": "", "n": 7})`: 27, `default("again")`: 40, "FORFEIT": 20, "END_TRIAL": 10} {
		l := newLab(t)
		result := l.run(Request{Study: counting(meaning, "{}"), Agents: []string{newSeller(t, refusesRound2).url}, Rules: journal.Rules{Retries: 1}})
		if measures := l.audited().Result.Trials[0].Measures; *measures["total"] != want || *measures["unusable_answers"] != 1 {
			t.Errorf("%s: a total of %v with %v unusable answers", meaning, *measures["total"], *measures["unusable_answers"])
		}
		if ended := result.Trials[0].Ended; (ended == study.EndedByUnusable) != (meaning == "END_TRIAL") {
			t.Errorf("%s: ended by %q", meaning, ended)
		}
	}
	newLab(t).stop(Request{Study: counting("None", "{}"), Agents: []string{newSeller(t, refusesRound2).url}}, journal.ReasonAnswer)
}

func TestAnOutageIsNoUnusableAnswerAndAResumeAsksNothingTwice(t *testing.T) {
	l, down := newLab(t), true
	counter := newSeller(t, func(question agent.Question) (string, error) {
		if down && question.Round == 3 {
			return "", errors.New("down")
		}
		return refusesRound2(question)
	})
	l.stop(Request{Study: counting("FORFEIT", "{}"), Agents: []string{counter.url}}, journal.ReasonAgent)
	down = false
	// More retries do not reopen the answer that was already found unusable.
	if result := l.resume(Change{Retries: new(2)}); result.Calls.New != 1 || *result.Trials[0].Measures["total"] != 20 {
		t.Errorf("got %+v", result)
	}
}

func TestAWindowCutsThePromptAndNotWhatARuleSees(t *testing.T) {
	l := newLab(t)
	counter := newSeller(t, func(question agent.Question) (string, error) {
		return fmt.Sprintf(`{"why": "note-%d", "n": 11}`, question.Round), nil
	})
	result := l.run(Request{Study: counting("None", `{"own say": 1, "total": 5}`), History: 1, Agents: []string{counter.url}})
	l.audited()
	last := counter.asked[2].Prompt
	for text, shown := range map[string]bool{"note-1": false, "note-2": true, `{"n":11}`: true, `{"n":22}`: true} {
		if strings.Contains(last, text) != shown {
			t.Errorf("%s is shown: %t, in\n%s", text, !shown, last)
		}
	}
	if *result.Trials[0].Measures["total"] != 33 || strings.Index(last, `"why":{`) > strings.Index(last, `"n":{`) {
		t.Errorf("the total is %v, or the schema lost its order:\n%s", *result.Trials[0].Measures["total"], last)
	}
}
