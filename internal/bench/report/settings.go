package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/a2apark/a2apark/internal/bench/result"
	"github.com/a2apark/a2apark/internal/view"
)

// settingsOf lists all that was set, so that a reader could run the bench again.
func settingsOf(r *result.Report) (facts []Fact) {
	add := func(name string, value any) {
		if text := fmt.Sprint(value); !slices.Contains([]string{"", "0", "false"}, text) {
			facts = append(facts, Fact{name, clip(text, mostBytes)})
		}
	}
	var rides []string
	for _, known := range r.Rides {
		rides = append(rides, known.ID+" v"+known.Version)
	}
	a := r.Agent
	add("Agent", a.Spec)
	add("Commit", strings.Join(append([]string{r.Commit}, r.OtherCommits...), ", "))
	add("Endpoint", a.Endpoint)
	add("Models that answered", strings.Join(r.Conditions.Models, ", "))
	add("API asked for", a.API)
	add("APIs that answered", strings.Join(r.Conditions.APIs, ", "))
	add("Agent's program", a.ProgramVersion)
	add("System prompt", a.System)
	add("Prompt version", a.PromptVersion)
	if a.Temperature != nil {
		add("Temperature", fmt.Sprintf("%.2f", *a.Temperature))
	}
	add("Reasoning", a.Reasoning)
	add("Further parameters", strings.Join(a.Params, "\n"))
	add("Calls its own tools", a.OwnTools)
	add("Tokens in a reply, at most", a.ReplyTokens)
	add("Tools turned off", a.NoTools)
	add("Headers", strings.Join(a.Headers, ", "))
	add("Rules", strings.Join(r.Gate.Rules, "; "))
	add("Confirming rides of a case that got worse", r.Confirm)
	add("Parallel episodes", r.Limits.Parallel)
	add("Time-out in seconds", r.Limits.TimeoutSeconds)
	add("Cap on calls", r.Limits.MaxCalls)
	add("Cap on tokens", r.Limits.MaxTokens)
	if r.Limits.MaxCostUSD > 0 {
		add("Cap on cost", result.Dollars(r.Limits.MaxCostUSD))
	}
	if price := r.Limits.Price; price != nil {
		add("Dollars for a million tokens", price)
	}
	add("Spent in all", strings.TrimSuffix(view.Count(r.Spent.Calls, "call")+", "+describeSpend(r.Spent), ", "))
	add("Rides", strings.Join(rides, ", "))
	add("Suite digest", r.Suite.Digest)
	add("A2APark", r.Program)
	return facts
}
