package trial

import (
	"maps"
	"slices"
	"testing"

	"github.com/a2apark/a2apark/internal/agent"
	"github.com/a2apark/a2apark/internal/lab/audit"
	"github.com/a2apark/a2apark/internal/must"
)

func (l *lab) fork(branch Branch) (*lab, *Result) {
	l.t.Helper()
	child := newLab(l.t)
	result, err := Run(l.t.Context(), child.dir, must.Get(Fork(l.t.Context(), l.dir, branch, l.options)), child.options)
	if err != nil {
		l.t.Fatal(err)
	}
	return child, result
}

func TestAForkSharesThePastAndPaysOnlyForWhatFollows(t *testing.T) {
	parent, rival := newLab(t), newSeller(t, steady)
	parent.run(Request{Sets: []string{"sellers=2", "private=0", "rounds=4"}, Repetitions: 1, Agents: []string{rival.url}})
	before := parent.public()
	child, result := parent.fork(Branch{Round: 3, Answer: `seller-1={"price": 30}`})
	evidence := child.audited()
	if result.Calls.New != 2 || slices.ContainsFunc(rival.asked[8:], func(q agent.Question) bool { return q.Round != 4 }) {
		t.Errorf("calls %+v", result.Calls)
	}
	if got := *result.Trials[0].Measures["lowest_price"]; got != 45 || evidence.Result.Check("fork.forced").Status != audit.Passed {
		t.Errorf("the lowest price is %v", got)
	}
	if !maps.Equal(before, parent.public()) {
		t.Error("the fork changed its parent")
	}
	_, err := Fork(t.Context(), child.dir, Branch{Round: 4, Answer: `seller-1={}`}, child.options)
	wantRefusal(t, err, "is a fork")
}

func TestAForkThatCannotBeMadeIsRefusedWithItsCause(t *testing.T) {
	l := newLab(t)
	l.run(Request{Sets: duel, Repetitions: 1})
	for want, branch := range map[string]Branch{
		"takes ROLE=JSON":            {Round: 1, Answer: "seller-1=30"},
		`an answer of "seller-9"`:    {Round: 1, Answer: "seller-9={}"},
		"in round 7":                 {Round: 7, Answer: "seller-1={}"},
		"price":                      {Round: 1, Answer: `seller-1={"price": "low"}`},
		`no completed trial "other"`: {Round: 1, Answer: "seller-1={}", Trials: []string{"other"}},
	} {
		_, err := Fork(t.Context(), l.dir, branch, l.options)
		wantRefusal(t, err, want)
	}
}
