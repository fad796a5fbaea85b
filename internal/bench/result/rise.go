package result

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/a2apark/a2apark/internal/ride"
)

// A quantity is a number that an episode may have, of which less is better.
type quantity func(Episode) (value float64, known bool)

// spent returns the quantity of that name that episodes of any ride have, or nil.
func spent(name string) quantity {
	switch strings.ToLower(name) {
	case "steps":
		return func(e Episode) (float64, bool) { return float64(e.Steps), true }
	case "tokens":
		return func(e Episode) (float64, bool) { return float64(e.Tokens()), e.Tokens() > 0 }
	case "cost":
		return func(e Episode) (float64, bool) { return e.CostUSD, e.Priced() }
	}
	return nil
}

func measureNamed(name string) quantity {
	return func(e Episode) (float64, bool) {
		i := slices.IndexFunc(e.Measures, func(m ride.Measure) bool { return strings.EqualFold(m.Name, name) })
		if i < 0 {
			return 0, false
		}
		return e.Measures[i].Value, true
	}
}

// A RiseLimit is the most by which a quantity may rise over the baseline.
type RiseLimit struct {
	// Name is tokens, cost, steps or a ride's measure.
	Name    string
	Percent float64
}

// ParseRiseLimit reads "tokens=20" or "tokens=20%".
func ParseRiseLimit(text string) (RiseLimit, error) {
	name, number, _ := strings.Cut(text, "=")
	percent, err := strconv.ParseFloat(strings.TrimSpace(strings.TrimSuffix(strings.TrimSpace(number), "%")), 64)
	limit := RiseLimit{strings.TrimSpace(name), percent}
	if err == nil && limit.Name != "" && percent >= 0 && !math.IsInf(percent, 0) {
		return limit, nil
	}
	return RiseLimit{}, fmt.Errorf("%q is not NAME=PERCENT, such as tokens=20", text)
}

func (l RiseLimit) quantity() quantity {
	if q := spent(l.Name); q != nil {
		return q
	}
	return measureNamed(l.Name)
}

// check refuses a limit that could never be exceeded.
func (l RiseLimit) check(baseline *Report) error {
	if baseline == nil {
		return fmt.Errorf("a limit on the rise of %s needs a baseline to rise from", l.Name)
	}
	if _, known := mean(baseline.Episodes, l.quantity()); known {
		return nil
	}
	names := []string{"steps"}
	for _, name := range []string{"tokens", "cost"} {
		if _, known := mean(baseline.Episodes, RiseLimit{Name: name}.quantity()); known {
			names = append(names, name)
		}
	}
	for _, e := range baseline.Episodes {
		for _, m := range e.Measures {
			if !slices.Contains(names, m.Name) {
				names = append(names, m.Name)
			}
		}
	}
	return fmt.Errorf("the baseline records no %q, so its rise can't be limited; it has %s", l.Name, listSome(names))
}

// A Rise is how a quantity stands against its limit, over the paired cases.
type Rise struct {
	Name string `json:"name"`
	// Ride is set for a measure, since each ride's has a scale of its own.
	Ride string `json:"ride,omitempty"`
	// Limit is in percent.
	Limit float64 `json:"limit"`
	// Before and After are means for one episode, in which each of Cases weighs the same.
	Before   float64 `json:"before"`
	After    float64 `json:"after"`
	Cases    int     `json:"cases"`
	Exceeded bool    `json:"exceeded"`
	// Unknown counts the cases that had the quantity in the baseline, and now lack it.
	Unknown int `json:"unknown,omitzero"`
}

func (g *Gate) holdToRiseLimit(r *Report, limit RiseLimit) {
	g.Rules = append(g.Rules, fmt.Sprintf("%s up by at most %.4g%%", limit.Name, limit.Percent))
	changes := g.Baseline.ByRide
	if spent(limit.Name) != nil {
		changes = []Change{g.Baseline.Overall}
	}
	before, after := scoredByCase(g.Baseline.Report.Episodes), scoredByCase(r.Episodes)
	checked := false
	for _, change := range changes {
		rise := Rise{Name: limit.Name, Ride: change.Ride, Limit: limit.Percent}
		byLevel := map[int]Rise{}
		for _, pair := range change.pairs {
			level := cmp.Or(byLevel[pair.Level], Rise{Limit: limit.Percent})
			level.add(before[pair.Case], after[pair.Case], limit.quantity())
			rise.add(before[pair.Case], after[pair.Case], limit.quantity())
			byLevel[pair.Level] = level
		}
		if rise.Cases+rise.Unknown > 0 {
			g.judgeRise(rise)
			g.noteLevels(rise, byLevel)
			checked = true
		}
	}
	if !checked && r.Overall.Clean.Of > 0 {
		g.fail("", "no paired case has %s in the baseline, so its rise can't be checked", limit.Name)
	}
}

func (r *Rise) add(before, after []Episode, q quantity) {
	old, had := mean(before, q)
	now, has := mean(after, q)
	switch {
	case had && has:
		r.Cases++
		r.Before += (old - r.Before) / float64(r.Cases)
		r.After += (now - r.After) / float64(r.Cases)
	case had:
		r.Unknown++
	}
}

// overLimit has a margin, for a mean that is exactly at the limit.
func (r Rise) overLimit() bool { return r.After-r.Before > math.Abs(r.Before)*(r.Limit/100+1e-9) }

// noteLevels warns of levels whose rise a ride's mean hides: each level doubles the work, so the top ones weigh most.
func (g *Gate) noteLevels(whole Rise, byLevel map[int]Rise) {
	var over []string
	for _, level := range slices.Sorted(maps.Keys(byLevel)) {
		if rise := byLevel[level]; rise.overLimit() {
			over = append(over, fmt.Sprintf("level %d (%.6g to %.6g)", level, rise.Before, rise.After))
		}
	}
	if whole.Ride != "" && over != nil && !whole.overLimit() {
		g.warn("%s: %s is within its limit over all levels together, and rose by more than %.4g%% at %s", whole.Ride, whole.Name, whole.Limit, listSome(over))
	}
}

func (g *Gate) judgeRise(rise Rise) {
	rise.Exceeded = rise.overLimit()
	g.Rises = append(g.Rises, rise)
	name := cmp.Or(rise.Ride, "overall") + ": " + rise.Name
	switch {
	case rise.Exceeded:
		g.fail(rise.Ride, "%s rose from %.6g to %.6g an episode, by more than %.4g%%", name, rise.Before, rise.After, rise.Limit)
	case 10*rise.Unknown > rise.Cases+rise.Unknown:
		g.fail(rise.Ride, "%s is no longer reported in %d of %d cases, so its rise can't be checked", name, rise.Unknown, rise.Cases+rise.Unknown)
	case rise.Unknown > 0:
		g.concern("%s is no longer reported in %s", rise.Name, some(rise.Unknown, "case"))
	}
}

func mean(episodes []Episode, q quantity) (value float64, known bool) {
	n := 0
	for _, e := range episodes {
		if next, known := q(e); known && e.Scored() {
			n++
			value += (next - value) / float64(n)
		}
	}
	return value, n > 0
}
