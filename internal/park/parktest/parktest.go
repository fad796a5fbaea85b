// Package parktest makes real parks for tests. Only tests import it.
package parktest

import (
	"context"
	"path/filepath"
	"sync"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/a2apark/a2apark/internal/park"
	"github.com/a2apark/a2apark/internal/park/store"
	"github.com/a2apark/a2apark/internal/ride"
	"github.com/a2apark/a2apark/rides"
)

// Secret is that of every park made here, and of the classic fixtures.
const Secret = "test-secret-for-compatibility-0001"

var builtin = sync.OnceValues(rides.Builtin)

// Store opens an empty SQLite store that lasts as long as the test.
func Store(t testing.TB) *store.Store {
	t.Helper()
	s, err := store.OpenSQLite(context.Background(), filepath.Join(t.TempDir(), store.SQLiteFile), store.Scratch)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = s.Close() })
	return s
}

// New makes a park. Where config is silent it has the built-in rides, an empty
// store and Secret.
func New(t testing.TB, config park.Config) *park.Park {
	t.Helper()
	var err error
	if config.Rides == nil {
		if config.Rides, err = builtin(); err != nil {
			t.Fatal(err)
		}
	}
	if config.Store == nil {
		config.Store = Store(t)
	}
	if config.Secret == "" {
		config.Secret = Secret
	}
	p, err := park.New(config)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// Play starts a run, takes the actions and returns the last reply.
func Play(t testing.TB, p *park.Park, start park.Start, actions ...jsontext.Value) *park.Run {
	t.Helper()
	run, err := p.Start(t.Context(), start)
	for i := 0; err == nil && i < len(actions); i++ {
		run, err = p.Act(t.Context(), park.Act{RunID: run.RunID, Action: Action(t, string(actions[i]))})
	}
	if err != nil {
		t.Fatal(err)
	}
	return run
}

// Action reads an action that the test knows to be well formed.
func Action(t testing.TB, text string) ride.Action {
	t.Helper()
	action, err := ride.ParseAction([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return action
}
