package store

import (
	"context"
	"database/sql"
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
	draft, err := files.NewDraft(target, files.Options{Private: true, Durable: true, KeepExisting: true})
	if err != nil {
		return err
	}
	defer draft.Discard()
	name, err := filepath.Abs(draft.Name())
	if err != nil {
		return err
	}
	if _, err := db.ExecContext(ctx, `VACUUM INTO $1`, name); err != nil {
		return err
	}
	return draft.Commit()
}
