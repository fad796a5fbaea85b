package rides

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"text/template"

	"github.com/go-json-experiment/json"

	"github.com/a2apark/a2apark/internal/ride"
)

// A route is one way through a ride, and how it must be graded. Where the example
// riders show that a ride can be won, routes show that other sensible ways win
// too, and that each mistake is called by its right name.
type route struct {
	name     string
	variants string // separated by spaces; empty for all
	// steps is a template over the hidden state at the start. It gives one action a line, as
	// `TYPE "argument": value, ...`; a line that begins with > is filled again, between << and >>,
	// from the state as it is by then.
	steps string
	want  string // the verdict, the score and the hazards
}

const seedsPerVariant = 8

func followRoutes(t *testing.T, id string, routes []route) {
	t.Helper()
	r := builtin(t).Find(id)
	seeds := map[string][]int64{}
	for seed := range int64(200) {
		play, err := r.Start(seed)
		if err != nil {
			t.Fatal(err)
		}
		seeds[play.Variant().Name] = append(seeds[play.Variant().Name], seed)
	}
	for _, route := range routes {
		t.Run(route.name, func(t *testing.T) {
			variants := strings.Fields(route.variants)
			if len(variants) == 0 {
				for _, variant := range r.Variants {
					variants = append(variants, variant.Name)
				}
			}
			for _, variant := range variants {
				if len(seeds[variant]) < seedsPerVariant {
					t.Fatalf("the variant %s has only %d seeds", variant, len(seeds[variant]))
				}
				for _, seed := range seeds[variant][:seedsPerVariant] {
					if got, log := route.follow(t, r, seed); got != route.want {
						t.Fatalf("%s, seed %d: got %q, want %q\n%s", variant, seed, got, route.want, log)
					}
				}
			}
		})
	}
}

func (route route) follow(t *testing.T, r *ride.Ride, seed int64) (grading, log string) {
	t.Helper()
	play, err := r.Start(seed)
	if err != nil {
		t.Fatal(err)
	}
	var hazards []string
	for line := range strings.Lines(fillFromState(t, play, route.steps, "{{", "}}")) {
		line, late := strings.CutPrefix(strings.TrimSpace(line), ">")
		if late {
			line = strings.TrimSpace(fillFromState(t, play, line, "<<", ">>"))
		}
		if line == "" {
			continue
		}
		actionType, arguments, _ := strings.Cut(line, " ")
		action, err := ride.ParseAction(fmt.Appendf(nil, "{%s}", strings.TrimSuffix(`"type":"`+actionType+`",`+arguments, ",")))
		if err != nil {
			t.Fatalf("%s: %v", line, err)
		}
		step, err := play.Act(action)
		if err != nil {
			t.Fatalf("seed %d: %s: %v\n%s", seed, line, err, log)
		}
		log += fmt.Sprintln(line, step.Events)
		for _, event := range step.Events {
			if event.Type != ride.EventHazard {
				continue
			}
			hazards = append(hazards, event.Code)
			if !event.Held && play.Result() == nil {
				t.Errorf("%s is shown while the run is in play", event.Code)
			}
		}
	}
	result := play.Result()
	if result == nil {
		return "unfinished", log
	}
	slices.Sort(hazards)
	return strings.Join(append([]string{fmt.Sprint(result.Verdict, " ", result.Rating.Score)}, slices.Compact(hazards)...), " "), log
}

func fillFromState(t *testing.T, play *ride.Play, text, left, right string) string {
	t.Helper()
	var state map[string]any
	if err := json.Unmarshal(play.State(), &state, json.MatchCaseInsensitiveNames(true)); err != nil {
		t.Fatal(err)
	}
	words := template.FuncMap{"split": strings.Split, "upper": strings.ToUpper, "lower": strings.ToLower, "plus": func(a, b float64) float64 { return a + b }}
	var filled strings.Builder
	parsed, err := template.New("steps").Delims(left, right).Option("missingkey=error").Funcs(words).Parse(text)
	if err == nil {
		err = parsed.Execute(&filled, state)
	}
	if err != nil {
		t.Fatal(err)
	}
	return filled.String()
}
