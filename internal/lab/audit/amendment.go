package audit

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/a2apark/a2apark/internal/lab/cast"
	"github.com/a2apark/a2apark/internal/lab/study"
)

const (
	amendmentFormat = "a2apark-lab-amendment/1"
	// An amendment that adds trials has a format of its own.
	extendingFormat = "a2apark-lab-amendment/2"
)

// An Amendment is a change of rules after the design was frozen.
type Amendment struct {
	Number int       `json:"number"`
	At     time.Time `json:"at"`
	Before Rules     `json:"before"`
	After  Rules     `json:"after"`
	// Moved lists the roles whose agent's address or command changed.
	Moved []string `json:"moved"`
	Note  string   `json:"note"`
	// KnownAnswers counts the answers that the experimenter could have read by then.
	KnownAnswers int `json:"knownAnswers"`
	// Repetitions is the new total, if it adds trials.
	Repetitions int `json:"repetitions,omitzero"`
	AddedTrials int `json:"addedTrials,omitzero"`
}

type amendmentFile struct {
	Format string            `json:"format"`
	Number int               `json:"number"`
	At     time.Time         `json:"at"`
	Prev   string            `json:"prev"`
	Before Rules             `json:"before"`
	After  Rules             `json:"after"`
	Moved  map[string]string `json:"moved"`
	Note   string            `json:"note"`
	Known  []knownAttempt    `json:"known"`

	Repetitions int               `json:"repetitions"`
	Trials      []study.Trial     `json:"trials"`
	Files       map[string]string `json:"files"`
}

type knownAttempt struct {
	Trial   string   `json:"trial"`
	Attempt int      `json:"attempt"`
	Seq     int      `json:"seq"`
	Head    string   `json:"head"`
	Answers []string `json:"answers"`
}

type attemptID struct {
	trial  string
	number int
}

func (x attemptID) compare(y attemptID) int {
	return cmp.Or(cmp.Compare(x.trial, y.trial), cmp.Compare(x.number, y.number))
}

// A period is the time under one set of rules.
type period struct {
	at      place
	rules   Rules
	hash    string // of the amendment that opened it
	stamped time.Time
	// known holds the attempts that came before it, until each is found.
	known map[attemptID]knownAttempt
	calls int
	// capped holds the Tasks that were refused at the cap.
	capped []place
}

func (a *auditor) readAmendments(stamped time.Time) {
	a.periods = []*period{{at: a.in(manifestFile), rules: a.Manifest.Rules, stamped: stamped}}
	frozen := map[string]string{}
	for seat, agent := range a.Manifest.Agents {
		frozen[seat] = agent.Fingerprint
	}
	a.history = cast.NewHistory(frozen)
	for number := 1; ; number++ {
		stem := fmt.Sprintf("amendments/%03d", number)
		at, last := a.in(stem+".json"), a.periods[number-1]
		if !a.folder.Has(at.file) {
			return
		}
		var file amendmentFile
		text, err := a.read(at.file, maxDocumentBytes)
		if err == nil {
			err = decode(text, &file)
		}
		next := &period{at: at, rules: file.After, hash: Hash(text), known: map[attemptID]knownAttempt{}}
		next.stamped = a.checkCheckpoint(stem, &checkpoint{Kind: "amendment", Seq: number, Head: next.hash})
		at.inOrder(last.stamped, next.stamped, "what it amends")
		a.periods = append(a.periods, next)
		a.history.Amend(file.Moved)
		if !at.expectNil("recovery.amendments", err) {
			continue
		}
		format := amendmentFormat
		if file.Repetitions != 0 || len(file.Trials)+len(file.Files) > 0 {
			format = extendingFormat
			a.addTrials(at, file)
		}
		at.expect("recovery.amendments", file.Format == format && file.Number == number && file.Prev == cmp.Or(last.hash, a.Result.Manifest),
			"it does not follow %s", last.at.file)
		at.expect("recovery.amendments", file.Before == last.rules, "it says that the rules were %q, and they were %q", file.Before, last.rules)
		at.expect("recovery.amendments", file.After.Retries >= file.Before.Retries, "it lowers the retries")
		amendment := Amendment{Number: number, At: file.At, Before: file.Before, After: file.After, Moved: slices.Sorted(maps.Keys(file.Moved)), Note: file.Note}
		amendment.Repetitions, amendment.AddedTrials = file.Repetitions, len(file.Trials)
		for _, known := range file.Known {
			next.known[attemptID{known.Trial, known.Attempt}] = known
			amendment.KnownAnswers += len(known.Answers)
		}
		a.Result.Amendments = append(a.Result.Amendments, amendment)
	}
}

// periodOf returns the period of an attempt: that before the first amendment to know of it.
func (a *auditor) periodOf(id attemptID) int {
	for i, period := range a.periods[1:] {
		if _, ok := period.known[id]; ok {
			return i
		}
	}
	return len(a.periods) - 1
}

// checkKnown compares what each later amendment lists of an attempt with the attempt's log.
func (a *auditor) checkKnown(done *attempt) {
	for _, later := range a.periods[done.period+1:] {
		known := later.known[done.id]
		delete(later.known, done.id)
		later.at.expect("recovery.known-answers", known.Seq == done.end.Seq && known.Head == done.end.Head &&
			slices.Equal(slices.Sorted(slices.Values(known.Answers)), slices.Sorted(slices.Values(done.paid))),
			"it knows %d records and %d answers of %s, which has %d and %d; they are not the same", known.Seq, len(known.Answers), done.file, done.end.Seq, len(done.paid))
		later.at.inOrder(done.ended, later.stamped, "the end of an attempt that it knows")
	}
}

func (a *auditor) checkPeriods() {
	calls := 0
	for _, period := range a.periods {
		calls += period.calls
		limit := period.rules.MaxCalls
		if limit != 0 && period.calls > 0 {
			period.at.expect("answer.cap", calls <= limit, "%d calls were made under a cap of %d", calls, limit)
		}
		for _, at := range period.capped {
			at.expect("recovery.stop", limit != 0 && calls >= limit, "the call was refused at the cap, but only %d were made under the rules %q", calls, period.rules)
		}
		for _, id := range slices.SortedFunc(maps.Keys(period.known), attemptID.compare) {
			period.at.expect("recovery.known-answers", false, "it knows attempt %d at %.120q, which is not in the folder", id.number, id.trial)
		}
	}
}
