package files

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"testing"

	"github.com/a2apark/a2apark/internal/must"
)

func content(path string) string { return string(must.Get(os.ReadFile(path))) }

func locked(t *testing.T, dir string) *Folder {
	f := must.Get(LockFolder(dir, "own", 0o700))
	t.Cleanup(func() { must.OK(t, f.Unlock()) })
	return f
}

func TestAFailedWriteLeavesTheOldFileAndNoDraft(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "file")
	must.OK(t, WriteFile(path, []byte("old"), Options{Durable: true}))
	failure := errors.New("no more")
	err := Write(path, Options{}, func(w io.Writer) error {
		must.Get(w.Write(make([]byte, 1<<16)))
		if got := content(path); got != "old" {
			t.Errorf("a reader met %d bytes of the new file", len(got))
		}
		return failure
	})
	if entries := must.Get(os.ReadDir(dir)); !errors.Is(err, failure) || content(path) != "old" || len(entries) != 1 {
		t.Errorf("got %v, and the folder holds %v", err, entries)
	}
	must.OK(t, WriteFile(path, []byte("new"), Options{}))
	if got := content(path); got != "new" {
		t.Errorf("replaced with %q", got)
	}
}

func TestOfWritersThatKeepAnExistingFileOneWins(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "file")
	errs := make([]error, 8)
	var writers sync.WaitGroup
	for i := range errs {
		writers.Go(func() { errs[i] = WriteFile(path, fmt.Append(nil, i), Options{KeepExisting: true, Private: true}) })
	}
	writers.Wait()
	for i, err := range errs {
		if won := content(path) == fmt.Sprint(i); won && err != nil || !won && !errors.Is(err, fs.ErrExist) {
			t.Errorf("writer %d got %v, and the file holds %s", i, err, content(path))
		}
	}
	if entries := must.Get(os.ReadDir(dir)); len(entries) != 1 {
		t.Errorf("the folder holds %v", entries)
	}
	if mode := must.Get(os.Stat(path)).Mode(); runtime.GOOS != "windows" && mode != 0o600 {
		t.Errorf("a private file has mode %v", mode)
	}
}

func TestALockedFolderIsRefusedUntilItIsUnlocked(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new")
	first := must.Get(LockFolder(dir, "own", 0o700))
	if _, err := LockFolder(dir, "own", 0o700); !errors.Is(err, ErrLocked) {
		t.Errorf("got %v", err)
	}
	must.OK(t, first.WriteFile("a/b/c", []byte("text"), Options{Durable: true}))
	must.OK(t, first.Unlock())
	second := locked(t, dir)
	if got := content(second.Path("a/b/c")); got != "text" {
		t.Errorf("got %q", got)
	}
}

func TestASubfolderAppearsWithAllItsFilesOrNotAtAll(t *testing.T) {
	f := locked(t, t.TempDir())
	for _, failure := range []error{errors.New("no more"), nil} {
		err := f.WriteDir("a/b", func(draft string) error {
			must.Do(f.WriteFile(draft+"/file", []byte("text"), Options{}))
			return failure
		})
		if _, missing := os.Stat(f.Path("a/b/file")); !errors.Is(err, failure) || (missing == nil) != (failure == nil) {
			t.Errorf("after %v: got %v and %v", failure, err, missing)
		}
	}
}

func TestALogGoesOnAfterItsLastWholeLine(t *testing.T) {
	f := locked(t, t.TempDir())
	for _, torn := range []string{"", "thr"} {
		must.OK(t, f.WriteFile("log", []byte("one\ntwo\n"+torn), Options{}))
		var read []string
		log := must.Get(f.OpenLog("log", func(number int, line []byte) error {
			read = append(read, fmt.Sprint(number, " ", string(line)))
			return nil
		}))
		must.OK(t, errors.Join(log.Append([]byte("3")), log.Sync()))
		if got := content(f.Path("log")); got != "one\ntwo\n3\n" || !slices.Equal(read, []string{"1 one", "2 two"}) {
			t.Errorf("read %q, and left %q", read, got)
		}
		must.OK(t, errors.Join(log.Reset(), log.Append([]byte("anew")), log.Close()))
		if got := content(f.Path("log")); got != "anew\n" {
			t.Errorf("after a reset: %q", got)
		}
	}
}

func TestALogThatCannotBeReadIsLeftAsItIs(t *testing.T) {
	f := locked(t, t.TempDir())
	must.OK(t, f.WriteFile("log", []byte("bad\ntorn"), Options{}))
	damage := errors.New("damaged")
	if _, err := f.OpenLog("log", func(int, []byte) error { return damage }); !errors.Is(err, damage) || content(f.Path("log")) != "bad\ntorn" {
		t.Errorf("got %v, and %q", err, content(f.Path("log")))
	}
}

func TestNoLineFollowsAFailedOne(t *testing.T) {
	f := locked(t, t.TempDir())
	log := must.Get(f.OpenLog("log", nil))
	writable := log.file
	log.file = must.Get(os.Open(f.Path("log")))
	failure := log.Append([]byte("one"))
	must.OK(t, log.file.Close())
	log.file = writable
	if failure == nil || log.Append([]byte("two")) == nil || !errors.Is(log.Close(), failure) || content(f.Path("log")) != "" {
		t.Errorf("after %v the log holds %q", failure, content(f.Path("log")))
	}
}
