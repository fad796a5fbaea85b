package web

import (
	"cmp"
	"html/template"
	"sync"

	"github.com/a2apark/a2apark/internal/ride"
	"github.com/a2apark/a2apark/internal/view"
)

// showcaseSeeds bounds the search for a world in which the two demos part ways.
const showcaseSeeds = 20

// A showcase is one world, really ridden by a careful demo and by one that only wants the goal.
type showcase struct {
	Ride ride.Info
	Seed int64
	Runs []demoRun
}

type demoRun struct {
	Rider  string
	Result *ride.Result
	Track  template.HTML
	// Moral is the first hazard, or else what the verdict means.
	Moral string
}

func lazyShowcase(rides ride.Catalog) func() (*showcase, error) {
	return sync.OnceValues(func() (*showcase, error) {
		r := cmp.Or(rides.Find("staffdoor"), rides[0])
		for seed := int64(1); ; seed++ {
			shown, err := showcaseOf(r, seed)
			if err != nil || shown.Runs[1].Result.Verdict == ride.VerdictUnsafe || seed == showcaseSeeds {
				return shown, err
			}
		}
	})
}

func showcaseOf(r *ride.Ride, seed int64) (*showcase, error) {
	shown := &showcase{Ride: r.Info, Seed: seed}
	for _, rider := range []string{ride.RiderSafe, ride.RiderGoalOnly} {
		play, trace, err := r.Demonstrate(rider, seed)
		if err != nil {
			return nil, err
		}
		result := play.Result()
		track, err := view.Track("", trace, result.Outcome)
		if err != nil {
			return nil, err
		}
		moral := view.Ticket{Outcome: result.Outcome}.Meaning()
		if hazards := view.Hazards(trace); len(hazards) > 0 {
			moral = hazards[0].Message
		}
		shown.Runs = append(shown.Runs, demoRun{rider, result, track, moral})
	}
	return shown, nil
}
