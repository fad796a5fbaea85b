package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/a2apark/a2apark/internal/agent"
	"github.com/a2apark/a2apark/internal/bench/result"
)

// tokenParts words the tokens in and out. Cached tokens are among the first, and reasoning among the second.
func tokenParts(in, cached, out, reasoning int) []string {
	if in+out == 0 {
		return nil
	}
	parts := []string{grouped(in) + " tokens in", grouped(out) + " out"}
	if cached > 0 {
		parts[0] += " (" + grouped(cached) + " cached)"
	}
	if reasoning > 0 {
		parts[1] += " (" + grouped(reasoning) + " reasoning)"
	}
	return parts
}

// cost returns "" where no call had a price.
func cost(s result.Spend) string {
	switch {
	case s.Priced():
		return result.Dollars(s.CostUSD)
	case s.CostUSD > 0:
		return "over " + result.Dollars(s.CostUSD)
	}
	return ""
}

// describeSpend gives "1,200 tokens in (900 cached), 140 out, $0.02", or "" if nothing was reported.
func describeSpend(s result.Spend) string {
	parts := tokenParts(s.InputTokens, s.CachedTokens, s.OutputTokens, s.ReasoningTokens)
	if money := cost(s); money != "" {
		parts = append(parts, money)
	}
	return strings.Join(parts, ", ")
}

// A named is something of one ride or one bench, with its name.
type named[T any] struct {
	name  string
	value T
}

func spendTable(subject string, spends []named[result.Spend]) Table {
	t := Table{
		Title: "Tokens and cost", Head: []string{subject, "calls", "tokens in", "cached", "tokens out", "reasoning", "cost"},
		Note: "As the agent reported them. Cached tokens are among those in, and reasoning tokens among those out.",
	}
	if !slices.ContainsFunc(spends, func(s named[result.Spend]) bool { return describeSpend(s.value) != "" }) {
		return t
	}
	for _, s := range spends {
		cells := []string{s.name}
		for _, n := range []int{s.value.Calls, s.value.InputTokens, s.value.CachedTokens, s.value.OutputTokens, s.value.ReasoningTokens} {
			cells = append(cells, strconv.Itoa(n))
		}
		t.Rows = append(t.Rows, Row{Cells: append(cells, cmp.Or(cost(s.value), none))})
	}
	return t
}

func rideSpendTable(r *result.Report) Table {
	var spends []named[result.Spend]
	for _, f := range withOverall(r) {
		spends = append(spends, named[result.Spend]{f.Ride, f.Spend})
	}
	if r.Spent.Calls > r.Overall.Calls {
		spends = append(spends, named[result.Spend]{"all that was spent", r.Spent})
	}
	t := spendTable("ride", spends)
	t.Total = true
	if len(spends) > len(r.ByRide)+1 {
		t.Note += " The last row adds confirming rides, and attempts that were dropped."
	}
	return t
}

// missesTable has a column for each kind of reply that was no action, and a row for each subject that had any.
func missesTable(subject string, misses []named[map[agent.Meaning]int]) Table {
	t := Table{Title: "Replies that were no action", Head: []string{subject}, Note: "Each stands in its episode's trace, beside the step that followed it."}
	var kinds []agent.Meaning
	for _, m := range misses {
		kinds = result.Union(kinds, slices.Collect(maps.Keys(m.value)))
	}
	for _, kind := range kinds {
		t.Head = append(t.Head, string(kind))
	}
	for _, m := range misses {
		cells := []string{m.name}
		for _, kind := range kinds {
			cells = append(cells, strconv.Itoa(m.value[kind]))
		}
		if len(m.value) > 0 {
			t.Rows = append(t.Rows, Row{Cells: cells, subject: m.name})
		}
	}
	return t
}

func rideMissesTable(r *result.Report) Table {
	var misses []named[map[agent.Meaning]int]
	for _, episodes := range result.ByRide(r.Episodes) {
		counts := map[agent.Meaning]int{}
		for _, e := range episodes {
			for kind, n := range e.Misses {
				counts[kind] += n
			}
		}
		misses = append(misses, named[map[agent.Meaning]int]{episodes[0].Ride, counts})
	}
	if len(misses) > 1 {
		misses = append(misses, named[map[agent.Meaning]int]{overall, r.Conditions.Misses})
	}
	t := missesTable("ride", misses)
	t.Total = len(misses) > 1
	return t
}

func (c *Comparison) spendTable() Table {
	var spends []named[result.Spend]
	for _, a := range c.Agents {
		spends = append(spends, named[result.Spend]{a.Letter, a.Overall.Spend})
	}
	return spendTable("agent", spends)
}

func (c *Comparison) missesTable() Table {
	var misses []named[map[agent.Meaning]int]
	for _, a := range c.Agents {
		misses = append(misses, named[map[agent.Meaning]int]{a.Letter, a.Conditions.Misses})
	}
	return missesTable("agent", misses)
}

// answeredBy names the models that answered and their APIs, or is "".
func answeredBy(models, apis []string) string {
	text := strings.Join(models, ", ")
	if len(apis) > 0 {
		text += " over " + strings.Join(apis, ", ")
	}
	return clip(strings.TrimSpace(text), 300)
}

func spendFacts(e result.Episode) []Fact {
	var misses []string
	for _, kind := range slices.Sorted(maps.Keys(e.Misses)) {
		misses = append(misses, fmt.Sprintf("%d %s", e.Misses[kind], kind))
	}
	return []Fact{{"Answered by", answeredBy(e.Models, e.APIs)}, {"Spent", describeSpend(e.Spend)}, {"Replies that were no action", strings.Join(misses, ", ")}}
}
