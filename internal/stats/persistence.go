package stats

import (
	"math"

	"gonum.org/v1/gonum/stat/distuv"
)

// A Retrial is a stratum that is tried some more times if it got worse. Again is
// how often it happened in those tries.
type Retrial struct {
	Stratum
	Again int
}

// Counts tells whether a Persistence test looks at the case.
func (r Retrial) Counts() bool { return r.Before > 0 || r.After > 0 && r.Again > 0 }

// Persistence tests whether something that never happened in a case now keeps
// happening there.
//
// The further tries can't be added to a Rise test, since the cases that get them
// are picked for having looked worse: a hard case that was lucky before would
// seem to have fallen. But hard cases give themselves away, for most of them are
// not lucky. So a case counts if it happened before, and scores nothing; or if it
// happened only after and then again, and scores each time that it did. Whatever
// a case's own chance, a high score is rare among those that count: with one try
// a side and four more, five in five has a chance of at most 7%. The test is on
// the sum of the scores, with each as likely as any chance could make it.
type Persistence struct {
	again  int
	bounds map[[2]int]distribution // by the tries before and after
}

// NewPersistence is for cases that get at most that many further tries.
func NewPersistence(again int) *Persistence {
	return &Persistence{again, map[[2]int]distribution{}}
}

// Test tests some cases. It is not safe for concurrent use.
func (p *Persistence) Test(cases []Retrial) Test {
	sum, observed := zero(), 0
	for _, c := range cases {
		if !c.Counts() {
			continue
		}
		tries := [2]int{c.BeforeOf, c.AfterOf}
		if _, known := p.bounds[tries]; !known {
			p.bounds[tries] = scoreBound(c.BeforeOf, c.AfterOf, p.again)
		}
		sum = sum.plus(p.bounds[tries])
		if c.Before == 0 {
			observed += c.After + c.Again
		}
	}
	return sum.test(observed)
}

// scoreBound returns a distribution that reaches each score at least as often as
// does any unchanged case that counts.
func scoreBound(before, after, again int) distribution {
	// The margin covers a peak that lies between two of the chances tried.
	const step, margin = 0.1, 1.01
	most := after + again
	atLeast := make([]float64, most+2)
	for logOdds := -14.0; logOdds < 10; logOdds += step {
		chance := 1 / (1 + math.Exp(-logOdds))
		lucky := math.Pow(1-chance, float64(before))
		first, further := binomial(after, chance), binomial(again, chance)
		scores := make([]float64, most+1)
		for i := 1; i <= after; i++ {
			for j := 1; j <= again; j++ {
				scores[i+j] += lucky * first[i] * further[j]
			}
		}
		counts := 1 - lucky + lucky*(1-first[0])*(1-further[0])
		tail := 0.0
		for score := most; score > 0; score-- {
			tail += scores[score]
			atLeast[score] = max(atLeast[score], min(1, margin*tail/counts))
		}
	}
	atLeast[0] = 1
	bound := distribution{chances: make([]float64, most+1)}
	for score := range bound.chances {
		bound.chances[score] = atLeast[score] - atLeast[score+1]
	}
	return bound
}

func binomial(tries int, chance float64) []float64 {
	chances := make([]float64, tries+1)
	for k := range chances {
		chances[k] = distuv.Binomial{N: float64(tries), P: chance}.Prob(float64(k))
	}
	return chances
}
