package trial

import (
	"bytes"
	"fmt"
	"math"
	"math/bits"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/a2apark/a2apark/internal/lab/journal"
	"github.com/a2apark/a2apark/internal/lab/role"
	"github.com/a2apark/a2apark/internal/lab/study"
)

// bytesPerToken is low for prose and about right for JSON, which fills most of a prompt.
const bytesPerToken = 3

// A rehearsal plays a plan in memory, with the study's first player in every role.
type rehearsal struct {
	*Design
	plan     *study.Plan
	course   *study.Course
	memories map[string]*role.Memory
	// whole holds memories that forget nothing, for engine 1's rule-driven roles.
	whole map[string]*role.Memory

	opening   []*study.Stage // those of the first phase that happened
	decisions int
	tokens    map[string]journal.Usage // by role
	warning   string
}

func (d *Design) rehearse(trial study.Trial, plan *study.Plan) (*rehearsal, error) {
	s := d.request.Study
	r := &rehearsal{
		Design: d, plan: plan, course: s.Begin(trial, plan, d.request.Seed),
		memories: map[string]*role.Memory{}, whole: map[string]*role.Memory{}, tokens: map[string]journal.Usage{},
	}
	for _, member := range plan.Roles {
		r.memories[member.Name] = role.NewMemory(member, d.request.History)
		if member.Rule != "" && s.Engine == 1 {
			r.whole[member.Name] = role.NewMemory(member, math.MaxInt32)
		}
		for _, other := range member.Discovers {
			delivery, err := cardDelivery(other, *plan.Role(other).Card)
			if err != nil {
				return nil, err
			}
			r.memories[member.Name].Received(delivery)
		}
	}
	if err := follow(plan, r.course, r); err != nil {
		return nil, withoutReason(err)
	}
	if _, err := r.course.Measure(); err != nil {
		return nil, err
	}
	if _, err := r.course.Charts(); err != nil {
		return nil, err
	}
	if _, err := s.StatementsOn(r.course); err != nil {
		return nil, err
	}
	_, err := s.PricesOn(r.course)
	return r, err
}

// withoutReason makes a fault bad input, since no run has begun.
func withoutReason(err error) error {
	if stop, ok := err.(*Unfinished); ok { //nolint:errorlint // follow does not wrap it
		return stop.Err
	}
	return err
}

func (r *rehearsal) askAll(n int, stages []*study.Stage) ([]outcome, error) {
	outcomes, round := make([]outcome, len(stages)), r.plan.Phases[n].Round
	if r.opening == nil {
		r.opening = slices.Clone(stages)
	}
	for i, stage := range stages {
		asked := question(round, stage, 1)
		var err error
		if rule := r.plan.RuleAt(stage); rule != "" {
			outcomes[i].given = study.GivenByRule
			outcomes[i].value, err = r.byRule(rule, stage, asked)
		} else {
			outcomes[i].value, err = r.byPlayer(stage, asked)
		}
		if err != nil {
			return nil, err
		}
		r.remember(stage.Role, func(m *role.Memory) { m.Answered(asked, outcomes[i].value) })
	}
	return outcomes, nil
}

func (r *rehearsal) remember(name string, keep func(*role.Memory)) {
	if keep(r.memories[name]); r.whole[name] != nil {
		keep(r.whole[name])
	}
}

func (r *rehearsal) byRule(rule string, stage *study.Stage, asked journal.Question) (jsontext.Value, error) {
	s, history := r.request.Study, r.request.History
	value, err := ruleAnswer(s, r.course, rule, study.Place{Round: asked.Round, Stage: stage}, func() study.View { return r.memories[stage.Role].View(asked) })
	// Ever rarer rounds keep this linear.
	forgotten := asked.Round - history - 1
	if whole := r.whole[stage.Role]; err == nil && whole != nil && r.warning == "" && forgotten > 0 && bits.OnesCount(uint(forgotten)) == 1 {
		if other, err := s.Rule(rule, whole.View(asked)); err == nil && !bytes.Equal(value, other) {
			r.warning = fmt.Sprintf("The rule %s sees only the last %d rounds, and in round %d it would answer otherwise if it saw them all. Raise the history, or write the study for engine 2, whose rules see everything.", rule, history, asked.Round)
		}
	}
	return value, err
}

func (r *rehearsal) byPlayer(stage *study.Stage, asked journal.Question) (jsontext.Value, error) {
	s, memory := r.request.Study, r.memories[stage.Role]
	// Only a model's slip would call on a default's rule, and by then the trial is paid for.
	if fallback := stage.Unusable; fallback != nil && fallback.Rule != "" {
		if _, err := ruleAnswer(s, r.course, fallback.Rule, study.Place{Round: asked.Round, Stage: stage}, nil); err != nil {
			return nil, err
		}
	}
	text, err := r.course.Play(s.Players[0], memory.View(asked))
	if err != nil {
		return nil, err
	}
	value, err := role.Parse(text, journal.ParseFence, asked.Schema, s.Fits)
	if err != nil {
		return nil, s.BlamePlayer(s.Players[0], "the answer to the stage %s is refused: %v", asked.Name, err)
	}
	sent := len(r.request.Sampling.System) + len(memory.Prompt(asked))
	r.tokens[stage.Role] = plus(r.tokens[stage.Role], journal.Usage{InputTokens: sent / bytesPerToken, OutputTokens: len(value) / bytesPerToken})
	r.decisions++
	return value, nil
}

func (r *rehearsal) deliver(round int, stage *study.Stage, answer outcome) error {
	envelopes, _, err := route(round, stage, answer)
	for _, envelope := range envelopes {
		r.remember(envelope.to, func(m *role.Memory) { m.Received(envelope.delivery) })
	}
	return err
}
