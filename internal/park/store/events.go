package store

import (
	"context"
	"database/sql"

	"github.com/a2apark/a2apark/internal/park"
)

// NoteEvent implements park.Store.
func (s *Store) NoteEvent(ctx context.Context, event park.Event) error {
	_, err := s.AdoptEvent(ctx, event)
	return err
}

// AdoptEvent is NoteEvent, and tells whether the event was new.
func (s *Store) AdoptEvent(ctx context.Context, event park.Event) (bool, error) {
	if _, _, err := s.LedgerRow(ctx, event.RunID); err != nil {
		return false, err
	}
	return s.change(ctx, statement{
		sql:  `INSERT INTO events (run_id, type, at) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING`,
		args: []any{event.RunID, event.Type, event.At},
	})
}

// Events calls visit on each event, in order.
func (s *Store) Events(ctx context.Context, visit func(park.Event) error) error {
	return walk(ctx, s, `SELECT seq, run_id, type, at FROM events WHERE seq > $1 ORDER BY seq`, 0, func(rows *sql.Rows) (seq int64, event park.Event, err error) {
		err = rows.Scan(&seq, &event.RunID, &event.Type, &event.At)
		return seq, event, err
	}, visit)
}
