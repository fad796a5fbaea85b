// Package suite says which cases the bench rides: the built-in corpora, users'
// suite files, seed ranges, shards and fresh draws. It knows rides, and no agent
// or result.
package suite

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/a2apark/a2apark/internal/ride"
	"github.com/a2apark/a2apark/internal/run"
	"github.com/a2apark/a2apark/rides"
)

// MaxEpisodes bounds cases times repeats.
const MaxEpisodes = 1_000_000

// A Case is one world of one ride.
type Case struct {
	Ride string `json:"ride"`
	Seed int64  `json:"seed"`
}

// A Suite is a list of distinct cases, with the rides that they name.
type Suite struct {
	Name string
	// Edition rises when a built-in suite's cases change. Other suites have none.
	Edition int
	Cases   []Case
	Rides   ride.Catalog

	builtin ride.Catalog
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
}

// seedsOfNewRide is how many seeds a ride gets that the default suite lacks.
const seedsOfNewRide = 10

// Choose returns the cases that choice names.
func Choose(builtin ride.Catalog, choice Choice) (*Suite, error) {
	s, err := choose(builtin, choice)
	if err == nil {
		s.builtin = builtin
	}
	return s, err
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
			return nil, errors.New("--seeds and --suite both choose the seeds; give one of them")
		}
		if named == nil {
			named = builtin
		}
		return seedRange(named, choice.Seeds)
	}
	whole, err := open(builtin, named, choice.Suite)
	if err != nil || named == nil {
		return whole, err
	}
	narrowed := &Suite{Name: whole.Name, Edition: whole.Edition, Rides: named}
	for _, r := range named {
		cases := slices.DeleteFunc(slices.Clone(whole.Cases), func(c Case) bool { return c.Ride != r.ID })
		if len(cases) == 0 && choice.Suite != "" {
			return nil, fmt.Errorf("suite %s has no case of ride %s; use --seeds N in place of --suite", choice.Suite, r.ID)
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
		return nil, fmt.Errorf("--seeds must be from 1 to %d for %d rides", MaxEpisodes/len(catalog), len(catalog))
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
		cases[i] = Case{r.ID, int64(i + 1)}
	}
	return cases
}

// Digest identifies the list of cases.
func (s *Suite) Digest() string {
	hash := sha256.New()
	for _, c := range s.Cases {
		fmt.Fprintln(hash, c.Ride, c.Seed)
	}
	return hex.EncodeToString(hash.Sum(nil))
}

// Redraw gives each case a fresh seed. The new world is of the same variant as
// the old, so that the cases still cover every trap and twin that they did.
func Redraw(catalog ride.Catalog, cases []Case) ([]Case, error) {
	// A variant too rare to meet again in this many draws is let go.
	const draws = 1000
	fresh := slices.Clone(cases)
	for i, c := range cases {
		r := catalog.Find(c.Ride)
		old, err := r.Start(c.Seed)
		if err != nil {
			return nil, err
		}
		for range draws {
			fresh[i].Seed = run.DrawSeed()
			play, err := r.Start(fresh[i].Seed)
			if err != nil {
				return nil, err
			}
			if play.Variant().Name == old.Variant().Name {
				break
			}
		}
	}
	return fresh, nil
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
		return Shard{}, fmt.Errorf("--shard %q is not I/N with I from 1 to N, such as 2/4", text)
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
