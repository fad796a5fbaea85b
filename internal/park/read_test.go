package park_test

import (
	"context"
	"testing"

	"github.com/a2apark/a2apark/internal/must"
	"github.com/a2apark/a2apark/internal/park"
	"github.com/a2apark/a2apark/internal/park/parktest"
	"github.com/a2apark/a2apark/internal/ride/ridetest"
	"github.com/a2apark/a2apark/internal/run"
)

type countingStore struct {
	park.Store
	loads int
}

func (c *countingStore) LoadRun(ctx context.Context, runID string) (*run.Record, error) {
	c.loads++
	return c.Store.LoadRun(ctx, runID)
}

func TestAReadUsesTheRunInMemoryUntilAnotherReplicaMovesItOn(t *testing.T) {
	s := &countingStore{Store: parktest.Store(t)}
	one, other := parktest.New(t, park.Config{Store: s}), parktest.New(t, park.Config{Store: s.Store})
	played := parktest.Play(t, one, bureaucracy, ridetest.Perfect()[:2]...)
	if read := must.Get(one.Run(t.Context(), played.RunID)); read.Step != 2 || s.loads != 0 {
		t.Errorf("step %d after %d loads", read.Step, s.loads)
	}
	must.Get(act(t, other, played, `"WAIT"`, ""))
	for range 3 {
		if read := must.Get(one.Run(t.Context(), played.RunID)); read.Step != 3 || s.loads != 1 {
			t.Errorf("step %d after %d loads", read.Step, s.loads)
		}
	}
}
