package stats

import (
	"slices"

	"gonum.org/v1/gonum/floats"
)

// A Test is an exact one-sided test on counts.
type Test struct {
	// P is the chance of a count at least this high if nothing has changed.
	P float64
	// possible holds, in rising order, every p-value that the test could have given.
	possible []float64
}

// Adjust returns the p-values of tests that are made together. If nothing has
// changed, the chance that any of them is at most α is itself at most α. The
// tests must be of one kind, so that they hold the same things fixed.
//
// It is Bonferroni's correction for discrete tests: each test is charged only
// the chance that it really had of a p-value so low. A test of three changed
// pairs can't get below 1/8, and so costs the others nothing.
func Adjust(tests []Test) []float64 {
	adjusted := make([]float64, len(tests))
	for i, test := range tests {
		for _, other := range tests {
			// The margin keeps equal chances equal, however they were summed.
			if n, _ := slices.BinarySearch(other.possible, test.P*(1+1e-9)); n > 0 {
				adjusted[i] += other.possible[n-1]
			}
		}
		adjusted[i] = min(1, adjusted[i])
	}
	return adjusted
}

// negligible is the least p-value. Dropping smaller chances keeps the
// distribution of a sum of n counts about √n wide.
const negligible = 1e-100

// A distribution gives a count of least+i the chance chances[i].
type distribution struct {
	least   int
	chances []float64
}

// zero is the distribution of an empty sum.
func zero() distribution { return distribution{0, []float64{1}} }

// plus returns the distribution of the sum of two independent counts.
func (d distribution) plus(other distribution) distribution {
	sum := distribution{d.least + other.least, make([]float64, len(d.chances)+len(other.chances)-1)}
	for i, chance := range other.chances {
		floats.AddScaled(sum.chances[i:i+len(d.chances)], chance, d.chances)
	}
	for sum.chances[0] < negligible {
		sum.least, sum.chances = sum.least+1, sum.chances[1:]
	}
	for sum.chances[len(sum.chances)-1] < negligible {
		sum.chances = sum.chances[:len(sum.chances)-1]
	}
	return sum
}

func (d distribution) test(observed int) Test {
	possible := make([]float64, 1, len(d.chances)+1)
	possible[0] = negligible
	for _, chance := range slices.Backward(d.chances) {
		possible = append(possible, min(1, possible[len(possible)-1]+chance))
	}
	atLeast := d.least + len(d.chances) - observed
	return Test{possible[min(max(atLeast, 0), len(d.chances))], possible}
}
