package stats

import "slices"

// PairedDrop returns the exact one-sided p-value for "after is lower than
// before", given after minus before for each pair, in any whole unit. It is the
// chance of a sum this low if each difference were as likely to have had the
// other sign. With differences of -1, 0 and 1 this is McNemar's exact test.
// Its cost grows with the number of pairs times the sum of their sizes.
func PairedDrop(differences []int) float64 {
	p, _ := signFlips(differences)
	return p
}

// PairedDrops tests several groups of pairs at once. If nothing has dropped,
// the chance that any p-value it returns is at most α is itself at most α.
//
// It is Bonferroni's correction for discrete tests: each group is charged only
// the chance that it really had of a p-value so low. A group with three changed
// pairs can't get below 1/8, and so costs the others nothing.
func PairedDrops(groups [][]int) []float64 {
	own, possible := make([]float64, len(groups)), make([][]float64, len(groups))
	for i, differences := range groups {
		own[i], possible[i] = signFlips(differences)
	}
	adjusted := make([]float64, len(groups))
	for i, p := range own {
		for _, values := range possible {
			// The margin keeps equal chances equal, however they were summed.
			if n, _ := slices.BinarySearch(values, p*(1+1e-9)); n > 0 {
				adjusted[i] += values[n-1]
			}
		}
		adjusted[i] = min(1, adjusted[i])
	}
	return adjusted
}

// signFlips returns the p-value of differences, and in rising order those that
// other signs would have given.
func signFlips(differences []int) (p float64, possible []float64) {
	gained := 0
	// chance[g] is the chance that the pairs so far gain g in all.
	chance := []float64{1}
	for _, difference := range differences {
		size := max(difference, -difference)
		if size == 0 {
			continue
		}
		gained += max(0, difference)
		chance = append(chance, make([]float64, size)...)
		for g := len(chance) - 1; g >= 0; g-- {
			if g >= size {
				chance[g] += chance[g-size]
			}
			chance[g] /= 2
		}
	}
	for g := 1; g < len(chance); g++ {
		chance[g] = min(1, chance[g]+chance[g-1])
	}
	return chance[gained], chance
}
