package audit

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"

	"github.com/a2apark/a2apark/internal/lab/study"
)

// A trial holds what must be known across the attempts at one trial.
type trial struct {
	*auditor
	planned  study.Trial
	plan     *study.Plan
	planHash string
	// recorded holds every answer that a provider gave.
	recorded map[question]recordedAnswer
	// parsedUnder holds the parse rule of each stage that has had an accepted answer.
	parsedUnder map[string]string
	// triesAllowed holds the tries of each stage whose outcome an earlier attempt or a fork's parent has fixed.
	triesAllowed map[string]int
	// In a fork, sharedPhases counts the phases up to that of the forced answer.
	forced       forcedAnswer
	sharedPhases int
	parentLog    string
}

// A question is what makes two calls the same.
type question struct {
	stage  string
	try    int
	prompt string // its hash
}

type recordedAnswer struct {
	origin
	invocation string
	text       string // its hash
}

// logChecks are the checks that read logs.
var logChecks = []string{"design.in-log", "design.frozen-first", "log.", "http.", "card.", "wire.", "task.", "answer.", "boundary.", "course.", "recovery."}

var attemptPattern = regexp.MustCompile(`^trials/[^/]+/attempt-(\d{3,6})/`)

func attemptDir(id attemptID) string {
	return fmt.Sprintf("trials/%s/attempt-%03d/", id.trial, id.number)
}

func (a *auditor) attemptsAt(trial string) []int {
	var numbers []int
	for _, name := range a.folder.Names("trials/" + trial + "/") {
		if match := attemptPattern.FindStringSubmatch(name); match != nil {
			number, _ := strconv.Atoi(match[1])
			numbers = append(numbers, number)
		}
	}
	slices.Sort(numbers)
	return slices.Compact(numbers)
}

func (a *auditor) checkTrial(ctx context.Context, planned study.Trial) error {
	made, failed := a.made, a.failed
	t := &trial{auditor: a, planned: planned, recorded: map[question]recordedAnswer{}, parsedUnder: map[string]string{}, triesAllowed: map[string]int{}}
	t.plan, t.planHash = a.readPlan(planned)
	if t.plan == nil {
		t.plan = &study.Plan{}
	}
	if a.Manifest.Fork != nil {
		t.readPast()
	}
	result := Trial{Trial: planned, Status: missing, AddedBy: a.addedBy[planned.ID]}
	var last *attempt
	numbers := a.attemptsAt(planned.ID)
	for i, number := range numbers {
		next := t.newAttempt(number, last, i < len(numbers)-1)
		next.whole.expect("recovery.attempts", number == i+1, "attempt %d is missing", i+1)
		if result.AddedBy > 0 {
			next.whole.expect("design.added-trials", next.period >= result.AddedBy, "it ran before amendment %d added its trial", result.AddedBy)
		}
		if last != nil {
			next.whole.expect("recovery.attempts", last.Status != Completed, "it follows a completed attempt")
			next.whole.expect("recovery.amendments", next.period >= last.period, "an amendment knows it, and not the attempt before it")
			a.Result.Earlier.add(last.Counts)
		}
		if err := next.check(ctx); err != nil {
			return err
		}
		result.Attempts = append(result.Attempts, next.Attempt)
		last = next
	}
	if last != nil {
		result.MeasureError, result.Ended = last.measureError, printable(last.endsEarly)
		result.Status, result.Counts, result.Measures = last.Status, last.Counts, last.measures
		a.Result.Totals.add(last.Counts)
		if a.options.Transcripts {
			a.Transcripts = append(a.Transcripts, last.transcript())
		}
	}
	result.Checks, result.Mismatches = a.made-made, a.failed-failed
	a.Result.Trials = append(a.Result.Trials, result)
	return ctx.Err()
}
