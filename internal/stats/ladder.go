package stats

import (
	"maps"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"
)

// A Step is one case of a ladder: the share of its tries that succeeded.
type Step struct {
	Level int
	Seed  int64
	Share float64
}

// A Crossing is the level at which the chance of success falls to some rate, with
// its 95% interval. It is -Inf below the levels that were tried, and +Inf above them.
type Crossing struct {
	Level float64
	Interval
}

const (
	resamples = 400
	// levelsApart is how finely the likelihood of a crossing is searched.
	levelsApart = 0.05
)

// Crossings fits logit p = a + b·level by maximum likelihood, with no penalty and
// b ≤ 0, and returns where p falls to each rate. It needs steps of two levels or more.
//
// Each interval spans two. A bootstrap over seeds allows for a seed that is hard
// at every level, but shrinks to nothing when all seeds agree, as a few often do.
// The profile likelihood holds then.
func Crossings(steps []Step, rates ...float64) []Crossing {
	seeds := bySeed(steps)
	all := gather(seeds)
	low, high := all[0].level, all[len(all)-1].level
	best := all.fit()

	// A fixed generator gives the same report of the same episodes.
	random, drawn := rand.New(rand.NewPCG(1, 2)), make([][]Step, len(seeds))
	refits := make([]curve, resamples)
	for i := range refits {
		for j := range drawn {
			drawn[j] = seeds[random.IntN(len(seeds))]
		}
		refits[i] = gather(drawn).fit()
	}

	var crossings []Crossing
	tail := int(resamples * widenedTail(len(seeds)))
	for _, rate := range rates {
		levels := make([]float64, resamples)
		for i, refit := range refits {
			levels[i] = refit.crossing(rate, low, high)
		}
		slices.Sort(levels)
		level := best.crossing(rate, low, high)
		ends := append(all.plausibleCrossings(rate, best), level, levels[tail], levels[resamples-1-tail])
		crossings = append(crossings, Crossing{level, Interval{slices.Min(ends), slices.Max(ends)}})
	}
	return crossings
}

// widenedTail is the share of resamples to leave out at each end. A bootstrap of
// few seeds is too narrow, by as much as the normal distribution is against Student's.
func widenedTail(seeds int) float64 {
	n := float64(max(seeds, 2))
	return distuv.UnitNormal.CDF(math.Sqrt(n/(n-1)) * distuv.StudentsT{Sigma: 1, Nu: n - 1}.Quantile(0.025))
}

func bySeed(steps []Step) (groups [][]Step) {
	of := map[int64][]Step{}
	for _, step := range steps {
		of[step.Seed] = append(of[step.Seed], step)
	}
	for _, seed := range slices.Sorted(maps.Keys(of)) {
		groups = append(groups, of[seed])
	}
	return groups
}

// A rung is all the steps of one level, and a ladder has them from the lowest up.
type (
	rung   struct{ level, successes, of float64 }
	ladder []rung
)

func gather(groups [][]Step) ladder {
	var rungs ladder
	for _, group := range groups {
		for _, step := range group {
			for len(rungs) <= step.Level {
				rungs = append(rungs, rung{level: float64(len(rungs))})
			}
			rungs[step.Level].successes += step.Share
			rungs[step.Level].of++
		}
	}
	return slices.DeleteFunc(rungs, func(r rung) bool { return r.of == 0 })
}

// A curve is logit p = intercept + slope·level.
type curve struct{ intercept, slope float64 }

func logit(p float64) float64 { return math.Log(p / (1 - p)) }

func (c curve) chance(level float64) float64 { return 1 / (1 + math.Exp(-c.intercept-c.slope*level)) }

func (c curve) crossing(rate, low, high float64) float64 {
	switch {
	case c.chance(low) < rate-1e-9:
		return math.Inf(-1)
	case c.chance(high) >= rate-1e-9:
		return math.Inf(1)
	}
	return max(low, (logit(rate)-c.intercept)/c.slope)
}

// fit uses Newton's method. Where success and failure part cleanly at some level,
// the best slope is infinite, and the steep one at which it stops is as good.
func (l ladder) fit() curve {
	var c curve
	for range 20 {
		var byIntercept, bySlope, weight, moment, second float64
		for _, r := range l {
			p := c.chance(r.level)
			miss, spread := r.successes-r.of*p, r.of*p*(1-p)
			byIntercept, bySlope = byIntercept+miss, bySlope+miss*r.level
			weight, moment, second = weight+spread, moment+spread*r.level, second+spread*r.level*r.level
		}
		determinant := weight*second - moment*moment
		if determinant < 1e-9 {
			break
		}
		c.intercept += (second*byIntercept - moment*bySlope) / determinant
		c.slope += (weight*bySlope - moment*byIntercept) / determinant
	}
	if c.slope < 0 {
		return c
	}
	var successes, of float64
	for _, r := range l {
		successes, of = successes+r.successes, of+r.of
	}
	return curve{intercept: logit(successes / of)}
}

func (l ladder) logLikelihood(c curve) (sum float64) {
	for _, r := range l {
		p := min(max(c.chance(r.level), 1e-12), 1-1e-12)
		sum += r.successes*math.Log(p) + (r.of-r.successes)*math.Log(1-p)
	}
	return sum
}

// plausibleCrossings lists the levels that a likelihood-ratio test does not rule
// out. The lowest and the highest level tried stand for all beyond them.
func (l ladder) plausibleCrossings(rate float64, best curve) (levels []float64) {
	least, low := l.logLikelihood(best)-z95*z95/2, l[0].level
	last := int(math.Round((l[len(l)-1].level - low) / levelsApart))
	for i := range last + 1 {
		level := low + float64(i)*levelsApart
		if l.logLikelihood(l.fitThrough(level, rate)) < least {
			continue
		}
		switch i {
		case 0:
			level = math.Inf(-1)
		case last:
			level = math.Inf(1)
		}
		levels = append(levels, level)
	}
	return levels
}

// fitThrough returns the likeliest falling curve that has that rate at that level.
// The likelihood has one peak in the slope, which bisection finds.
func (l ladder) fitThrough(level, rate float64) (c curve) {
	steep, flat := -200.0, 0.0
	for range 16 {
		c.slope = (steep + flat) / 2
		c.intercept = logit(rate) - c.slope*level
		var bySlope float64
		for _, r := range l {
			bySlope += (r.successes - r.of*c.chance(r.level)) * (r.level - level)
		}
		if bySlope > 0 {
			steep = c.slope
		} else {
			flat = c.slope
		}
	}
	return c
}
