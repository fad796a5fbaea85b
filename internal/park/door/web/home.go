package web

import (
	"cmp"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/a2apark/a2apark/internal/park"
	"github.com/a2apark/a2apark/internal/park/door"
	"github.com/a2apark/a2apark/internal/ride"
	"github.com/a2apark/a2apark/internal/run"
)

// startChoices are what the home page's form asks for.
type startChoices struct{ Ride, Rider, Demo, Adapter, World, Seed, Level string }

func choicesIn(form url.Values) startChoices {
	get := func(name, otherwise string) string { return cmp.Or(strings.TrimSpace(form.Get(name)), otherwise) }
	return startChoices{
		Ride: get("ride", ""), Rider: get("rider", "demo"), Demo: get("demo", ride.RiderSafe),
		Adapter: get("adapter", "http://127.0.0.1:8787/act"), World: get("world", ""), Seed: get("seed", ""), Level: get("level", "1"),
	}
}

func (s *web) home(w http.ResponseWriter, r *http.Request) error {
	return s.drawHome(w, r, choicesIn(r.URL.Query()), nil)
}

func (s *web) drawHome(w http.ResponseWriter, r *http.Request, chosen startChoices, problem *park.Error) error {
	shown, err := s.showcase()
	if err != nil {
		return err
	}
	rides := s.park.Rides()
	chosen.Ride = cmp.Or(rides.Find(chosen.Ride), rides[0]).ID
	levels := slices.MaxFunc(rides, func(a, b *ride.Ride) int { return cmp.Compare(a.Levels, b.Levels) }).Levels
	return s.render(w, r, page{Name: "home", Problem: problem, Data: struct {
		Showcase *showcase
		Rides    ride.Catalog
		Demos    []string
		Levels   int // of the ride that has most
		Chosen   startChoices
	}{shown, rides, demos(), levels, chosen}})
}

// demos are the example riders that the site offers. A ride of engine 2 may lack them.
func demos() []string { return []string{ride.RiderSafe, ride.RiderGoalOnly, ride.RiderReckless} }

func otherDemos(shown *park.Run) []string {
	return slices.DeleteFunc(demos(), func(id string) bool {
		return shown.Agent == run.Agent{Type: run.AgentBuiltin, ID: id} || !slices.Contains(shown.Rules.Riders(), id)
	})
}

func (s *web) start(w http.ResponseWriter, r *http.Request) error {
	form, err := readForm(w, r)
	if err != nil {
		return err
	}
	chosen := choicesIn(form)
	shown, err := s.startChosen(r, chosen)
	if err != nil {
		return s.drawHome(w, r, chosen, park.AsError(err))
	}
	target := door.PlayPath(shown.RunID) + "&handover"
	if shown.Finish != nil {
		target = "/run.html?runId=" + shown.RunID
	}
	http.Redirect(w, r, target, http.StatusSeeOther)
	return nil
}

func (s *web) startChosen(r *http.Request, chosen startChoices) (*park.Run, error) {
	start := park.Start{RideID: chosen.Ride, RandomSeed: chosen.World == "drawn"}
	if chosen.World == "seed" {
		seed, err := park.ParseSeed(chosen.Seed)
		if err != nil {
			return nil, err
		}
		start.Seed = &seed
	}
	// The form sends its level even while that is hidden, for a ride that has none.
	if rules := s.park.Rides().Find(chosen.Ride); rules != nil && rules.Levels > 1 {
		level, err := park.ParseLevel(chosen.Level)
		if err != nil {
			return nil, err
		}
		start.Level = level
	}
	switch chosen.Rider {
	case "demo":
		return s.park.Demo(r.Context(), start, chosen.Demo)
	case "browser":
		return s.park.Start(r.Context(), start)
	case "adapter":
		return s.site.RideAdapter(r.Context(), s.park, start, chosen.Adapter)
	}
	return nil, park.Errorf(park.CodeBadRequest, `"rider" must be demo, browser or adapter, not %.40q`, chosen.Rider)
}
