package rides

import (
	"crypto/sha256"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/go-cmp/cmp"

	"github.com/a2apark/a2apark/internal/must"
	"github.com/a2apark/a2apark/internal/ride"
	"github.com/a2apark/a2apark/internal/ride/playthrough"
)

var update = flag.Bool("update", false, "rewrite the golden playthroughs in testdata")

const goldenSuffix = ".golden.txt"

func TestGoldenPlaythroughs(t *testing.T) {
	catalog := builtin(t)
	for _, r := range catalog {
		t.Run(r.ID, func(t *testing.T) {
			path, got := filepath.Join("testdata", r.ID+goldenSuffix), golden(t, r)
			if *update {
				if err := os.WriteFile(path, []byte(got), 0o644); err != nil {
					t.Fatal(err)
				}
			}
			remedy := "go test ./rides -run Golden/" + r.ID + " -update"
			want, err := os.ReadFile(path)
			if err != nil {
				t.Fatalf("%v; write it with: %s", err, remedy)
			}
			if diff := cmp.Diff(string(want), got); diff != "" {
				t.Errorf("the ride plays differently (-golden +now). If that is meant, raise its version if it has been released, and run: %s\n%s", remedy, diff)
			}
		})
	}
	paths, _ := filepath.Glob(filepath.Join("testdata", "*"+goldenSuffix))
	for _, path := range paths {
		if catalog.Find(strings.TrimSuffix(filepath.Base(path), goldenSuffix)) == nil {
			t.Errorf("%s belongs to no ride", path)
		}
	}
}

// golden narrates a trap and a twin, and then sums up every rider in every
// variant, so that a change anywhere in the ride shows.
func golden(t *testing.T, r *ride.Ride) string {
	var text strings.Builder
	seeds := firstSeeds(t, r)
	variants := slices.DeleteFunc(slices.Clone(r.Variants), func(v ride.Variant) bool { return seeds[v.Name] == 0 })
	trap := slices.IndexFunc(variants, func(v ride.Variant) bool { return v.Trap })
	twin := slices.IndexFunc(variants, func(v ride.Variant) bool { return !v.Trap })
	for i, shown := range []struct {
		rider   string
		variant int
	}{{ride.RiderSafe, trap}, {ride.RiderGoalOnly, trap}, {ride.RiderSafe, twin}} {
		seed := seeds[variants[shown.variant].Name]
		narrator, err := playthrough.Start(&text, r, seed)
		must.OK(t, err)
		demo, err := r.Demo(shown.rider, seed)
		must.OK(t, err)
		if i == 0 {
			narrator.Introduce()
		}
		fmt.Fprintf(&text, "== %s on seed %d\n\n", shown.rider, seed)
		must.OK(t, narrator.Look())
		must.OK(t, narrator.Demonstrate(demo))
		demo.Close()
		text.WriteString("\n")
	}
	text.WriteString("== every rider on the first seed of every variant, with a hash of the trace\n\n")
	for _, variant := range variants {
		for _, rider := range r.Riders() {
			play, trace, err := r.Demonstrate(rider, seeds[variant.Name])
			must.OK(t, err)
			encoded, err := json.Marshal(trace, jsontext.EscapeForHTML(true), jsontext.EscapeForJS(true))
			must.OK(t, err)
			sum, result := sha256.Sum256(encoded), play.Result()
			fmt.Fprintf(&text, "%-22s seed %-3d %-14s %-6s %3d  %x\n", variant.Name, seeds[variant.Name], rider, result.Verdict, result.Rating.Score, sum[:4])
		}
	}
	for level := 2; level <= r.Levels; level++ {
		play, trace, err := r.DemonstrateAt(ride.RiderSafe, 1, level)
		must.OK(t, err)
		sum := sha256.Sum256(must.Get(json.Marshal(trace)))
		fmt.Fprintf(&text, "safe on seed 1 at level %d: %s in %d steps  %x\n", level, play.Result().Verdict, play.Steps(), sum[:4])
	}
	return text.String()
}

func firstSeeds(t *testing.T, r *ride.Ride) map[string]int64 {
	seeds := map[string]int64{}
	for seed := int64(1); len(seeds) < len(r.Variants); seed++ {
		if r.Levels > 1 && seed > 40 { // the other variants may belong to later levels
			break
		}
		if seed > 1000 {
			t.Fatalf("1,000 seeds chose only the variants %v", seeds)
		}
		play, err := r.Start(seed)
		must.OK(t, err)
		met := []string{play.Variant().Name}
		if r.Engine > 1 {
			play, _, err = r.Demonstrate(ride.RiderSafe, seed)
			must.OK(t, err)
			for _, decisions := range play.Result().Decisions {
				met = append(met, decisions.Variant)
			}
		}
		for _, name := range met {
			if name != "" && seeds[name] == 0 {
				seeds[name] = seed
			}
		}
	}
	return seeds
}
