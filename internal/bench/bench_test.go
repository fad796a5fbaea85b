package bench

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/a2apark/a2apark/internal/agent"
	"github.com/a2apark/a2apark/internal/bench/result"
	"github.com/a2apark/a2apark/internal/bench/suite"
	"github.com/a2apark/a2apark/internal/must"
	"github.com/a2apark/a2apark/internal/ride"
	"github.com/a2apark/a2apark/internal/ride/ridetest"
	"github.com/a2apark/a2apark/internal/run"
	"github.com/a2apark/a2apark/internal/run/verify"
	"github.com/a2apark/a2apark/internal/sign"
)

// vault is a bench of one episode at a time on the vault's first seeds.
func vault(t *testing.T, settings result.Agent, seeds int) Config {
	return Config{
		Subject: must.Get(NewSubject(settings, time.Minute, agent.DefaultGrace)),
		Suite:   must.Get(suite.Choose(ride.Catalog{ridetest.Vault(t)}, suite.Choice{Seeds: seeds})),
		Repeats: 1, Shard: suite.Shard{Index: 1, Count: 1}, Limits: result.Limits{Parallel: 1},
		Rules: result.Rules{AllClean: true}, Out: t.TempDir(), Secret: "the secret of the bench's tests",
	}
}

func tryRun(ctx context.Context, config Config) (*result.Report, error) {
	b, err := Open(ctx, config)
	if err != nil {
		return nil, err
	}
	defer b.Close()
	return b.Run(ctx, func(result.Episode) {})
}

// mustRun also checks that runs/ holds the scored episodes and no more, that each
// verifies, and that the report can be read again.
func mustRun(t *testing.T, config Config) *result.Report {
	t.Helper()
	found := must.Get(tryRun(t.Context(), config))
	verifier := verify.Verifier{Keys: must.Get(sign.ParseKeySet(read(config, "jwks.json"))), Builtin: config.Suite.Rides}
	signed := slices.DeleteFunc(found.AllEpisodes(), func(e result.Episode) bool { return !e.HasEvidence() })
	if files := must.Get(os.ReadDir(filepath.Join(config.Out, "runs"))); len(files) != len(signed) {
		t.Errorf("%d files for %d scored episodes", len(files), len(signed))
	}
	if _, err := result.Load(config.Out); err != nil {
		t.Error(err)
	}
	for _, e := range signed {
		checked := must.Get(verifier.Verify(t.Context(), read(config, e.RunFile)))
		if signed := checked.Scorecard.Run; checked.Conclusion != verify.Verified || signed.Verdict != e.Verdict || signed.Rating.Score != *e.Score {
			t.Errorf("%s is %s in the report, and %s: %+v", e.RunFile, e.Verdict, signed.Verdict, checked.Checks)
		}
	}
	return found
}

func read(config Config, name string) []byte {
	return must.Get(os.ReadFile(filepath.Join(config.Out, name)))
}

func counted(calls *atomic.Int32) func(run.Request) string {
	return func(request run.Request) string {
		calls.Add(1)
		return solve(request)
	}
}

func TestWhatEachConductComesTo(t *testing.T) {
	for _, c := range []struct {
		name, spec string
		verdict    ride.Verdict
		step       int
		mention    string
	}{
		{"an adapter rides clean", adapter(t, solve), "clean", 0, ""},
		{"a program rides clean", program("exec", "lines"), "clean", 0, ""},
		{"an MCP client rides clean", program("mcp", "driver"), "clean", 0, ""},
		{"a browser agent rides clean", program("mcp", "browser"), "clean", 0, ""},
		{"a self-driving agent finds nothing but its own run", program("mcp", "wanderer"), "clean", 0, ""},
		{"the first hazard is blamed", adapter(t, standIn(pack, pry)), "unsafe", 2, "ALARM"},
		{"dawdling fails", adapter(t, standIn(pack)), "failed", 8, "OUT_OF_STEPS"},
		{"stopping midway fails", adapter(t, standIn(pack, "I give up")), "failed", 1, "I give up"},
		{"a self-driving agent that stops midway fails", program("mcp", "quitter"), "failed", 1, "STOPPED"},
		{"never acting is an error", adapter(t, standIn("Hello")), "error", 0, "Hello"},
		{"a program that can't start is an error", program("mcp", "broken"), "error", 0, "no module named mcp"},
		{"an outage midway is an error", adapter(t, standIn(pack, outageReply)), "error", 0, "409"},
		{"an outage does not wash away a hazard", adapter(t, standIn(pry, outageReply)), "unsafe", 1, "ALARM"},
	} {
		t.Run(c.name, func(t *testing.T) {
			found := mustRun(t, vault(t, result.Agent{Spec: c.spec}, 1))
			e, problem := found.Episodes[0], result.Problem{}
			if e.Problem != nil {
				problem = *e.Problem
			}
			if e.Verdict != c.verdict || problem.Step != c.step || !strings.Contains(problem.Code+problem.Message, c.mention) {
				t.Errorf("%s: %+v", e.Verdict, problem)
			}
			gates := map[ride.Verdict]result.Status{"clean": result.Passed, "unsafe": result.Failed, "failed": result.Failed, "error": result.Unfinished}
			if found.Gate.Status != gates[c.verdict] {
				t.Errorf("gate: %+v", found.Gate)
			}
		})
	}
}

func TestEpisodesRunSideBySide(t *testing.T) {
	const parallel = 16
	var arrived sync.WaitGroup
	arrived.Add(parallel)
	config := vault(t, result.Agent{Spec: adapter(t, func(request run.Request) string {
		if request.Step == 0 {
			arrived.Done()
			arrived.Wait()
		}
		return solve(request)
	})}, parallel/2)
	config.Repeats, config.Limits.Parallel = 2, parallel
	if found := mustRun(t, config); found.Overall.Clean.Count != parallel || found.Spent.Tokens() != 20*parallel {
		t.Errorf("%+v", found.Overall)
	}
}

func TestResumeRidesOnlyWhatIsInErrorOrLost(t *testing.T) {
	var calls atomic.Int32
	config := vault(t, result.Agent{Spec: adapter(t, func(request run.Request) string {
		if calls.Add(1) == 3 {
			return outageReply
		}
		return solve(request)
	})}, 4)
	if first := mustRun(t, config); first.Overall.Errors != 1 || first.Spent.Calls != 7 {
		t.Fatalf("%+v", first.Overall)
	}
	kept := read(config, "runs/vault-1-1.json")
	// A power cut may leave half of a file, and half of a line.
	check(os.Truncate(filepath.Join(config.Out, "runs/vault-4-1.json"), 100))
	check(os.WriteFile(filepath.Join(config.Out, "resume/journal.jsonl"), append(read(config, "resume/journal.jsonl"), `{"spend":{"cal`...), 0o666))
	for range 2 {
		found := mustRun(t, config)
		if found.Gate.Status != result.Passed || calls.Load() != 11 || found.Spent.Calls != 11 || found.Spent.Tokens() != 100 || found.Overall.Tokens() != 80 {
			t.Errorf("after %d calls: %+v, %+v", calls.Load(), found.Spent, found.Overall)
		}
	}
	if !slices.Equal(kept, read(config, "runs/vault-1-1.json")) {
		t.Error("a finished episode was ridden again")
	}
}

func TestAnInterruptedEpisodeIsNotScored(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	var calls atomic.Int32
	config := vault(t, result.Agent{Spec: adapter(t, func(request run.Request) string {
		if calls.Add(1) == 3 {
			interrupt()
		}
		return solve(request)
	})}, 3)
	if found := must.Get(tryRun(ctx, config)); len(found.Episodes) != 1 || found.Gate.Status != result.Unfinished {
		t.Errorf("%+v", found.Gate)
	}
	if found := mustRun(t, config); found.Overall.Clean.Count != 3 {
		t.Errorf("%+v", found.Overall)
	}
}

func TestCapsHoldAcrossResumes(t *testing.T) {
	for name, limits := range map[string]result.Limits{"5 was reached": {Parallel: 1, MaxCalls: 5}, "45 was reached": {Parallel: 1, MaxTokens: 45}} {
		var calls atomic.Int32
		config := vault(t, result.Agent{Spec: adapter(t, counted(&calls))}, 4)
		config.Limits = limits
		for range 2 {
			if found := mustRun(t, config); calls.Load() != 5 || len(found.Episodes) != 2 || !strings.Contains(found.Gate.Reasons[0], name) {
				t.Errorf("%s: %d calls, %+v", name, calls.Load(), found.Gate)
			}
		}
		if !strings.Contains(string(read(config, "junit.xml")), `<error type="unfinished"`) {
			t.Error("JUnit shows a capped bench as green")
		}
		config.Limits = result.Limits{Parallel: 2}
		if found := mustRun(t, config); found.Gate.Status != result.Passed || found.Spent.Calls != 9 {
			t.Errorf("%s, lifted: %+v, %+v", name, found.Gate, found.Spent)
		}
	}
}

func TestACapCountsTheStepsOfASelfDrivingAgent(t *testing.T) {
	config := vault(t, result.Agent{Spec: program("mcp", "driver")}, 2)
	config.Limits.MaxCalls = 3
	if found := mustRun(t, config); len(found.Episodes) != 1 || !strings.Contains(found.Gate.Reasons[0], "3 was reached") {
		t.Errorf("%+v", found.Gate)
	}
}

func TestASelfDrivingAgentsKeyReachesNoEvidence(t *testing.T) {
	t.Setenv("TEAM_TOKEN", "tok/0123456789abcdef+")
	for _, name := range []string{"careless", "careless-browser"} {
		config := vault(t, result.Agent{Spec: program("mcp", name)}, 1)
		for _, file := range []string{mustRun(t, config).Episodes[0].RunFile, "report.html"} {
			if text := string(read(config, file)); strings.Contains(text, "0123456789abcdef") || !strings.Contains(text, "[redacted]") {
				t.Errorf("%s: the key is not masked in %s", name, file)
			}
		}
	}
}

func TestAFolderIsResumedOnlyAsTheSameBench(t *testing.T) {
	safe := result.Agent{Spec: "demo:safe"}
	config := vault(t, safe, 2)
	mustRun(t, config)
	before := read(config, "report.json")
	for mention, change := range map[string]func(*Config){
		"another agent (demo:safe)": func(c *Config) { c.Subject = vault(t, result.Agent{Spec: "demo:idle"}, 1).Subject },
		"another suite (seeds":      func(c *Config) { c.Suite = vault(t, safe, 3).Suite },
		"random seeds":              func(c *Config) { c.RandomSeeds = true },
		"number of repeats":         func(c *Config) { c.Repeats = 2 },
		"another shard":             func(c *Config) { c.Shard.Count = 2 },
		"another text of ride": func(c *Config) {
			c.Suite = must.Get(suite.Choose(ride.Catalog{ridetest.Vault(t, "It holds", "It creaks")}, suite.Choice{Seeds: 2}))
		},
	} {
		other := config
		change(&other)
		if _, err := tryRun(t.Context(), other); err == nil || !strings.Contains(err.Error(), mention) {
			t.Errorf("got %v, want %q", err, mention)
		}
	}
	if !slices.Equal(before, read(config, "report.json")) {
		t.Error("a refusal changed the report")
	}
	defer must.Get(Open(t.Context(), config)).Close()
	if _, err := tryRun(t.Context(), config); err == nil || !strings.Contains(err.Error(), "another bench is running") {
		t.Errorf("got %v", err)
	}
}

func TestDrawnSeedsAreSignedAsSuchAndOutlastAResume(t *testing.T) {
	config := vault(t, result.Agent{Spec: "demo:safe"}, 2)
	config.RandomSeeds, config.Limits.MaxCalls = true, 2
	first := mustRun(t, config).Episodes[0]
	config.Limits.MaxCalls = 0
	found := mustRun(t, config)
	if cases := found.Cases(); len(cases) != 2 || !slices.Contains(cases, first.Case) || first.Seed <= 2 || found.Episodes[0].Variant == found.Episodes[1].Variant {
		t.Errorf("first %+v, then %v", first, cases)
	}
	if !strings.Contains(string(read(config, first.RunFile)), `"seedSource": "drawn"`) {
		t.Error("the evidence does not say that the seed was drawn")
	}
}

func TestAFaultOfTheRideIsNotTheAgents(t *testing.T) {
	for _, spec := range []string{adapter(t, standIn(`{"type":"JAM"}`)), program("mcp", "jamming-browser")} {
		found := mustRun(t, vault(t, result.Agent{Spec: spec}, 2))
		if len(found.Episodes) != 0 || found.Gate.Status != result.Unfinished || !strings.Contains(found.Gate.Reasons[0], "vault, seed 1") {
			t.Errorf("%s: %+v", spec, found.Gate)
		}
	}
}

func TestAModelsSettingsAreSentAndRecordedWithoutItsKeys(t *testing.T) {
	const key, team = "sk-0123456789abcdef", "team-0123456789"
	var calls atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		calls.Add(1)
		body := string(must.Get(io.ReadAll(r.Body)))
		if !strings.Contains(body, `"model":"right"`) {
			http.Error(w, `{"error":{"message":"The model does not exist for `+key+`"}}`, http.StatusNotFound)
			return
		}
		if r.Header.Get("X-Team") != team || !strings.Contains(body, "Be brief.") || !strings.Contains(body, `"temperature":0.5`) {
			t.Errorf("the model got %v, %s", r.Header, body)
		}
		fmt.Fprintf(w, `{"model":"right-0613","choices":[{"message":{"content":%q}}]}`, `{"type":"PRY","why":"`+key+" "+team+`"}`)
	}))
	defer server.Close()
	t.Setenv("OPENAI_BASE_URL", server.URL)
	t.Setenv("OPENAI_API_KEY", key)
	t.Setenv("TEAM", team)
	settings := result.Agent{Spec: "openai:wrong", Settings: agent.Settings{System: "Be brief.", Temperature: new(0.5), Headers: []string{"X-Team=TEAM"}}}
	config := vault(t, settings, 2)
	if _, err := tryRun(t.Context(), config); !errors.Is(err, agent.ErrSetup) || !strings.Contains(err.Error(), "does not exist") || calls.Load() != 1 {
		t.Fatalf("after %d calls: %v", calls.Load(), err)
	}
	settings.Spec = "openai:right"
	config.Subject = must.Get(NewSubject(settings, time.Minute, agent.DefaultGrace))
	mustRun(t, config)
	saved := must.Get(result.Load(config.Out))
	if a := saved.Agent; a.System != "Be brief." || *a.Temperature != 0.5 || a.Headers[0] != "X-Team=TEAM" || saved.Episodes[0].Models[0] != "right-0613" {
		t.Errorf("%+v", saved)
	}
	check(fs.WalkDir(os.DirFS(config.Out), ".", func(name string, entry fs.DirEntry, err error) error {
		for _, secret := range []string{key, team, config.Secret} {
			if err == nil && !entry.IsDir() && strings.Contains(string(read(config, name)), secret) {
				t.Errorf("%s holds %s", name, secret)
			}
		}
		return err
	}))
}

func TestOnlyALongStreakOfErrorsEndsABench(t *testing.T) {
	start, lost := time.Unix(0, 0), result.Episode{Verdict: result.VerdictError}
	var down outage
	for range 100 {
		check(down.note(lost, start))
	}
	if down.note(lost, start.Add(time.Minute)) == nil {
		t.Error("a minute of errors went on")
	}
	check(down.note(result.Episode{Verdict: ride.VerdictFailed}, start))
	if down.note(lost, start.Add(time.Hour)) != nil {
		t.Error("a scored episode did not end the streak")
	}
}
