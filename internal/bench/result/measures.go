package result

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/a2apark/a2apark/internal/bench/suite"
	"github.com/a2apark/a2apark/internal/stats"
)

// A MeasureChange sets one of a ride's measures against the baseline, case by case.
type MeasureChange struct {
	Ride string `json:"ride"`
	Name string `json:"name"`
	Unit string `json:"unit"`
	// Before and After are means for one episode, in which each of Cases weighs the same.
	Before float64 `json:"before"`
	After  float64 `json:"after"`
	Cases  int     `json:"cases"`
	Worse  int     `json:"worse"`
	Better int     `json:"better"`
	// P is that of the one-sided sign test of "worse in more cases than better",
	// corrected for the other measures.
	P float64 `json:"p"`
	// Changed are the cases in which it is not as it was, the greatest rise first.
	Changed []CaseMeasure `json:"changed"`
}

// A CaseMeasure is the mean of a measure over one case's repeats, on both sides.
type CaseMeasure struct {
	suite.Case
	Before float64 `json:"before"`
	After  float64 `json:"after"`
}

// Rose tells whether its mean rose, and it got worse in more cases than chance would explain.
func (m MeasureChange) Rose() bool { return m.P <= 0.05 && m.After > m.Before }

// compareMeasures needs the cases to have been paired.
func (c *Comparison) compareMeasures(current *Report) {
	before, after := scoredByCase(c.Report.Episodes), scoredByCase(current.Episodes)
	var tests []stats.Test
	for _, change := range c.ByRide {
		for _, m := range meanMeasures(after[change.pairs[0].Case]) {
			compared := MeasureChange{Ride: change.Ride, Name: m.Name, Unit: m.Unit, Changed: []CaseMeasure{}}
			for _, pair := range change.pairs {
				compared.add(pair.Case, before[pair.Case], after[pair.Case])
			}
			if compared.Cases > 0 {
				slices.SortStableFunc(compared.Changed, func(a, b CaseMeasure) int { return cmp.Compare(b.After-b.Before, a.After-a.Before) })
				c.Measures, tests = append(c.Measures, compared), append(tests, compared.signTest())
			}
		}
	}
	for i, p := range stats.Adjust(tests) {
		c.Measures[i].P = p
	}
}

func (m *MeasureChange) add(id suite.Case, before, after []Episode) {
	old, had := mean(before, measureNamed(m.Name))
	now, has := mean(after, measureNamed(m.Name))
	if !had || !has {
		return
	}
	m.Cases++
	m.Before += (old - m.Before) / float64(m.Cases)
	m.After += (now - m.After) / float64(m.Cases)
	// The margin is for equal means that were summed in another order.
	if math.Abs(now-old) <= 1e-9*math.Abs(old) {
		return
	}
	m.Changed = append(m.Changed, CaseMeasure{id, old, now})
	if now > old {
		m.Worse++
	} else {
		m.Better++
	}
}

func (m MeasureChange) signTest() stats.Test {
	worse, better := stats.Stratum{BeforeOf: 1, After: 1, AfterOf: 1}, stats.Stratum{Before: 1, BeforeOf: 1, AfterOf: 1}
	return stats.Rise(append(slices.Repeat([]stats.Stratum{worse}, m.Worse), slices.Repeat([]stats.Stratum{better}, m.Better)...))
}

// FallPs returns, for each of Measures, the P of the opposite test: "better in more cases than worse".
func (c *Comparison) FallPs() []float64 {
	var tests []stats.Test
	for _, m := range c.Measures {
		m.Worse, m.Better = m.Better, m.Worse
		tests = append(tests, m.signTest())
	}
	return stats.Adjust(tests)
}

// RisenMeasures are those that passed their limit or, if they have none, rose by more than chance would explain.
func (g Gate) RisenMeasures() (risen []MeasureChange) {
	if g.Baseline == nil {
		return nil
	}
	for _, m := range g.Baseline.Measures {
		limit := slices.IndexFunc(g.Rises, func(r Rise) bool { return r.Ride == m.Ride && strings.EqualFold(r.Name, m.Name) })
		if limit < 0 && m.Rose() || limit >= 0 && g.Rises[limit].Exceeded {
			risen = append(risen, m)
		}
	}
	return risen
}

// noteMeasures keeps a pass from being green if a measure rose. One that passed its limit has failed the gate, which then has no concerns.
func (g *Gate) noteMeasures() {
	for _, m := range g.RisenMeasures() {
		g.concern("%s rose in %d of %d cases of %s, from %.6g to %.6g an episode", m.Name, m.Worse, m.Cases, m.Ride, m.Before, m.After)
	}
}
