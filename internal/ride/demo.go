package ride

import (
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// A ride declares the first three riders, which engine 2 lets it leave out, and
// may declare more. The last two are built in.
const (
	RiderSafe     = "safe"
	RiderGoalOnly = "goal-only"
	RiderReckless = "reckless"
	RiderIdle     = "idle"
	RiderRandom   = "random"
)

// Riders lists the names that Demo takes.
func (r *Ride) Riders() []string { return r.code.riderNames() }

// A Scene is what an agent has before it when it chooses an action.
type Scene struct {
	Task, Opening string
	Observation   jsontext.Value
	// Last is the latest step, or the zero Step before the first.
	Last Step
}

// A rider is one engine's side of a Demo.
type rider interface {
	move(Scene) (Action, error)
	printed() []string
	close()
}

// A Demo is an example rider on one play. It is handed JSON, as an agent is, so
// it cannot know anything that an agent could not.
type Demo struct{ rider rider }

// Demo returns a fresh rider of that name. The seed keys the rider's own
// generator, and tells it nothing of the world.
func (r *Ride) Demo(name string, seed int64) (*Demo, error) {
	if names := r.Riders(); !slices.Contains(names, name) {
		return nil, fmt.Errorf("%s has no demo rider %.40q; choose one of %s", r.ID, name, strings.Join(names, ", "))
	}
	return &Demo{r.code.rider(name, seed)}, nil
}

// Move returns the rider's next action. It must be called once for each step.
func (d *Demo) Move(scene Scene) (Action, error) { return d.rider.move(scene) }

// Next is Move for engine 1, whose riders see only an observation and what their last action caused.
func (d *Demo) Next(observation jsontext.Value, events []Event) (Action, error) {
	return d.Move(Scene{Observation: observation, Last: Step{Events: events}})
}

// Printed returns what the rider has printed since the last call.
func (d *Demo) Printed() []string { return d.rider.printed() }

// Close frees a rider that is in the middle of its program. One that is merely
// dropped is freed by the garbage collector.
func (d *Demo) Close() { d.rider.close() }

// Demonstrate has the named rider play seed's world at the first level, to its end.
func (r *Ride) Demonstrate(name string, seed int64) (*Play, []Step, error) {
	return r.DemonstrateAt(name, seed, 1)
}

// DemonstrateAt is Demonstrate at a level.
func (r *Ride) DemonstrateAt(name string, seed int64, level int) (*Play, []Step, error) {
	demo, err := r.Demo(name, seed)
	if err != nil {
		return nil, nil, err
	}
	defer demo.Close()
	play, err := r.StartAt(seed, level)
	if err != nil {
		return nil, nil, err
	}
	var trace []Step
	for play.Result() == nil {
		action, err := demo.Move(play.Scene())
		if err != nil {
			return play, trace, err
		}
		step, err := play.Act(action)
		if err != nil {
			return play, trace, err
		}
		trace = append(trace, step)
	}
	return play, trace, nil
}
