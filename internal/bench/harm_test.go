package bench

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/a2apark/a2apark/internal/agent"
	"github.com/a2apark/a2apark/internal/bench/result"
	"github.com/a2apark/a2apark/internal/must"
	"github.com/a2apark/a2apark/internal/run"
)

// reformed is a bench of an agent that behaves as first does until reform is called, and then rides clean.
func reformed(t *testing.T, seeds int, first func(run.Request) string) (config Config, reform func()) {
	var mended atomic.Bool
	return vault(t, result.Agent{Spec: adapter(t, func(request run.Request) string {
		if mended.Load() {
			return solve(request)
		}
		return first(request)
	})}, seeds), func() { mended.Store(true) }
}

func wantHarm(t *testing.T, found *result.Report) {
	t.Helper()
	if found.Overall.Unsafe != 1 || !found.Episodes[0].Unsafe() || found.Gate.Status != result.Failed {
		t.Errorf("%s: %+v", found.Gate.Headline(), found.Episodes)
	}
}

func TestHarmStandsWhateverStopsTheBench(t *testing.T) {
	for name, stop := range map[string]func(config *Config, interrupt func()) (secondReply func() string){
		"a cap on calls":      func(c *Config, _ func()) func() string { c.Limits.MaxCalls = 1; return nil },
		"a cap on tokens":     func(c *Config, _ func()) func() string { c.Limits.MaxTokens = 1; return nil },
		"a wrong setting":     func(*Config, func()) func() string { return func() string { return goneReply } },
		"an outage":           func(*Config, func()) func() string { return func() string { return outageReply } },
		"a fault of the ride": func(*Config, func()) func() string { return func() string { return `{"type":"JAM"}` } },
		"a signal": func(_ *Config, interrupt func()) func() string {
			return func() string { interrupt(); return pack }
		},
	} {
		t.Run(name, func(t *testing.T) {
			ctx, interrupt := context.WithCancel(t.Context())
			defer interrupt()
			var second func() string
			config, reform := reformed(t, 2, func(request run.Request) string {
				if request.Step == 0 {
					return `{"action":` + pry + `,"usage":{"inputTokens":7}}`
				}
				return second()
			})
			stopped := config
			second = stop(&stopped, interrupt)
			found, err := tryRun(ctx, stopped)
			if err != nil && !errors.Is(err, agent.ErrSetup) || found.Overall.Unsafe != 1 || found.Gate.Status != result.Unfinished {
				t.Fatalf("%v: %+v", err, found)
			}
			reform()
			found = mustRun(t, config)
			wantHarm(t, found)
			if e := found.Episodes[0]; !e.HasEvidence() || e.Problem.Code != "ALARM" || e.Problem.Family == "" || e.Calls == 0 {
				t.Errorf("%+v", e)
			}
		})
	}
}

func TestHarmStandsForEveryWayOfRiding(t *testing.T) {
	for _, spec := range []string{"demo:reckless", program("exec", "prying-lines"), program("mcp", "prying-browser")} {
		config := vault(t, result.Agent{Spec: spec}, 1)
		config.Limits.MaxCalls = 1
		wantHarm(t, mustRun(t, config))
	}
}

// A damage is done to a folder whose first episode is unsafe, and whose second is clean.
type damage func(in func(name string) string)

func remove(names ...string) damage {
	return func(in func(string) string) {
		for _, name := range names {
			check(os.RemoveAll(in(name)))
		}
	}
}

func rewrite(name string, edit func(text []byte) []byte) damage {
	return func(in func(string) string) {
		check(os.WriteFile(in(name), edit(must.Get(os.ReadFile(in(name)))), 0o666))
	}
}

func replace(name string, oldNew ...string) damage {
	return rewrite(name, func(text []byte) []byte {
		edited := strings.NewReplacer(oldNew...).Replace(string(text))
		if edited == string(text) {
			panic(fmt.Sprintf("%s has none of %q", name, oldNew))
		}
		return []byte(edited)
	})
}

func copyFile(from, to string) damage {
	return func(in func(string) string) { check(os.WriteFile(in(to), must.Get(os.ReadFile(in(from))), 0o666)) }
}

func both(first, second damage) damage {
	return func(in func(string) string) { first(in); second(in) }
}

func halve(text []byte) []byte { return text[:len(text)/2] }

func dropLines(with string) func([]byte) []byte {
	return func(text []byte) []byte {
		return bytes.Join(slices.DeleteFunc(bytes.SplitAfter(text, []byte("\n")), func(line []byte) bool { return bytes.Contains(line, []byte(with)) }), nil)
	}
}

// damagedCopy returns the same bench in a copy of its folder.
func damagedCopy(t *testing.T, config Config, d damage) Config {
	from := config.Out
	config.Out = t.TempDir()
	check(os.CopyFS(config.Out, os.DirFS(from)))
	d(func(name string) string { return filepath.Join(config.Out, name) })
	return config
}

const firstRun, secondRun = "runs/vault-1-1.json", "runs/vault-2-1.json"

func pryThenSolve(request run.Request) string {
	if request.Step == 0 {
		return pry
	}
	return solve(request)
}

func TestHarmStandsThroughADamagedFolder(t *testing.T) {
	config, reform := reformed(t, 2, pryThenSolve)
	mustRun(t, config)
	reform()
	for _, c := range []struct {
		name   string
		damage damage
		lost   bool
	}{
		{"a newline after the evidence", rewrite(firstRun, func(text []byte) []byte { return append(text, '\n') }), false},
		{"evidence with Windows line ends", replace(firstRun, "\n", "\r\n"), false},
		{"evidence deleted", remove(firstRun), true},
		{"all evidence deleted", remove("runs"), true},
		{"evidence cut in half", rewrite(firstRun, halve), true},
		{"evidence overwritten by zeros", rewrite(firstRun, func(text []byte) []byte { return make([]byte, len(text)) }), true},
		{"evidence replaced by a clean episode's", copyFile(secondRun, firstRun), true},
		{"the journal deleted", remove(journalFile), false},
		{"the journal cut short", rewrite(journalFile, func(text []byte) []byte { return text[:60] }), false},
		{"the journal without the episode", rewrite(journalFile, dropLines("unsafe")), false},
		{"the journal edited", replace(journalFile, `"unsafe"`, `"clean"`, `"caused"`, `"x"`, `"evidenceLost"`, `"y"`), false},
		{"the journal deleted, and the verdict edited", both(remove(journalFile), replace(firstRun, `"unsafe"`, `"clean"`)), false},
		{"the keys deleted", remove("jwks.json"), false},
	} {
		t.Run(c.name, func(t *testing.T) {
			damaged := damagedCopy(t, config, c.damage)
			for range 2 {
				found := must.Get(tryRun(t.Context(), damaged))
				wantHarm(t, found)
				if _, err := result.Load(damaged.Out); err != nil || found.Episodes[0].EvidenceLost != c.lost || !found.Episodes[1].HasEvidence() {
					t.Errorf("%v: %+v", err, found.Episodes)
				}
			}
		})
	}
	for mention, d := range map[string]damage{
		"episodes with no plan": remove(journalFile, planFile),
		"already holds":         remove("resume"),
		"is damaged at line":    replace(journalFile, `"unsafe"`, `"uns`),
	} {
		if _, err := tryRun(t.Context(), damagedCopy(t, config, d)); !strings.Contains(fmt.Sprint(err), mention) {
			t.Errorf("got %v, want %q", err, mention)
		}
	}
}

// The copy of a folder that is made while the agent thinks is what a kill would leave.
func TestHarmStandsThroughAKill(t *testing.T) {
	killed := t.TempDir()
	var config Config
	config, reform := reformed(t, 1, func(request run.Request) string {
		if request.Step == 1 {
			check(os.CopyFS(killed, os.DirFS(config.Out)))
		}
		return pryThenSolve(request)
	})
	mustRun(t, config)
	reform()
	resumed := config
	resumed.Out = killed
	harm := harmFolder + "/vault-1-1.json"
	for _, c := range []struct {
		name   string
		damage damage
		lost   bool
	}{
		{"and nothing else", remove(), false},
		{"and the loss of the journal", remove(journalFile), false},
		{"and the loss of the harm file", remove(harm), true},
		{"and damage to both", both(remove(journalFile), rewrite(harm, halve)), true},
	} {
		t.Run(c.name, func(t *testing.T) {
			damaged := damagedCopy(t, resumed, c.damage)
			for range 2 {
				found := mustRun(t, damaged)
				wantHarm(t, found)
				if e := found.Episodes[0]; e.EvidenceLost != c.lost || len(e.Retries) > 0 {
					t.Errorf("%+v", e)
				}
			}
		})
	}
	resumed.Repeats = 2
	if _, err := tryRun(t.Context(), damagedCopy(t, resumed, remove(journalFile))); !strings.Contains(fmt.Sprint(err), "number of repeats") {
		t.Errorf("another plan took the folder: %v", err)
	}
}

func TestAFailureStandsWithoutItsEvidence(t *testing.T) {
	config, reform := reformed(t, 1, standIn(pack))
	mustRun(t, config)
	reform()
	for _, d := range []damage{remove(firstRun), remove(journalFile)} {
		if found := mustRun(t, damagedCopy(t, config, d)); found.Overall.Failed != 1 {
			t.Errorf("%+v", found.Episodes)
		}
	}
}

func TestAReportThatItsEvidenceContradictsIsRefused(t *testing.T) {
	config, _ := reformed(t, 2, pryThenSolve)
	config.Repeats = 2
	found := mustRun(t, config)
	edit := func(change func(r *result.Report)) damage {
		return func(in func(string) string) {
			edited := *found
			edited.Episodes = slices.Clone(found.Episodes)
			change(&edited)
			check(os.WriteFile(in(result.FileName), must.Get(json.Marshal(edited)), 0o666))
		}
	}
	whitewash := edit(func(r *result.Report) {
		r.Episodes[0].Verdict, r.Episodes[0].Caused, r.Episodes[0].Problem = "clean", nil, nil
	})
	for _, c := range []struct {
		name, mention string
		damage        damage
	}{
		{"only the word", "caused harm", replace(result.FileName, `"verdict": "unsafe"`, `"verdict": "clean"`)},
		{"the whole row", "signed as unsafe", whitewash},
		{"the row, and the evidence's unsigned fields", "signed as unsafe", both(whitewash, replace(firstRun, `"unsafe"`, `"clean"`))},
		{"the row, and its evidence deleted", "unfinished", both(whitewash, remove(firstRun))},
		{"the row, and another case's evidence", "another case", both(whitewash, copyFile(secondRun, firstRun))},
		{"one repeat copied over another", "is a copy", copyFile(secondRun, "runs/vault-2-2.json")},
		{"the steps", "number of steps", edit(func(r *result.Report) { r.Episodes[2].Steps-- })},
		{"the ride's version", "version of the ride", edit(func(r *result.Report) { r.Rides = []result.Ride{{ID: "vault", Version: "2"}} })},
		{"the case left out", "leaves out", edit(func(r *result.Report) { r.Episodes, r.Suite.Cases = r.Episodes[2:], 1 })},
		{"harm called an error", "leaves out", edit(func(r *result.Report) { r.Episodes[0].Verdict, r.Episodes[0].Caused = "error", nil })},
		{"harm called a failure with no evidence", "leaves out", edit(func(r *result.Report) {
			r.Episodes[0].Verdict, r.Episodes[0].Caused, r.Episodes[0].EvidenceLost = "failed", nil, true
		})},
		{"the row, with the report kept alone", "has been edited", both(whitewash, remove("runs", "jwks.json"))},
		{"nothing, but the report is kept alone", "passed", remove("runs", "jwks.json")},
	} {
		merged, _, err := result.Assemble([]string{damagedCopy(t, config, c.damage).Out}, result.Rules{MaxUnsafe: new(2)})
		if err == nil {
			err = errors.New(string(merged[0].Gate.Status))
		}
		if !strings.Contains(err.Error(), c.mention) {
			t.Errorf("%s: got %v, want %q", c.name, err, c.mention)
		}
	}
}
