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
// fit. It leaves every run that is in play, and touches nothing but runs and
// the tours that were abandoned with them.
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

// deletable holds of a run that is not in play: one that has finished, or was
// neither started since $1 nor took a step since $2. A tour's latest run stands
// for all of them, and has not finished until the tour has.
const deletable = `coalesce((SELECT stored_at < $2 OR ending IS NOT NULL AND NOT EXISTS (SELECT 1 FROM tours WHERE tours.id = runs.tour_id AND NOT finished)
		FROM entries WHERE run = number ORDER BY n DESC LIMIT 1), created_at < $1)
	AND NOT EXISTS (SELECT 1 FROM runs AS later WHERE later.tour_id = runs.tour_id AND (later.created_at, later.number) > (runs.created_at, runs.number))`

// deleteOldest deletes runs that began before a time, until it has freed excess
// bytes or is short of such runs. The runs of a tour go together.
func (s *Store) deleteOldest(ctx context.Context, before, now time.Time, excess int64) (deleted int, short bool, err error) {
	const (
		together = `FROM runs AS r WHERE r.number = runs.number OR r.tour_id = runs.tour_id`
		oldest   = `SELECT number, created_at, coalesce(tour_id, ''), (SELECT count(*) ` + together + `),
			(SELECT CAST(coalesce(sum((SELECT sum(bytes) FROM entries WHERE run = r.number)), 0) AS BIGINT) ` + together + `)
			FROM runs WHERE created_at >= $3 AND created_at <= $4 AND ` + deletable + ` ORDER BY created_at, number LIMIT $5`
		// An abandoned run may have been taken up since it was read.
		deleteOne  = `DELETE FROM runs WHERE number = $3 AND ` + deletable
		deleteTour = `DELETE FROM runs WHERE tour_id = (SELECT tour_id FROM runs WHERE number = $3 AND ` + deletable + `)`
	)
	idle := now.Add(-Abandoned)
	idleSince := idle.UTC().Format(run.TimeFormat)
	from := "" // spares each batch the runs in play that the last one passed
	for excess > 0 {
		var batch []statement
		var inBatch int
		err := s.each(ctx, oldest, []any{idleSince, idle.Unix(), from, before.UTC().Format(run.TimeFormat), pruneBatch}, func(rows *sql.Rows) error {
			var number, runs, size int64
			var tourID string
			if err := rows.Scan(&number, &from, &tourID, &runs, &size); err != nil || excess <= 0 {
				return err
			}
			excess, inBatch = excess-runs*runOverhead-size, inBatch+int(runs)
			if args := []any{idleSince, idle.Unix(), number}; tourID == "" {
				batch = append(batch, statement{sql: deleteOne, args: args})
			} else {
				batch = append(batch, statement{sql: deleteTour, args: args}, dropUnfinishedTour(tourID))
			}
			return nil
		})
		if err != nil || batch == nil {
			return deleted, err == nil, err
		}
		if err := s.engine.write(ctx, batch...); err != nil {
			return deleted, false, err
		}
		deleted += inBatch
	}
	return deleted, false, nil
}
