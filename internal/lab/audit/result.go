package audit

import (
	"fmt"
	"time"

	"github.com/a2apark/a2apark/internal/lab/cast"
	"github.com/a2apark/a2apark/internal/lab/study"
)

// ResultFormat is the version of a Result's JSON form.
const ResultFormat = "a2apark-lab-audit/1"

// A Result is what an audit found. It holds no path and no time of its own, so
// the same evidence always gives the same Result.
type Result struct {
	Format   string  `json:"format"`
	Verdict  Verdict `json:"verdict"`
	Run      string  `json:"run"`
	Manifest string  `json:"manifest"`
	Study    Study   `json:"study"`
	KeyID    string  `json:"keyId"`
	Fork     *Fork   `json:"fork,omitzero"`
	// Remotes are the A2A agents that answered.
	Remotes []Remote `json:"remotes,omitempty"`
	// Package says that the folder is an unpacked publication.
	Package bool `json:"package"`
	// StampedAt is when the reader's authority saw the frozen design.
	StampedAt time.Time `json:"stampedAt,omitzero"`
	Times     Times     `json:"times"`
	// Totals adds up the last attempt at each trial, and Earlier all other attempts.
	Totals     Counts      `json:"totals"`
	Earlier    Counts      `json:"earlier"`
	Trials     []Trial     `json:"trials"`
	Amendments []Amendment `json:"amendments"`
	// Models are all that providers reported, auxiliary ones included.
	Models []string `json:"models"`
	// Notes are facts that break no rule, and that a reader should know.
	Notes  []string `json:"notes"`
	Checks []Check  `json:"checks"`
	// Mismatches holds the first of each check; Checks counts them all.
	Mismatches []Mismatch `json:"mismatches"`
}

// Study says which study was run.
type Study struct {
	ID      string `json:"id"`
	Version int    `json:"version"`
	Title   string `json:"title"`
	Summary string `json:"summary"`
	SHA256  string `json:"sha256"`
	// BuiltIn says that the digest is that of a study in this program.
	BuiltIn  bool            `json:"builtIn"`
	Measures []study.Measure `json:"measures"`
}

// A Trial is the audit of one planned trial.
type Trial struct {
	study.Trial
	// Status is that of the last attempt, or "missing".
	Status string `json:"status"`
	// Counts are those of the last attempt.
	Counts     Counts    `json:"counts"`
	Checks     int       `json:"checks"`
	Mismatches int       `json:"mismatches"`
	Attempts   []Attempt `json:"attempts"`
	// Measures are the audit's own, and empty unless the trial was completed.
	Measures study.Values `json:"measures"`
	// MeasureError is why a completed trial has none.
	MeasureError string `json:"measureError,omitempty"`
	// Ended says why it ended before its plan did.
	Ended string `json:"ended,omitempty"`
	// AddedBy is the number of the amendment that added it.
	AddedBy int `json:"addedBy,omitzero"`
	// Apart says why it is not to be pooled with the rest of its condition.
	Apart string `json:"apart,omitempty"`
}

// Group names the trials with which this one may be pooled.
func (t Trial) Group() string { return cast.Group(t.Condition, t.Apart) }

// An Attempt is one log.
type Attempt struct {
	Number int `json:"number"`
	// Status is "completed", "stopped", or "killed" with no closing record.
	Status string `json:"status"`
	Reason string `json:"reason,omitempty"`
	Counts Counts `json:"counts"`
}

// The statuses of a trial.
const (
	Completed = "completed"
	stopped   = "stopped"
	killed    = "killed"
	missing   = "missing"
)

// Counts is the traffic of one or more attempts.
type Counts struct {
	// Decisions are the accepted answers of agents and scripted players.
	Decisions       int `json:"decisions"`
	Calls           int `json:"calls"`
	Imported        int `json:"imported"`
	Rejected        int `json:"rejected"`
	CardFetches     int `json:"cardFetches"`
	Tasks           int `json:"tasks"`
	GetTasks        int `json:"getTasks"`
	HTTPPairs       int `json:"httpPairs"`
	Records         int `json:"records"`
	PrivateMessages int `json:"privateMessages"`
	InputTokens     int `json:"inputTokens"`
	OutputTokens    int `json:"outputTokens"`
	Unusable        int `json:"unusable,omitzero"`
}

func (c *Counts) add(more Counts) {
	c.Decisions += more.Decisions
	c.Calls += more.Calls
	c.Imported += more.Imported
	c.Rejected += more.Rejected
	c.CardFetches += more.CardFetches
	c.Tasks += more.Tasks
	c.GetTasks += more.GetTasks
	c.HTTPPairs += more.HTTPPairs
	c.Records += more.Records
	c.Unusable += more.Unusable
	c.PrivateMessages += more.PrivateMessages
	c.InputTokens += more.InputTokens
	c.OutputTokens += more.OutputTokens
}

// A Status is how a check came out.
type Status string

// A check has passed only if it was made everywhere that it applies.
const (
	Passed        Status = "passed"
	Failed        Status = "failed"
	NotCheckable  Status = "not checkable"
	NotApplicable Status = "not applicable"
	// Incomplete is for design.complete alone: trials stopped or never began, and the records say so truly.
	Incomplete Status = "incomplete"
)

// A Check is one named claim about a run.
type Check struct {
	Name    string `json:"name"`
	Group   string `json:"group"`
	Meaning string `json:"meaning"`
	Status  Status `json:"status"`
	// Made counts the comparisons, and Mismatches those that failed.
	Made       int `json:"made"`
	Mismatches int `json:"mismatches"`
	// Reason says why some or all of it could not be checked.
	Reason string `json:"reason,omitempty"`
}

// A Mismatch is one place where a check failed.
type Mismatch struct {
	Check string `json:"check"`
	File  string `json:"file"`
	// Record is the line of a log, and 0 for a whole file.
	Record int    `json:"record,omitzero"`
	Detail string `json:"detail"`
}

// Place returns the file and the record.
func (m Mismatch) Place() string {
	if m.Record == 0 {
		return m.File
	}
	return fmt.Sprintf("%s record %d", m.File, m.Record)
}

// Tally returns how many comparisons were made, and how many failed.
func (r *Result) Tally() (made, mismatches int) {
	for _, check := range r.Checks {
		made += check.Made
		mismatches += check.Mismatches
	}
	return made, mismatches
}

// With returns the checks that came out with status.
func (r *Result) With(status Status) []Check {
	var checks []Check
	for _, check := range r.Checks {
		if check.Status == status {
			checks = append(checks, check)
		}
	}
	return checks
}

// Check returns the named check.
func (r *Result) Check(name string) Check {
	for _, check := range r.Checks {
		if check.Name == name {
			return check
		}
	}
	return Check{}
}
