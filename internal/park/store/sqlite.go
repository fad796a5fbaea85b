package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"
	"github.com/pressly/goose/v3"
	_ "modernc.org/sqlite" // the driver

	"github.com/a2apark/a2apark/internal/files"
)

// SQLiteFile is the database's name in a data directory.
const SQLiteFile = "park.db"

// Durability says whether a write is synced to disk before it is acknowledged.
type Durability string

// A park's store is Synced. Scratch is for one that is thrown away with its process.
const (
	Synced  Durability = "FULL"
	Scratch Durability = "OFF"
)

const sqliteReaders = 4

// OpenSQLite opens the database at path, and creates or migrates it if need be.
func OpenSQLite(ctx context.Context, path string, durability Durability) (*Store, error) {
	store, err := openSQLite(ctx, path, durability)
	if err != nil {
		return nil, fmt.Errorf("open the database %s: %w", path, err)
	}
	return store, nil
}

func openSQLite(ctx context.Context, path string, durability Durability) (*Store, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	// Two processes may open a new database at once, such as serve and mcp.
	opening := flock.New(path + ".lock")
	if err := opening.Lock(); err != nil {
		return nil, err
	}
	defer opening.Close()
	// What is deleted is overwritten, so that an erased trace is gone from the file.
	pragmas := []string{"synchronous(" + string(durability) + ")", "secure_delete(true)", "journal_size_limit(16777216)"}
	// SQLite would make the file readable by all, and run ids are capabilities.
	// Closing an existing database would drop this process's locks on it.
	if file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600); err == nil {
		if err := file.Close(); err != nil {
			return nil, err
		}
		pragmas = append(pragmas, "journal_mode(WAL)")
	} else if !errors.Is(err, fs.ErrExist) {
		return nil, err
	}
	writes, err := sql.Open("sqlite", sqliteAddress(path, pragmas...))
	if err != nil {
		return nil, err
	}
	writes.SetMaxOpenConns(1)
	engine := &sqlite{path: path}
	if err := engine.prepare(ctx, writes); err != nil {
		return nil, errors.Join(err, writes.Close())
	}
	if engine.reader, err = sql.Open("sqlite", sqliteAddress(path, "query_only(true)")); err != nil {
		return nil, errors.Join(err, writes.Close())
	}
	engine.reader.SetMaxOpenConns(sqliteReaders)
	engine.reader.SetMaxIdleConns(sqliteReaders)
	engine.groupWriter = newGroupWriter(writes, engine.inPlace)
	return &Store{reader: engine.reader, engine: engine}, nil
}

func sqliteAddress(path string, pragmas ...string) string {
	address := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}
	address.RawQuery = url.Values{"_pragma": append([]string{"busy_timeout(5000)"}, pragmas...)}.Encode()
	return address.String()
}

// ErrGone says that the file of an open database has been removed or replaced.
// The store is of no more use: close it, and open the file again once it is back.
var ErrGone = errors.New("the database file is missing")

type sqlite struct {
	*groupWriter
	reader *sql.DB
	path   string
	file   os.FileInfo // as it was opened
}

func (e *sqlite) prepare(ctx context.Context, writes *sql.DB) error {
	if err := migrate(ctx, writes, goose.DialectSQLite3, "sqlite"); err != nil {
		return err
	}
	// A backup has no log until now, when it is known not to be a newer release's.
	_, err := writes.ExecContext(ctx, `PRAGMA journal_mode = WAL`)
	if err == nil {
		e.file, err = os.Stat(e.path)
	}
	return err
}

// inPlace is needed because SQLite goes on writing to a file that has been deleted.
func (e *sqlite) inPlace() error {
	if now, err := os.Stat(e.path); err != nil || !os.SameFile(now, e.file) {
		return fmt.Errorf("%w: %s was removed or replaced", ErrGone, e.path)
	}
	return nil
}

func (e *sqlite) inspect(context.Context) error {
	if err := e.inPlace(); err != nil {
		return err
	}
	return files.Writable(e.path)
}

// count goes in batches, so that no step waits long behind it.
func (e *sqlite) count(ctx context.Context) error {
	const batch = 1000
	var behind int64
	err := e.reader.QueryRowContext(ctx, `SELECT max(coalesce((SELECT max(number) FROM runs), 0) - last_run,
		coalesce((SELECT max(place) FROM entries), 0) - last_entry) FROM tally`).Scan(&behind)
	for ; err == nil && behind > 0; behind -= batch {
		err = e.write(ctx, statement{args: []any{int64(batch)}, sql: `UPDATE tally SET
			bytes = bytes + 400 * (SELECT count(*) FROM runs WHERE number > last_run AND number <= last_run + $1)
				+ (SELECT coalesce(sum(entries.bytes), 0) FROM entries WHERE place > last_entry AND place <= last_entry + $1),
			last_run = min(last_run + $1, coalesce((SELECT max(number) FROM runs), 0)),
			last_entry = min(last_entry + $1, coalesce((SELECT max(place) FROM entries), 0))`})
	}
	return err
}

// scrub empties the log, which holds earlier copies of pages.
func (e *sqlite) scrub(ctx context.Context) error {
	var busy bool
	var frames, moved int
	if err := e.reader.QueryRowContext(ctx, `PRAGMA wal_checkpoint(TRUNCATE)`).Scan(&busy, &frames, &moved); err != nil {
		return err
	}
	if busy {
		return fmt.Errorf("the run is deleted, but a long read kept a copy of it in %s-wal, which goes when the park stops", e.path)
	}
	return nil
}
