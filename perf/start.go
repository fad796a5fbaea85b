package main

import (
	"context"
	"fmt"
	"time"
)

// start times a park from its launch to its first healthy answer, and weighs it when idle.
func (r *rig) start(ctx context.Context) error {
	rows := []string{"data folder\tready after\tidle memory"}
	for _, state := range []string{"new", "existing"} {
		var waits, weights []float64
		for round := range r.rounds {
			wait, weight, err := r.startOnce(ctx, fmt.Sprint(round))
			if err != nil {
				return err
			}
			waits, weights = append(waits, 1000*wait.Seconds()), append(weights, weight)
		}
		rows = append(rows, fmt.Sprintf("%s\t%.0f ms\t%.0f MB", state, median(waits), median(weights)))
	}
	return printTable(rows)
}

func (r *rig) startOnce(ctx context.Context, name string) (wait time.Duration, megabytes float64, err error) {
	began := time.Now()
	park, err := r.park(ctx, name)
	if err != nil {
		return 0, 0, err
	}
	defer park.stop()
	if _, err := call(ctx, park.url+"/api/health", ""); err != nil {
		return 0, 0, err
	}
	wait = time.Since(began)
	time.Sleep(r.span)
	megabytes, err = park.megabytes("VmRSS")
	return wait, megabytes, err
}
