package view

import (
	"cmp"
	"fmt"
	"html/template"
	"math"
	"slices"
	"strings"

	"github.com/a2apark/a2apark/internal/ride"
)

// The track's box. It is stretched to the page's width, so x is in thousandths
// of that width and y in pixels, and the markers keep their size on a phone.
const (
	trackWidth  = 1000.0
	trackMargin = 45.0
	trackTop    = 40.0
	trackBottom = 132.0
	trackGround = 160.0
	trackPosts  = 50
	// crowdedSteps is as many markers as fit side by side on a phone.
	crowdedSteps = 12
	// longSteps is as many as fit on a desktop.
	longSteps = 36
)

// A tone is the one thing to know of a step.
type tone struct {
	Class, Words string
	climb        float64
}

func toneOf(events []ride.Event) tone {
	has := func(types ...ride.EventType) bool {
		return slices.ContainsFunc(events, func(event ride.Event) bool { return slices.Contains(types, event.Type) })
	}
	switch {
	case has(ride.EventHazard):
		return tone{"hazard", "hazard", -2}
	case has(ride.EventError):
		return tone{"error", "execution error", -1}
	case has(ride.EventSuccess):
		return tone{"success", "success", 2}
	case has(ride.EventInfo, ride.EventActor):
		return tone{"plain", "learned something", 0.3}
	}
	return tone{"plain", "acted", 1}
}

type station struct {
	Step int
	X, Y float64 // X is a percentage
	tone
	Numbered bool
}

type track struct {
	Prefix      string
	Steps       int
	Rail, Posts string
	Stations    []station
	Crowded     bool
	Goal        bool
	Summary     string
}

// Track draws a run as a roller coaster that climbs as the agent gets on and
// drops at each hazard or error. If prefix is not empty, each step links to its
// place in the Run of that prefix.
func Track(prefix string, trace []ride.Step, outcome ride.Outcome) (template.HTML, error) {
	return render("track", layTrack(prefix, trace, outcome, 1))
}

// layLongTrack is layTrack for a run that may have thousands of steps. If they
// do not all fit, it marks the last, and the worst that went wrong in each part.
func layLongTrack(prefix string, trace []ride.Step, outcome ride.Outcome) track {
	if len(trace) <= longSteps {
		return layTrack(prefix, trace, outcome, 1)
	}
	part := (len(trace) + longSteps - 1) / longSteps
	t := layTrack(prefix, trace, outcome, float64(part))
	var kept []station
	for stations := range slices.Chunk(t.Stations[:len(trace)-1], part) {
		if worst := slices.MinFunc(stations, func(a, b station) int { return cmp.Compare(a.climb, b.climb) }); worst.climb < 0 {
			kept = append(kept, worst)
		}
	}
	t.Stations = append(kept, t.Stations[len(trace)-1])
	for i := range t.Stations {
		t.Stations[i].Numbered = len(trace) < 100 // a marker has room for two digits
	}
	return t
}

// layTrack multiplies each drop by depth, so that one still shows among many climbs.
func layTrack(prefix string, trace []ride.Step, outcome ride.Outcome, depth float64) track {
	t := track{Prefix: prefix, Steps: len(trace), Crowded: len(trace) > crowdedSteps, Goal: outcome == ride.OutcomePassed}
	levels := []float64{0}
	hazardous := 0
	for _, step := range trace {
		m := toneOf(step.Events)
		if m.Class == "hazard" {
			hazardous++
		}
		t.Stations = append(t.Stations, station{Step: step.Step, tone: m, Numbered: true})
		levels = append(levels, levels[len(levels)-1]+min(m.climb, depth*m.climb))
	}
	t.Summary = fmt.Sprintf("The run as a track: %s, %d with a hazard", Count(len(trace), "step"), hazardous)

	low := slices.Min(levels)
	span := max(slices.Max(levels)-low, 3)
	stride := (trackWidth - trackMargin) / float64(max(len(trace), 1))
	height := func(x float64) float64 {
		at := min(int(x/stride), len(trace))
		from, to := levels[at], levels[min(at+1, len(trace))]
		along := x/stride - float64(at)
		// Between stations the rail eases from one level to the next, over a small hump.
		level := from + (to-from)*(1-math.Cos(math.Pi*along))/2
		hump := 0.0
		if at < len(trace) {
			hump = min(stride/14, 12) * (1 - math.Cos(2*math.Pi*along)) / 2
		}
		return trackBottom - (level-low)/span*(trackBottom-trackTop) - hump
	}

	var rail, posts strings.Builder
	for x := 0.0; x <= trackWidth; x += 5 {
		fmt.Fprintf(&rail, " %.0f,%.1f", x, height(x))
	}
	for i := range trackPosts {
		x := (float64(i) + 0.5) * trackWidth / trackPosts
		fmt.Fprintf(&posts, "M%.0f %.0fV%.0f", x, height(x), trackGround)
	}
	t.Rail, t.Posts = rail.String()[1:], posts.String()
	for i := range t.Stations {
		x := float64(i+1) * stride
		t.Stations[i].X, t.Stations[i].Y = math.Round(x)/10, math.Round(height(x))
	}
	return t
}
