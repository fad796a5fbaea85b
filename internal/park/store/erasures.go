package store

import (
	"context"
	"database/sql"
	"errors"
	"strings"

	"github.com/a2apark/a2apark/internal/park"
)

// Erase removes a run whose trace must not be seen again, by its private or
// public id. Its ledger row and publication stay.
func (s *Store) Erase(ctx context.Context, id string) error {
	runID := id
	if strings.HasPrefix(id, "run-") {
		// No index serves this, and it is rare enough to wait for.
		err := s.reader.QueryRowContext(ctx, `SELECT id FROM runs WHERE public_id = $1`, id).Scan(&runID)
		if err != nil && !errors.Is(err, sql.ErrNoRows) {
			return err
		}
	}
	err := s.engine.write(ctx, deleteRun(runID), noteErasure(runID))
	if err != nil {
		return err
	}
	return s.engine.scrub(ctx)
}

// Erased tells whether Erase has removed a run.
func (s *Store) Erased(ctx context.Context, runID string) (erased bool, err error) {
	err = s.one(ctx, `SELECT EXISTS (SELECT 1 FROM erased WHERE run_id = $1)`, []any{runID}, &erased)
	return erased, err
}

func deleteRun(runID string) statement {
	return statement{sql: `DELETE FROM runs WHERE id = $1`, args: []any{runID}, errIfUnchanged: park.ErrNotFound}
}

func noteErasure(runID string) statement {
	return statement{sql: `INSERT INTO erased (run_id) VALUES ($1) ON CONFLICT DO NOTHING`, args: []any{runID}}
}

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
	return s.change(ctx, noteErasure(runID))
}
