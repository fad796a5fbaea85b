package bench

import (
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
	folder          *folder
	limits          result.Limits
	spent           result.Spend
	models, toolUse []string
}

func (m *meter) Call() error {
	err := m.folder.spend(result.Spend{Calls: 1}, func(total result.Spend) error {
		switch {
		case m.limits.MaxCalls > 0 && total.Calls >= m.limits.MaxCalls:
			return capReached("max calls", m.limits.MaxCalls)
		case m.limits.MaxTokens > 0 && total.Tokens() >= m.limits.MaxTokens:
			return capReached("max tokens", m.limits.MaxTokens)
		}
		return nil
	})
	if err == nil {
		m.spent.Calls++
	}
	return err
}

func (m *meter) Answered(answer agent.Answer) {
	m.models, m.toolUse = union(m.models, answer.ModelsReported), union(m.toolUse, answer.ToolUse)
	if tokens := (result.Spend{InputTokens: answer.Usage.InputTokens, OutputTokens: answer.Usage.OutputTokens}); tokens.Tokens() > 0 {
		m.spent.Add(tokens)
		// A journal that has failed says so again at the next call, or at the episode's end.
		_ = m.folder.spend(tokens, func(result.Spend) error { return nil })
	}
}

// describe adds to an episode what its calls cost and told.
func (m *meter) describe(episode *result.Episode) {
	episode.Spend, episode.Models, episode.ToolUse = m.spent, m.models, m.toolUse
}

func union(a, b []string) []string {
	all := append(a, b...)
	slices.Sort(all)
	return slices.Compact(all)
}
