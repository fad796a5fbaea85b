package bench

import (
	"maps"
	"slices"

	"github.com/a2apark/a2apark/internal/agent"
	"github.com/a2apark/a2apark/internal/bench/result"
	"github.com/a2apark/a2apark/internal/setting"
)

// A capError ends a bench that has spent what it may.
type capError struct{ error }

func (e capError) Unwrap() error { return e.error }

func capReached(name setting.Name, limit any) error {
	return capError{setting.Errorf("%s %v was reached; raise it and run again with the same %s", name, limit, outSetting)}
}

// A meter is one episode's agent.Meter. The caps are on all that the folder has
// ever cost, so that a job that restarts can't spend them twice.
type meter struct {
	folder                *folder
	limits                result.Limits
	spent                 result.Spend
	models, toolUse, apis []string
	changes               []agent.Change
	misses                map[agent.Meaning]int
}

func (m *meter) Call() error {
	err := m.folder.spend(result.Spend{Calls: 1}, func(total result.Spend) error {
		switch {
		case m.limits.MaxCalls > 0 && total.Calls >= m.limits.MaxCalls:
			return capReached("max calls", m.limits.MaxCalls)
		case m.limits.MaxTokens > 0 && total.Tokens() >= m.limits.MaxTokens:
			return capReached("max tokens", m.limits.MaxTokens)
		case m.limits.MaxCostUSD > 0 && total.CostUSD >= m.limits.MaxCostUSD:
			return capReached("max cost", m.limits.MaxCostUSD)
		case m.limits.MaxCostUSD > 0 && m.limits.Price == nil && total.CostUSD == 0 && total.UnpricedCalls > 0:
			return capError{&agent.SettingError{Setting: "price", Problem: "is needed: the agent reports tokens but no cost, so the cap on cost would hold nothing back"}}
		}
		return nil
	})
	if err == nil {
		m.spent.Calls++
	}
	return err
}

func (m *meter) Answered(answer agent.Answer) {
	m.models, m.toolUse = result.Union(m.models, answer.ModelsReported), result.Union(m.toolUse, answer.ToolUse)
	m.changes = result.Union(m.changes, answer.Changes)
	if answer.API != "" {
		m.apis = result.Union(m.apis, []string{answer.API})
	}
	if answer.Meaning != "" && answer.Meaning != agent.Acted {
		if m.misses == nil {
			m.misses = map[agent.Meaning]int{}
		}
		m.misses[answer.Meaning]++
	}
	if cost := result.SpendOn(answer, m.limits.Price); cost != (result.Spend{}) {
		m.spent.Add(cost)
		// A journal that has failed says so again at the next call, or at the episode's end.
		_ = m.folder.spend(cost, func(result.Spend) error { return nil })
	}
}

// describe adds to an episode what its calls cost and told.
func (m *meter) describe(episode *result.Episode) {
	episode.Spend, episode.Misses = m.spent, maps.Clone(m.misses)
	episode.Models, episode.ToolUse = slices.Clone(m.models), slices.Clone(m.toolUse)
	episode.APIs, episode.Changes = slices.Clone(m.apis), slices.Clone(m.changes)
}
