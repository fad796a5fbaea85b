package store

import (
	"context"
	"database/sql"
	"slices"

	"github.com/a2apark/a2apark/internal/park"
)

const selectLedger = `SELECT seq, event_id, run_id, completed_at, ride_id, ride_version, completion_status, result_status, environment FROM ledger `

type numberedRow struct {
	seq int64
	park.LedgerRow
}

func (r *numberedRow) columns() []any {
	return []any{&r.seq, &r.EventID, &r.RunID, &r.CompletedAt, &r.RideID, &r.RideVersion, &r.CompletionStatus, &r.ResultStatus, &r.Environment}
}

func insertLedgerRow(row *park.LedgerRow) statement {
	return statement{
		sql: `INSERT INTO ledger (event_id, run_id, completed_at, ride_id, ride_version, completion_status, result_status, environment)
			VALUES ($1, $2, $3, $4, $5, $6, $7, $8) ON CONFLICT DO NOTHING`,
		args: []any{row.EventID, row.RunID, row.CompletedAt, row.RideID, row.RideVersion, row.CompletionStatus, string(row.ResultStatus), row.Environment},
	}
}

// Ledger calls visit on each row that follows seq after, in order.
func (s *Store) Ledger(ctx context.Context, after int64, visit func(seq int64, row park.LedgerRow) error) error {
	return walk(ctx, s, selectLedger+`WHERE seq > $1 ORDER BY seq`, after, func(rows *sql.Rows) (int64, numberedRow, error) {
		var row numberedRow
		err := rows.Scan(row.columns()...)
		return row.seq, row, err
	}, func(row numberedRow) error { return visit(row.seq, row.LedgerRow) })
}

// LedgerRow returns a run's row and its seq, or park.ErrNotFound.
func (s *Store) LedgerRow(ctx context.Context, runID string) (int64, park.LedgerRow, error) {
	var row numberedRow
	err := s.one(ctx, selectLedger+`WHERE run_id = $1`, []any{runID}, row.columns()...)
	return row.seq, row.LedgerRow, err
}

// AdoptLedgerRows appends rows that were written elsewhere, in their order.
// It leaves out those whose runs have a row.
func (s *Store) AdoptLedgerRows(ctx context.Context, rows []park.LedgerRow) error {
	for batch := range slices.Chunk(rows, pageSize) {
		statements := make([]statement, len(batch))
		for i := range batch {
			statements[i] = insertLedgerRow(&batch[i])
		}
		if err := s.engine.write(ctx, statements...); err != nil {
			return err
		}
	}
	return nil
}

// A LedgerCursor says that the first Size bytes of the ledger file hold the rows
// up to Seq, and end in Tail. Only SQLite keeps one.
type LedgerCursor struct {
	Seq, Size int64
	Tail      []byte
}

// LedgerCursor returns the cursor last saved, which at first is zero.
func (s *Store) LedgerCursor(ctx context.Context) (cursor LedgerCursor, err error) {
	err = s.one(ctx, `SELECT seq, size, tail FROM ledger_cursor`, nil, &cursor.Seq, &cursor.Size, &cursor.Tail)
	return cursor, err
}

// SaveLedgerCursor replaces the cursor.
func (s *Store) SaveLedgerCursor(ctx context.Context, cursor LedgerCursor) error {
	return s.engine.write(ctx, statement{
		sql:  `UPDATE ledger_cursor SET seq = $1, size = $2, tail = $3`,
		args: []any{cursor.Seq, cursor.Size, orNull(cursor.Tail)},
	})
}
