package store

import (
	"context"
	"database/sql"
	"errors"

	"github.com/a2apark/a2apark/internal/park"
)

// Erasures calls visit with the id of each run that was erased.
func (s *Store) Erasures(ctx context.Context, visit func(runID string) error) error {
	return walk(ctx, s, `SELECT run_id FROM erased WHERE run_id > $1 ORDER BY run_id`, "", func(rows *sql.Rows) (id, _ string, err error) {
		err = rows.Scan(&id)
		return id, id, err
	}, visit)
}

// AdoptErasure erases a run that another park has erased, whether or not it is
// here yet. It tells whether that was news.
func (s *Store) AdoptErasure(ctx context.Context, runID string) (bool, error) {
	if err := s.Erase(ctx, runID); !errors.Is(err, park.ErrNotFound) {
		return err == nil, err
	}
	return s.change(ctx, statement{sql: `INSERT INTO erased (run_id) VALUES ($1) ON CONFLICT DO NOTHING`, args: []any{runID}})
}
