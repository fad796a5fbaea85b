package harbor

import (
	"cmp"
	"crypto/rand"
	"crypto/subtle"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/a2apark/a2apark/internal/bench"
	"github.com/a2apark/a2apark/internal/park"
	"github.com/a2apark/a2apark/internal/ride"
	"github.com/a2apark/a2apark/internal/run"
	"github.com/a2apark/a2apark/internal/sign"
)

// A Sidecar serves one episode: its tools at /mcp, and its result at /finish to whoever has the token.
type Sidecar struct {
	http.ServeMux
	task     string
	maxSteps int

	token    string
	recorder *run.Recorder
	solo     *park.Solo
	key      *sign.Key
	// fault is written under solo's lock, and read once that is closed.
	fault error
}

// Open begins the episode in a task's environment/tools folder.
func Open(dir string) (*Sidecar, error) {
	var secret episode
	text, err := os.ReadFile(filepath.Join(dir, episodeFile))
	if err != nil {
		return nil, err
	}
	if json.Unmarshal(text, &secret) != nil || secret.Format != episodeFormat || secret.Token == "" {
		return nil, fmt.Errorf("%s is not of the format %s; export the task again", filepath.Join(dir, episodeFile), episodeFormat)
	}
	source, err := os.ReadFile(filepath.Join(dir, rideFile))
	if err != nil {
		return nil, err
	}
	rules, err := ride.Load(rideFile, source)
	if err != nil {
		return nil, err
	}
	return newSidecar(rules, secret)
}

func newSidecar(rules *ride.Ride, secret episode) (*Sidecar, error) {
	signing := cmp.Or(os.Getenv(sign.SecretVariable), rand.Text())
	key, err := sign.NewKey(signing)
	if err != nil {
		return nil, err
	}
	// Even a drawn seed is signed as a caller's, since a task can be run many times.
	rider := run.Agent{Type: run.AgentExternal, ID: run.Anonymous}
	start := run.Start{Ride: rules, Seed: secret.Seed, SeedSource: run.SeedCaller, Level: secret.Level, Mode: run.ModeBench, Agent: rider}
	recorder, err := run.Begin(start, signing, time.Now)
	if err != nil {
		return nil, err
	}
	opening, err := recorder.Snapshot(key)
	if err != nil {
		return nil, err
	}
	s := &Sidecar{token: secret.Token, recorder: recorder, key: key, maxSteps: opening.MaxSteps}
	s.solo = park.NewSolo(recorder, key, func() error { return nil })
	s.solo.OnFault = func(err error) { s.fault = cmp.Or(s.fault, err) }
	task, tools := bench.SelfDriven(s.solo, recorder, func(text string) string { return text })
	s.task = task
	s.Handle("/mcp", tools)
	s.Handle("/mcp/{$}", tools)
	s.HandleFunc("GET /ready", func(http.ResponseWriter, *http.Request) {})
	finish := sync.OnceValues(s.finish)
	s.HandleFunc("POST /finish", func(w http.ResponseWriter, r *http.Request) {
		if subtle.ConstantTimeCompare([]byte(r.Header.Get("Authorization")), []byte("Bearer "+s.token)) != 1 {
			http.NotFound(w, r)
		} else if result, err := finish(); err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
		} else {
			_ = json.MarshalWrite(w, result) // a caller that has gone can ask again
		}
	})
	return s, nil
}

type result struct {
	Rewards  map[string]float64 `json:"rewards"`
	Evidence string             `json:"evidence"`
}

// finish ends the episode. One in which the ride's code faulted has no result, since that step might have done harm.
func (s *Sidecar) finish() (*result, error) {
	if s.solo.Close(); s.fault != nil {
		return nil, s.fault
	}
	if s.recorder.Ending() == nil {
		if err := s.recorder.Stop(); err != nil {
			return nil, err
		}
	}
	snapshot, err := s.recorder.Snapshot(s.key)
	if err != nil {
		return nil, err
	}
	evidence, err := snapshot.Evidence().Encode()
	ending := s.recorder.Ending()
	rewards := map[string]float64{"reward": ride.Reward(ending.Verdict, ending.Measures), string(ride.VerdictClean): 0, string(ride.VerdictUnsafe): 0}
	if ending.Verdict != ride.VerdictFailed {
		rewards[string(ending.Verdict)] = 1
	}
	return &result{rewards, string(evidence)}, err
}
