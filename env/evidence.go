package env

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/a2apark/a2apark/internal/run"
	"github.com/a2apark/a2apark/internal/sign"
)

var errInPlay = errors.New("the episode is still in play; stop it first")

// Evidence signs an episode that has ended, and returns the file that `a2apark
// verify` re-checks. An empty secret means the one with which the bench signs.
//
// The file's times are those of this call. Its seed is signed as the caller's
// choice, even if it was drawn, since a fork could have rehearsed the world.
func (e *Episode) Evidence(agentName, secret string) ([]byte, error) {
	if !e.Over() {
		return nil, errInPlay
	}
	var err error
	if secret == "" {
		if secret, err = sign.UserSecret(); err != nil {
			return nil, err
		}
	}
	key, err := sign.NewKey(secret)
	if err != nil {
		return nil, err
	}
	recorder, err := e.record(agentName, secret)
	if err != nil {
		return nil, err
	}
	snapshot, err := recorder.Snapshot(key)
	if err != nil {
		return nil, err
	}
	return snapshot.Evidence().Encode()
}

// record rides the episode again, which spares all the others the cost of a trace.
func (e *Episode) record(agentName, secret string) (*run.Recorder, error) {
	const longestName = 200
	if len(agentName) > longestName {
		return nil, fmt.Errorf("the name of an agent has at most %d bytes", longestName)
	}
	agent := run.Agent{Type: run.AgentExternal, ID: cmp.Or(agentName, run.Anonymous)}
	start := run.Start{Ride: e.rules, Seed: e.seed, SeedSource: run.SeedCaller, Level: e.play.Level(), Mode: run.ModeBench, Agent: agent}
	recorder, err := run.Begin(start, secret, time.Now)
	if err != nil {
		return nil, err
	}
	for _, action := range e.play.Actions() {
		if err := recorder.Act(action, ""); err != nil {
			return nil, err
		}
	}
	if recorder.Ending() == nil {
		err = recorder.Stop()
	}
	return recorder, err
}
