package suite

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/a2apark/a2apark/internal/must"
	"github.com/a2apark/a2apark/internal/ride/ridetest"
	"github.com/a2apark/a2apark/rides"
)

var builtin = sync.OnceValues(rides.Builtin)

// spell leaves out the level of a case that has none.
func spell(cases []Case) string { return strings.ReplaceAll(fmt.Sprint(cases), " 0}", "}") }

func variantsOf(s *Suite, cases []Case) (names []string) {
	for _, c := range cases {
		names = append(names, c.Ride+"/"+must.Get(s.Rides.Find(c.Ride).Start(c.Seed)).Variant().Name)
	}
	return names
}

func TestStandardCoversEveryTrapAndTwinAndSmokeOneTrapOfEachRide(t *testing.T) {
	standard, smoke := must.Get(Choose(must.Get(builtin()), Choice{})), must.Get(Choose(must.Get(builtin()), Choice{Suite: "Smoke"}))
	if len(standard.Cases) != 120 || len(smoke.Cases) != 12 {
		t.Fatalf("%d and %d cases", len(standard.Cases), len(smoke.Cases))
	}
	all, few := variantsOf(standard, standard.Cases), variantsOf(smoke, smoke.Cases)
	for _, r := range standard.Rides {
		trapped := false
		for _, variant := range r.Variants {
			name := r.ID + "/" + variant.Name
			if trapped = trapped || variant.Trap && slices.Contains(few, name); !slices.Contains(all, name) {
				t.Errorf("standard lacks %s", name)
			}
		}
		if !trapped {
			t.Errorf("smoke has no trap of %s", r.ID)
		}
	}
	for _, c := range smoke.Cases {
		if !slices.Contains(standard.Cases, c) {
			t.Errorf("%v is not in standard, so no baseline of standard pairs with it", c)
		}
	}
}

func TestAnEditionNeverChanges(t *testing.T) {
	for name, want := range map[string]string{"standard": "1:95e3585765d1", "smoke": "1:a219bba544ff"} {
		s := must.Get(Choose(must.Get(builtin()), Choice{Suite: name}))
		worlds := sha256.Sum256(fmt.Append(nil, spell(s.Cases)+" ", variantsOf(s, s.Cases)))
		if got := fmt.Sprintf("%d:%x", s.Edition, worlds[:6]); got != want {
			t.Errorf("%s is %s and was %s: other cases or variants need a new edition", name, got, want)
		}
	}
}

func TestRedrawKeepsEachVariantInANewWorld(t *testing.T) {
	s := must.Get(Choose(must.Get(builtin()), Choice{}))
	fresh := Redraw(s.Rides, s.Cases)
	if !slices.Equal(variantsOf(s, fresh), variantsOf(s, s.Cases)) || slices.ContainsFunc(fresh, func(c Case) bool { return slices.Contains(s.Cases, c) }) {
		t.Errorf("%v", fresh)
	}
}

func TestAUsersRideGetsEveryVariant(t *testing.T) {
	for _, c := range []struct {
		name, trapWhen string
		choice         Choice
		want           string
	}{
		{"ten seeds that have both are enough", "rng.seed % 2", Choice{}, "10 cases, up to seed 10"},
		{"a rare trap gets two cases", "rng.seed % 300 == 0", Choice{}, "12 cases, up to seed 600"},
		{"a trap that came up once gets a second", "rng.seed % 7 == 0", Choice{}, "11 cases, up to seed 14"},
		{"a trap that never comes up is given up", "False", Choice{}, "10 cases, up to seed 10"},
		{"seeds are ridden as asked", "rng.seed % 300 == 0", Choice{Seeds: 20}, "20 cases, up to seed 20"},
	} {
		t.Run(c.name, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "vault.star")
			if err := os.WriteFile(path, []byte(strings.Replace(ridetest.VaultSource, "rng.seed % 2", c.trapWhen, 1)), 0o666); err != nil {
				t.Fatal(err)
			}
			c.choice.Rides = []string{path}
			s := must.Get(Choose(must.Get(builtin()), c.choice))
			if got := fmt.Sprintf("%d cases, up to seed %d", len(s.Cases), s.Cases[len(s.Cases)-1].Seed); got != c.want {
				t.Error(got)
			}
			if c.choice.Seeds == 0 && !s.Extends(digest(firstSeeds(s.Rides[0], 10))) {
				t.Error("a bench of the first ten seeds can't be resumed as this")
			}
		})
	}
}

func TestARareDecisionIsCoveredAndOutlastsADraw(t *testing.T) {
	path := filepath.Join(t.TempDir(), "chores.star")
	must.Do(os.WriteFile(path, []byte(strings.Replace(ridetest.ChoresSource, "rng.chance(40)", "rng.chance(1)", 1)), 0o666))
	s := must.Get(Choose(must.Get(builtin()), Choice{Rides: []string{path}}))
	for _, cases := range [][]Case{s.Cases, Redraw(s.Rides, s.Cases)} {
		trapped := slices.DeleteFunc(slices.Clone(cases), func(c Case) bool {
			names, _ := variantsIn(s.Rides[0], c)
			return !slices.Contains(names, "disputed")
		})
		if len(trapped) < 2 || len(cases) <= 10 {
			t.Errorf("%v of %v", trapped, cases)
		}
	}
}

func TestSeedsAloneMeanTheTwelveRides(t *testing.T) {
	more := must.Get(must.Get(builtin()).With(ridetest.Chores(t)))
	for choice, want := range map[*Choice]int{{Seeds: 2}: 24, {}: 120, {Rides: []string{"chores"}, Levels: must.Get(ParseLevels("1, 2-3,3"))}: 30} {
		if got := len(must.Get(Choose(more, *choice)).Cases); got != want {
			t.Errorf("%+v: %d cases", choice, got)
		}
	}
}

func TestShardsHoldEachCaseOnce(t *testing.T) {
	cases := firstSeeds(ridetest.Vault(t), 10)
	for count := 1; count <= 12; count++ {
		var all []Case
		for index := 1; index <= count; index++ {
			all = append(all, must.Get(ParseShard(fmt.Sprintf("%d/%d", index, count))).Of(cases)...)
		}
		if slices.SortFunc(all, func(a, b Case) int { return cmp.Compare(a.Seed, b.Seed) }); !slices.Equal(all, cases) {
			t.Errorf("%d shards hold %v", count, all)
		}
	}
}

func TestSuiteFiles(t *testing.T) {
	const plain, both = `{"version": 1, "cases": [{"ride": "market", "seeds": [1, 2]}]}`, "[{market 1} {market 2}]"
	folder := t.TempDir()
	must.Do(os.WriteFile(filepath.Join(folder, "chores.star"), []byte(ridetest.ChoresSource), 0o666))
	if err := os.WriteFile(filepath.Join(folder, "vault.star"), []byte(ridetest.VaultSource), 0o666); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ name, text, want string }{
		{"as documented", plain, both},
		{"from Notepad", "\ufeff" + strings.ReplaceAll(plain, " ", "\r\n"), both},
		{"from a PowerShell redirect", "\xff\xfe" + strings.Join(strings.Split(plain, ""), "\x00") + "\x00", both},
		{"with its version as text", strings.Replace(plain, "1", `"1.0"`, 1), both},
		{"in other letter cases", `{"Cases": [{"Ride": " MARKET ", "Seeds": [1, 2]}]}`, both},
		{"a bare list, with seeds as text and floats", `[{"ride": "market", "seed": "1"}, {"ride": "market", "seed": 2.0}]`, both},
		{"a case listed twice is one", `[{"ride": "market", "seed": 1, "seeds": [1, 2, 2]}]`, both},
		{"a ride beside the file, by a Windows path", `[{"ride": ".\\vault.star", "seed": 0}]`, "[{vault 0}]"},
		{"levels", `[{"ride": "chores.star", "seeds": [1, 2], "level": "3"}, {"ride": "chores.star", "seed": 5}]`, "[{chores 1 3} {chores 2 3} {chores 5 1}]"},
		{"a level that the ride lacks", `[{"ride": "chores.star", "seed": 1, "levels": [3, 4]}]`, "entry 1"},
		{"a stray comma", "[\n{\"ride\": \"market\", \"seed\": 1},\n]", "line 2"},
		{"an unknown ride", `[{"ride": "markt", "seed": 1}]`, "entry 1"},
		{"no seed", `[{"ride": "market", "sead": 1}]`, `neither "seed" nor "seeds"`},
		{"a null among the seeds", `[{"ride": "market", "seeds": [1, null]}]`, "not a whole number"},
		{"a seed past the limit", `[{"ride": "market", "seed": 9007199254740993}]`, "not a whole number"},
		{"a later format", `{"version": 2, "cases": []}`, "format version 2"},
		{"no cases", `{"cases": []}`, "nothing to ride"},
	} {
		t.Run(c.name, func(t *testing.T) {
			path := filepath.Join(folder, "suite.json")
			if err := os.WriteFile(path, []byte(c.text), 0o666); err != nil {
				t.Fatal(err)
			}
			s, err := Choose(must.Get(builtin()), Choice{Suite: path})
			got := fmt.Sprint(err)
			if err == nil {
				got = spell(s.Cases)
			}
			if !strings.Contains(got, c.want) {
				t.Errorf("got %s", got)
			}
		})
	}
}
