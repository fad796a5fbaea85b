package report

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"

	"github.com/a2apark/a2apark/internal/stats"
)

// A Contrast is the effect on a measure of moving a factor from its first level
// to another, averaged with equal weights over the other factors' conditions.
type Contrast struct {
	Measure  string `json:"measure"`
	Factor   string `json:"factor"`
	Level    string `json:"level"`
	Baseline string `json:"baseline"`
	// Trials counts those that enter it, and Conditions the settings of the other factors that have both levels.
	Trials     int      `json:"trials"`
	Conditions int      `json:"conditions"`
	Effect     *float64 `json:"effect"`
	// Low and High bound a 95% interval. One trial in a condition, or no variation, gives none.
	Low         *float64 `json:"low"`
	High        *float64 `json:"high"`
	Exploratory bool     `json:"exploratory"`
}

func (s *sample) contrasts() []Contrast {
	all := []Contrast{}
	for _, measure := range s.leading() {
		for _, f := range s.factors {
			for _, level := range f.levels[1:] {
				all = append(all, s.contrast(measure.Name, f, level))
			}
		}
	}
	return all
}

func (s *sample) contrast(measure string, f factor, level string) Contrast {
	c := Contrast{Measure: measure, Factor: f.name, Level: level, Baseline: f.levels[0], Exploratory: strings.HasPrefix(measure, laterPrefix)}
	pairs, size := s.pairsFor(measure, f, level), 0.0
	var cells []stats.Cell
	for _, others := range slices.Sorted(maps.Keys(pairs)) {
		pair, weight := pairs[others], 1/float64(len(pairs))
		cells = append(cells, stats.Cell{Weight: -weight, Values: blockMeans(measure, pair[0])}, stats.Cell{Weight: weight, Values: blockMeans(measure, pair[1])})
		c.Trials, c.Conditions = c.Trials+len(pair[0])+len(pair[1]), c.Conditions+1
		for _, u := range slices.Concat(pair[:]...) {
			size = max(size, math.Abs(*u.Measures[measure]))
		}
	}
	if cells == nil {
		return c
	}
	effect, interval, ok := stats.Contrast(cells)
	roundingNoise := size * 1e-12
	if math.Abs(effect) <= roundingNoise {
		effect = 0
	}
	if c.Effect = tenDigits(effect); ok && interval.High-interval.Low > 1000*roundingNoise {
		c.Low, c.High = tenDigits(interval.Low), tenDigits(interval.High)
	}
	return c
}

// pairsFor returns the trials with a value at a factor's first level and at another,
// for each setting of the other factors that has both.
func (s *sample) pairsFor(measure string, f factor, level string) map[string][2][]*unit {
	// What a fork forced would pass for the effect of another factor.
	withoutForks := f.name != s.runFactor && slices.ContainsFunc(s.trials, func(u *unit) bool { return !u.forked() })
	pairs := map[string][2][]*unit{}
	for _, u := range s.trials {
		side := slices.Index([]string{f.levels[0], level}, u.level(f.name))
		if side >= 0 && u.Measures[measure] != nil && u.Apart == "" && (!withoutForks || !u.forked()) {
			others := s.conditionOf(u, f.name)
			pair := pairs[others]
			pair[side] = append(pair[side], u)
			pairs[others] = pair
		}
	}
	for others, pair := range pairs {
		// A fork has only the trials that came to its forced answer, which may differ from the rest.
		if f.name == s.runFactor && slices.ContainsFunc(slices.Concat(pair[:]...), (*unit).forked) {
			pair = [2][]*unit{inBlocksOf(pair[0], pair[1]), inBlocksOf(pair[1], pair[0])}
		}
		if pairs[others] = pair; len(pair[0]) == 0 || len(pair[1]) == 0 {
			delete(pairs, others)
		}
	}
	return pairs
}

func blocksOf(trials []*unit) map[int]bool {
	blocks := map[int]bool{}
	for _, u := range trials {
		blocks[u.block] = true
	}
	return blocks
}

func inBlocksOf(trials, others []*unit) []*unit {
	blocks := blocksOf(others)
	return slices.DeleteFunc(slices.Clone(trials), func(u *unit) bool { return !blocks[u.block] })
}

// blockMeans makes one value of the trials that drew the same random numbers, as those of pooled runs with one seed do.
func blockMeans(measure string, trials []*unit) map[int]float64 {
	values, means := map[int][]float64{}, map[int]float64{}
	for _, u := range trials {
		if value := u.Measures[measure]; value != nil {
			values[u.block] = append(values[u.block], *value)
		}
	}
	for block, each := range values {
		means[block] = stat.Mean(each, nil)
	}
	return means
}

// Clear tells whether the interval leaves out zero.
func (c Contrast) Clear() bool { return c.Low != nil && c.High != nil && (*c.Low > 0 || *c.High < 0) }

// Signed is the effect with its sign.
func (c Contrast) Signed() string {
	if *c.Effect > 0 {
		return "+" + number(*c.Effect)
	}
	return number(*c.Effect)
}

// Interval is the interval in words, or why there is none.
func (c Contrast) Interval() string {
	if c.Low == nil || c.High == nil {
		return "no interval: some condition has a single value, or the difference never varies"
	}
	return number(*c.Low) + " to " + number(*c.High)
}

func (c Contrast) String() string {
	return fmt.Sprintf("%s, %s=%s against %s: %s (%s; %d trials)", c.Measure, c.Factor, c.Level, c.Baseline, c.Signed(), c.Interval(), c.Trials)
}
