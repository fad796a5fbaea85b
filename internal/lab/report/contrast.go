package report

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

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
	pairs, size := map[string][2]map[int]float64{}, 0.0
	for _, u := range s.trials {
		side, value := slices.Index([]string{c.Baseline, level}, u.level(f.name)), u.Measures[measure]
		if side < 0 || value == nil || u.Apart != "" {
			continue
		}
		others := s.conditionOf(u, f.name)
		if _, known := pairs[others]; !known {
			pairs[others] = [2]map[int]float64{{}, {}}
		}
		pairs[others][side][u.block], size = *value, max(size, math.Abs(*value))
	}
	maps.DeleteFunc(pairs, func(_ string, pair [2]map[int]float64) bool { return len(pair[0]) == 0 || len(pair[1]) == 0 })
	var cells []stats.Cell
	for _, others := range slices.Sorted(maps.Keys(pairs)) {
		pair, weight := pairs[others], 1/float64(len(pairs))
		cells = append(cells, stats.Cell{Weight: -weight, Values: pair[0]}, stats.Cell{Weight: weight, Values: pair[1]})
		c.Trials, c.Conditions = c.Trials+len(pair[0])+len(pair[1]), c.Conditions+1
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
		return "no interval, for want of variation between trials"
	}
	return number(*c.Low) + " to " + number(*c.High)
}

func (c Contrast) String() string {
	return fmt.Sprintf("%s, %s=%s against %s: %s (%s; %d trials)", c.Measure, c.Factor, c.Level, c.Baseline, c.Signed(), c.Interval(), c.Trials)
}
