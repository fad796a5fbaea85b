package trial

import (
	"fmt"
	"slices"

	"github.com/a2apark/a2apark/internal/agent"
	"github.com/a2apark/a2apark/internal/lab/cast"
	"github.com/a2apark/a2apark/internal/lab/journal"
	"github.com/a2apark/a2apark/internal/lab/role"
	"github.com/a2apark/a2apark/internal/lab/study"
)

// bytesPerToken is low for prose and about right for JSON, which fills most of a prompt.
const bytesPerToken = 3

// A Forecast is what a run will do if every answer is accepted at its first try.
type Forecast struct {
	Format    string            `json:"format"`
	Study     string            `json:"study"`
	Title     string            `json:"title"`
	Agents    map[string]string `json:"agents"` // labels by role
	Rules     journal.Rules     `json:"rules"`
	Trials    []PlannedTrial    `json:"trials"` // in the order in which they start
	Total     Traffic           `json:"total"`
	PaidCalls int               `json:"paidCalls"` // decisions of any player but a script
	Tokens    journal.Usage     `json:"tokens"`    // an estimate, over all decisions
	// PaidTokens is the part of Tokens in the paid calls.
	PaidTokens journal.Usage `json:"paidTokens"`
}

// A PlannedTrial is one trial of a Forecast.
type PlannedTrial struct {
	study.Trial
	Traffic
	Channels []Channel `json:"channels"`
}

// Traffic is what a plan puts on the wire. Each delivery of nothing but private
// messages adds one Task and one pair, and depends on the answers.
type Traffic struct {
	Decisions int `json:"decisions"`
	Cards     int `json:"cards"`
	Tasks     int `json:"tasks"`
	GetTasks  int `json:"getTasks"`
	Pairs     int `json:"pairs"`
}

// A Channel is a way for one role to be heard, in any round.
type Channel struct {
	From     string   `json:"from"`
	Stage    string   `json:"stage"`
	To       []string `json:"to"`
	Fields   []string `json:"fields"`
	Messages bool     `json:"messages"`
}

// Forecast counts what the plans hold, and rehearses them in memory with
// scripted players. That gives the size of the prompts, and finds faults in
// the study's rules and measures.
func (d *Design) Forecast() (*Forecast, error) {
	s := d.request.Study
	f := &Forecast{Format: "a2apark-lab-forecast/1", Study: s.ID, Title: s.Title, Agents: map[string]string{}, Rules: d.request.Rules}
	paid := map[string]bool{}
	for name, text := range d.specs {
		p, err := parsePlayer(text)
		if err != nil {
			return nil, err
		}
		f.Agents[name], paid[name] = p.spec.Label(), p.spec.Kind != agent.Script
	}
	type rehearsal struct {
		plan      *study.Plan
		condition string
	}
	rehearsed := map[rehearsal]map[string]journal.Usage{}
	for _, trial := range d.trials {
		plan := d.plans[trial.ID]
		planned := PlannedTrial{trial, traffic(plan), channels(plan)}
		f.Trials = append(f.Trials, planned)
		f.Total = Traffic{
			f.Total.Decisions + planned.Decisions, f.Total.Cards + planned.Cards, f.Total.Tasks + planned.Tasks,
			f.Total.GetTasks + planned.GetTasks, f.Total.Pairs + planned.Pairs,
		}
		for _, stage := range plan.Stages() {
			if paid[cast.Seat(paid, trial, stage.Role)] && plan.Role(stage.Role).Rule == "" {
				f.PaidCalls++
			}
		}
		key := rehearsal{plan, trial.Condition}
		if rehearsed[key] == nil {
			tokens, err := d.rehearse(trial, plan)
			if err != nil {
				return nil, fmt.Errorf("%w (in a rehearsal of trial %s with script:%s)", err, trial.ID, s.Players[0])
			}
			rehearsed[key] = tokens
		}
		for name, tokens := range rehearsed[key] {
			f.Tokens = plus(f.Tokens, tokens)
			if paid[cast.Seat(paid, trial, name)] {
				f.PaidTokens = plus(f.PaidTokens, tokens)
			}
		}
	}
	return f, nil
}

func plus(a, b journal.Usage) journal.Usage {
	return journal.Usage{InputTokens: a.InputTokens + b.InputTokens, OutputTokens: a.OutputTokens + b.OutputTokens}
}

func traffic(plan *study.Plan) Traffic {
	t := Traffic{Decisions: decisions(plan), Cards: len(plan.Roles)}
	for _, stage := range plan.Stages() {
		t.Tasks++
		t.GetTasks++
		for _, edge := range stage.Deliveries {
			if len(edge.Fields) > 0 {
				t.Tasks++
			}
		}
	}
	t.Pairs = t.Cards + t.Tasks + t.GetTasks
	return t
}

func channels(plan *study.Plan) []Channel {
	all := []Channel{}
	for _, stage := range plan.Stages() {
		for _, edge := range stage.Deliveries {
			at := slices.IndexFunc(all, func(c Channel) bool {
				return c.From == stage.Role && c.Stage == stage.Name && c.Messages == edge.Messages && slices.Equal(c.Fields, edge.Fields)
			})
			if at < 0 {
				all = append(all, Channel{stage.Role, stage.Name, []string{edge.To}, edge.Fields, edge.Messages})
			} else if !slices.Contains(all[at].To, edge.To) {
				all[at].To = append(all[at].To, edge.To)
			}
		}
	}
	return all
}

// rehearse plays a plan with the study's first player, and estimates each role's tokens.
func (d *Design) rehearse(trial study.Trial, plan *study.Plan) (map[string]journal.Usage, error) {
	s := d.request.Study
	memories, tokens := map[string]*role.Memory{}, map[string]journal.Usage{}
	for _, member := range plan.Roles {
		memories[member.Name] = role.NewMemory(member, d.request.History)
	}
	var answers []study.Answer
	for _, phase := range plan.Phases {
		var envelopes []envelope
		for _, stage := range phase.Stages {
			memory, asked := memories[stage.Role], question(phase.Round, &stage, 1)
			value, err := rehearsedAnswer(s, plan.Role(stage.Role).Rule, memory.View(asked), asked)
			if err != nil {
				return nil, err
			}
			if plan.Role(stage.Role).Rule == "" {
				sent := len(d.request.Sampling.System) + len(memory.Prompt(asked))
				tokens[stage.Role] = plus(tokens[stage.Role], journal.Usage{InputTokens: sent / bytesPerToken, OutputTokens: len(value) / bytesPerToken})
			}
			memory.Answered(asked, value)
			answers = append(answers, study.Answer{Round: phase.Round, Stage: stage.Name, Role: stage.Role, Value: value})
			routed, _, err := route(phase.Round, &stage, outcome{value: value})
			if err != nil {
				return nil, err
			}
			envelopes = append(envelopes, routed...)
		}
		for _, envelope := range envelopes {
			memories[envelope.to].Received(envelope.delivery)
		}
	}
	if _, err := s.Measure(trial, plan, answers); err != nil {
		return nil, err
	}
	_, err := s.Charts(trial, plan, answers)
	return tokens, err
}

func rehearsedAnswer(s *study.Study, rule string, view study.View, asked journal.Question) ([]byte, error) {
	if rule != "" {
		return ruleAnswer(s, rule, view, asked)
	}
	text, err := s.Play(s.Players[0], view)
	if err != nil {
		return nil, err
	}
	value, err := role.Parse(text, journal.ParseFence, asked.Schema, s.Fits)
	if err != nil {
		return nil, s.BlamePlayer(s.Players[0], "the answer to the stage %s is refused: %v", asked.Name, err)
	}
	return value, nil
}
