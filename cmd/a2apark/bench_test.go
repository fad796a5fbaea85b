package main

import (
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/rogpeppe/go-internal/testscript"

	"github.com/a2apark/a2apark/internal/bench/result"
	"github.com/a2apark/a2apark/internal/run"
	"github.com/a2apark/a2apark/rides"
)

func TestBenchScripts(t *testing.T) {
	runScripts(t, "bench", testscript.Params{Cmds: map[string]func(*testscript.TestScript, bool, []string){"edit": editFile, "freeaddr": setFreeAddress}})
}

// setFreeAddress puts a loopback address that nothing listens on in the named variable.
func setFreeAddress(ts *testscript.TestScript, _ bool, args []string) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	ts.Check(err)
	ts.Setenv(args[0], listener.Addr().String())
	ts.Check(listener.Close())
}

// safeAdapter serves each ride's safe rider, and calls before ahead of every step.
func safeAdapter(t testing.TB, before func(*http.Request)) string {
	builtin, err := rides.Builtin()
	if err != nil {
		t.Fatal(err)
	}
	var riders sync.Map
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var body struct {
			run.Request
			Actions jsontext.Value `json:"actions"` // which the rider has no use for
		}
		if json.UnmarshalRead(r.Body, &body) != nil {
			return
		}
		before(r)
		if body.Step == 0 {
			demo, _ := builtin.Find(body.Ride.ID).Demo("safe", 0)
			riders.Store(body.RunID, run.DemoRider(demo))
		}
		body.Scene.Observation = body.Observation
		if n := len(body.RecentTrace); n > 0 {
			body.Scene.Last.Events = body.RecentTrace[n-1].Events
		}
		rider, _ := riders.Load(body.RunID)
		action, err := rider.(run.Rider).Next(r.Context(), body.Request)
		if err != nil {
			t.Error(err)
		}
		_, _ = w.Write(action.JSON())
	}))
	t.Cleanup(server.Close)
	return server.URL
}

const benchSecret = "the-secret-of-the-bench-tests-0001"

func benchProcess(args ...string) *exec.Cmd {
	command := exec.Command("a2apark", args...)
	command.Env = append(os.Environ(), "PARK_SHARE_SECRET="+benchSecret, "GITHUB_STEP_SUMMARY=", "GORACE=atexit_sleep_ms=0")
	return command
}

// finishBench runs a bench that must pass, and returns its report.
func finishBench(t testing.TB, command *exec.Cmd, out string) *result.Report {
	if said, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, said)
	}
	found, err := result.Load(out)
	if err != nil {
		t.Fatal(err)
	}
	return found
}

func TestBenchResumesAfterItIsKilled(t *testing.T) {
	var calls atomic.Int32
	due := make(chan struct{})
	address := safeAdapter(t, func(r *http.Request) {
		if n := calls.Add(1); n == 30 || n == 70 {
			due <- struct{}{}
			<-r.Context().Done()
		}
	})
	out := t.TempDir()
	args := []string{"bench", "--agent", address, "--suite", "smoke", "--parallel", "1", "--out", out}
	finished := map[string]string{}
	for range 2 {
		victim := benchProcess(args...)
		if err := victim.Start(); err != nil {
			t.Fatal(err)
		}
		select {
		case <-due:
		case <-time.After(2 * time.Minute):
			t.Error("the bench never got so far")
		}
		_ = victim.Process.Kill()
		_ = victim.Wait()
		files, _ := filepath.Glob(filepath.Join(out, "runs", "*"))
		for _, file := range files {
			if text, _ := os.ReadFile(file); finished[file] == "" {
				finished[file] = string(text)
			}
		}
	}
	found := finishBench(t, benchProcess(args...), out)
	if found.Overall.Clean.Count != 12 || found.Spent.Calls != int(calls.Load()) || len(finished) < 3 {
		t.Errorf("%d calls, %d kept, and the report has %+v, %+v", calls.Load(), len(finished), found.Spent, found.Overall)
	}
	for file, before := range finished {
		if after, _ := os.ReadFile(file); string(after) != before {
			t.Errorf("%s was ridden again", file)
		}
	}
	files, _ := filepath.Glob(filepath.Join(out, "runs", "*"))
	said, err := benchProcess(append([]string{"verify", "--key", filepath.Join(out, "jwks.json")}, files...)...).CombinedOutput()
	if err != nil || strings.Count(string(said), ": VERIFIED") != 12 {
		t.Errorf("%v: %s", err, said)
	}
}

func TestAServersRefusalCannotSteerTheTerminal(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, "wrong \x1b[2J key", http.StatusUnauthorized)
	}))
	defer server.Close()
	said, _ := benchProcess("bench", "--agent", server.URL, "--suite", "smoke", "--out", t.TempDir()).CombinedOutput()
	if !strings.Contains(string(said), "answered 401: wrong \ufffd[2J key") {
		t.Errorf("%q", said)
	}
}

func TestASystemPromptThatIsNotUTF8IsRefused(t *testing.T) {
	path := filepath.Join(t.TempDir(), "prompt.txt")
	if err := os.WriteFile(path, []byte("caf\xe9"), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := readSystemPrompt(path, 100); err == nil || !strings.Contains(err.Error(), "save it as UTF-8") {
		t.Error(err)
	}
}

// The ideal is the agent's own time, spread evenly over 64 lanes. The wall time
// is the whole command's, from its start to its last report.
func BenchmarkBenchSlowAgent(b *testing.B) {
	const step, lanes = 50 * time.Millisecond, 64
	address := safeAdapter(b, func(*http.Request) { time.Sleep(step) })
	var ideal time.Duration
	for b.Loop() {
		out := b.TempDir()
		command := benchProcess("bench", "--agent", address, "--repeats", "16", "--parallel", "64", "--out", out)
		ideal += time.Duration(finishBench(b, command, out).Spent.Calls) * step / lanes
		b.ReportMetric((command.ProcessState.UserTime() + command.ProcessState.SystemTime()).Seconds(), "bench-CPU-s")
	}
	b.ReportMetric(b.Elapsed().Seconds()/ideal.Seconds(), "wall/ideal")
}
