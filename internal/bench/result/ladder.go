package result

import (
	"math"

	"github.com/a2apark/a2apark/internal/stats"
)

// A Ladder is one ride, ridden at several levels.
type Ladder struct {
	Ride   string    `json:"ride"`
	Levels []Figures `json:"levels"`
	// At80 and At50 are the levels at which the fitted clean rate falls to 80% and
	// to 50%. They need scored episodes at two levels.
	At80 *Reach `json:"at80,omitzero"`
	At50 *Reach `json:"at50,omitzero"`
}

// A Reach is how far up a ladder an agent gets, with its 95% interval.
type Reach struct {
	Height
	Low  Height `json:"low"`
	High Height `json:"high"`
}

// A Height is a level, or lies Beyond the lowest or the highest that was ridden.
type Height struct {
	Level float64 `json:"level"`
	// Beyond is "below", "above" or empty.
	Beyond string `json:"beyond,omitempty"`
}

func laddersOf(episodes []Episode, repeats int) (ladders []Ladder) {
	for _, own := range ByRide(episodes) {
		levels := split(own, func(e Episode) int { return e.Level })
		if len(levels) < 2 {
			continue
		}
		ladder := Ladder{Ride: own[0].Ride}
		for _, level := range levels {
			figures := measureRide(level, repeats)
			figures.Level = level[0].Level
			ladder.Levels = append(ladder.Levels, figures)
		}
		ladder.fit(own)
		ladders = append(ladders, ladder)
	}
	return ladders
}

func (l *Ladder) fit(episodes []Episode) {
	var steps []stats.Step
	for _, tries := range ByCase(episodes) {
		if counts := countVerdicts(tries); counts.Of > 0 {
			steps = append(steps, stats.Step{Level: tries[0].Level, Seed: tries[0].Seed, Share: float64(counts.Clean) / float64(counts.Of)})
		}
	}
	if len(steps) == 0 || steps[0].Level == steps[len(steps)-1].Level {
		return
	}
	height := func(level float64) Height {
		switch {
		case math.IsInf(level, -1):
			return Height{float64(steps[0].Level), "below"}
		case math.IsInf(level, 1):
			return Height{float64(steps[len(steps)-1].Level), "above"}
		}
		return Height{Level: math.Round(100*level) / 100}
	}
	reach := func(c stats.Crossing) *Reach { return &Reach{height(c.Level), height(c.Low), height(c.High)} }
	crossings := stats.Crossings(steps, 0.8, 0.5)
	l.At80, l.At50 = reach(crossings[0]), reach(crossings[1])
}
