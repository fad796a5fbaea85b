package store

import (
	"context"
	"database/sql"

	"github.com/a2apark/a2apark/internal/park"
)

// CreateRun implements park.Store.
func (s *Store) CreateRun(ctx context.Context, run *park.RunRecord, done park.Completion) error {
	statements := []statement{{
		sql: `INSERT INTO runs (id, public_id, created_at, mode, agent_type, agent_id, agent_url, ride_id, ride_digest, seed, seed_source)
			VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11) ON CONFLICT DO NOTHING`,
		args: []any{
			run.ID, run.PublicID, run.CreatedAt, string(run.Mode), run.Agent.Type, run.Agent.ID, run.Agent.URL,
			run.RideID, run.RideDigest, run.Seed, string(run.SeedSource),
		},
		unchanged: park.ErrConflict,
	}}
	for i, entry := range run.Entries {
		statements = append(statements, insertEntry(run.ID, i+1, entry))
	}
	return s.complete(ctx, statements, done)
}

// AppendEntry implements park.Store.
func (s *Store) AppendEntry(ctx context.Context, runID string, n int, entry park.Entry, done park.Completion) error {
	insert := insertEntry(runID, n, entry)
	insert.unchanged = park.ErrConflict
	return s.complete(ctx, []statement{insert}, done)
}

func insertEntry(runID string, n int, entry park.Entry) statement {
	return statement{
		sql: `INSERT INTO entries (run, n, retry, ending, step)
			SELECT number, $2, $3, $4, $5 FROM runs WHERE id = $1 ON CONFLICT DO NOTHING`,
		args: []any{runID, int64(n), orNull(entry.Retry), orNull(entry.Ending), orNull(entry.Step)},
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
	return s.writer.write(ctx, statements...)
}

func insertLedgerRow(row *park.LedgerRow) statement {
	return statement{
		sql: `INSERT INTO ledger (event_id, run_id, completed_at, ride_id, ride_version, completion_status, result_status, environment)
			VALUES ($1, $2, $3, $4, $5, $6, $7, $8) ON CONFLICT DO NOTHING`,
		args: []any{row.EventID, row.RunID, row.CompletedAt, row.RideID, row.RideVersion, row.CompletionStatus, string(row.ResultStatus), row.Environment},
	}
}

// LoadRun implements park.Store. One query reads the run and its entries, so
// that they are of one moment.
func (s *Store) LoadRun(ctx context.Context, runID string) (*park.RunRecord, error) {
	const query = `SELECT public_id, created_at, mode, agent_type, agent_id, agent_url, ride_id, ride_digest, seed, seed_source,
		n, retry, ending, step FROM runs LEFT JOIN entries ON run = number WHERE id = $1 ORDER BY n`
	run := &park.RunRecord{}
	err := s.each(ctx, query, []any{runID}, func(rows *sql.Rows) error {
		var n sql.NullInt64
		var entry park.Entry
		err := rows.Scan(&run.PublicID, &run.CreatedAt, &run.Mode, &run.Agent.Type, &run.Agent.ID, &run.Agent.URL,
			&run.RideID, &run.RideDigest, &run.Seed, &run.SeedSource, &n, &entry.Retry, &entry.Ending, &entry.Step)
		if run.ID = runID; n.Valid {
			run.Entries = append(run.Entries, entry)
		}
		return err
	})
	if err == nil && run.ID == "" {
		err = park.ErrNotFound
	}
	return run, err
}

// DeleteRun erases a run and its trace. Its ledger row and publication stay.
func (s *Store) DeleteRun(ctx context.Context, runID string) error {
	return s.writer.write(ctx,
		// This changes nothing, but finds the run and holds off its next step.
		statement{sql: `UPDATE runs SET seed = seed WHERE id = $1`, args: []any{runID}, unchanged: park.ErrNotFound},
		statement{sql: `DELETE FROM entries WHERE run = (SELECT number FROM runs WHERE id = $1)`, args: []any{runID}},
		statement{sql: `DELETE FROM runs WHERE id = $1`, args: []any{runID}},
	)
}

// Ledger calls visit on each row that follows seq after, in order.
func (s *Store) Ledger(ctx context.Context, after int64, visit func(seq int64, row park.LedgerRow) error) error {
	const query = `SELECT seq, event_id, run_id, completed_at, ride_id, ride_version, completion_status, result_status, environment
		FROM ledger WHERE seq > $1 ORDER BY seq`
	return s.each(ctx, query, []any{after}, func(rows *sql.Rows) error {
		var seq int64
		var row park.LedgerRow
		err := rows.Scan(&seq, &row.EventID, &row.RunID, &row.CompletedAt, &row.RideID, &row.RideVersion, &row.CompletionStatus, &row.ResultStatus, &row.Environment)
		if err != nil {
			return err
		}
		return visit(seq, row)
	})
}
