package main

import (
	"fmt"
	"time"

	"github.com/a2apark/a2apark/internal/ride"
	"github.com/a2apark/a2apark/rides"
)

// engine times the replay of each ride's safe runs: the rules, the state's JSON
// and the score, with no store, signature or protocol.
func engine(span time.Duration) error {
	catalog, err := rides.Builtin()
	if err != nil {
		return err
	}
	rows := []string{"ride\tsteps a run\ta step\ta run"}
	for _, r := range catalog {
		runs, err := safeRuns(r)
		if err != nil {
			return err
		}
		var replayed, steps float64
		began := time.Now()
		for ; time.Since(began) < span; replayed += float64(len(runs)) {
			for seed, actions := range runs {
				if _, err := r.Replay(int64(seed), actions); err != nil {
					return err
				}
				steps += float64(len(actions))
			}
		}
		taken := 1e6 * time.Since(began).Seconds()
		rows = append(rows, fmt.Sprintf("%s\t%.1f\t%.0f µs\t%.0f µs", r.ID, steps/replayed, taken/steps, taken/replayed))
	}
	return printTable(rows)
}

// safeRuns returns the safe rider's actions, by seed.
func safeRuns(r *ride.Ride) ([][]ride.Action, error) {
	runs := make([][]ride.Action, 20)
	for seed := range runs {
		play, _, err := r.Demonstrate(ride.RiderSafe, int64(seed))
		if err != nil {
			return nil, err
		}
		runs[seed] = play.Actions()
	}
	return runs, nil
}
