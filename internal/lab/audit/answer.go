package audit

import (
	"cmp"
	"math/bits"
	"slices"
	"strings"

	"github.com/a2apark/a2apark/internal/agent"
	"github.com/a2apark/a2apark/internal/lab/cast"
	"github.com/a2apark/a2apark/internal/lab/study"
)

// checkContent checks and counts a record by itself, so that a call outside any Task still counts.
func (a *attempt) checkContent(r *record) {
	if r.Type == "call_started" || r.Type == "answer_imported" {
		r.at.expect("log.content-hashes", Hash(r.Prompt) == r.PromptSHA256, "the prompt has another hash")
	}
	if r.Type == "call_finished" || r.Type == "answer_imported" {
		r.at.expect("log.content-hashes", Hash(r.Text) == r.TextSHA256, "the text has another hash")
	}
	switch r.Type {
	case "call_started":
		a.Counts.Calls++
		r.at.expect("answer.invocation-ids", a.firstUse("invocation", r.Invocation), "the id %.64q is empty or was used before", r.Invocation)
	case "call_finished":
		a.Counts.InputTokens += r.Usage.InputTokens
		a.Counts.OutputTokens += r.Usage.OutputTokens
		if r.Error == "" {
			a.paid = append(a.paid, r.Invocation)
			a.history.Answered(a.planned.ID, cast.Seat(a.Manifest.Agents, a.planned, r.Role), a.period)
		}
	case "answer_imported":
		a.Counts.Imported++
	}
}

// The work that a stage's Task may do. A Task that a kill cut short may have done only the first part.
var (
	ruleWork  = []string{"", "answer_accepted"}
	agentWork = []string{
		"", "call_started call_finished",
		"call_started call_finished answer_accepted", "call_started call_finished answer_rejected",
		"answer_imported answer_accepted", "answer_imported answer_rejected",
	}
)

func (a *attempt) checkAnswer(x *exchange) {
	at, q, s := x.request.at, x.question, x.question.stage
	allowed, done := agentWork, x.workDone()
	if s.given != "" {
		allowed = ruleWork
	}
	at.expect("answer.one-call", slices.ContainsFunc(allowed, func(work string) bool { return work == done || x.task == nil && strings.HasPrefix(work, done) }),
		"the Task of %s did %.300q", s.ID, done)
	for _, r := range x.work {
		r.at.expect("answer.one-call", r.Stage == s.ID && r.Try == q.Try && r.Invocation == x.work[0].Invocation,
			"it is not of try %d at %s, or of another invocation than record %d", q.Try, s.ID, x.work[0].at.record)
	}

	turn := &Turn{ID: s.ID, Round: s.round, Stage: s.Name, Role: s.Role, Try: q.Try, Record: at.record, Given: s.given}
	if s.given != "" {
		a.followRule(x, turn)
	} else {
		a.followAgent(x, turn)
	}
	if turn.Value != nil {
		s.value, s.messages = turn.Value, privateMessages(turn.Value)
		x.role.say(study.Answer{Round: s.round, Stage: s.Name, Role: s.Role, Value: turn.Value, Given: s.given})
	}
	if x.task != nil {
		a.checkOutcome(x, turn)
	}
	a.transcribe(x, turn)
}

func (a *attempt) followRule(x *exchange, turn *Turn) {
	at := x.request.at
	if accepted := x.did("answer_accepted"); accepted != nil {
		at, turn.Value = accepted.at, canonical(accepted.Value)
		turn.Text = string(turn.Value)
	} else {
		turn.Failure = "study"
	}
	if a.study == nil || turn.Value == nil && x.task == nil {
		return
	}
	s := x.question.stage
	rule := a.followGiven(at, s, turn.Value)
	if rule == "" {
		return
	}
	want, err := a.course.Answer(rule, study.Place{Round: s.round, Stage: s.Stage}, x.view)
	if err != nil || turn.Value == nil && a.study.Fits(s.Schema, want) != nil {
		at.expect("answer.rules", turn.Value == nil, "the rule of %s gives no answer: %v", x.role.Name, err)
		return
	}
	at.expect("answer.rules", turn.Text == string(want), "the rule of %s gives another answer: %s", x.role.Name, difference{turn.Text, string(want)})

	// Ever rarer rounds keep this linear.
	if forgotten := s.round - a.Manifest.History - 1; a.engine() == 1 && forgotten > 0 && bits.OnesCount(uint(forgotten)) == 1 {
		if other, err := a.study.Rule(rule, x.viewOf(x.role.whole)); err == nil && string(other) != string(want) {
			a.notes[forgetfulNote]++
		}
	}
}

const forgetfulNote = "Answers, among those sampled, that a rule would have given otherwise had the run's history not hidden earlier rounds from it"

// Forgetful tells whether a rule of engine 1 was seen to depend on rounds that it was not shown.
func (r *Result) Forgetful() bool {
	return slices.ContainsFunc(r.Notes, func(note string) bool { return strings.HasPrefix(note, forgetfulNote) })
}

func (a *attempt) followAgent(x *exchange, turn *Turn) {
	s, who := x.question.stage, a.Manifest.Agent(a.planned, x.role.Name)
	started, imported := x.did("call_started"), x.did("answer_imported")
	prompted, answered := cmp.Or(started, imported), cmp.Or(x.did("call_finished"), imported)
	parsed := cmp.Or(x.did("answer_accepted"), x.did("answer_rejected"))
	turn.Agent, turn.Imported = who.Label, imported != nil
	turn.Shared = turn.Imported && imported.From.Attempt == 0
	if prompted == nil {
		turn.Failure = "cap"
		return
	}
	x.checkPrompt(prompted)
	a.checkShared(s, prompted)
	turn.Prompt, turn.Record = prompted.Prompt, prompted.at.record
	key := question{s.ID, x.question.Try, Hash(prompted.Prompt)}
	original, known := a.recorded[key]
	known = known && original.Attempt < a.Number
	if started != nil {
		started.at.expect("answer.agent", who.Label != "" && started.Agent == who.Label && started.Model == who.Model,
			"it asks %.100q for the model %.100q, and the manifest has %.100q and %.100q", started.Agent, started.Model, who.Label, who.Model)
		if a.Number > 1 {
			started.at.expect("recovery.paid-once", !known, "attempt %d holds the answer to this prompt, in record %d", original.Attempt, original.Seq)
		}
	}
	if imported != nil {
		imported.at.expect("recovery.imports", known && Hash(imported.Text) == original.text, "no earlier attempt has this answer to this stage, try and prompt")
		imported.at.expect("recovery.import-source", !known || imported.From == original.origin && imported.Invocation == original.invocation,
			"it cites %s as %.64q, and the original is %s as %.64q", imported.From, imported.Invocation, original.origin, original.invocation)
	}
	if answered == nil {
		return
	}
	if answered != imported {
		a.checkProvider(x, who, answered)
		if answered.Error == "" && !known {
			a.recorded[key] = recordedAnswer{origin{a.Number, answered.at.record, answered.hash}, answered.Invocation, Hash(answered.Text)}
		}
	}
	if answered.Error != "" {
		answered.at.expect("recovery.provider-apart", answered.Text == "" && parsed == nil, "the call failed with %.40q, and yet has a text or was parsed", answered.Error)
		turn.Failure = "agent"
		if answered.Error == "study" && who.Kind == agent.Script {
			turn.Failure = "study"
		}
		return
	}
	turn.Text, turn.Parts = answered.Text, answered.Parts
	a.keepAnswer(s.ID, x.question.Try, answered.Text)
	answered.at.expect("recovery.provider-apart", parsed != nil || x.task == nil, "the provider answered, and the answer was never parsed")
	if parsed != nil {
		a.checkParse(s, parsed, turn)
	}
}

// checkParse goes on with what was recorded, so that one wrong value is one mismatch.
func (a *attempt) checkParse(s *stage, parsed *record, turn *Turn) {
	rule := cmp.Or(a.parsedUnder[s.ID], a.rules.Parse)
	value, refusal := a.parseAnswer(turn.Text, rule, s.Schema)
	parsed.at.expect("answer.parse", parsed.Parse == rule, "it was parsed under %.40q, and %.40q was in force", parsed.Parse, rule)
	if parsed.Type == "answer_rejected" {
		parsed.at.expect("answer.parse", value == nil && parsed.Reason == refusal, "it was refused as %.40q, and the rule gives %q", parsed.Reason, cmp.Or(refusal, "a value"))
		a.Counts.Rejected++
		turn.Failure, s.refused, s.lastText = printable(parsed.Reason), true, beginning(turn.Text)
		return
	}
	if parsed.at.expect("answer.parse", value != nil, "it was accepted, and the rule refuses it as %q", refusal) {
		parsed.at.expect("answer.parse", sameJSON(parsed.Value, value), "the text has another value: %s", difference{string(parsed.Value), string(value)})
	}
	a.Counts.Decisions++
	a.parsedUnder[s.ID], turn.Value = rule, canonical(parsed.Value)
}

// checkOutcome compares the Task on the wire with what the role's records say.
func (a *attempt) checkOutcome(x *exchange, turn *Turn) {
	t, s := x.task, x.question.stage
	if turn.Value == nil {
		reason := t.Status.Message.Parts
		t.at.expect("recovery.failed-tasks", t.Status.State == stateFailed && len(t.Artifacts) == 0 && len(reason) == 1 && reason[0].Text == turn.Failure,
			"%s has no accepted answer, and its Task has not failed with the reason %q and no Artifact", s.ID, turn.Failure)
		switch {
		case turn.Failure == "cap":
			a.periods[a.period].capped = append(a.periods[a.period].capped, t.at)
			fallthrough
		case !s.refused:
			a.failures[turn.Failure] = true
		case s.tries > a.rules.Retries && s.Unusable == nil:
			a.failures["answer"] = true
		}
		return
	}
	t.at.expect("recovery.failed-tasks", t.Status.State == stateCompleted, "%s has an accepted answer, and its Task is %.40q", s.ID, t.Status.State)
	if parts := t.artifact("answer", 2); t.at.expect("answer.artifact", parts != nil, "the Task has no Artifact named answer, with a text and a value") {
		t.at.expect("answer.artifact", parts[0].Text == turn.Text, "its text is not the answer: %s", difference{parts[0].Text, turn.Text})
		t.at.expect("answer.artifact", sameJSON(parts[1].Data, turn.Value), "its value is not the accepted one")
		s.artifactID = t.Artifacts[0].ID
	}
	s.taskID, s.task, a.unread[t.ID] = t.ID, t.text, s
}
