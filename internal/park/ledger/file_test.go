package ledger

import (
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/a2apark/a2apark/internal/park"
	"github.com/a2apark/a2apark/internal/park/parktest"
	"github.com/a2apark/a2apark/internal/park/store"
)

type fixture struct {
	*testing.T
	store *store.Store
	path  string
}

func newFixture(t *testing.T, stored ...int) fixture {
	f := fixture{t, parktest.Store(t), filepath.Join(t.TempDir(), FileName)}
	f.complete(stored...)
	return f
}

func (f fixture) check(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f fixture) complete(numbers ...int) {
	for _, n := range numbers {
		f.check(f.store.AdoptLedgerRows(f.Context(), []park.LedgerRow{row(n)}))
	}
}

// process returns the File of a process that has just started.
func (f fixture) process() *File { return NewFile(f.path, f.store, slog.New(slog.DiscardHandler)) }

func (f fixture) write(text string) { f.check(os.WriteFile(f.path, []byte(text), 0o600)) }

func (f fixture) read() string {
	text, err := os.ReadFile(f.path)
	f.check(err)
	return string(text)
}

func (f fixture) want(text string) {
	f.Helper()
	if got := f.read(); got != text {
		f.Fatalf("the file holds\n%q\nand not\n%q", got, text)
	}
}

func TestFileCatchesUpFromACrashAtAnyByte(t *testing.T) {
	f := newFixture(t, 1)
	f.check(f.process().Follow(t.Context()))
	cursor, err := f.store.LedgerCursor(t.Context())
	f.check(err)
	f.complete(2, 3)
	whole := lines(1, 2, 3)
	for size := len(lines(1)) - 2; size <= len(lines(1, 2))+2; size++ {
		f.check(f.store.SaveLedgerCursor(t.Context(), cursor))
		f.write(whole[:size] + strings.Repeat("\x00", size%2*20_000))
		f.check(f.process().Follow(t.Context()))
		f.want(whole)
	}
}

func TestExistingLedgerIsContinued(t *testing.T) {
	windows := "\ufeff" + strings.ReplaceAll(lines(1, 2), "\n", "\r\n") + "\r\n"
	for _, c := range []struct {
		name, text, pending, want string
		rows                      int
	}{
		{"rows that the store lacks", lines(1, 2), "", lines(1, 2, 9), 3},
		{"in another order than the store's", lines(1, 9, 2), "", lines(1, 9, 2), 3},
		{"identical duplicates", lines(1, 1), "", lines(1, 1, 9), 2},
		{"saved on Windows", windows, "", windows + lines(9), 3},
		{"no last newline", strings.TrimSpace(lines(1)), "", lines(1, 9), 2},
		{"the original died while appending", lines(1) + lines(2)[:50], lines(2), lines(1, 9, 2), 3},
		{"the original died after appending", lines(1, 2), lines(2), lines(1, 2, 9), 3},
		{"the original died before appending", lines(1), lines(2)[:50], lines(1, 9), 2},
	} {
		t.Run(c.name, func(t *testing.T) {
			f := newFixture(t, 9)
			f.write(c.text)
			f.check(os.WriteFile(f.path+".pending", []byte(c.pending), 0o600))
			for range 2 {
				f.check(f.process().Follow(t.Context()))
				f.want(c.want)
			}
			f.check(f.store.Ledger(t.Context(), 0, func(int64, park.LedgerRow) error {
				c.rows--
				return nil
			}))
			if c.rows != 0 {
				t.Errorf("the store lacks %d rows", c.rows)
			}
		})
	}
}

func TestDamagedFileIsLeftAloneUntilItIsMended(t *testing.T) {
	for name, damage := range map[string]string{
		"a note":                 "do not delete",
		"a torn line in between": lines(3)[:40] + "\n" + lines(4),
		"a contradiction":        strings.Replace(lines(2), "failed", "passed", 1),
		"an endless line":        opening + strings.Repeat("x", 100_000),
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, 1)
			file := f.process()
			f.check(file.Follow(t.Context()))
			f.complete(2)
			f.write(lines(1) + damage)
			if err := file.Hold(t.Context(), row(2).RunID); err == nil || !strings.Contains(err.Error(), "line 2: ") {
				t.Fatalf("got %v", err)
			}
			f.check(file.Hold(t.Context(), row(1).RunID))
			f.want(lines(1) + damage)
			f.write(lines(1))
			f.check(file.Hold(t.Context(), row(2).RunID))
			f.want(lines(1, 2))
		})
	}
}

func TestRemovedOrReplacedFileIsMadeWhole(t *testing.T) {
	f := newFixture(t, 1, 2)
	file := f.process()
	f.check(file.Follow(t.Context()))
	f.check(os.Remove(f.path))
	f.check(file.Follow(t.Context()))
	f.want(lines(1, 2))
	f.write(lines(7, 2, 8))
	f.check(file.Follow(t.Context()))
	f.want(lines(7, 2, 8, 1))
}

func TestStartReadsOnlyPastTheCursor(t *testing.T) {
	f := newFixture(t, 1, 2, 3, 4)
	f.check(f.process().Follow(t.Context()))
	unreadable := "x" + lines(1, 2, 3, 4)[1:]
	f.write(unreadable)
	f.complete(5)
	f.check(f.process().Follow(t.Context()))
	f.want(unreadable + lines(5))
}

func TestProcessesThatShareAFileWriteEachRowOnce(t *testing.T) {
	f := newFixture(t)
	files := []*File{f.process(), f.process()}
	var group sync.WaitGroup
	for n := range 100 {
		group.Go(func() {
			f.complete(n)
			if err := files[n%2].Follow(t.Context()); err != nil || !strings.Contains(f.read(), lines(n)) {
				t.Errorf("row %d is not in the file: %v", n, err)
			}
		})
	}
	group.Wait()
	if got := slices.Collect(strings.Lines(f.read())); len(got) != 100 {
		t.Errorf("the file has %d lines", len(got))
	}
}
