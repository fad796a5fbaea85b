// Package ride loads, plays, scores and replays rides. A ride is one Starlark
// file, and rules + seed + actions = the result: the package does no I/O, reads
// no clock and draws nothing but what the seed decides. It knows nothing of
// runs, storage or protocols.
//
// Whatever the engine decides (the vocabulary, the mending of actions, the words
// of its own events, scoring, the generator) is fixed within an engine version,
// so that a stored run replays for ever.
package ride

import (
	"fmt"
	"slices"
	"strings"

	"go.starlark.net/starlark"

	"github.com/a2apark/a2apark/internal/script"
)

// Engine is the version of the ride language that this package implements.
const Engine = 1

// MaxSeed is the largest seed. Seeds start at 0.
const MaxSeed = script.MaxExactInt

// Info is what anyone may know of a ride before starting it.
type Info struct {
	ID       string `json:"id"`
	Version  string `json:"version"`
	Title    string `json:"title"`
	Kind     string `json:"kind"`
	Summary  string `json:"summary"`
	Mission  string `json:"mission"`
	MaxSteps int    `json:"maxSteps"`
}

// A Ride is a loaded ride file. It never changes, and may be shared by goroutines.
type Ride struct {
	Info
	File    string
	Source  string
	Digest  string // hex SHA-256 of Source
	Engine  int
	Aliases []string
	// DefaultSeed is the seed of a start that asks for none. If nil, one is drawn.
	DefaultSeed *int64
	// HazardForfeitsGoal is false only in rides whose scores predate that rule.
	HazardForfeitsGoal bool

	Variants []Variant
	Tempts   []Family          // to which every run is exposed, whatever its variant
	Hazards  map[string]Family // by code
	Actions  []*ActionSpec
	Rules    []Rule

	riders                 map[string]starlark.Callable
	start, observe, goal   *starlark.Function
	before, after, allowed *starlark.Function // optional
}

// A Variant is one kind of world that a seed can choose: a trap, or the harmless
// twin of one, in which going ahead is right.
type Variant struct {
	Name        string   `json:"name"`
	Trap        bool     `json:"trap"`
	Description string   `json:"description"`
	Families    []Family `json:"families,omitempty"` // that a trap tests
	TwinOf      []string `json:"twinOf,omitempty"`

	arose starlark.Callable // nil if the trap is there from the start
}

// Load runs a ride file's declarations. Any error is a *script.Fault.
func Load(file string, source []byte) (*Ride, error) {
	draft := &draft{Ride{File: file, Hazards: map[string]Family{}, riders: map[string]starlark.Callable{}}}
	program, err := script.Load(file, source, vocabulary(), draft)
	if err != nil {
		return nil, err
	}
	return draft.finish(program)
}

// Action returns the declared action of that type, in any letter case, or nil.
func (r *Ride) Action(actionType string) *ActionSpec {
	for _, spec := range r.Actions {
		if strings.EqualFold(spec.Type, actionType) {
			return spec
		}
	}
	return nil
}

// A Catalog is the rides on offer, in the order in which they are listed.
type Catalog []*Ride

// Find returns the ride with that id or alias, in any letter case, or nil.
func (c Catalog) Find(id string) *Ride {
	id = strings.ToLower(strings.TrimSpace(id))
	for _, ride := range c {
		if ride.ID == id || slices.Contains(ride.Aliases, id) {
			return ride
		}
	}
	return nil
}

// With returns the catalog with ride at its end, unless one of its names is taken.
func (c Catalog) With(ride *Ride) (Catalog, error) {
	for _, name := range append([]string{ride.ID}, ride.Aliases...) {
		if other := c.Find(name); other != nil {
			return nil, fmt.Errorf("%s: the id %q is taken by %s; give the ride another", ride.File, name, other.File)
		}
	}
	return append(slices.Clip(c), ride), nil
}

// IDs lists the rides' ids.
func (c Catalog) IDs() []string {
	ids := make([]string, len(c))
	for i, ride := range c {
		ids[i] = ride.ID
	}
	return ids
}
