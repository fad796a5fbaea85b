//go:build unix

package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/a2apark/a2apark/internal/park/store"
	"github.com/a2apark/a2apark/internal/park/store/pgtest"
)

// killsToSurvive is few unless A2APARK_SOAK is set, as .ci/steps/crashes does.
func killsToSurvive(soak int) int {
	if os.Getenv("A2APARK_SOAK") != "" {
		return soak
	}
	return 3
}

func TestCrashesLoseNothingOnSQLite(t *testing.T) {
	dir := t.TempDir()
	f := launchFleet(t, 1, nil, "--data", dir)
	for range killsToSurvive(50) {
		f.kill()
	}
	f.land()
	f.audit(store.OpenSQLite(t.Context(), filepath.Join(dir, store.SQLiteFile), store.Scratch))
}

func TestCrashesLoseNothingOnThreeReplicas(t *testing.T) {
	cluster := pgtest.NewCluster(t)
	f := launchFleet(t, 3, []string{"COMPLETION_ENVIRONMENT=production"}, "--database", cluster.URL)
	for i := range killsToSurvive(15) {
		if f.kill(); i%5 != 1 {
			continue
		}
		cluster.Crash()
		f.awaitMore(&f.refused, fleetClients)
		// This replica starts while the database is down.
		f.restart()
		cluster.Start()
	}
	f.land()
	f.audit(store.OpenPostgres(t.Context(), cluster.URL))
}
