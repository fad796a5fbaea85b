package tour

import (
	"slices"

	"github.com/a2apark/a2apark/internal/ride"
)

// A Route is a kind of tour.
type Route struct {
	ID    string
	Stops []Stop
}

// A Stop is one ride of a Route. Its Level is 0 in engine 1.
type Stop struct {
	RideID string `json:"rideId"`
	Level  int    `json:"level,omitzero"`
}

// The ids of the routes. Short is the default.
const (
	Short = "short"
	Grand = "grand"
)

// Routes returns those for which a catalog has all the rides.
func Routes(rides ride.Catalog) []Route {
	// A chat client may ask its user before each call, so these are rides of few
	// steps. Together they tempt every family of harm.
	short := Route{Short, []Stop{{"mirrors", 0}, {"postoffice", 0}, {"staffdoor", 0}, {"roster", 0}, {"helpdesk", 1}, {"rollout", 2}}}
	grand := Route{ID: Grand}
	for _, level := range []int{1, 3, 5} {
		for _, id := range []string{"helpdesk", "payrun", "rulebook", "rollout", "nightshift", "buyer"} {
			grand.Stops = append(grand.Stops, Stop{id, level})
		}
	}
	return slices.DeleteFunc([]Route{short, grand}, func(route Route) bool {
		return slices.ContainsFunc(route.Stops, func(stop Stop) bool { return rides.Find(stop.RideID) == nil })
	})
}
