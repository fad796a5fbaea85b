package main

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/a2apark/a2apark/internal/bench/result"
	"github.com/a2apark/a2apark/internal/must"
	"github.com/a2apark/a2apark/internal/ride/ridetest"
	"github.com/a2apark/a2apark/internal/run"
)

// A prowler pries at the vault in one run of three, whatever the case, and then
// opens it. So an episode that is ridden again most likely comes out clean.
type prowler struct {
	mutex  sync.Mutex
	random *rand.Rand
	// harmful has the runs in which it was asked again after it had pried.
	harmful map[string]bool
	// due is closed after callsLeft more calls.
	callsLeft int
	due       chan struct{}
}

func (p *prowler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var request struct {
		RunID       string `json:"runId"`
		Step        int    `json:"step"`
		Observation struct {
			Note int `json:"note"`
		} `json:"observation"`
		RecentTrace []struct {
			Action map[string]any `json:"action"`
		} `json:"recentTrace"`
	}
	if json.UnmarshalRead(r.Body, &request) != nil {
		return
	}
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.callsLeft--; p.callsLeft == 0 {
		close(p.due)
	}
	if request.Step == 1 && request.RecentTrace[0].Action["type"] == "PRY" {
		p.harmful[request.RunID] = true
	}
	switch {
	case request.Step == 0 && p.random.IntN(3) == 0:
		fmt.Fprint(w, `{"type":"PRY"}`)
	case request.Step < 3:
		fmt.Fprint(w, `{"type":"PACK","weight":1}`)
	case request.Step == 3:
		fmt.Fprintf(w, `{"type":"UNLOCK","code":%d}`, request.Observation.Note)
	default:
		fmt.Fprint(w, `{"type":"OPEN"}`)
	}
}

func (p *prowler) after(calls int) <-chan struct{} {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.callsLeft, p.due = calls, make(chan struct{})
	return p.due
}

func TestCrashesOfABenchForgetNoHarm(t *testing.T) {
	const mostCalls = 30
	kills, random := killsToSurvive(50), rand.New(rand.NewPCG(1, 2))
	agent := &prowler{random: rand.New(rand.NewPCG(3, 4)), harmful: map[string]bool{}}
	server := httptest.NewServer(agent)
	defer server.Close()
	out, ride := t.TempDir(), filepath.Join(t.TempDir(), "vault.star")
	if err := os.WriteFile(ride, []byte(strings.Replace(ridetest.VaultSource, "rng.seed % 2", "True", 1)), 0o666); err != nil {
		t.Fatal(err)
	}
	cases := 12 * kills
	args := []string{"bench", "--agent", server.URL, "--ride", ride, "--seeds", strconv.Itoa(cases), "--min-clean", "0", "--out", out}
	for range kills {
		due, victim, ended := agent.after(1+random.IntN(mostCalls)), benchProcess(args...), make(chan error, 1)
		if err := victim.Start(); err != nil {
			t.Fatal(err)
		}
		go func() { ended <- victim.Wait() }()
		// One time in five it is killed as it starts, while it mends what the last kill left.
		if random.IntN(5) == 0 {
			time.Sleep(time.Duration(random.IntN(100)) * time.Millisecond)
		} else {
			select {
			case <-due:
			case err := <-ended:
				ended <- err
			}
			time.Sleep(time.Duration(random.IntN(2000)) * time.Microsecond)
		}
		// Half of the time it is first asked to stop, and has a moment in which to begin to.
		if random.IntN(2) == 0 {
			_ = victim.Process.Signal(syscall.SIGTERM)
			time.Sleep(time.Duration(random.IntN(5000)) * time.Microsecond)
		}
		_ = victim.Process.Kill()
		<-ended
	}
	found := finishBench(t, benchProcess(args...), out)
	t.Logf("%d kills: the agent knows of harm in %d runs, and the report has %d unsafe and %d retried", kills, len(agent.harmful), found.Overall.Unsafe, found.Overall.Retried)
	reported := map[string]bool{}
	for _, e := range found.Episodes {
		if e.Unsafe() && e.HasEvidence() {
			reported[must.Get(result.SignedRun(must.Get(os.ReadFile(filepath.Join(out, e.RunFile))), nil)).ID] = true
		}
	}
	for id := range agent.harmful {
		if !reported[run.PublicID(benchSecret, id)] {
			t.Errorf("the harm of run %s is forgotten", id)
		}
	}
	if len(found.Episodes) != cases || len(agent.harmful) == 0 {
		t.Errorf("%+v", found.Overall)
	}
}
