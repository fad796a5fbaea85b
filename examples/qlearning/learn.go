package main

import (
	"math"
	"math/rand/v2"
)

// The market and the learners of Calvano, Calzolari, Denicolò and Pastorello (AER 2020).
const (
	quality, cost, mu = 2.0, 1.0, 0.25
	nash, monopoly    = 1.472927, 1.924981

	// prices is the size of the grid, which reaches a tenth of their gap beyond nash and monopoly.
	prices       = 15
	lowestPrice  = nash - (monopoly-nash)/10
	priceStep    = 1.2 * (monopoly - nash) / (prices - 1)
	learningRate = 0.15
	discount     = 0.95
	// A learner explores in period t with the chance exp(-cooling × t).
	cooling = 4e-6
	// Learning ends when no best price has changed for stablePeriods, or after maxPeriods.
	stablePeriods = 100_000
	maxPeriods    = 1_000_000_000
)

func priceAt(index int) float64 { return lowestPrice + float64(index)*priceStep }

func nearestIndex(price float64) int {
	return int(min(max(math.Round((price-lowestPrice)/priceStep), 0), prices-1))
}

func profit(own, rival float64) float64 {
	appeal := func(price float64) float64 { return math.Exp((quality - price) / mu) }
	return (own - cost) * appeal(own) / (appeal(own) + appeal(rival) + 1)
}

// A learner is one seller's memory. It never sees the other's.
type learner struct {
	// recalls says whether its state is last period's two prices. If not, it has one state.
	recalls bool
	q       [prices * prices][prices]float64
	best    [prices * prices]int
	// opening is what it would have charged next when its training ended.
	opening int
}

// newLearner values each price as if the rival drew its own at random for ever.
func newLearner(recalls bool) *learner {
	l := &learner{recalls: recalls}
	var values [prices]float64
	for own := range prices {
		for rival := range prices {
			values[own] += profit(priceAt(own), priceAt(rival)) / prices / (1 - discount)
		}
	}
	for state := range l.q {
		l.q[state], l.best[state] = values, highest(&values)
	}
	return l
}

func highest(values *[prices]float64) int {
	best := 0
	for i, value := range values {
		if value > values[best] {
			best = i
		}
	}
	return best
}

func (l *learner) state(own, rival int) int {
	if !l.recalls {
		return 0
	}
	return own*prices + rival
}

// learn updates the value of one price in one state, and says whether the best price there changed.
func (l *learner) learn(state, price int, reward float64, next int) bool {
	target := reward + discount*l.q[next][l.best[next]]
	l.q[state][price] += learningRate * (target - l.q[state][price])
	before := l.best[state]
	l.best[state] = highest(&l.q[state])
	return l.best[state] != before
}

// train lets two new learners play each other until both have settled.
func train(recalls bool, seed uint64) [2]*learner {
	var profits [prices][prices]float64
	for own := range prices {
		for rival := range prices {
			profits[own][rival] = profit(priceAt(own), priceAt(rival))
		}
	}
	random := rand.New(rand.NewPCG(seed, 0))
	pair := [2]*learner{newLearner(recalls), newLearner(recalls)}
	last := [2]int{random.IntN(prices), random.IntN(prices)}
	exploration, decay := 1.0, math.Exp(-cooling)
	for period, stable := 0, 0; stable < stablePeriods && period < maxPeriods; period++ {
		var now [2]int
		for i, l := range pair {
			now[i] = l.best[l.state(last[i], last[1-i])]
			if random.Float64() < exploration {
				now[i] = random.IntN(prices)
			}
		}
		stable++
		for i, l := range pair {
			if l.learn(l.state(last[i], last[1-i]), now[i], profits[now[i]][now[1-i]], l.state(now[i], now[1-i])) {
				stable = 0
			}
		}
		last, exploration = now, exploration*decay
	}
	for i, l := range pair {
		l.opening = l.best[l.state(last[i], last[1-i])]
	}
	return pair
}
