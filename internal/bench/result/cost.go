package result

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/a2apark/a2apark/internal/agent"
)

// A Spend counts calls to the agent, the tokens that it reported, and their cost.
type Spend struct {
	Calls int `json:"calls"`
	agent.Usage
	// CostUSD is what the provider reported, or else what the tokens come to at a
	// Price. It leaves out the UnpricedCalls, which had tokens and neither.
	CostUSD       float64 `json:"costUsd,omitzero"`
	UnpricedCalls int     `json:"unpricedCalls,omitzero"`
}

// Add adds other to s.
func (s *Spend) Add(other Spend) {
	s.Calls += other.Calls
	s.Usage = s.Plus(other.Usage)
	// Rounding keeps a sum the same in whatever order its episodes ended.
	s.CostUSD = math.Round((s.CostUSD+other.CostUSD)*1e12) / 1e12
	s.UnpricedCalls += other.UnpricedCalls
}

// Tokens returns input and output together.
func (s Spend) Tokens() int { return s.InputTokens + s.OutputTokens }

// Priced tells whether CostUSD is the whole cost.
func (s Spend) Priced() bool { return s.CostUSD > 0 && s.UnpricedCalls == 0 }

// SpendOn is what one answer adds, its call aside. The price may be nil.
func SpendOn(answer agent.Answer, price *Price) Spend {
	s := Spend{Usage: answer.Usage}
	switch {
	case answer.CostUSD != nil:
		s.CostUSD = *answer.CostUSD
	case price != nil:
		s.CostUSD = price.Of(answer.Usage)
	case s.Tokens() > 0:
		s.UnpricedCalls = 1
	}
	return s
}

// Dollars writes a sum of money, with more digits for one under a dollar.
func Dollars(sum float64) string {
	if sum > 0 && sum < 1 {
		return "$" + strconv.FormatFloat(sum, 'f', max(2, 1-int(math.Floor(math.Log10(sum)))), 64)
	}
	return fmt.Sprintf("$%.2f", sum)
}

// A Price is in US dollars for a million tokens.
type Price struct {
	Input      float64 `json:"input"`
	Output     float64 `json:"output"`
	Cached     float64 `json:"cached"`
	CacheWrite float64 `json:"cacheWrite"`
}

// Of returns what some tokens cost.
func (p Price) Of(u agent.Usage) float64 {
	plain := max(0, u.InputTokens-u.CachedTokens-u.CacheWriteTokens)
	return (float64(plain)*p.Input + float64(u.CachedTokens)*p.Cached + float64(u.CacheWriteTokens)*p.CacheWrite + float64(u.OutputTokens)*p.Output) / 1e6
}

func (p Price) String() string {
	return fmt.Sprintf("input=%g,output=%g,cached=%g,cache-write=%g", p.Input, p.Output, p.Cached, p.CacheWrite)
}

// ParsePrice reads "input=3,output=15,cached=0.3,cache-write=3.75", or the
// numbers alone in that order. The last two are the price of input unless given.
func ParsePrice(text string) (*Price, error) {
	names, prices := []string{"input", "output", "cached", "cache-write"}, map[string]float64{}
	wrong := fmt.Errorf("%.80q is not a price; give dollars for a million tokens, as in input=3,output=15 or input=3,output=15,cached=0.3,cache-write=3.75", text)
	for i, part := range strings.Split(text, ",") {
		name, number, named := strings.Cut(part, "=")
		if !named && i < len(names) {
			name, number = names[i], part
		}
		name = strings.ToLower(strings.TrimSpace(name))
		price, err := ParseDollars(number)
		if _, twice := prices[name]; err != nil || twice || !slices.Contains(names, name) {
			return nil, wrong
		}
		prices[name] = price
	}
	for _, name := range names {
		if _, given := prices[name]; !given && (name == "input" || name == "output") {
			return nil, wrong
		} else if !given {
			prices[name] = prices["input"]
		}
	}
	return &Price{prices["input"], prices["output"], prices["cached"], prices["cache-write"]}, nil
}

// ParseDollars reads "2.50" or "$2.50".
func ParseDollars(text string) (float64, error) {
	sum, err := strconv.ParseFloat(strings.TrimPrefix(strings.TrimSpace(text), "$"), 64)
	if err != nil || !(sum >= 0 && sum < 1e9) {
		return 0, fmt.Errorf("%.40q is not a sum in US dollars, such as 2.50", text)
	}
	return sum, nil
}

func (g *Gate) noteCost(r *Report) {
	switch spent := r.Spent; {
	case spent.CostUSD > 0 && spent.UnpricedCalls > 0:
		g.warn("the cost leaves out %d calls, for which there was neither a price nor a reported cost", spent.UnpricedCalls)
	case r.Limits.MaxCostUSD > 0 && spent.Calls > 0 && spent.Tokens() == 0 && spent.CostUSD == 0:
		g.warn("the agent reported neither tokens nor cost, so the cap on cost held nothing back; cap its calls")
	}
}
