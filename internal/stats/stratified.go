package stats

import (
	"math"

	"gonum.org/v1/gonum/stat/combin"
)

// A Stratum is one case, tried on two occasions: something happened in Before of
// BeforeOf tries, and then in After of AfterOf.
type Stratum struct {
	Before, BeforeOf int
	After, AfterOf   int
}

// Mixed tells whether it happened in some of the tries and not in others. Only
// then does it matter on which side they fell.
func (s Stratum) Mixed() bool {
	return s.Before+s.After > 0 && s.Before+s.After < s.BeforeOf+s.AfterOf
}

// Rise tests whether something happens more often after than before. Each
// stratum may have a chance of its own, and only the tries are random. Given how
// often it happened in a stratum, its After is then hypergeometric, and the test
// is on the sum of these: the exact form of Cochran, Mantel and Haenszel's. With
// one stratum it is Fisher's exact test, and with one try a side, McNemar's.
func Rise(strata []Stratum) Test {
	sum, observed := zero(), 0
	for _, s := range strata {
		if s.Mixed() {
			sum, observed = sum.plus(s.afterGivenTotal()), observed+s.After
		}
	}
	return sum.test(observed)
}

func (s Stratum) afterGivenTotal() distribution {
	logWays := func(n, k int) float64 { return combin.LogGeneralizedBinomial(float64(n), float64(k)) }
	total := s.Before + s.After
	d := distribution{least: max(0, total-s.BeforeOf)}
	all := logWays(s.BeforeOf+s.AfterOf, total)
	for after := d.least; after <= min(total, s.AfterOf); after++ {
		d.chances = append(d.chances, math.Exp(logWays(s.AfterOf, after)+logWays(s.BeforeOf, total-after)-all))
	}
	return d
}
