package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/a2apark/a2apark/internal/bench"
	"github.com/a2apark/a2apark/internal/bench/result"
)

// costFlags are the bench's flags about money.
type costFlags struct {
	price, maxCost string
	plan           bool
	planned        result.Agent
}

func (f *costFlags) declare(command *cobra.Command) {
	flags := command.Flags()
	flags.BoolVar(&f.plan, "plan", false, "estimate the calls, tokens and cost from a rehearsal, and call nobody")
	flags.StringVar(&f.price, "price", "", "dollars for a million tokens, where the agent reports no cost: a `PRICE` such as input=3,output=15,cached=0.3,cache-write=3.75")
	flags.StringVar(&f.maxCost, "max-cost", "", "stop once this many `DOLLARS` are spent, counting those before a resume")
}

func (f *costFlags) read(command *cobra.Command, limits *result.Limits) (err error) {
	given := command.Flags().Changed
	if given("price") {
		if limits.Price, err = result.ParsePrice(f.price); err != nil {
			return fmt.Errorf("--price: %w", err)
		}
	}
	if !given("max-cost") {
		return nil
	}
	if limits.MaxCostUSD, err = result.ParseDollars(f.maxCost); err != nil {
		return fmt.Errorf("--max-cost: %w", err)
	}
	if limits.MaxCostUSD == 0 {
		return errors.New("--max-cost must be more than 0; leave it out for no cap")
	}
	return nil
}

func (f *benchFlags) printPlan(command *cobra.Command) error {
	forecast, err := bench.Plan(command.Context(), f.config, f.cost.planned)
	if err != nil {
		return err
	}
	if f.asJSON {
		return printJSON(command.OutOrStdout(), forecast)
	}
	if forecast.Price == nil && forecast.Overall.Tokens() > 0 {
		forecast.Notes = append(forecast.Notes, "Add --price to see the cost.")
	}
	return unfinished(forecast.Print(command.OutOrStdout()))
}
