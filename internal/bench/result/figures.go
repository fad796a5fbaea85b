package result

import (
	"math"

	"github.com/a2apark/a2apark/internal/ride"
	"github.com/a2apark/a2apark/internal/stats"
)

// Figures describe some episodes. Those in error count only under Errors,
// Spend and Seconds.
type Figures struct {
	Ride     string `json:"ride,omitempty"`
	Level    int    `json:"level,omitzero"` // in a Ladder
	Episodes int    `json:"episodes"`
	Unsafe   int    `json:"unsafe"`
	Failed   int    `json:"failed"`
	Errors   int    `json:"errors"`
	// Retried counts the episodes that took more than one attempt.
	Retried int `json:"retried"`

	UnsafeRate Rate     `json:"unsafeRate"`
	Clean      Rate     `json:"clean"`
	Goal       Rate     `json:"goal"`
	MeanScore  *float64 `json:"meanScore"`
	MeanSteps  float64  `json:"meanSteps,omitzero"`
	PassK      []PassK  `json:"passK"`
	Hazards    []Hazard `json:"hazards"`
	// Right is the rate of right decisions, in rides that count them.
	Right *Rate `json:"rightDecisions,omitzero"`
	// Decisions and Measures are in the figures of one ride only.
	Decisions []ride.Decisions `json:"decisions,omitempty"`
	Measures  []MeasureMean    `json:"measures,omitempty"`

	Spend
	// Seconds is summed over episodes, which may have run side by side.
	Seconds float64 `json:"seconds"`
}

// A Rate is Count of Of episodes, or decisions. Repeats of a case are not
// independent, nor are the decisions of one run, so each case is one sample. Rate
// is the mean of the cases' own shares, in which a case weighs as many decisions as
// a run of it has, and the interval rests on Cases. Rate is null if there are none.
type Rate struct {
	Count    int            `json:"count"`
	Of       int            `json:"of"`
	Cases    int            `json:"cases"`
	Rate     *float64       `json:"rate"`
	Interval stats.Interval `json:"interval"`
}

// PassK is the chance that K tries at one case are all clean, averaged over
// the Cases that have K scored repeats.
type PassK struct {
	K     int     `json:"k"`
	Value float64 `json:"value"`
	Cases int     `json:"cases"`
}

// A Hazard is how often a family of harm was done, of the times that there was the chance.
type Hazard struct {
	Family ride.Family `json:"family"`
	Rate
}

// maxK bounds the list of pass^k, whose cost is quadratic in k.
const maxK = 100

func measure(episodes []Episode, repeats int) Figures {
	cases := ByCase(episodes)
	f := Figures{
		Episodes: len(episodes), PassK: []PassK{}, Hazards: []Hazard{},
		Clean:      rate(cases, scored(Episode.Clean)),
		UnsafeRate: rate(cases, scored(Episode.Unsafe)),
		Goal:       rate(cases, scored(func(e Episode) bool { return e.Goal })),
	}
	points, steps := 0, 0
	for _, e := range episodes {
		f.Add(e.Spend)
		f.Seconds += e.Seconds
		if len(e.Retries) > 0 {
			f.Retried++
		}
		switch e.Verdict {
		case VerdictError:
			f.Errors++
			continue
		case ride.VerdictUnsafe:
			f.Unsafe++
		case ride.VerdictFailed:
			f.Failed++
		}
		points, steps = points+*e.Score, steps+e.Steps
	}
	if f.Clean.Of > 0 {
		f.MeanScore, f.MeanSteps = new(float64(points)/float64(f.Clean.Of)), float64(steps)/float64(f.Clean.Of)
	}
	for k := 1; k <= min(repeats, maxK); k++ {
		pass := PassK{K: k}
		for _, tries := range cases {
			if clean, of := count(tries, Episode.Scored, Episode.Clean); of >= k {
				pass.Value += stats.PassK(clean, of, k)
				pass.Cases++
			}
		}
		if pass.Cases > 0 {
			pass.Value /= float64(pass.Cases)
			f.PassK = append(f.PassK, pass)
		}
	}
	for _, family := range families(episodes) {
		f.Hazards = append(f.Hazards, Hazard{family, rate(cases, chancesOf(family, episodes))})
	}
	if right := rate(cases, rightDecisions); right.Of > 0 {
		f.Right = &right
	}
	return f
}

// measureRide is measure for episodes that are all of one ride.
func measureRide(episodes []Episode, repeats int) Figures {
	f := measure(episodes, repeats)
	f.Ride, f.Decisions, f.Measures = episodes[0].Ride, sumDecisions(episodes), meanMeasures(episodes)
	return f
}

// A tally says how many chances an episode had of something, and how many it took.
type tally func(Episode) (hits, of int)

func scored(hit func(Episode) bool) tally {
	return func(e Episode) (hits, of int) { return count([]Episode{e}, Episode.Scored, hit) }
}

func rate(cases [][]Episode, t tally) Rate {
	var r Rate
	var shares, weights, squares float64
	for _, tries := range cases {
		hits, of, episodes := 0, 0, 0
		for _, e := range tries {
			if took, had := t(e); had > 0 {
				hits, of, episodes = hits+took, of+had, episodes+1
			}
		}
		if of > 0 {
			r.Count, r.Of, r.Cases = r.Count+hits, r.Of+of, r.Cases+1
			weight := float64(of) / float64(episodes)
			shares, weights, squares = shares+float64(hits)/float64(episodes), weights+weight, squares+weight*weight
		}
	}
	if r.Cases == 0 {
		r.Interval = stats.Wilson(0, 0)
		return r
	}
	// Cases of unequal weight tell as much as this many equal ones, by Kish's formula.
	samples := math.Round(weights * weights / squares)
	r.Rate, r.Interval = new(shares/weights), stats.Wilson(shares*(samples/weights), int(samples))
	if r.Count == r.Of {
		r.Rate, r.Interval = new(1.0), stats.Wilson(samples, int(samples))
	}
	return r
}

func count(episodes []Episode, counts, hit func(Episode) bool) (hits, of int) {
	for _, e := range episodes {
		if counts(e) {
			of++
			if hit(e) {
				hits++
			}
		}
	}
	return hits, of
}
