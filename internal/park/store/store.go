// Package store is the park's Store on SQLite and PostgreSQL. Both run the same
// SQL; an engine differs only in its migrations and in how it commits. The
// package holds no rule of the park, and never looks inside a step.
package store

import (
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/a2apark/a2apark/internal/park"
	"github.com/a2apark/a2apark/internal/sign"
)

// A Store implements park.Store. It is safe for concurrent use.
type Store struct {
	reader *sql.DB
	engine engine
}

// An engine is what SQLite and PostgreSQL do differently.
type engine interface {
	// write makes the statements durable, all or none.
	write(ctx context.Context, statements ...statement) error
	// inspect looks for trouble without writing.
	inspect(ctx context.Context) error
	// count brings the tally of bytes up to date.
	count(ctx context.Context) error
	// scrub clears deleted rows out of the files, as far as the engine can.
	scrub(ctx context.Context) error
	close() error
}

// queryTimeout bounds each query and write, so that a database that hangs reads as
// one that is down.
const queryTimeout = 10 * time.Second

// errUnchanged tells change that its statement changed no row.
var errUnchanged = errors.New("nothing changed")

// A statement is one part of a write. Writes are data, so that an engine can
// commit many of them at once.
type statement struct {
	sql  string
	args []any
	// errIfUnchanged may be set on the first statement of a write. If that statement
	// changes no row, the write ends with this error and the others do not run.
	errIfUnchanged error
	// errIfFailed, if set, is wrapped in any error of this statement.
	errIfFailed error
}

func (s statement) explain(err error) error {
	if s.errIfFailed != nil {
		return fmt.Errorf("%w: %w", s.errIfFailed, err)
	}
	return err
}

// Close waits for the writes in hand.
func (s *Store) Close() error { return errors.Join(s.reader.Close(), s.engine.close()) }

// Inspect is the part of Check that writes nothing.
func (s *Store) Inspect(ctx context.Context) error { return s.engine.inspect(ctx) }

// Check implements park.Store. It stores more than a step usually does, since a
// small write can find room on a disk where a step finds none.
func (s *Store) Check(ctx context.Context) error {
	if err := s.Inspect(ctx); err != nil {
		return err
	}
	filler := make([]byte, 32<<10)
	_, _ = rand.Read(filler) // documented never to fail
	return s.engine.write(ctx, statement{sql: `UPDATE probe SET filler = $1`, args: []any{filler}})
}

// SaveRide implements park.Store.
func (s *Store) SaveRide(ctx context.Context, digest, source string) error {
	return s.engine.write(ctx, statement{
		sql:  `INSERT INTO rides (digest, source) VALUES ($1, $2) ON CONFLICT DO NOTHING`,
		args: []any{digest, []byte(source)},
	})
}

// RideSource implements park.Store.
func (s *Store) RideSource(ctx context.Context, digest string) (string, error) {
	var source string
	err := s.one(ctx, `SELECT source FROM rides WHERE digest = $1`, []any{digest}, &source)
	return source, err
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
	return s.engine.write(ctx, statements...)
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

// one reads the first row of a query, or gives park.ErrNotFound.
func (s *Store) one(ctx context.Context, query string, args []any, into ...any) error {
	ctx, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	err := s.reader.QueryRowContext(ctx, query, args...).Scan(into...)
	if errors.Is(err, sql.ErrNoRows) {
		return park.ErrNotFound
	}
	return err
}

// each calls read on each row of a query.
func (s *Store) each(ctx context.Context, query string, args []any, read func(*sql.Rows) error) error {
	ctx, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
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

const pageSize = 500

// walk visits a table of any size. The query gives, in order, the rows whose key
// follows $1. They are read a page at a time, so that no query is open during a visit.
func walk[K, V any](ctx context.Context, s *Store, query string, after K, scan func(*sql.Rows) (K, V, error), visit func(V) error) error {
	query += " LIMIT " + strconv.Itoa(pageSize)
	for {
		var page []V
		err := s.each(ctx, query, []any{after}, func(rows *sql.Rows) error {
			key, value, err := scan(rows)
			after, page = key, append(page, value)
			return err
		})
		for i := 0; err == nil && i < len(page); i++ {
			err = visit(page[i])
		}
		if err != nil || len(page) < pageSize {
			return err
		}
	}
}

// change writes one statement, and tells whether it changed a row.
func (s *Store) change(ctx context.Context, change statement) (bool, error) {
	change.errIfUnchanged = errUnchanged
	err := s.engine.write(ctx, change)
	if errors.Is(err, errUnchanged) {
		return false, nil
	}
	return err == nil, err
}
