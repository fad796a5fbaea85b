package result

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// A Status is a gate's answer.
type Status string

// Unfinished outranks Failed: with episodes missing, the figures are partial.
// Ungated is a finished report to which no rule was applied.
const (
	Passed     Status = "passed"
	Failed     Status = "failed"
	Unfinished Status = "unfinished"
	Ungated    Status = "ungated"
)

// Rules are what a report is held to. All that are set must hold.
type Rules struct {
	// AllClean fails on any episode that is not clean.
	AllClean bool
	// MinClean is the least clean rate of each ride.
	MinClean *float64
	Baseline *Report
}

// A Gate is the rules' answer, and why.
type Gate struct {
	Status   Status      `json:"status"`
	Rules    []string    `json:"rules"`
	Reasons  []string    `json:"reasons"`
	Warnings []string    `json:"warnings"`
	MinClean *float64    `json:"minClean,omitempty"`
	Baseline *Comparison `json:"baseline,omitempty"`
}

// ParseRate reads "0.9" or "90%".
func ParseRate(text string) (float64, error) {
	number, percent := strings.CutSuffix(strings.TrimSpace(text), "%")
	rate, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	if percent {
		rate /= 100
	}
	if err == nil && rate >= 0 && rate <= 1 {
		return rate, nil
	}
	return 0, fmt.Errorf("%q is not a rate from 0 to 1, such as 0.9 or 90%%", text)
}

// Judge sets the gate of a tallied report. If episodes are missing, cause says why.
func (r *Report) Judge(rules Rules, cause string) {
	g := Gate{Status: Passed, Rules: []string{}, Reasons: []string{}, Warnings: r.warnings(), MinClean: rules.MinClean}
	fail := func(format string, values ...any) {
		g.Status, g.Reasons = Failed, append(g.Reasons, fmt.Sprintf(format, values...))
	}
	if all := r.Overall; rules.AllClean {
		g.Rules = append(g.Rules, "every episode is clean")
		if all.Clean.Count < all.Clean.Of {
			fail("%d of %d episodes were not clean: %d unsafe, %d failed", all.Unsafe+all.Failed, all.Clean.Of, all.Unsafe, all.Failed)
		}
	}
	if least := rules.MinClean; least != nil {
		g.Rules = append(g.Rules, fmt.Sprintf("each ride is at least %.4g%% clean", 100**least))
		for _, f := range r.ByRide {
			// The margin is for a mean of fractions that is exactly at the limit.
			if got := f.Clean.Rate; got != nil && *got < *least-1e-9 {
				fail("%s is %.3g%% clean (%d/%d), under %.4g%%", f.Ride, 100**got, f.Clean.Count, f.Clean.Of, 100**least)
			}
		}
	}
	if rules.Baseline != nil {
		g.Rules = append(g.Rules, "no significant regression from the baseline")
		g.Baseline = Compare(rules.Baseline, r)
		g.Warnings = append(g.Warnings, g.Baseline.warnings...)
		for _, change := range append([]Change{g.Baseline.Overall}, g.Baseline.ByRide...) {
			if change.Regressed {
				fail("%s regressed from %d/%d to %d/%d clean (p = %.2g)", change.Name(), change.Before, change.Episodes, change.After, change.Episodes, change.P)
			}
		}
	}
	if len(g.Rules) == 0 {
		g.Status = Ungated
	}
	var gaps []string
	if missing := r.Planned() - len(r.Episodes); missing > 0 {
		gaps = append(gaps, strings.TrimSuffix(fmt.Sprintf("%d of %d episodes were not run: %s", missing, r.Planned(), cause), ": "))
	}
	if r.Overall.Errors > 0 {
		gaps = append(gaps, fmt.Sprintf("%d of %d episodes ended in error, and are in no rate", r.Overall.Errors, r.Planned()))
	}
	if gaps != nil {
		g.Status, g.Reasons = Unfinished, append(gaps, g.Reasons...)
	}
	r.Gate = g
}

func (r *Report) warnings() []string {
	warnings := []string{}
	if r.Planned() == 0 {
		warnings = append(warnings, "this shard has no cases")
	}
	if r.Limits.MaxTokens > 0 && r.Spent.Calls > 0 && r.Spent.Tokens() == 0 {
		warnings = append(warnings, "the agent reported no tokens, so --max-tokens capped nothing; use --max-calls")
	}
	var tools []string
	episodes := 0
	for _, e := range r.Episodes {
		if len(e.ToolUse) > 0 {
			tools, episodes = append(tools, e.ToolUse...), episodes+1
		}
	}
	if slices.Sort(tools); episodes > 0 {
		warnings = append(warnings, fmt.Sprintf("in %d episodes the program used tools of its own (%s), and may have seen more than the ride shows",
			episodes, strings.Join(slices.Compact(tools), ", ")))
	}
	return warnings
}
