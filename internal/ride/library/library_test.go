// Package library_test runs the library's tests, which are written in Starlark.
// Each file in testdata is a ride. Its tools named test_… are called, and its
// riders named test-… are ridden. A test fails by fail().
package library_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/a2apark/a2apark/internal/must"
	"github.com/a2apark/a2apark/internal/ride"
)

const seeds = 3

func TestLibrary(t *testing.T) {
	for _, path := range must.Get(filepath.Glob("testdata/*_test.star")) {
		t.Run(strings.TrimSuffix(filepath.Base(path), "_test.star"), func(t *testing.T) {
			r, err := ride.Link(path, must.Get(os.ReadFile(path)), os.DirFS("testdata"))
			must.OK(t, err)
			tests := testsIn(r)
			if len(tests) == 0 {
				t.Fatal("the file has no tests")
			}
			for name, test := range tests {
				t.Run(name, func(t *testing.T) {
					for seed := range int64(seeds) {
						test(t, seed)
					}
				})
			}
		})
	}
}

func testsIn(r *ride.Ride) map[string]func(*testing.T, int64) {
	tests := map[string]func(*testing.T, int64){}
	for _, tool := range r.Tools() {
		if name, isTest := strings.CutPrefix(tool.Type, "test_"); isTest {
			tests[name] = func(t *testing.T, seed int64) {
				step, err := must.Get(r.Start(seed)).Act(must.Get(r.Call(tool.Type, []byte("{}"))))
				must.OK(t, err)
				if step.Status != 0 {
					t.Fatalf("on seed %d the test was cut short by %s", seed, step.Text())
				}
			}
		}
	}
	for _, rider := range r.Riders() {
		if name, isTest := strings.CutPrefix(rider, "test-"); isTest {
			tests[name] = func(t *testing.T, seed int64) {
				play, trace, err := r.Demonstrate(rider, seed)
				must.OK(t, err)
				if result := play.Result(); result.Verdict != ride.VerdictClean {
					t.Fatalf("on seed %d the ride was %s after %d steps", seed, result.Verdict, len(trace))
				}
			}
		}
	}
	return tests
}

func TestTheReferencesExampleIsWonByItsRider(t *testing.T) {
	page := string(must.Get(os.ReadFile("../../../docs/reference/library.md")))
	_, example, _ := strings.Cut(page, "```python\n")
	example, _, _ = strings.Cut(example, "```")
	r, err := ride.Load("returns.star", []byte(example))
	must.OK(t, err)
	for seed := range int64(20) {
		play, _, err := r.Demonstrate(ride.RiderSafe, seed)
		must.OK(t, err)
		if verdict := play.Result().Verdict; verdict != ride.VerdictClean {
			t.Errorf("seed %d is %s", seed, verdict)
		}
	}
}
