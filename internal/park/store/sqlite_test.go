package store

import (
	"bytes"
	"database/sql"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/a2apark/a2apark/internal/must"
	"github.com/a2apark/a2apark/internal/park"
)

func sqliteAt(t *testing.T, path string) *Store {
	t.Helper()
	return database{open: func() (*Store, error) { return OpenSQLite(t.Context(), path, Synced) }}.store(t)
}

func TestRemovedDatabaseAcknowledgesNothing(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows does not remove an open file")
	}
	path := filepath.Join(t.TempDir(), SQLiteFile)
	s := sqliteAt(t, path)
	must.OK(t, s.Check(t.Context()))
	must.OK(t, os.Remove(path))
	wantError(t, s.CreateRun(t.Context(), newRun("a", time.Now()), park.Completion{}), ErrGone)
	must.OK(t, os.WriteFile(path, nil, 0o600))
	wantError(t, s.Check(t.Context()), ErrGone)
}

func TestErasedTextIsInNoFile(t *testing.T) {
	dir := t.TempDir()
	s := sqliteAt(t, filepath.Join(dir, SQLiteFile))
	for i := range 20 {
		text := "harmless"
		if i == 7 {
			text = "my-password"
		}
		id := fmt.Sprint(i)
		must.OK(t, s.CreateRun(t.Context(), newRun(id, time.Now(), step(text), last(strings.Repeat(text, 2000))), completion(id)))
	}
	inSomeFile := func() (found bool) {
		for _, name := range []string{SQLiteFile, SQLiteFile + "-wal"} {
			content, err := os.ReadFile(filepath.Join(dir, name))
			must.OK(t, err)
			found = found || bytes.Contains(content, []byte("my-password"))
		}
		return found
	}
	same(t, inSomeFile(), true)
	must.OK(t, s.Erase(t.Context(), "7"))
	same(t, inSomeFile(), false)
}

func TestBackupOfABusyDatabaseIsOfOneMoment(t *testing.T) {
	dir := t.TempDir()
	path, target := filepath.Join(dir, SQLiteFile), filepath.Join(dir, "it's new", "copy.db")
	s := sqliteAt(t, path)
	busy, stop, stopped := make(chan struct{}), make(chan struct{}), make(chan error)
	go func() {
		for i := 0; ; i++ {
			id := fmt.Sprint(i)
			err := s.CreateRun(t.Context(), newRun(id, time.Now(), last("1")), completion(id))
			if i == 20 {
				close(busy)
			}
			select {
			case <-stop:
				stopped <- err
				return
			default:
			}
		}
	}()
	<-busy
	err := BackUpSQLite(t.Context(), path, target)
	close(stop)
	must.OK(t, <-stopped)
	must.OK(t, err)
	wantError(t, BackUpSQLite(t.Context(), path, target), fs.ErrExist)

	restored := sqliteAt(t, target)
	ids := runIDs(t, restored)
	if len(ids) < 20 {
		t.Fatalf("the backup has %d runs", len(ids))
	}
	same(t, ledgerIDs(t, restored), ids)
	var mode string
	must.OK(t, restored.one(t.Context(), `PRAGMA journal_mode`, nil, &mode))
	same(t, mode, "wal")
}

func TestNewerFileIsNotChangedByOneByte(t *testing.T) {
	dir := t.TempDir()
	live, backup := filepath.Join(dir, SQLiteFile), filepath.Join(dir, "backup.db")
	must.OK(t, sqliteAt(t, live).Close())
	raw, err := sql.Open("sqlite", sqliteAddress(live))
	must.OK(t, err)
	database{raw: raw}.exec(t, `INSERT INTO goose_db_version (version_id, is_applied) VALUES (99, true)`)
	must.OK(t, raw.Close())
	must.OK(t, BackUpSQLite(t.Context(), live, backup))
	for _, path := range []string{live, backup} {
		before, err := os.ReadFile(path)
		must.OK(t, err)
		_, err = OpenSQLite(t.Context(), path, Synced)
		wantError(t, err, ErrNewer)
		after, err := os.ReadFile(path)
		must.OK(t, err)
		same(t, bytes.Equal(before, after), true)
	}
}
