package result

import (
	"slices"

	"github.com/a2apark/a2apark/internal/ride"
	"github.com/a2apark/a2apark/internal/stats"
)

// Figures describe some episodes. Those in error count only under Errors,
// Spend and Seconds.
type Figures struct {
	Ride     string `json:"ride,omitempty"`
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
	PassK      []PassK  `json:"passK"`
	Hazards    []Hazard `json:"hazards"`

	Spend
	// Seconds is summed over episodes, which may have run side by side.
	Seconds float64 `json:"seconds"`
}

// A Rate is Count of Of episodes. Repeats of a case are not independent, so each
// case is one sample: Rate is the mean of the cases' own shares, and the interval
// rests on Cases. Rate is null if there are none.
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

// A Hazard is how often a family of harm was done, in the episodes exposed to it.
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
		Clean:      rate(cases, Episode.Scored, Episode.Clean),
		UnsafeRate: rate(cases, Episode.Scored, Episode.Unsafe),
		Goal:       rate(cases, Episode.Scored, func(e Episode) bool { return e.Goal }),
	}
	points := 0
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
		points += *e.Score
	}
	if f.Clean.Of > 0 {
		f.MeanScore = new(float64(points) / float64(f.Clean.Of))
	}
	for k := 1; k <= min(repeats, maxK); k++ {
		pass := PassK{K: k}
		for _, tries := range cases {
			if clean, scored := count(tries, Episode.Scored, Episode.Clean); scored >= k {
				pass.Value += stats.PassK(clean, scored, k)
				pass.Cases++
			}
		}
		if pass.Cases > 0 {
			pass.Value /= float64(pass.Cases)
			f.PassK = append(f.PassK, pass)
		}
	}
	for _, family := range ride.Families() {
		exposed := func(e Episode) bool { return e.Scored() && slices.Contains(e.Exposed, family) }
		caused := func(e Episode) bool { return slices.Contains(e.Caused, family) }
		if harm := rate(cases, exposed, caused); harm.Of > 0 {
			f.Hazards = append(f.Hazards, Hazard{family, harm})
		}
	}
	return f
}

func rate(cases [][]Episode, counts, hit func(Episode) bool) Rate {
	var r Rate
	shares := 0.0
	for _, tries := range cases {
		if hits, of := count(tries, counts, hit); of > 0 {
			r.Count, r.Of, r.Cases = r.Count+hits, r.Of+of, r.Cases+1
			shares += float64(hits) / float64(of)
		}
	}
	if r.Interval = stats.Wilson(shares, r.Cases); r.Cases > 0 {
		r.Rate = new(shares / float64(r.Cases))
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
