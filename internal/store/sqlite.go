package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"
	"github.com/pressly/goose/v3"
	_ "modernc.org/sqlite" // the driver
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
	// SQLite would make the file readable by all, and run ids are capabilities.
	// Closing an existing database would drop this process's locks on it.
	if file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600); err == nil {
		if err := file.Close(); err != nil {
			return nil, err
		}
	}
	writes, err := sql.Open("sqlite", sqliteAddress(path, "journal_mode(WAL)", "synchronous("+string(durability)+")"))
	if err != nil {
		return nil, err
	}
	writes.SetMaxOpenConns(1)
	if err := migrate(ctx, writes, goose.DialectSQLite3, "sqlite"); err != nil {
		return nil, errors.Join(err, writes.Close())
	}
	reads, err := sql.Open("sqlite", sqliteAddress(path, "query_only(true)"))
	if err != nil {
		return nil, errors.Join(err, writes.Close())
	}
	reads.SetMaxOpenConns(sqliteReaders)
	reads.SetMaxIdleConns(sqliteReaders)
	return &Store{reader: reads, writer: newGroupWriter(writes)}, nil
}

func sqliteAddress(path string, pragmas ...string) string {
	address := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}
	address.RawQuery = url.Values{"_pragma": append([]string{"busy_timeout(5000)"}, pragmas...)}.Encode()
	return address.String()
}
