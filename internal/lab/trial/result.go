package trial

import (
	"cmp"
	"slices"
	"sync"

	"github.com/a2apark/a2apark/internal/lab/cast"
	"github.com/a2apark/a2apark/internal/lab/journal"
	"github.com/a2apark/a2apark/internal/lab/study"
)

// StatusNotStarted stands beside journal's statuses for a trial with no attempt.
const StatusNotStarted = "not_started"

// A Result is where a run stands.
type Result struct {
	Format     string            `json:"format"`
	Dir        string            `json:"dir"`
	Study      string            `json:"study"`
	Manifest   string            `json:"manifest"`
	Complete   bool              `json:"complete"`
	Agents     map[string]string `json:"agents"` // labels by role
	Rules      journal.Rules     `json:"rules"`
	Amendments int               `json:"amendments"`
	Calls      Calls             `json:"calls"`
	Measures   []study.Measure   `json:"measures"`
	Conditions []Condition       `json:"conditions"`
	Trials     []Outcome         `json:"trials"`
}

// Calls counts calls to agents and scripted players. Only New and Imported
// leave out what came before a resume.
type Calls struct {
	Total    int           `json:"total"`
	New      int           `json:"new"`
	Imported int           `json:"imported"`
	CutOff   int           `json:"cutOff"`
	ToolUse  int           `json:"toolUse"`
	Usage    journal.Usage `json:"usage"`
}

// A Condition has the mean of each measure over the completed trials that give it a value.
type Condition struct {
	Name      string       `json:"name"`
	Planned   int          `json:"planned"`
	Completed int          `json:"completed"`
	Means     study.Values `json:"means"`
}

// An Outcome is how a trial's last attempt ended.
type Outcome struct {
	study.Trial
	Status   string       `json:"status"`
	Reason   string       `json:"reason,omitempty"`
	Attempts int          `json:"attempts"`
	Measures study.Values `json:"measures,omitempty"`
	// MeasuresFailed marks a completed trial whose measures the study could not compute.
	MeasuresFailed bool `json:"measuresFailed,omitzero"`
	// Ended says why it was complete before the end of its plan.
	Ended string `json:"ended,omitempty"`
	// Cause says why it stopped or has no measures, if that happened in this process. It may name hosts and paths.
	Cause string `json:"cause,omitempty"`
	// Apart says why it is not pooled with the rest of its condition.
	Apart string `json:"apart,omitempty"`
}

// A tally counts the calls of all trials, and enforces the cap.
type tally struct {
	mu    sync.Mutex
	calls Calls
}

// take counts one more call, unless that would pass limit.
func (t *tally) take(limit int) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	if limit > 0 && t.calls.Total >= limit {
		return false
	}
	t.calls.Total++
	t.calls.New++
	return true
}

func (t *tally) imported() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.calls.Imported++
}

func (t *tally) finished(call *journal.CallFinished) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.calls.Usage.InputTokens += call.Usage.InputTokens
	t.calls.Usage.OutputTokens += call.Usage.OutputTokens
	if call.CutOff {
		t.calls.CutOff++
	}
	if len(call.ToolUse) > 0 {
		t.calls.ToolUse++
	}
}

func (r *run) result() *Result {
	result := &Result{
		Format: "a2apark-lab-result/1", Dir: r.dir, Study: r.study.ID, Manifest: r.manifestHash, Complete: true, Agents: map[string]string{},
		Rules: r.rules, Amendments: len(r.amended), Calls: r.tally.calls, Measures: r.study.Measures,
	}
	for role, agent := range r.manifest.Agents {
		result.Agents[role] = agent.Label
	}
	listed := slices.SortedFunc(slices.Values(r.manifest.Trials), study.CompareTrials)
	var names []string
	byCondition := map[string][]Outcome{}
	for _, trial := range listed {
		past := r.pasts[trial.ID]
		outcome := Outcome{Trial: trial, Status: StatusNotStarted, Attempts: len(past.attempts), Apart: r.history.Apart(trial.ID)}
		if cause := cmp.Or(past.stopped, past.unmeasured); cause != nil {
			outcome.Cause = cause.Error()
		}
		if last := past.last(); last != nil {
			end := cmp.Or(last.finished, &journal.AttemptFinished{Status: journal.StatusStopped, Reason: journal.ReasonInterrupted})
			outcome.Status, outcome.Reason, outcome.Measures, outcome.MeasuresFailed = end.Status, end.Reason, end.Measures, end.MeasuresFailed
			outcome.Ended = end.Ended
		}
		result.Complete = result.Complete && past.complete()
		result.Trials = append(result.Trials, outcome)
		name := cast.Group(trial.Condition, outcome.Apart)
		if byCondition[name] == nil {
			names = append(names, name)
		}
		byCondition[name] = append(byCondition[name], outcome)
	}
	for _, name := range names {
		result.Conditions = append(result.Conditions, summarise(name, byCondition[name], r.study.Measures))
	}
	return result
}

func summarise(name string, trials []Outcome, measures []study.Measure) Condition {
	condition := Condition{Name: name, Planned: len(trials), Means: study.Values{}}
	for _, trial := range trials {
		if trial.Status == journal.StatusCompleted {
			condition.Completed++
		}
	}
	for _, measure := range measures {
		var sum, count float64
		for _, trial := range trials {
			if value := trial.Measures[measure.Name]; value != nil {
				sum, count = sum+*value, count+1
			}
		}
		condition.Means[measure.Name] = nil
		if count > 0 {
			condition.Means[measure.Name] = new(sum / count)
		}
	}
	return condition
}
