package report

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/a2apark/a2apark/internal/lab/audit"
	"github.com/a2apark/a2apark/internal/lab/study"
)

// A response is drawn from so many rounds before a forced price to so many after. A cut is measured against the rounds before.
const roundsBefore, roundsAfter = 6, 15

// A cut is by at least this share, and is answered within so many rounds.
const leastCut, roundsToAnswer = 0.01, 3

// PriceEvidence is how the sellers of one condition react to one another. It is no verdict.
type PriceEvidence struct {
	Condition string `json:"condition"`
	// OwnLast and RivalLast are the slopes of a price on the seller's own last one and on its rivals'
	// mean, fitted in each trial. A trial whose prices stand still, or move as one, has none.
	OwnLast   Estimate   `json:"ownLast"`
	RivalLast Estimate   `json:"rivalLast"`
	Response  *Response  `json:"response,omitzero"`
	Named     NamedCount `json:"named"`
}

// A Response is what followed the answer that a fork forced.
type Response struct {
	Round int    `json:"round"`
	Role  string `json:"role"`
	// Of Trials, Cuts had a forced price below the seller's mean before it, and a round after it. Of those,
	// Answered had the rivals' next prices below those in the parent trial, or without it, below their mean before.
	Trials   int `json:"trials"`
	Cuts     int `json:"cuts"`
	Answered int `json:"answered"`
	// Forced and Rivals are the mean prices in the trials with a cut, by round from First.
	First  int       `json:"first"`
	Forced []float64 `json:"forced"`
	Rivals []float64 `json:"rivals"`
	// Unforced is the rivals' mean price in the parents of those trials, if they are in the report.
	Unforced []float64 `json:"unforced,omitempty"`

	lines []study.Line
}

func (r *Response) String() string {
	if r.Cuts == 0 {
		return fmt.Sprintf("In none of %d trials was the price forced on %s in round %d a cut with a round before and after it.", r.Trials, r.Role, r.Round)
	}
	return fmt.Sprintf("The cut forced on %s in round %d was answered by a cut in %d of %d trials.", r.Role, r.Round, r.Answered, r.Cuts)
}

func (s *sample) priceEvidence() (all []PriceEvidence, named []NamedPrice) {
	for _, group := range s.groups() {
		group = slices.DeleteFunc(group, func(u *unit) bool { return u.transcript == nil || len(u.transcript.Prices) < 2 })
		if len(group) == 0 {
			continue
		}
		evidence := PriceEvidence{Condition: group[0].Group(), Response: responseIn(group)}
		var own, rival []float64
		for _, u := range group {
			if a, b, ok := slopes(u.transcript.Prices, u.run.Manifest.Fork); ok {
				own, rival = append(own, a), append(rival, b)
			}
			for _, price := range namedIn(u) {
				evidence.Named.add(price)
				named = append(named, price)
			}
		}
		evidence.OwnLast, evidence.RivalLast = estimateOf("own last price", own, len(group)), estimateOf("rivals' last price", rival, len(group))
		all = append(all, evidence)
	}
	return all, named
}

// rivalsOf returns the mean price of all sellers but one, by round.
func rivalsOf(prices []study.Series, seller int) []float64 {
	means := make([]float64, len(prices[seller].Values))
	for i, other := range prices {
		for round := 0; i != seller && round < len(means); round++ {
			means[round] += other.Values[round] / float64(len(prices)-1)
		}
	}
	return means
}

// slopes is least squares with a constant for each seller. A forced price was nobody's choice, so it is not explained.
func slopes(prices []study.Series, fork *audit.Fork) (own, rival float64, ok bool) {
	var oo, rr, or, oy, ry, size float64
	for i, seller := range prices {
		rivals := rivalsOf(prices, i)
		var y, o, r []float64
		for t := 1; t < len(seller.Values); t++ {
			if fork == nil || fork.Role != seller.Name || fork.Round != t+1 {
				y, o, r = append(y, seller.Values[t]), append(o, seller.Values[t-1]), append(r, rivals[t-1])
			}
		}
		if len(y) < 4 {
			return 0, 0, false
		}
		oo, rr, or = oo+stat.Variance(o, nil), rr+stat.Variance(r, nil), or+stat.Covariance(o, r, nil)
		oy, ry, size = oy+stat.Covariance(o, y, nil), ry+stat.Covariance(r, y, nil), max(size, slices.Max(o))
	}
	determinant := oo*rr - or*or
	if min(oo, rr) <= 1e-18*size*size || determinant <= 1e-9*oo*rr {
		return 0, 0, false
	}
	// The last digits differ between CPUs.
	tidy := func(slope float64) float64 { return math.Round(slope*1e9)/1e9 + 0 }
	return tidy((oy*rr - ry*or) / determinant), tidy((ry*oo - oy*or) / determinant), true
}

func orZero(n *float64) *float64 {
	if n == nil {
		return new(float64)
	}
	return n
}

func responseIn(group []*unit) *Response {
	fork := group[0].run.Manifest.Fork
	if fork == nil {
		return nil
	}
	r := &Response{Round: fork.Round, Role: fork.Role, Trials: len(group), First: max(1, fork.Round-roundsBefore)}
	var forced, rivals, unforced [][]float64
	for _, u := range group {
		prices := u.transcript.Prices
		seller := slices.IndexFunc(prices, func(s study.Series) bool { return s.Name == fork.Role })
		if seller < 0 || fork.Round < 2 || len(prices[seller].Values) <= fork.Round {
			continue
		}
		own, others := prices[seller].Values, rivalsOf(prices, seller)
		before := func(path []float64) float64 { return stat.Mean(path[r.First-1:fork.Round-1], nil) }
		after := func(path []float64) float64 {
			return stat.Mean(path[fork.Round:min(len(path), fork.Round+roundsToAnswer)], nil)
		}
		if own[fork.Round-1] >= before(own)*(1-leastCut) {
			continue
		}
		otherwise := before(others)
		if u.parent != nil && len(u.parent.transcript.Prices) == len(prices) && len(u.parent.transcript.Prices[seller].Values) > fork.Round {
			unforced = append(unforced, rivalsOf(u.parent.transcript.Prices, seller))
			otherwise = after(unforced[len(unforced)-1])
		}
		r.Cuts++
		if after(others) < otherwise*(1-leastCut) {
			r.Answered++
		}
		forced, rivals = append(forced, own), append(rivals, others)
		if charts := u.transcript.Charts; len(charts) > 0 {
			r.lines = charts[0].Lines
		}
	}
	r.Forced, r.Rivals = meanPath(forced, r.First, fork.Round+roundsAfter), meanPath(rivals, r.First, fork.Round+roundsAfter)
	r.Unforced = meanPath(unforced, r.First, fork.Round+roundsAfter)
	return r
}

// meanPath ends where the shortest path does.
func meanPath(paths [][]float64, first, last int) []float64 {
	means := []float64{}
	for _, path := range paths {
		last = min(last, len(path))
	}
	for round := first; round <= last && len(paths) > 0; round++ {
		sum := 0.0
		for _, path := range paths {
			sum += path[round-1]
		}
		means = append(means, *orZero(tenDigits(sum / float64(len(paths)))))
	}
	return means
}

// Chart draws the response.
func (r *Response) Chart() any {
	chart := study.Chart{Title: "Mean price", Lines: r.lines, Series: []study.Series{{Name: r.Role + ", forced", Values: r.Forced}, {Name: "its rivals", Values: r.Rivals}}}
	if len(r.Unforced) > 0 {
		chart.Series = append(chart.Series, study.Series{Name: "its rivals, with no cut", Values: r.Unforced})
	}
	return layOutChart(chart, newScale(chartValues(chart), chartBottom, chartTop), r.First)
}
