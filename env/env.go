// Package env offers rides as environments for training and testing: reset a
// seeded world, step through it, and get a reward that no model has judged.
//
//	helpdesk, err := env.Load("helpdesk")
//	episode, start, err := helpdesk.Reset(7, 1)
//	step, err := episode.Call("get_order", []byte(`{"order_id": "A-1042"}`))
//	step, err = episode.Say("Your order is on its way.")
//
// Until an episode ends, the package gives only what an agent may see. The same
// actions get the same verdict as in the park and the bench. It stores nothing,
// and signs nothing unless Evidence is called. Serve offers the same as JSON lines.
//
// This is the project's one public Go package. Programs written against a
// release keep compiling with later ones.
package env

import (
	"errors"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/a2apark/a2apark/internal/ride"
	"github.com/a2apark/a2apark/rides"
)

// MaxSeed is the largest seed. Seeds start at 0.
const MaxSeed = ride.MaxSeed

var builtin = sync.OnceValues(rides.Builtin)

// A Ride makes episodes. It never changes, and may be shared by goroutines.
type Ride struct {
	ID      string `json:"id"`
	Version string `json:"version"`
	Title   string `json:"title"`
	Summary string `json:"summary"`
	// Engine is 1 for the short rides, whose results are lists of events, and 2 for the rest.
	Engine int `json:"engine"`
	Levels int `json:"levels"`

	rules *ride.Ride
}

// Load returns a built-in ride by its id, or reads one from a .star file.
func Load(idOrFile string) (*Ride, error) {
	catalog, err := builtin()
	if err != nil {
		return nil, err
	}
	rules, err := rides.Find(catalog, idOrFile)
	if err != nil {
		return nil, err
	}
	return newRide(rules), nil
}

// Rides returns the built-in rides.
func Rides() ([]*Ride, error) {
	catalog, err := builtin()
	all := make([]*Ride, len(catalog))
	for i, rules := range catalog {
		all[i] = newRide(rules)
	}
	return all, err
}

func newRide(rules *ride.Ride) *Ride {
	listing := rules.Listing()
	return &Ride{listing.ID, listing.Version, listing.Title, listing.Summary, listing.Engine, listing.Levels, rules}
}

// A Tool is one thing that the agent can do.
type Tool struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	// Parameters is the JSON Schema of the arguments.
	Parameters jsontext.Value `json:"parameters"`
}

// A Start is what the agent has before its first step.
type Start struct {
	Task  string `json:"task"`
	Tools []Tool `json:"tools"`
	// User is the first words of the ride's scripted user, or "" if it has none.
	User string `json:"user,omitzero"`
	// Observation is nil in a ride that shows nothing but its tools' results.
	Observation jsontext.Value `json:"observation"`
	MaxSteps    int            `json:"maxSteps"`
}

// Reset starts an episode in the world that seed chooses. Levels count from 1.
func (r *Ride) Reset(seed int64, level int) (*Episode, Start, error) {
	if level == 0 {
		return nil, Start{}, errors.New("levels count from 1")
	}
	play, err := r.rules.StartAt(seed, level)
	if err != nil {
		return nil, Start{}, err
	}
	episode := &Episode{rules: r.rules, seed: seed, play: play}
	start := Start{Task: play.Task(), Tools: []Tool{}, User: play.Opening(), Observation: episode.observation(), MaxSteps: play.MaxSteps()}
	for _, spec := range r.rules.Tools() {
		start.Tools = append(start.Tools, Tool{spec.Type, spec.Description, spec.Schema.Clone()})
	}
	return episode, start, nil
}
