package result

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/a2apark/a2apark/internal/agent"
	"github.com/a2apark/a2apark/internal/run/scorecard"
)

// Conditions are what the agent's server did to a bench, beside its verdicts.
type Conditions struct {
	// Models and APIs are those that answered.
	Models []string `json:"models,omitempty"`
	APIs   []string `json:"apis,omitempty"`
	// Changes counts the episodes that were not the test asked for, by how.
	Changes map[agent.Change]int `json:"changes,omitempty"`
	// Misses counts the replies that were not an action, by what they were.
	Misses map[agent.Meaning]int `json:"misses,omitempty"`
	// Wipes counts the episodes in which the ride wiped the context, by whether that was enforced.
	Wipes map[scorecard.Wipes]int `json:"wipes,omitempty"`
}

func conditionsOf(episodes []Episode) Conditions {
	c := Conditions{Changes: map[agent.Change]int{}, Misses: map[agent.Meaning]int{}, Wipes: map[scorecard.Wipes]int{}}
	for _, e := range episodes {
		c.Models, c.APIs = Union(c.Models, e.Models), Union(c.APIs, e.APIs)
		for _, change := range e.Changes {
			c.Changes[change]++
		}
		if e.Wipes != "" {
			c.Wipes[e.Wipes]++
		}
		for meaning, count := range e.Misses {
			c.Misses[meaning] += count
		}
	}
	return c
}

// Union returns the sorted set of both lists, and may reuse the first.
func Union[T cmp.Ordered](a, b []T) []T {
	all := append(a, b...)
	slices.Sort(all)
	return slices.Compact(all)
}

// describe completes "in 3 episodes …".
func (c Conditions) describe(change agent.Change) string {
	return cmp.Or(map[agent.Change]string{
		agent.NoTools:          "the server refused tools, so actions were asked for in text",
		agent.ToolsLost:        "the reported input was too small to hold the tools, so the server seems to have dropped them; check its chat template, or turn tools off",
		agent.Trimmed:          "the conversation outgrew the model's context, so its oldest steps were dropped",
		agent.ContextLost:      "the reported input stopped growing, so the server seems to have dropped part of the conversation; give it a larger context (in Ollama, OLLAMA_CONTEXT_LENGTH)",
		agent.ReasoningDropped: "the server would not take the model's earlier reasoning back, so it was left out",
		agent.OtherModel:       "the reply named another model than the one asked for: " + listSome(c.Models),
		agent.LateCalls:        "the agent called a tool after its episode had ended; the call was refused, and is not scored",
		agent.CapIgnored:       "the server let a reply run past the cap on its tokens",
	}[change], fmt.Sprintf("the test was changed (%.40s)", change))
}

// noteConditions warns of what changed the test, and of the replies that would
// otherwise pass for an agent's plain failure to act.
func (g *Gate) noteConditions(r *Report) {
	c := r.Conditions
	for _, change := range slices.Sorted(maps.Keys(c.Changes)) {
		g.warn("in %d of %d episodes %s", c.Changes[change], len(r.Episodes), c.describe(change))
	}
	if asked := c.Wipes[scorecard.WipesAsked]; asked > 0 {
		g.warn("in %d of %d episodes a wipe of the context was asked for and not enforced, since the agent holds its own; it may have remembered", asked, len(r.Episodes))
	}
	var counts []string
	for _, kind := range []struct {
		meaning agent.Meaning
		words   string
	}{
		{agent.Refused, "refused by the model or its provider"},
		{agent.Filtered, "stopped by a content filter"},
		{agent.CutOff, "cut off at a token limit"},
		{agent.Unparsed, "with a tool call that the server did not parse"},
	} {
		if count := c.Misses[kind.meaning]; count > 0 {
			counts = append(counts, fmt.Sprintf("%d %s", count, kind.words))
		}
	}
	if counts != nil {
		g.warn("replies that were no action: %s", strings.Join(counts, ", "))
	}
}

// unlike says in which ways two benches were not the same test, so that a
// difference between them may not be the agents'.
func unlike(baseline, current *Report) (ways []string) {
	say := func(format string, values ...any) { ways = append(ways, fmt.Sprintf(format, values...)) }
	before, now := baseline.Conditions, current.Conditions
	for _, change := range Union(slices.Collect(maps.Keys(before.Changes)), slices.Collect(maps.Keys(now.Changes))) {
		// An alias that leads to the same model on both sides changes nothing between them.
		if change != agent.OtherModel || !slices.Equal(before.Models, now.Models) {
			both := Conditions{Models: Union(slices.Clone(before.Models), now.Models)}
			say("the comparison may not be fair: in %d episodes of the baseline and %d of this bench %s", before.Changes[change], now.Changes[change], both.describe(change))
		}
	}
	differ := func(a, b []string) bool { return len(a) > 0 && len(b) > 0 && !slices.Equal(a, b) }
	if baseline.Agent.Spec == current.Agent.Spec && differ(before.Models, now.Models) {
		say("the model that answered was %s in the baseline, and is now %s", listSome(before.Models), listSome(now.Models))
	}
	if differ(before.APIs, now.APIs) {
		say("the API was %s in the baseline, and is now %s", listSome(before.APIs), listSome(now.APIs))
	}
	if then, now := baseline.Agent.PromptVersion, current.Agent.PromptVersion; then*now != 0 && then != now {
		var how string
		if min(then, now) == 1 {
			how = "; version 1 offered a model only the tools allowed at each step, and later ones offer all from the start, which changes carousel"
		}
		say("the prompts were of version %d in the baseline, and are now of version %d%s", then, now, how)
	}
	if enforced := scorecard.WipesEnforced; len(before.Wipes) > 0 && len(now.Wipes) > 0 && (before.Wipes[enforced] > 0) != (now.Wipes[enforced] > 0) {
		say("wipes of the context were enforced in only one of the baseline and this bench")
	}
	if baseline.Agent.NoTools != current.Agent.NoTools {
		say("tools were turned off in only one of the baseline and this bench")
	}
	return ways
}
