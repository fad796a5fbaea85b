//go:build unix

package folder

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
)

func write(dir, name, content string) error {
	name = filepath.Join(dir, name)
	return errors.Join(os.MkdirAll(filepath.Dir(name), 0o755), os.WriteFile(name, []byte(content), 0o644))
}

func open(t *testing.T, files map[string]string) *Folder {
	t.Helper()
	dir := t.TempDir()
	for name, content := range files {
		if err := write(dir, "run/"+name, content); err != nil {
			t.Fatal(err)
		}
	}
	f, err := Open(filepath.Join(dir, "run"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { f.Close() })
	return f
}

func TestOpenRefusesWhatIsNotPlainFiles(t *testing.T) {
	for want, spoil := range map[string]func(dir string) error{
		"is a link":    func(dir string) error { return os.Symlink(t.TempDir(), filepath.Join(dir, "trials")) },
		"is a pipe":    func(dir string) error { return syscall.Mkfifo(filepath.Join(dir, "log"), 0o600) },
		"folders deep": func(dir string) error { return write(dir, strings.Repeat("d/", MaxDepth)+"f", "") },
		"a character":  func(dir string) error { return write(dir, "a\x1b[2J", "") },
		"limit of 4096 MiB": func(dir string) error {
			return errors.Join(write(dir, "log", ""), os.Truncate(filepath.Join(dir, "log"), MaxFileBytes+1))
		},
	} {
		dir := t.TempDir()
		if err := spoil(dir); err != nil {
			t.Fatal(err)
		}
		if _, err := Open(dir); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

func TestOnlyListedFilesOpen(t *testing.T) {
	f := open(t, map[string]string{"a/1": "x", "a/2": "", "ab": "", "../outside": "secret"})
	if got := f.Names("a/"); !slices.Equal(got, []string{"a/1", "a/2"}) {
		t.Errorf("names %q", got)
	}
	for _, name := range []string{"../outside", "a/../ab", "/ab", "a", ""} {
		if _, err := f.Read(name, 100); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("%q: %v", name, err)
		}
	}
	if _, err := f.Read("a/1", 0); err == nil {
		t.Error("a file past the limit was read")
	}
}

func TestLinesKeepsEveryByteAndTheTornTail(t *testing.T) {
	const limit = 1 << 20
	f := open(t, map[string]string{"log": "a\r\n\n" + strings.Repeat("b", limit) + "\ntorn", "long": "a\n" + strings.Repeat("b", limit+1) + "\n"})
	var sizes []int
	count := func(line []byte) error { sizes = append(sizes, len(line)); return nil }
	if tail, err := f.Lines("log", limit, count); err != nil || string(tail) != "torn" || !slices.Equal(sizes, []int{2, 0, limit}) {
		t.Errorf("sizes %v, tail %q, error %v", sizes, tail, err)
	}
	if _, err := f.Lines("long", limit, count); err == nil || !strings.Contains(err.Error(), "line 2 of long is larger") {
		t.Errorf("got %v", err)
	}
}

func TestAFolderKnowsThatAFileHasGrown(t *testing.T) {
	log := filepath.Join(t.TempDir(), "log")
	if err := os.WriteFile(log, []byte("a\n"), 0o666); err != nil {
		t.Fatal(err)
	}
	f, err := Open(filepath.Dir(log))
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close()
	if f.Changed() {
		t.Error("it has changed with no write")
	}
	if err := os.WriteFile(log, []byte("a\nb\n"), 0o666); err != nil || !f.Changed() {
		t.Errorf("it has not changed after a write (%v)", err)
	}
}
