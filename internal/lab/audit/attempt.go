package audit

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/a2apark/a2apark/internal/lab/study"
)

// maxPerLog is how many mismatches a log may have before the audit only follows
// its chain. Each record that the plan doesn't call for is a mismatch, so this
// also bounds what a log can make the audit remember.
const maxPerLog = 500

// An attempt follows one log, one record at a time.
type attempt struct {
	*trial
	Attempt
	id     attemptID
	file   string
	whole  place
	period int
	rules  Rules
	// before is how this attempt must cite the previous one, and cited says that a later one exists.
	before      citation
	beforeEnded time.Time
	cited       bool

	first   string   // the hash of the first record
	end     citation // the log so far
	ended   time.Time
	closing *record

	roles     map[string]*role
	open      map[int]*exchange
	exchanges map[int]bool
	byMessage map[string]*exchange
	byTask    map[string]*exchange
	route
	progress
	// failures holds the reasons to stop that the records bear out.
	failures map[string]bool
	// paid lists the invocations that a provider answered.
	paid         []string
	measures     study.Values
	reviewed     Review
	measureError string
	times        AttemptTimes
}

func (t *trial) newAttempt(number int, last *attempt, cited bool) *attempt {
	id := attemptID{t.planned.ID, number}
	a := &attempt{
		trial: t, Attempt: Attempt{Number: number, Status: killed}, id: id, file: attemptDir(id) + "events.jsonl", period: t.periodOf(id), cited: cited,
		end:   citation{Attempt: number, Head: strings.Repeat("0", 64)},
		roles: map[string]*role{}, open: map[int]*exchange{}, exchanges: map[int]bool{},
		byMessage: map[string]*exchange{}, byTask: map[string]*exchange{},
		route: newRoute(t.plan), failures: map[string]bool{},
	}
	a.whole, a.rules = t.in(a.file), t.periods[a.period].rules
	for i := range t.plan.Roles {
		a.roles[t.plan.Roles[i].Name] = &role{Role: &t.plan.Roles[i]}
	}
	if t.study != nil {
		a.course = t.study.Begin(t.planned, t.plan, t.Manifest.Seed)
	}
	if last != nil {
		a.before, a.beforeEnded = last.end, last.ended
	}
	return a
}

func (a *attempt) check(ctx context.Context) error {
	failedBefore, following := a.failed, a.planHash != ""
	var tail []byte
	if !a.claim(a.file) {
		a.whole.expectNil("log.records", errMissing)
	} else {
		var err error
		tail, err = a.folder.Lines(a.file, maxLineBytes, func(line []byte) error {
			r := a.readRecord(line)
			if a.failed-failedBefore > 20*maxPerLog {
				return errTooManyMismatches
			}
			following = following && a.failed-failedBefore <= maxPerLog
			if r != nil && following {
				a.follow(r)
			}
			return ctx.Err()
		})
		if errors.Is(err, errTooManyMismatches) {
			following = false
		} else if err != nil {
			return err
		}
	}
	if len(tail) > 0 {
		a.end.TornBytes, a.end.TornSHA256 = len(tail), Hash(tail)
	}
	a.Counts.Records = a.end.Seq
	last := place{a.findings, a.file, a.end.Seq}
	last.expect("log.closed", a.cited || a.closing != nil, "the log ends with no closing record, and no later attempt cites it")
	last.expect("log.closed", len(tail) == 0 || a.cited && a.closing == nil, "%d bytes follow the last whole record", len(tail))
	if following {
		a.finish()
	} else {
		a.skip(a.file+" could not be followed to its end", logChecks...)
	}

	signed := &checkpoint{Kind: "start", Trial: a.id.trial, Attempt: a.Number, Seq: 1, Head: a.first}
	started := a.checkCheckpoint(attemptDir(a.id)+"start", signed)
	signed.Kind, signed.Seq, signed.Head = "end", a.end.Seq, a.end.Head
	a.ended = a.checkCheckpoint(attemptDir(a.id)+"end", signed)
	at := a.in(attemptDir(a.id) + "start.tsr")
	at.inOrder(a.periods[a.period].stamped, started, "the rules that it ran under")
	at.inOrder(a.beforeEnded, started, "the end of the attempt before")
	a.in(attemptDir(a.id)+"end.tsr").inOrder(started, a.ended, "its start")
	a.periods[a.period].calls += a.Counts.Calls
	if lost := a.Counts.Calls - len(a.paid); lost > 0 {
		a.notes["Calls that failed or were in flight at a kill, and left no answer"] += lost
	}
	a.times.Trial, a.times.Attempt, a.times.StartStamped, a.times.EndStamped = a.id.trial, a.Number, started, a.ended
	a.Result.Times.Attempts = append(a.Result.Times.Attempts, a.times)
	a.checkKnown(a)
	a.endings[a.id] = ending{a.id.trial, a.Number, a.end.Seq, a.end.Head, a.ended}
	return nil
}

var errTooManyMismatches = errors.New("too many mismatches")

// readRecord checks a line's place in the chain, and returns nil if it is no record.
func (a *attempt) readRecord(line []byte) *record {
	previous := a.end.Head
	a.end.Seq++
	a.end.Head = Hash(line)
	a.first = cmp.Or(a.first, a.end.Head)
	r := &record{}
	err := decode(line, r)
	r.at, r.hash = place{a.findings, a.file, a.end.Seq}, a.end.Head
	if !r.at.expectNil("log.records", err) {
		return nil
	}
	a.times.Started, a.times.Ended = cmp.Or(a.times.Started, r.At), r.At
	r.at.expect("log.sequence", r.Seq == a.end.Seq, "it is numbered %d", r.Seq)
	r.at.expect("log.chain", r.Prev == previous, "it does not hold the hash of the record before")
	if a.closing != nil {
		r.at.expect("log.closed", false, "it follows the closing record")
	} else if r.Type == "attempt_finished" {
		a.closing = r
		if r.at.expect("log.closed", r.Status == Completed || r.Status == stopped, "the status %.40q is unknown", r.Status) {
			a.Status, a.Reason = r.Status.(string), printable(r.Reason)
		}
	}
	return r
}

func (a *attempt) follow(r *record) {
	if opens := r.Type == "attempt_started"; opens || r.at.record == 1 {
		r.at.expect("design.frozen-first", opens && r.at.record == 1, "attempt_started must be the first record, and only the first")
	}
	switch r.Type {
	case "attempt_started":
		a.checkOpening(r)
	case "role_started":
		a.roleStarted(r)
	case "http_request":
		a.request(r)
	case "http_response":
		a.response(r)
	case "task_state":
		a.taskState(r)
	case "call_started", "call_finished", "answer_imported", "answer_accepted", "answer_rejected", "delivery_received":
		a.taskWork(r)
	case "message_dropped":
		a.messageDropped(r)
	case "phase_started":
		a.phaseStarted(r)
	case "answer_unusable":
		a.answerUnusable(r)
	case "attempt_finished":
	default:
		r.at.expect("log.records", false, "the type %.40q is unknown", r.Type)
	}
}

func (a *attempt) checkOpening(r *record) {
	r.at.expect("design.in-log", r.Trial == a.id.trial && r.Attempt == a.Number, "it is the log of attempt %d at %.120q", r.Attempt, r.Trial)
	r.at.expect("design.in-log", r.Manifest == a.Result.Manifest, "it names the manifest %.64q, and this one is %s", r.Manifest, a.Result.Manifest)
	r.at.expect("design.in-log", r.Plan == a.planHash, "it names the plan %.64q, and the trial's is %s", r.Plan, a.planHash)
	if a.Number > 1 || r.Previous != (citation{}) {
		r.at.expect("recovery.cites", r.Previous == a.before, "it cites %s, and the folder has %s", r.Previous, a.before)
	}
	r.at.expect("recovery.amendments", r.Rules == a.rules && r.Amendment == a.periods[a.period].hash,
		"it ran under %q by the amendment %.64q, and %s sets %q", r.Rules, r.Amendment, a.periods[a.period].at.file, a.rules)
	if r.Program != a.Manifest.Program.SHA256 {
		a.notes["Attempts run by another build of the program than the one that froze the design"]++
	}
}

// finish checks what only the end of a log can show.
func (a *attempt) finish() {
	for _, number := range slices.Sorted(maps.Keys(a.open)) {
		x := a.open[number]
		x.request.at.expect("http.pairs", a.cited && a.Status != Completed, "the request has no response")
		a.checkWork(x)
	}
	switch a.Status {
	case Completed:
		a.checkCompleted(a.closing.at)
	case stopped:
		borneOut := a.failures[a.Reason] || a.Reason == "interrupted" || a.Reason == "internal" || a.Reason == "study" && a.faultsAhead()
		a.closing.at.expect("recovery.stop", borneOut, "the records do not bear out the reason %.40q", a.Reason)
	}
}

func (a *attempt) checkCompleted(at place) {
	a.advance(at, len(a.plan.Phases))
	for _, planned := range a.plan.Roles {
		at.expect("card.fetched", a.roles[planned.Name].fetched, "the card of %s was never fetched", planned.Name)
		if due := planned.Discovers; len(due) > 0 {
			a.deliveriesDue += len(due)
			at.expect("card.discovery", a.roles[planned.Name].discovered == len(due), "%s was not given the cards of %q", planned.Name, due)
		}
	}
	got, stages := a.Counts, 0
	for _, s := range a.stages {
		if s.needsAnswer() {
			stages++
		}
	}
	tasks := stages + got.Rejected + a.deliveriesDue
	at.expect("http.totals", got.CardFetches == len(a.roles) && got.Tasks == tasks && got.GetTasks == stages && got.HTTPPairs == len(a.roles)+tasks+stages,
		"there are %d card fetches, %d Tasks, %d GetTask calls and %d pairs, where %d, %d, %d and %d are due",
		got.CardFetches, got.Tasks, got.GetTasks, got.HTTPPairs, len(a.roles), tasks, stages, len(a.roles)+tasks+stages)

	if a.course == nil || a.gap {
		a.skip("a stage of a completed trial has no answer", "answer.measures")
		return
	}
	if a.engine() > 1 || a.closing.Ended != "" {
		at.expect("course.end", a.closing.Ended == a.endsEarly, "it gives %.200q as why it ended early, and the study's rules give %q", a.closing.Ended, a.endsEarly)
	}
	var err error
	if a.measures, err = a.course.Measure(); a.closing.MeasuresFailed {
		if at.expect("answer.measures", err != nil && len(a.closing.Measures) == 0, "it says that the measures failed, and yet it has some or the study computes them") {
			a.measureError = printable(err.Error())
		}
	} else if at.expectNil("answer.measures", err) {
		got, want := encode(a.closing.Measures), encode(a.measures)
		at.expect("answer.measures", got == want, "the study computes other measures: %s", difference{got, want})
	}
	if a.review != nil {
		a.reviewed = a.reviewTrial()
	}
}
