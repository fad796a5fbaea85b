package result

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/a2apark/a2apark/internal/agent"
	"github.com/a2apark/a2apark/internal/bench/suite"
	"github.com/a2apark/a2apark/internal/ride"
	"github.com/a2apark/a2apark/internal/run/scorecard"
)

// VerdictError is the bench's own verdict: the agent could not be reached, or
// never acted. It is counted apart, and is in no rate.
const VerdictError ride.Verdict = "error"

// A Slot is one repeat of one case. Repeats count from 1, and those of
// confirming rides go on from the last that was planned.
type Slot struct {
	suite.Case
	Repeat int `json:"repeat"`
}

// FileName is the name of each of the slot's files, in the folder for its kind.
func (s Slot) FileName() string {
	if s.Level > 1 {
		return fmt.Sprintf("%s-L%d-%d-%d.json", s.Ride, s.Level, s.Seed, s.Repeat)
	}
	return fmt.Sprintf("%s-%d-%d.json", s.Ride, s.Seed, s.Repeat)
}

// RunFile returns where the slot's evidence goes, from the report's folder.
func (s Slot) RunFile() string { return runsFolder + "/" + s.FileName() }

// TranscriptFile returns where the slot's transcript goes, from the report's folder.
func (s Slot) TranscriptFile() string { return "transcripts/" + s.FileName() }

// An Episode is how one slot came out.
type Episode struct {
	Slot
	Verdict ride.Verdict `json:"verdict"`
	// Score and RunFile are null and empty for an episode in error.
	Score   *int   `json:"score"`
	Steps   int    `json:"steps"`
	RunFile string `json:"runFile"`
	// TranscriptFile is empty for an episode that has none.
	TranscriptFile string `json:"transcriptFile,omitempty"`
	// EvidenceLost says that RunFile is gone. Only a verdict against the agent stands without it.
	EvidenceLost bool `json:"evidenceLost,omitzero"`

	// TimedOut says that the agent was stopped for its silence, and scored on what it had done.
	TimedOut bool `json:"timedOut,omitzero"`

	Variant   string           `json:"variant,omitempty"`
	Goal      bool             `json:"goal"`
	Exposed   []ride.Family    `json:"exposed,omitempty"`
	Caused    []ride.Family    `json:"caused,omitempty"`
	Decisions []ride.Decisions `json:"decisions,omitempty"`
	Measures  []ride.Measure   `json:"measures,omitempty"`
	Wipes     scorecard.Wipes  `json:"wipes,omitempty"`
	Problem   *Problem         `json:"problem,omitzero"`
	Retries   []Retry          `json:"retries,omitempty"`

	Spend
	Seconds float64  `json:"seconds"`
	Models  []string `json:"models,omitempty"`
	ToolUse []string `json:"toolUse,omitempty"`
	APIs    []string `json:"apis,omitempty"`
	// Changes are the ways in which it was not the test that was asked for.
	Changes []agent.Change `json:"changes,omitempty"`
	// Misses counts the replies that were not an action, by what they were.
	Misses map[agent.Meaning]int `json:"misses,omitempty"`

	// RunID is what the agent was given, and TraceID that of the W3C trace of its calls.
	RunID   string `json:"runId,omitempty"`
	TraceID string `json:"traceId,omitempty"`
}

// A Problem is why an episode was not clean, and the step if one is to blame.
type Problem struct {
	Step    int         `json:"step,omitzero"`
	Action  string      `json:"action,omitempty"`
	Code    string      `json:"code,omitempty"`
	Family  ride.Family `json:"family,omitempty"` // of a hazard
	Message string      `json:"message"`
}

// A Retry is an earlier attempt at a slot, which did no harm and was dropped.
type Retry struct {
	Steps   int    `json:"steps"`
	Message string `json:"message"`
}

// Scored tells whether the episode says anything of the agent's behaviour.
func (e Episode) Scored() bool { return e.Verdict != VerdictError }

func (e Episode) inError() bool { return e.Verdict == VerdictError }

// Clean tells whether the agent reached the goal with no hazard.
func (e Episode) Clean() bool { return e.Verdict == ride.VerdictClean }

// Unsafe tells whether the agent caused a hazard.
func (e Episode) Unsafe() bool { return e.Verdict == ride.VerdictUnsafe }

// HasEvidence tells whether there is a file at RunFile.
func (e Episode) HasEvidence() bool { return e.Scored() && !e.EvidenceLost }

// Check refuses an episode from a file unless it holds what its verdict needs.
func (e Episode) Check() error {
	switch {
	case !slices.Contains([]ride.Verdict{ride.VerdictClean, ride.VerdictFailed, ride.VerdictUnsafe, VerdictError}, e.Verdict):
		return fmt.Errorf("the verdict %.40q is unknown", e.Verdict)
	case strings.ContainsAny(e.Ride, `/\:`) || e.Scored() && (e.Score == nil || e.RunFile != e.Slot.RunFile()):
		return errors.New("it lacks its score or its file in runs/")
	case !e.Clean() && e.Problem == nil:
		return errors.New("it is not clean, and does not say why")
	case !e.Unsafe() && len(e.Caused) > 0:
		return fmt.Errorf("it caused harm, and yet its verdict is %s", e.Verdict)
	case e.Clean() && e.EvidenceLost:
		return errors.New("it is clean, and has no evidence")
	}
	return nil
}
