package transfer

import (
	"context"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

// workers read or write files at once, so that they share the disk's syncs.
const workers = 8

// A Progress is told of each thing that has been moved. It may be nil.
type Progress func()

func (p Progress) tick() {
	if p != nil {
		p()
	}
}

// inParallel does work on each value that walk visits, and counts those for which it succeeded.
func inParallel[V any](ctx context.Context, progress Progress, walk func(context.Context, func(V) error) error, work func(context.Context, V) (bool, error)) (int, error) {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(workers)
	var count atomic.Int64
	walkErr := walk(ctx, func(value V) error {
		group.Go(func() error {
			done, err := work(ctx, value)
			progress.tick()
			if done && err == nil {
				count.Add(1)
			}
			return err
		})
		return ctx.Err()
	})
	if err := group.Wait(); err != nil {
		return 0, err
	}
	return int(count.Load()), walkErr
}
