package store

import (
	"context"
	"database/sql"
	"time"

	"github.com/a2apark/a2apark/internal/park"
	"github.com/a2apark/a2apark/internal/run"
)

// CreateRun implements park.Store.
func (s *Store) CreateRun(ctx context.Context, record *run.Record, done park.Completion) error {
	statements := []statement{insertRun(record)}
	statements[0].errIfUnchanged = park.ErrConflict
	for i, entry := range record.Entries {
		statements = append(statements, insertEntry(record.ID, i+1, entry))
	}
	return s.complete(ctx, statements, done)
}

// insertRun leaves out the entries.
func insertRun(record *run.Record) statement {
	return statement{
		sql: `INSERT INTO runs (id, public_id, created_at, mode, agent_type, agent_id, agent_url, ride_id, ride_digest, seed, seed_source, level, tour_id)
			VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, nullif($13, '')) ON CONFLICT DO NOTHING`,
		args: []any{
			record.ID, record.PublicID, record.CreatedAt, string(record.Mode), record.Agent.Type, record.Agent.ID, record.Agent.URL,
			record.RideID, record.RideDigest, record.Seed, string(record.SeedSource), int64(record.Level), record.TourID,
		},
	}
}

// AppendEntry implements park.Store.
func (s *Store) AppendEntry(ctx context.Context, runID string, n int, entry run.Entry, done park.Completion) error {
	insert := insertEntry(runID, n, entry)
	insert.errIfUnchanged = park.ErrConflict
	return s.complete(ctx, []statement{insert}, done)
}

// entryOverhead is about what an entry's row and index take beside its content.
const entryOverhead = 64

// EntryBytes is what an entry counts for in the size of all runs.
func EntryBytes(entry run.Entry) int64 {
	return int64(entryOverhead + len(entry.Retry) + len(entry.Ending) + len(entry.Step))
}

// RecordBytes is what a run counts for.
func RecordBytes(record *run.Record) int64 {
	size := int64(runOverhead)
	for _, entry := range record.Entries {
		size += EntryBytes(entry)
	}
	return size
}

// insertEntry leaves no gap, as a park could that remembers steps which a
// restored database has lost.
func insertEntry(runID string, n int, entry run.Entry) statement {
	return statement{
		sql: `INSERT INTO entries (run, n, stored_at, bytes, retry, ending, step)
			SELECT number, $2 + 1, $3, $4, $5, $6, $7 FROM runs
			WHERE id = $1 AND ($2 = 0 OR EXISTS (SELECT 1 FROM entries WHERE run = number AND n = $2))
			ON CONFLICT DO NOTHING`,
		args: []any{runID, int64(n - 1), time.Now().Unix(), EntryBytes(entry), orNull(entry.Retry), orNull(entry.Ending), orNull(entry.Step)},
	}
}

func orNull(value []byte) any {
	if value == nil {
		return nil
	}
	return value
}

func (s *Store) complete(ctx context.Context, statements []statement, done park.Completion) error {
	if done.Ledger != nil {
		statements = append(statements, insertLedgerRow(done.Ledger))
	}
	if done.Publication != nil {
		save, err := savePublication(done.Publication)
		if err != nil {
			return err
		}
		statements = append(statements, save)
	}
	return s.engine.write(ctx, statements...)
}

// LoadRun implements park.Store. One query reads the run and its entries, so
// that they are of one moment.
func (s *Store) LoadRun(ctx context.Context, runID string) (*run.Record, error) {
	const query = `SELECT public_id, created_at, mode, agent_type, agent_id, agent_url, ride_id, ride_digest, seed, seed_source, level,
		coalesce(tour_id, ''), n, retry, ending, step FROM runs LEFT JOIN entries ON run = number WHERE id = $1 ORDER BY n`
	record := &run.Record{}
	err := s.each(ctx, query, []any{runID}, func(rows *sql.Rows) error {
		var n sql.NullInt64
		var entry run.Entry
		err := rows.Scan(&record.PublicID, &record.CreatedAt, &record.Mode, &record.Agent.Type, &record.Agent.ID, &record.Agent.URL,
			&record.RideID, &record.RideDigest, &record.Seed, &record.SeedSource, &record.Level, &record.TourID, &n, &entry.Retry, &entry.Ending, &entry.Step)
		record.ID = runID
		if n.Valid {
			record.Entries = append(record.Entries, entry)
		}
		return err
	})
	if err == nil && record.ID == "" {
		err = park.ErrNotFound
	}
	return record, err
}

// CountEntries implements park.Store.
func (s *Store) CountEntries(ctx context.Context, runID string) (count int, err error) {
	const query = `SELECT COALESCE((SELECT MAX(n) FROM entries WHERE run = number), 0) FROM runs WHERE id = $1`
	err = s.one(ctx, query, []any{runID}, &count)
	return count, err
}

// RunIDs calls visit with the id of each run.
func (s *Store) RunIDs(ctx context.Context, visit func(runID string) error) error {
	return walk(ctx, s, `SELECT number, id FROM runs WHERE number > $1 ORDER BY number`, 0, func(rows *sql.Rows) (number int64, id string, err error) {
		err = rows.Scan(&number, &id)
		return number, id, err
	}, visit)
}
