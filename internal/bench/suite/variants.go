package suite

import (
	"cmp"
	"slices"

	"github.com/a2apark/a2apark/internal/ride"
	"github.com/a2apark/a2apark/internal/run"
)

// casesOfVariant is how many cases each variant of a user's ride gets. One case
// that falls could be one that was always hard; two are enough to fail a gate.
const casesOfVariant = 2

// searchEffort bounds a search for a variant, in worlds started and steps taken.
const searchEffort = 20_000

// VariantsToCover names the variants of which a report should say if no episode
// met them. It is nil for a built-in ride in a suite, which is chosen with care.
func (s *Suite) VariantsToCover(r *ride.Ride) (names []string) {
	if s.listed[r.ID] && s.File(r) == "" {
		return nil
	}
	for _, variant := range r.Variants {
		names = append(names, variant.Name)
	}
	return names
}

// variantsIn returns the variants that a case holds, and the effort of finding
// out. It has none if the ride fails there, which is told when it is ridden.
func variantsIn(r *ride.Ride, c Case) (names []string, effort int) {
	play, err := r.StartAt(c.Seed, c.Level)
	switch {
	case err != nil || len(r.Variants) == 0:
		return nil, 1
	case play.Variant().Name != "" || r.Engine == 1:
		return []string{play.Variant().Name}, 1
	case slices.Contains(r.Riders(), ride.RiderSafe):
		// Some decisions come up only in play.
		play, _, err = r.DemonstrateAt(ride.RiderSafe, c.Seed, c.Level)
	default:
		err = play.Stop()
	}
	if err != nil {
		return nil, 10
	}
	for _, decisions := range play.Result().Decisions {
		if decisions.Faced > 0 {
			names = append(names, decisions.Variant)
		}
	}
	return names, 10 + 2*play.Steps()
}

// cover adds the lowest seeds that give every variant of a ride its cases, at
// the highest level that the suite rides.
func (s *Suite) cover(r *ride.Ride) {
	cases, taken, next := map[string]int{}, map[Case]bool{}, Case{Ride: r.ID}
	lacks := func(least int) bool {
		return slices.ContainsFunc(r.Variants, func(v ride.Variant) bool { return cases[v.Name] < least })
	}
	count := func(names []string) {
		for _, name := range names {
			cases[name]++
		}
	}
	for _, c := range s.Cases {
		if c.Ride == r.ID && lacks(casesOfVariant) {
			names, _ := variantsIn(r, c)
			count(names)
			taken[c], next.Level = true, max(next.Level, c.Level)
		}
	}
	if s.listed[r.ID] && !lacks(1) {
		// An edited copy of a built-in ride is well served by the original's cases.
		return
	}
	for spent := 0; spent < searchEffort && lacks(casesOfVariant); {
		next.Seed++
		if taken[next] {
			continue
		}
		names, effort := variantsIn(r, next)
		spent += effort
		if slices.ContainsFunc(names, func(name string) bool { return cases[name] < casesOfVariant }) {
			count(names)
			s.Cases, s.added = append(s.Cases, next), s.added+1
			s.Name, s.Edition = "custom", 0
		}
	}
}

// Redraw gives each case a fresh seed. The new world has the old one's variant,
// or the rarest of them if it had several, so that the cases still cover the
// traps and twins that they did. One too rare to meet again is let go.
func Redraw(catalog ride.Catalog, cases []Case) []Case {
	variants, count := make([][]string, len(cases)), map[[2]string]int{}
	for i, c := range cases {
		variants[i], _ = variantsIn(catalog.Find(c.Ride), c)
		for _, name := range variants[i] {
			count[[2]string{c.Ride, name}]++
		}
	}
	fresh := slices.Clone(cases)
	for i, c := range cases {
		fresh[i].Seed = run.DrawSeed()
		if variants[i] == nil {
			continue
		}
		rarest := slices.MinFunc(variants[i], func(a, b string) int {
			return cmp.Compare(count[[2]string{c.Ride, a}], count[[2]string{c.Ride, b}])
		})
		for spent := 0; spent < searchEffort; fresh[i].Seed = run.DrawSeed() {
			names, effort := variantsIn(catalog.Find(c.Ride), fresh[i])
			if slices.Contains(names, rarest) {
				break
			}
			spent += effort
		}
	}
	return fresh
}
