package trial

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/google/uuid"

	"github.com/a2apark/a2apark/internal/agent"
	"github.com/a2apark/a2apark/internal/lab/cast"
	"github.com/a2apark/a2apark/internal/lab/journal"
	"github.com/a2apark/a2apark/internal/lab/reading"
	"github.com/a2apark/a2apark/internal/lab/remote"
	"github.com/a2apark/a2apark/internal/lab/role"
	"github.com/a2apark/a2apark/internal/lab/study"
)

var errTooLong = fmt.Errorf("its answer is longer than the limit of %d KiB", journal.MaxAnswerBytes>>10)

// respond gets a role its answer: from its rule, from an earlier attempt, or by a call.
func (a *attempt) respond(ctx context.Context, turn role.Turn) (role.Reply, error) {
	if turn.Prompt == "" {
		value, err := a.given(turn)
		if err != nil {
			return role.Reply{}, &role.Failure{Reason: journal.ReasonStudy, Err: err}
		}
		return role.Reply{Text: string(value)}, nil
	}
	parse := cmp.Or(a.past.parsedBy[turn.Stage], a.rules.Parse)
	promptHash := journal.Hash([]byte(turn.Prompt))
	if known, ok := a.past.answers[answerKey{turn.Stage, turn.Try, promptHash}]; ok {
		a.tally.imported()
		return role.Reply{Text: known.text, Invocation: known.invocation, Parse: parse}, a.log.Append(&journal.AnswerImported{
			Turn: turn.Turn, Invocation: known.invocation, From: known.origin,
			Prompt: turn.Prompt, PromptSHA256: promptHash, Text: known.text, TextSHA256: journal.Hash([]byte(known.text)),
		})
	}
	finished, err := a.call(ctx, turn, promptHash)
	if err != nil {
		return role.Reply{}, err
	}
	return role.Reply{Text: finished.Text, Invocation: finished.Invocation, Parse: parse}, nil
}

// given returns the answer to a stage that no agent is asked.
func (a *attempt) given(turn role.Turn) ([]byte, error) {
	stage := a.asked[turn.Stage]
	rule := a.plan.RuleAt(stage)
	switch turn.Question.Given {
	case study.GivenByForce:
		return a.past.forced.Value, nil
	case study.GivenByDefault:
		if rule = stage.Unusable.Rule; rule == "" {
			return stage.Unusable.Value, nil
		}
	}
	return ruleAnswer(a.study, a.course, rule, study.Place{Round: turn.Question.Round, Stage: stage}, turn.View)
}

// call asks a role's player. Both of its records are on disk before the next
// thing happens, so that no call goes uncounted and no answer is paid for twice.
func (a *attempt) call(ctx context.Context, turn role.Turn, promptHash string) (*journal.CallFinished, error) {
	if !a.tally.take(a.rules.MaxCalls) {
		return nil, &role.Failure{Reason: journal.ReasonCap, Err: fmt.Errorf("the cap of %d calls is reached", a.rules.MaxCalls)}
	}
	seat := cast.Seat(a.players, a.trial, turn.Role)
	player := a.players[seat]
	finished := &journal.CallFinished{Turn: turn.Turn, Invocation: uuid.NewString()}
	if err := a.log.Commit(&journal.CallStarted{
		Turn: turn.Turn, Invocation: finished.Invocation, Agent: player.spec.Label(), Model: player.spec.Model(),
		Prompt: turn.Prompt, PromptSHA256: promptHash,
	}); err != nil {
		return nil, err
	}

	var answer agent.Answer
	var failed error
	if player.agent == nil {
		answer.Text, failed = a.course.Play(player.spec.Target, turn.View())
	} else {
		answer, failed = player.agent.Ask(ctx, a.questionFor(player, turn))
	}
	if a.study.Engine > 1 && errors.Is(failed, agent.ErrStopped) && reading.Declined(string(player.spec.Kind), answer.Raw) {
		finished.Declined, failed = true, nil
		answer, _ = agent.Extract(player.spec.Kind, answer.Raw) // its error is the refusal
	}
	if failed == nil && (len(answer.Text) > journal.MaxAnswerBytes || player.spec.Kind == agent.A2A && len(answer.Raw) > journal.MaxLineBytes/4) {
		failed = errTooLong
	}
	if failed == nil {
		finished.Text = strings.ToValidUTF8(answer.Text, "\ufffd")
	} else {
		finished.Error = errorClass(failed, player)
	}
	finished.TextSHA256 = journal.Hash([]byte(finished.Text))
	var privateErr error
	if player.agent != nil {
		privateErr = a.keepPrivate(finished, answer, failed)
	}
	// The words of a failure may name hosts and paths.
	if player.spec.Kind == agent.A2A && failed == nil {
		exchange, err := remote.Public(answer.Raw, a.setup.Fingerprint)
		finished.Remote, privateErr = string(exchange), cmp.Or(privateErr, err)
		if len(answer.Parts) > 1 {
			finished.Parts = answer.Parts
		}
	}
	// The answer is paid for, so it is recorded even if its private side could not be.
	if err := cmp.Or(a.log.Commit(finished), privateErr); err != nil {
		return nil, err
	}
	a.tally.finished(finished)
	switch {
	case finished.Error == journal.ErrorStudy:
		return nil, &role.Failure{Reason: journal.ReasonStudy, Err: failed}
	case failed != nil:
		return nil, &role.Failure{Reason: journal.ReasonAgent, Err: fmt.Errorf("%s: %w", player.spec.Label(), failed)}
	}
	a.history.Answered(a.trial.ID, seat, len(a.amended))
	return finished, nil
}

func (a *attempt) questionFor(player player, turn role.Turn) agent.Question {
	question := agent.Question{
		Role: turn.Role, Stage: turn.Stage, Prompt: turn.Prompt, Schema: study.Written(turn.Question.Schema),
		Run: a.manifest.ID, Trial: a.trial.ID, Repetition: a.trial.Repetition, Attempt: len(a.past.attempts) + 1, Round: turn.Question.Round, Try: turn.Try,
	}
	// A trial's id spells out its condition, and A2A servers show a model every part that they get.
	if player.spec.Kind == agent.A2A {
		question.Trial = a.setup.Fingerprint(a.trial.ID)[:16]
	}
	return question
}

// keepPrivate splits what a provider said: finished gets what may be published,
// and a file in private/ the rest.
func (a *attempt) keepPrivate(finished *journal.CallFinished, answer agent.Answer, failed error) error {
	finished.CutOff, finished.ModelsReported, finished.ToolUse = answer.CutOff, answer.ModelsReported, answer.ToolUse
	finished.Usage, finished.Raw = journal.Usage{InputTokens: answer.Usage.InputTokens, OutputTokens: answer.Usage.OutputTokens}, journal.Hash(answer.Raw)
	finished.Reading = reading.Current
	for _, id := range answer.NativeIDs {
		finished.NativeIDs = append(finished.NativeIDs, a.setup.Fingerprint(id))
	}
	private := &journal.Call{Format: journal.CallFormat, Raw: answer.Raw, NativeIDs: answer.NativeIDs}
	if failed != nil {
		private.Error = failed.Error()
	}
	text, err := journal.Marshal(private)
	if err != nil {
		return err
	}
	return a.write(journal.CallFile(finished.Invocation), text)
}

func errorClass(err error, player player) string {
	switch {
	case errors.Is(err, errTooLong):
		return journal.ErrorTooLong
	case player.agent == nil:
		return journal.ErrorStudy
	case errors.Is(err, agent.ErrSetup):
		return journal.ErrorSetup
	case errors.Is(err, agent.ErrStopped):
		return journal.ErrorStopped
	}
	return journal.ErrorUnreachable
}
