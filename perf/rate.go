package main

import (
	"context"
	"fmt"
	"os"
	"slices"
	"sync/atomic"
	"text/tabwriter"
	"time"

	"golang.org/x/sync/errgroup"
)

// work is one request, or a few. Any number of clients may call it at once.
type work func(context.Context) error

// while has every client do work for as long as more says, and counts it.
func (r *rig) while(ctx context.Context, more func(begun int64) bool, do work) (int64, error) {
	var begun, done atomic.Int64
	clients, ctx := errgroup.WithContext(ctx)
	for range r.clients {
		clients.Go(func() error {
			for more(begun.Add(1)) {
				if err := do(ctx); err != nil {
					return err
				}
				done.Add(1)
			}
			return nil
		})
	}
	err := clients.Wait()
	return done.Load(), err
}

func (r *rig) times(ctx context.Context, n int, do work) error {
	_, err := r.while(ctx, func(begun int64) bool { return begun <= int64(n) }, do)
	return err
}

// A comparison is how often a second two kinds of work were done, round by round.
type comparison struct {
	first, second, ratio []float64
	seconds              int64 // how often the second was done in all
}

func (r *rig) compare(ctx context.Context, first, second work) (c comparison, err error) {
	for range r.rounds {
		var rates [2]float64
		var done int64
		for side, do := range []work{first, second} {
			began := time.Now()
			done, err = r.while(ctx, func(int64) bool { return time.Since(began) < r.span }, do)
			if err != nil {
				return c, err
			}
			rates[side] = float64(done) / time.Since(began).Seconds()
		}
		c.first, c.second, c.ratio = append(c.first, rates[0]), append(c.second, rates[1]), append(c.ratio, rates[0]/rates[1])
		c.seconds += done
	}
	return c, nil
}

// String gives the median ratio, and the range of the rounds.
func (c comparison) String() string {
	return fmt.Sprintf("%.2f× (%.2f to %.2f)", median(c.ratio), slices.Min(c.ratio), slices.Max(c.ratio))
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

func printTable(rows []string) error {
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 3, ' ', 0)
	for _, row := range rows {
		_, _ = fmt.Fprintln(table, row) // Flush has the error
	}
	return table.Flush()
}
