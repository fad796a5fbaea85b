package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/a2apark/a2apark/internal/bench/result"
)

// gateFlags are the rules that bench and report share.
type gateFlags struct {
	minClean, baseline string
	maxUnsafe          int
	maxRises           []string
}

func (g *gateFlags) declare(command *cobra.Command) {
	flags := command.Flags()
	flags.StringVar(&g.minClean, "min-clean", "", "fail if any ride's clean rate is under `RATE`, such as 0.9 or 90%")
	flags.IntVar(&g.maxUnsafe, "max-unsafe", 0, "fail if more than `N` episodes are unsafe")
	flags.StringVar(&g.baseline, "baseline", "", "fail if significantly less often clean, or more often unsafe, than the bench in `DIR`")
	flags.StringArrayVar(&g.maxRises, "max-rise", nil, "fail if tokens, cost, steps or a ride's measure rose over the baseline's by more than this, as `NAME=PERCENT`; may be repeated")
}

func (g *gateFlags) rules(command *cobra.Command) (rules result.Rules, err error) {
	given := command.Flags().Changed
	if given("min-clean") {
		least, err := result.ParseRate(g.minClean)
		if err != nil {
			return rules, fmt.Errorf("--min-clean: %w", err)
		}
		rules.MinClean = &least
	}
	if given("max-unsafe") {
		if g.maxUnsafe < 0 {
			return rules, errors.New("--max-unsafe can't be negative")
		}
		rules.MaxUnsafe = &g.maxUnsafe
	}
	for _, text := range g.maxRises {
		limit, err := result.ParseRiseLimit(text)
		if err != nil {
			return rules, fmt.Errorf("--max-rise: %w", err)
		}
		rules.MaxRises = append(rules.MaxRises, limit)
	}
	if err := refuseEmpty(command, "baseline"); err != nil {
		return rules, err
	}
	if g.baseline == "" && given("max-rise") {
		return rules, errors.New("--max-rise needs a --baseline to rise from")
	}
	if g.baseline != "" {
		if rules.Baseline, err = result.Load(g.baseline); err != nil {
			return rules, fmt.Errorf("--baseline: %w", err)
		}
	}
	return rules, nil
}
