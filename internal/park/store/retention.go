package store

import (
	"context"
	"database/sql"
	"math"
	"time"

	"github.com/a2apark/a2apark/internal/run"
)

// Abandoned is how long an unfinished run can go without a step and still be in play.
const Abandoned = 24 * time.Hour

const (
	// runOverhead is what the tally counts for a run beside its entries.
	runOverhead = 400
	// pruneBatch keeps the steps that wait behind a batch from waiting long.
	pruneBatch = 32
)

// Retention says which runs are kept. A zero field sets no limit.
type Retention struct {
	Age   time.Duration
	Bytes int64
}

// Pruned is what Prune did, and the size of the runs that it left.
type Pruned struct {
	Expired, Evicted int
	Bytes            int64
	// Crowded says that the runs in play alone are over the budget.
	Crowded bool
}

// RunBytes returns the size of all runs and their traces.
func (s *Store) RunBytes(ctx context.Context) (size int64, err error) {
	if err = s.engine.count(ctx); err == nil {
		err = s.one(ctx, `SELECT CAST(coalesce(sum(bytes), 0) AS BIGINT) FROM tally`, nil, &size)
	}
	return size, err
}

// Prune deletes the runs that are too old, and then the oldest until the rest
// fit. It leaves every run that is in play, and touches nothing but runs.
func (s *Store) Prune(ctx context.Context, keep Retention, now time.Time) (pruned Pruned, err error) {
	if keep.Age > 0 {
		if pruned.Expired, _, err = s.deleteOldest(ctx, now.Add(-keep.Age), now, math.MaxInt64); err != nil {
			return pruned, err
		}
	}
	if pruned.Bytes, err = s.RunBytes(ctx); err != nil || keep.Bytes == 0 || pruned.Bytes <= keep.Bytes {
		return pruned, err
	}
	if pruned.Evicted, pruned.Crowded, err = s.deleteOldest(ctx, now, now, pruned.Bytes-keep.Bytes); err != nil {
		return pruned, err
	}
	// Another replica may have made the room meanwhile.
	pruned.Bytes, err = s.RunBytes(ctx)
	pruned.Crowded = pruned.Crowded && pruned.Bytes > keep.Bytes
	return pruned, err
}

// notInPlay holds of a run that has finished, or was neither started since $1
// nor took a step since $2.
const notInPlay = `coalesce((SELECT ending IS NOT NULL OR stored_at < $2 FROM entries WHERE run = number ORDER BY n DESC LIMIT 1), created_at < $1)`

// deleteOldest deletes runs that began before a time, until it has freed excess
// bytes or is short of such runs.
func (s *Store) deleteOldest(ctx context.Context, before, now time.Time, excess int64) (deleted int, short bool, err error) {
	const oldest = `SELECT number, created_at, (SELECT coalesce(sum(bytes), 0) FROM entries WHERE run = number) FROM runs
		WHERE created_at >= $3 AND created_at <= $4 AND ` + notInPlay + ` ORDER BY created_at, number LIMIT $5`
	idle := now.Add(-Abandoned)
	idleSince := idle.UTC().Format(run.TimeFormat)
	from := "" // spares each batch the runs in play that the last one passed
	for excess > 0 {
		var batch []statement
		err := s.each(ctx, oldest, []any{idleSince, idle.Unix(), from, before.UTC().Format(run.TimeFormat), pruneBatch}, func(rows *sql.Rows) error {
			var number, size int64
			if err := rows.Scan(&number, &from, &size); err != nil || excess <= 0 {
				return err
			}
			excess -= runOverhead + size
			// An abandoned run may have been taken up since it was read.
			batch = append(batch, statement{sql: `DELETE FROM runs WHERE number = $3 AND ` + notInPlay, args: []any{idleSince, idle.Unix(), number}})
			return nil
		})
		if err != nil || batch == nil {
			return deleted, err == nil, err
		}
		if err := s.engine.write(ctx, batch...); err != nil {
			return deleted, false, err
		}
		deleted += len(batch)
	}
	return deleted, false, nil
}
