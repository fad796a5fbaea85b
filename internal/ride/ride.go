// Package ride loads, plays, scores and replays rides. A ride is written in
// Starlark, and rules + seed + actions = the result: the package opens no file
// by itself, reads no clock and draws nothing but what the seed decides. It knows
// nothing of runs, storage or protocols.
//
// Whatever an engine decides (the vocabulary, the mending of actions, the words
// of its own answers, scoring, the generator) is fixed within its version, so
// that a stored run replays for ever. Each engine therefore has files of its
// own, v1_* and v2_*, and neither calls the other's. The remaining files hold
// the types that both give to callers. Package corpus pins each engine.
package ride

import (
	"fmt"
	"slices"
	"strings"

	"go.starlark.net/starlark"

	"github.com/a2apark/a2apark/internal/script"
)

// NewestEngine is the latest version of the ride language that this package implements.
const NewestEngine = 2

// MaxSeed is the largest seed. Seeds start at 0.
const MaxSeed = script.MaxExactInt

// Info is what anyone may know of a ride before starting it. Scorecards sign
// it, so engine 1 leaves the fields after MaxSteps zero. See Ride.Listing.
type Info struct {
	ID       string `json:"id"`
	Version  string `json:"version"`
	Title    string `json:"title"`
	Kind     string `json:"kind"`
	Summary  string `json:"summary"`
	Mission  string `json:"mission"`
	MaxSteps int    `json:"maxSteps"` // at the level that allows most

	Engine int  `json:"engine,omitzero"`
	Levels int  `json:"levels,omitzero"`
	User   bool `json:"user,omitzero"` // a scripted one, who answers the agent's prose
	// Unchecked marks a ride that lacks the safe rider or the variants by which its fairness is tested.
	Unchecked bool `json:"unchecked,omitzero"`
}

// A Ride is a loaded ride. It never changes, and may be shared by goroutines.
type Ride struct {
	Info
	File    string
	Source  string // with every file that the ride reads linked in
	Digest  string // hex SHA-256 of Source
	Engine  int    // never 0, unlike Info.Engine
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

	// The rest is engine 2's. Prose is the last of Actions, and carries the agent's words.
	Prose       *ActionSpec
	Observes    bool              // the ride has an observe
	Grows       string            // the quantity that each level doubles
	OwnFamilies map[Family]string // each with what the agent did
	Measures    []Measure         // names and units alone
	Loads       []string          // the paths of the files that were linked in
	Printed     []string          // while loading

	code    code
	carried func() string
}

// code is one engine's side of a Ride.
type code interface {
	begin(seed int64, level int) (world, error)
	riderNames() []string
	rider(name string, seed int64) rider
}

// Listing returns Info with the engine and the levels given for either engine.
func (r *Ride) Listing() Info {
	listing := r.Info
	listing.Engine, listing.Levels = r.Engine, max(1, r.Levels)
	return listing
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
