package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/a2apark/a2apark/internal/files"
)

// BackUpSQLite copies the database at path, as it is at one moment, to a new
// file. The database may be in use, and of any release: it is not migrated.
func BackUpSQLite(ctx context.Context, path, target string) error {
	if _, err := os.Lstat(target); err == nil {
		return fmt.Errorf("%s: %w", target, fs.ErrExist)
	}
	path, err := filepath.Abs(path)
	if err != nil {
		return err
	}
	db, err := sql.Open("sqlite", sqliteAddress(path)+"&mode=rw")
	if err != nil {
		return err
	}
	defer db.Close()
	if err := os.MkdirAll(filepath.Dir(target), 0o700); err != nil {
		return err
	}
	// A backup has its name only once it is whole.
	draft, err := os.CreateTemp(filepath.Dir(target), ".backup-*")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	name, err := filepath.Abs(draft.Name())
	if err == nil {
		_, err = db.ExecContext(ctx, `VACUUM INTO $1`, name)
	}
	if err := errors.Join(err, draft.Sync(), draft.Close()); err != nil {
		return err
	}
	if err := os.Rename(name, target); err != nil {
		return err
	}
	return files.SyncDir(filepath.Dir(target))
}
