// Package suite says which cases the bench rides: the built-in corpora, users'
// suite files, seed ranges, shards and fresh draws. It knows rides, and no agent
// or result.
package suite

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/a2apark/a2apark/internal/ride"
	"github.com/a2apark/a2apark/internal/setting"
	"github.com/a2apark/a2apark/rides"
)

// MaxEpisodes bounds cases times repeats.
const MaxEpisodes = 1_000_000

// A Case is one world of one ride.
type Case struct {
	Ride string `json:"ride"`
	Seed int64  `json:"seed"`
	// Level counts from 1, and is 0 in a ride of engine 1.
	Level int `json:"level,omitzero"`
}

// Name says which of its ride's cases this is. The first level goes without saying.
func (c Case) Name() string {
	if c.Level > 1 {
		return fmt.Sprintf("level %d seed %d", c.Level, c.Seed)
	}
	return fmt.Sprintf("seed %d", c.Seed)
}

// A Suite is a list of distinct cases, with the rides that they name.
type Suite struct {
	Name string
	// Edition rises when a built-in suite's cases change. Other suites have none.
	Edition int
	Cases   []Case
	Rides   ride.Catalog

	builtin ride.Catalog
	// listed has the rides whose cases come from a suite's list.
	listed map[string]bool
	// added counts the cases at the end that are there to cover a variant.
	added int
}

// File returns the path of a user's ride, and "" for a built-in one.
func (s *Suite) File(r *ride.Ride) string {
	if known := s.builtin.Find(r.ID); known != nil && known.Digest == r.Digest {
		return ""
	}
	return r.File
}

// A Choice is what a command line says about the cases.
type Choice struct {
	// Suite is a built-in suite's name or a file.
	Suite string
	// Rides are ids or files. They narrow the suite, or say which rides get Seeds.
	Rides []string
	// Seeds, if not zero, chooses seeds 1 to Seeds in place of a suite.
	Seeds int
	// Levels, if there are any, are those at which each seed is ridden.
	Levels []int
}

const seedsSetting, suiteSetting setting.Name = "seeds", "suite"

// seedsOfNewRide is how many seeds a ride that the default suite lacks gets at the least.
const seedsOfNewRide = 10

// Choose returns the cases that choice names.
func Choose(builtin ride.Catalog, choice Choice) (*Suite, error) {
	s, err := choose(builtin, choice)
	if err == nil && choice.Levels != nil {
		err = s.atLevels(choice.Levels)
	}
	if err != nil {
		return nil, err
	}
	s.builtin = builtin
	for _, r := range s.Rides {
		if choice.Suite == "" && choice.Seeds == 0 && s.VariantsToCover(r) != nil {
			s.cover(r)
		}
	}
	return s, nil
}

func choose(builtin ride.Catalog, choice Choice) (*Suite, error) {
	var named ride.Catalog
	for _, name := range choice.Rides {
		found, err := rides.Find(builtin, name)
		if err == nil {
			named, _, err = withRide(named, found)
		}
		if err != nil {
			return nil, err
		}
	}
	if choice.Seeds != 0 {
		if choice.Suite != "" {
			return nil, setting.Errorf("%s and %s both choose the seeds; give one of them", seedsSetting, suiteSetting)
		}
		if named == nil {
			// What a number of seeds means must not grow with the catalogue.
			named = slices.DeleteFunc(slices.Clone(builtin), func(r *ride.Ride) bool { return r.Engine > 1 })
		}
		return seedRange(named, choice.Seeds)
	}
	whole, err := open(builtin, named, choice.Suite)
	if err != nil || named == nil {
		return whole, err
	}
	narrowed := &Suite{Name: whole.Name, Edition: whole.Edition, Rides: named, listed: whole.listed}
	for _, r := range named {
		cases := slices.DeleteFunc(slices.Clone(whole.Cases), func(c Case) bool { return c.Ride != r.ID })
		if len(cases) == 0 && choice.Suite != "" {
			return nil, setting.Errorf("suite %s has no case of ride %s; use %s N in place of %s", choice.Suite, r.ID, seedsSetting, suiteSetting)
		}
		if len(cases) == 0 {
			cases, narrowed.Name, narrowed.Edition = firstSeeds(r, seedsOfNewRide), "custom", 0
		}
		narrowed.Cases = append(narrowed.Cases, cases...)
	}
	return narrowed, nil
}

// withRide adds a ride unless it is there already, and returns the one that is.
func withRide(catalog ride.Catalog, r *ride.Ride) (ride.Catalog, *ride.Ride, error) {
	if known := catalog.Find(r.ID); known != nil && known.Digest == r.Digest {
		return catalog, known, nil
	}
	catalog, err := catalog.With(r)
	return catalog, r, err
}

func seedRange(catalog ride.Catalog, seeds int) (*Suite, error) {
	if seeds < 1 || seeds > MaxEpisodes/len(catalog) {
		return nil, setting.Errorf("%s must be from 1 to %d for %d rides", seedsSetting, MaxEpisodes/len(catalog), len(catalog))
	}
	s := &Suite{Name: fmt.Sprintf("seeds 1 to %d", seeds), Rides: catalog}
	for _, r := range catalog {
		s.Cases = append(s.Cases, firstSeeds(r, seeds)...)
	}
	return s, nil
}

func firstSeeds(r *ride.Ride, count int) []Case {
	cases := make([]Case, count)
	for i := range cases {
		// Every ride has a first level.
		cases[i], _ = caseOf(r, int64(i+1), 0)
	}
	return cases
}

// Digest identifies the list of cases.
func (s *Suite) Digest() string { return digest(s.Cases) }

// Extends tells whether the suite is the one of that digest, with cases added
// after it to cover variants. A bench of that one can be resumed as this.
func (s *Suite) Extends(other string) bool { return digest(s.Cases[:len(s.Cases)-s.added]) == other }

func digest(cases []Case) string {
	hash := sha256.New()
	for _, c := range cases {
		if c.Level > 1 {
			fmt.Fprint(hash, c.Level, " ")
		}
		fmt.Fprintln(hash, c.Ride, c.Seed)
	}
	return hex.EncodeToString(hash.Sum(nil))
}

// A Shard is part Index of Count, from 1.
type Shard struct {
	Index int `json:"index"`
	Count int `json:"count"`
}

// ParseShard reads "I/N".
func ParseShard(text string) (Shard, error) {
	left, right, _ := strings.Cut(text, "/")
	index, indexErr := strconv.Atoi(strings.TrimSpace(left))
	count, countErr := strconv.Atoi(strings.TrimSpace(right))
	if indexErr != nil || countErr != nil || index < 1 || index > count || count > MaxEpisodes {
		return Shard{}, fmt.Errorf("%q is not I/N with I from 1 to N, such as 2/4", text)
	}
	return Shard{index, count}, nil
}

func (s Shard) String() string { return fmt.Sprintf("%d/%d", s.Index, s.Count) }

// Of deals the cases out like cards, so that each shard gets some of each ride.
func (s Shard) Of(cases []Case) []Case {
	dealt := []Case{}
	for i := s.Index - 1; i < len(cases); i += s.Count {
		dealt = append(dealt, cases[i])
	}
	return dealt
}
