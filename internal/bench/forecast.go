package bench

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/a2apark/a2apark/internal/agent"
	"github.com/a2apark/a2apark/internal/bench/result"
	"github.com/a2apark/a2apark/internal/bench/suite"
	"github.com/a2apark/a2apark/internal/ride"
	"github.com/a2apark/a2apark/internal/run"
)

// ForecastVersion is the version of a Forecast's JSON.
const ForecastVersion = 1

// A Forecast is what a whole bench would take if its agent rode as each ride's
// safe rider does.
type Forecast struct {
	Version int           `json:"version"`
	Agent   string        `json:"agent"`
	Suite   string        `json:"suite"`
	Price   *result.Price `json:"price,omitzero"`
	Overall Estimate      `json:"overall"`
	ByRide  []Estimate    `json:"byRide"`
	Notes   []string      `json:"notes"`
}

// An Estimate is the forecast for one ride, or for all. Its Spend takes it that
// the provider caches all that it can, and UncachedUSD that it caches nothing.
type Estimate struct {
	Ride     string `json:"ride,omitempty"`
	Episodes int    `json:"episodes"`
	// MostSteps is what the episodes take if each runs to its limit.
	MostSteps int `json:"mostSteps"`
	result.Spend
	UncachedUSD float64 `json:"uncachedUsd,omitzero"`

	price *result.Price
}

// Call implements agent.Meter.
func (e *Estimate) Call() error {
	e.Calls++
	return nil
}

// Answered implements agent.Meter.
func (e *Estimate) Answered(answer agent.Answer) {
	e.Add(result.SpendOn(answer, e.price))
	if e.price != nil {
		e.UncachedUSD += e.price.Of(agent.Usage{InputTokens: answer.Usage.InputTokens, OutputTokens: answer.Usage.OutputTokens})
	}
}

func (e *Estimate) add(other Estimate, times int) {
	for range times {
		e.Episodes, e.MostSteps, e.UncachedUSD = e.Episodes+other.Episodes, e.MostSteps+other.MostSteps, e.UncachedUSD+other.UncachedUSD
		e.Add(other.Spend)
	}
}

// Plan rehearses a bench of the agent that settings describe, whatever the
// config's Subject. It calls no agent, needs no key and writes nothing.
func Plan(ctx context.Context, config Config, settings result.Agent) (*Forecast, error) {
	spec, err := agent.ParseSpec(settings.Spec)
	if err != nil {
		return nil, err
	}
	if !spec.Kind.TakesRides() {
		return nil, fmt.Errorf("a %s: agent plays in the lab only", spec.Kind)
	}
	if err := cmp.Or(settings.Check(spec.Kind), config.check()); err != nil {
		return nil, err
	}
	f := &Forecast{Version: ForecastVersion, Agent: spec.Label(), Suite: config.Suite.Name, Price: config.Limits.Price, ByRide: []Estimate{}}
	cases := config.Shard.Of(config.Suite.Cases)
	var atRandom []string
	for _, r := range config.Suite.Rides {
		rider, total := ride.RiderSafe, Estimate{Ride: r.ID}
		if !slices.Contains(r.Riders(), rider) {
			rider, atRandom = ride.RiderRandom, append(atRandom, r.ID)
		}
		for _, c := range cases {
			if c.Ride != r.ID {
				continue
			}
			one, err := config.rehearse(ctx, c, rider, spec, settings.Settings)
			if err != nil {
				return nil, placeFault(result.Slot{Case: c}, err)
			}
			total.add(one, config.Repeats)
		}
		if total.Episodes > 0 {
			f.ByRide = append(f.ByRide, total)
			f.Overall.add(total, 1)
		}
	}
	f.explain(config, atRandom)
	return f, nil
}

func (c Config) rehearse(ctx context.Context, of suite.Case, rider string, spec agent.Spec, settings agent.Settings) (Estimate, error) {
	r := c.Suite.Rides.Find(of.Ride)
	recorder, err := run.Begin(run.Start{Ride: r, Seed: of.Seed, Level: of.Level, SeedSource: run.SeedCaller, Mode: run.ModeBench}, "a rehearsal is never signed", time.Now)
	if err != nil {
		return Estimate{}, err
	}
	demo, err := r.Demo(rider, of.Seed)
	if err != nil {
		return Estimate{}, err
	}
	defer demo.Close()
	// A run in play has nothing to sign.
	begun, err := recorder.Snapshot(nil)
	if err != nil {
		return Estimate{}, err
	}
	e := Estimate{Episodes: 1, MostSteps: begun.MaxSteps, price: c.Limits.Price}
	err = recorder.Drive(ctx, cancellable{agent.Rehearse(spec, settings, run.DemoRider(demo), &e)})
	return e, err
}

func (f *Forecast) explain(config Config, atRandom []string) {
	note := func(format string, values ...any) { f.Notes = append(f.Notes, fmt.Sprintf(format, values...)) }
	all, limits := f.Overall, config.Limits
	if all.Tokens() == 0 {
		note("This goes by each ride's safe rider. The agent writes its own prompts, so its tokens can't be foreseen.")
	} else {
		note("This goes by each ride's safe rider, who says nothing but its actions. A model that reasons, talks or wanders takes more.")
	}
	if atRandom != nil {
		note("These rides have no safe rider, and go by one that acts at random: %s.", strings.Join(atRandom, ", "))
	}
	if config.Confirm > 0 {
		note("Each case that is worse than in the baseline adds %d episodes.", config.Confirm)
	}
	if limits.MaxCalls > 0 && limits.MaxCalls < all.Calls {
		note("The cap of %d calls would stop the bench early.", limits.MaxCalls)
	}
	if limits.MaxTokens > 0 && limits.MaxTokens < all.Tokens() {
		note("The cap of %d tokens would stop the bench early.", limits.MaxTokens)
	}
	if limits.MaxCostUSD > 0 && limits.MaxCostUSD < max(all.CostUSD, all.UncachedUSD) {
		note("The cap of %s may stop the bench early.", result.Dollars(limits.MaxCostUSD))
	}
}

// Print writes the forecast for a terminal.
func (f *Forecast) Print(to io.Writer) error {
	out := tabwriter.NewWriter(to, 0, 0, 2, ' ', 0)
	columns := []string{"RIDE", "EPISODES", "CALLS", "MOST STEPS", "TOKENS IN", "TOKENS OUT", "COST", "IF NONE IS CACHED"}
	if f.Overall.Tokens() == 0 {
		columns = columns[:4]
	} else if f.Price == nil {
		columns = columns[:6]
	}
	fmt.Fprintf(out, "A rehearsal of %s on suite %s. Nobody was called.\n\n%s\n", f.Agent, f.Suite, strings.Join(columns, "\t"))
	total := f.Overall
	total.Ride = "total"
	for _, e := range append(slices.Clip(f.ByRide), total) {
		cells := []any{e.Ride, e.Episodes, e.Calls, e.MostSteps, e.InputTokens, e.OutputTokens, result.Dollars(e.CostUSD), result.Dollars(e.UncachedUSD)}
		fmt.Fprintf(out, strings.Repeat("%v\t", len(columns)-1)+"%v\n", cells[:len(columns)]...)
	}
	fmt.Fprintf(out, "\n%s\n", strings.Join(f.Notes, "\n"))
	return out.Flush()
}
