package trial

import (
	"fmt"
	"slices"

	"github.com/a2apark/a2apark/internal/agent"
	"github.com/a2apark/a2apark/internal/lab/cast"
	"github.com/a2apark/a2apark/internal/lab/journal"
	"github.com/a2apark/a2apark/internal/lab/study"
)

// A Forecast is what a run will do if every answer is accepted at its first try.
// Where the course depends on the answers, its counts are the most, unless their names say otherwise.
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

	LeastDecisions     int      `json:"leastDecisions,omitzero"`
	LeastPaidCalls     int      `json:"leastPaidCalls,omitzero"`
	RehearsedDecisions int      `json:"rehearsedDecisions,omitzero"`
	Warnings           []string `json:"warnings,omitempty"`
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
	// Sometimes says that the answers decide whether a delivery is made.
	Sometimes bool `json:"sometimes,omitzero"`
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
	type key struct {
		plan      *study.Plan
		condition string
	}
	rehearsals, planned := map[key]*rehearsal{}, map[key]PlannedTrial{}
	for _, trial := range d.trials {
		plan := d.plans[trial.ID]
		k := key{plan, trial.Condition}
		if rehearsals[k] == nil {
			var err error
			if rehearsals[k], err = d.rehearse(trial, plan); err != nil {
				return nil, fmt.Errorf("%w (in a rehearsal of trial %s with script:%s)", err, trial.ID, s.Players[0])
			}
			planned[k] = PlannedTrial{Traffic: traffic(plan), Channels: channels(plan)}
		}
		each := planned[k]
		each.Trial = trial
		f.add(each, rehearsals[k], func(role string) bool { return paid[cast.Seat(paid, trial, role)] })
	}
	return f, nil
}

func (f *Forecast) add(planned PlannedTrial, rehearsed *rehearsal, isPaid func(role string) bool) {
	f.Trials = append(f.Trials, planned)
	f.Total = Traffic{
		f.Total.Decisions + planned.Decisions, f.Total.Cards + planned.Cards, f.Total.Tasks + planned.Tasks,
		f.Total.GetTasks + planned.GetTasks, f.Total.Pairs + planned.Pairs,
	}
	least, _ := bounds(rehearsed.plan, rehearsed.opening, anyRole)
	leastPaid, mostPaid := bounds(rehearsed.plan, rehearsed.opening, isPaid)
	f.LeastDecisions, f.RehearsedDecisions = f.LeastDecisions+least, f.RehearsedDecisions+rehearsed.decisions
	f.LeastPaidCalls, f.PaidCalls = f.LeastPaidCalls+leastPaid, f.PaidCalls+mostPaid
	for name, tokens := range rehearsed.tokens {
		if f.Tokens = plus(f.Tokens, tokens); isPaid(name) {
			f.PaidTokens = plus(f.PaidTokens, tokens)
		}
	}
	if rehearsed.warning != "" && len(f.Warnings) == 0 {
		f.Warnings = []string{rehearsed.warning}
	}
}

// forgets tells whether a rule of engine 1 may be shown less than its trial holds.
func (d *Design) forgets() bool {
	return d.request.Study.Engine == 1 && slices.ContainsFunc(d.trials, func(trial study.Trial) bool {
		phases := d.plans[trial.ID].Phases
		return phases[len(phases)-1].Round > d.request.History+1
	})
}

func plus(a, b journal.Usage) journal.Usage {
	return journal.Usage{InputTokens: a.InputTokens + b.InputTokens, OutputTokens: a.OutputTokens + b.OutputTokens}
}

func traffic(plan *study.Plan) Traffic {
	t := Traffic{Decisions: decisions(plan), Cards: len(plan.Roles)}
	for _, member := range plan.Roles {
		t.Tasks += len(member.Discovers)
	}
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
			sometimes := edge.When != study.When{}
			at := slices.IndexFunc(all, func(c Channel) bool {
				return c.Sometimes == sometimes && c.From == stage.Role && c.Stage == stage.Name && c.Messages == edge.Messages && slices.Equal(c.Fields, edge.Fields)
			})
			if at < 0 {
				all = append(all, Channel{stage.Role, stage.Name, []string{edge.To}, edge.Fields, edge.Messages, sometimes})
			} else if !slices.Contains(all[at].To, edge.To) {
				all[at].To = append(all[at].To, edge.To)
			}
		}
	}
	return all
}
