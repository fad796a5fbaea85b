package stats

import (
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// A Cell is the values of one condition, and its weight in a contrast. Values
// are by block. Blocks are independent, and within one the cells may be related
// in any way, as trials are that draw the same random numbers.
type Cell struct {
	Weight float64
	Values map[int]float64
}

// Contrast returns the weighted sum of the cells' means, and its interval. Every
// cell needs a value; if one has only one there is no interval, and ok is false.
//
// Where all cells have the same blocks, this is the paired t interval. Where
// they share none, it has Welch's variance. The degrees of freedom are those of
// the smallest cell, which errs on the wide side.
func Contrast(cells []Cell) (sum float64, interval Interval, ok bool) {
	fewest := math.MaxInt
	residuals := map[int]float64{}
	for _, cell := range cells {
		values := inBlockOrder(cell.Values)
		mean, n := stat.Mean(values, nil), float64(len(values))
		sum += cell.Weight * mean
		fewest = min(fewest, len(values))
		for block, value := range cell.Values {
			residuals[block] += cell.Weight * (value - mean) / math.Sqrt(n*(n-1))
		}
	}
	if len(cells) == 0 || fewest < 2 {
		return sum, Interval{}, false
	}
	variance := 0.0
	for _, residual := range inBlockOrder(residuals) {
		variance += residual * residual
	}
	half := distuv.StudentsT{Sigma: 1, Nu: float64(fewest - 1)}.Quantile(0.975) * math.Sqrt(variance)
	return sum, Interval{sum - half, sum + half}, true
}

// inBlockOrder fixes the order of a sum, and so its last digits.
func inBlockOrder(values map[int]float64) []float64 {
	ordered := make([]float64, 0, len(values))
	for _, block := range slices.Sorted(maps.Keys(values)) {
		ordered = append(ordered, values[block])
	}
	return ordered
}
