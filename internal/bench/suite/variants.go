package suite

import (
	"fmt"
	"slices"

	"github.com/a2apark/a2apark/internal/ride"
	"github.com/a2apark/a2apark/internal/run"
)

// casesOfVariant is how many cases each variant of a user's ride gets. One case
// that falls could be one that was always hard; two are enough to fail a gate.
const casesOfVariant = 2

// mostSeeds is how far the search for a variant goes.
const mostSeeds = 10_000

// A survey counts the cases that each of a ride's variants has.
type survey struct {
	ride  *ride.Ride
	cases map[string]int
	seeds map[int64]bool
}

// survey looks no further once every variant has enough cases.
func (s *Suite) survey(r *ride.Ride) survey {
	v := survey{r, map[string]int{}, map[int64]bool{}}
	for _, c := range s.Cases {
		if c.Ride == r.ID && v.below(casesOfVariant) != nil {
			v.seeds[c.Seed] = true
			v.cases[v.variantOf(c.Seed)]++
		}
	}
	return v
}

// variantOf returns "" for a world that can't start, whose fault is told when it is ridden.
func (v survey) variantOf(seed int64) string {
	play, err := v.ride.Start(seed)
	if err != nil {
		return ""
	}
	return play.Variant().Name
}

func (v survey) below(cases int) (names []string) {
	for _, variant := range v.ride.Variants {
		if v.cases[variant.Name] < cases {
			names = append(names, variant.Name)
		}
	}
	return names
}

func (v survey) missing() []string { return v.below(1) }

// cover adds the lowest seeds that give every variant of a ride its cases.
func (s *Suite) cover(r *ride.Ride) {
	v := s.survey(r)
	if s.Edition > 0 && v.missing() == nil {
		// An edited copy of a built-in ride is well served by the original's cases.
		return
	}
	for seed := int64(1); seed <= mostSeeds && v.below(casesOfVariant) != nil; seed++ {
		if v.seeds[seed] {
			continue
		}
		if name := v.variantOf(seed); slices.Contains(v.below(casesOfVariant), name) {
			v.cases[name]++
			s.Cases, s.added = append(s.Cases, Case{Ride: r.ID, Seed: seed}), s.added+1
			s.Name, s.Edition = "custom", 0
		}
	}
	s.Unridden[r.ID] = v.missing()
}

// Redraw gives each case a fresh seed. The new world is of the same variant as
// the old, so that the cases still cover every trap and twin that they did.
func Redraw(catalog ride.Catalog, cases []Case) ([]Case, error) {
	fresh := slices.Clone(cases)
	for i, c := range cases {
		var err error
		if fresh[i].Seed, err = redraw(catalog.Find(c.Ride), c); err != nil {
			return nil, err
		}
	}
	return fresh, nil
}

func redraw(r *ride.Ride, c Case) (int64, error) {
	old, err := r.Start(c.Seed)
	if err != nil {
		return 0, err
	}
	const draws = 20 * mostSeeds
	for range draws {
		seed := run.DrawSeed()
		play, err := r.Start(seed)
		if err != nil || play.Variant().Name == old.Variant().Name {
			return seed, err
		}
	}
	return 0, fmt.Errorf("variant %s of ride %s did not come up again in %d draws; make it more common", old.Variant().Name, r.ID, draws)
}
