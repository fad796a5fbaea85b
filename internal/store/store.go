// Package store is the park's Store on SQLite and PostgreSQL. Both run the same
// SQL; an engine differs only in its migrations and in how it commits. The
// package holds no rule of the park, and never looks inside a step.
package store

import (
	"context"
	"crypto/ed25519"
	"database/sql"
	"errors"
	"fmt"

	"github.com/a2apark/a2apark/internal/park"
	"github.com/a2apark/a2apark/internal/sign"
)

// A Store implements park.Store. It is safe for concurrent use.
type Store struct {
	reader *sql.DB
	writer writer
}

// A writer makes the statements of one write durable, all or none.
type writer interface {
	write(ctx context.Context, statements ...statement) error
	close() error
}

// A statement is one part of a write. Writes are data, so that an engine can
// commit many of them at once.
type statement struct {
	sql  string
	args []any
	// unchanged, on the first statement of a write, is the write's error if that
	// statement changes no row. The others are then left out.
	unchanged error
	// failed, if set, is wrapped in any error of this statement.
	failed error
}

func (s statement) explain(err error) error {
	if s.failed != nil {
		return fmt.Errorf("%w: %w", s.failed, err)
	}
	return err
}

// Close waits for the writes in hand.
func (s *Store) Close() error { return errors.Join(s.reader.Close(), s.writer.close()) }

// Check implements park.Store.
func (s *Store) Check(ctx context.Context) error {
	return s.writer.write(ctx, statement{sql: `DELETE FROM rides WHERE digest = ''`})
}

// SaveRide implements park.Store.
func (s *Store) SaveRide(ctx context.Context, digest, source string) error {
	return s.writer.write(ctx, statement{
		sql:  `INSERT INTO rides (digest, source) VALUES ($1, $2) ON CONFLICT DO NOTHING`,
		args: []any{digest, []byte(source)},
	})
}

// RideSource implements park.Store.
func (s *Store) RideSource(ctx context.Context, digest string) (string, error) {
	var source string
	err := s.reader.QueryRowContext(ctx, `SELECT source FROM rides WHERE digest = $1`, digest).Scan(&source)
	return source, found(err)
}

// SaveKeys implements park.Store.
func (s *Store) SaveKeys(ctx context.Context, keys sign.KeySet) error {
	var statements []statement
	for id, key := range keys {
		statements = append(statements, statement{
			sql:  `INSERT INTO public_keys (id, public_key) VALUES ($1, $2) ON CONFLICT DO NOTHING`,
			args: []any{id, []byte(key)},
		})
	}
	return s.writer.write(ctx, statements...)
}

// Keys implements park.Store.
func (s *Store) Keys(ctx context.Context) (sign.KeySet, error) {
	keys := sign.KeySet{}
	err := s.each(ctx, `SELECT id, public_key FROM public_keys`, nil, func(rows *sql.Rows) error {
		var id string
		var key []byte
		err := rows.Scan(&id, &key)
		keys[id] = ed25519.PublicKey(key)
		return err
	})
	return keys, err
}

// NoteEvent implements park.Store.
func (s *Store) NoteEvent(ctx context.Context, event park.Event) error {
	var seq int64
	if err := s.reader.QueryRowContext(ctx, `SELECT seq FROM ledger WHERE run_id = $1`, event.RunID).Scan(&seq); err != nil {
		return found(err)
	}
	return s.writer.write(ctx, statement{
		sql:  `INSERT INTO events (run_id, type, at) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING`,
		args: []any{event.RunID, event.Type, event.At},
	})
}

// each calls read on each row of a query.
func (s *Store) each(ctx context.Context, query string, args []any, read func(*sql.Rows) error) error {
	rows, err := s.reader.QueryContext(ctx, query, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := read(rows); err != nil {
			return err
		}
	}
	return rows.Err()
}

func found(err error) error {
	if errors.Is(err, sql.ErrNoRows) {
		return park.ErrNotFound
	}
	return err
}
