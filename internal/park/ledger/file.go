package ledger

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"math/big"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"

	"github.com/gofrs/flock"

	"github.com/a2apark/a2apark/internal/files"
	"github.com/a2apark/a2apark/internal/park"
	"github.com/a2apark/a2apark/internal/park/store"
)

// cursorLag is how many rows the saved cursor may fall behind. It only spares a
// start the reading of the whole file: what lies past it is checked line by line.
const cursorLag = 256

// A File keeps a JSONL file in step with the store's ledger, so that it holds
// each row once. It is safe for concurrent use, by several processes too.
type File struct {
	path  string
	store *store.Store
	log   *slog.Logger

	begun  atomic.Int64 // passes
	synced atomic.Int64 // the seq up to which rows are on disk

	mutex    sync.Mutex
	lastGood int64 // the latest pass that succeeded
	cursor   store.LedgerCursor
	savedSeq int64
	left     os.FileInfo // the file as the last pass left it, if that succeeded
}

// NewFile does not touch the file.
func NewFile(path string, s *store.Store, log *slog.Logger) *File {
	return &File{path: path, store: s, log: log}
}

// Hold returns nil once the file holds a run's row, if the run has one.
func (f *File) Hold(ctx context.Context, runID string) error {
	seq, _, err := f.store.LedgerRow(ctx, runID)
	switch {
	case errors.Is(err, park.ErrNotFound):
		return nil
	case err != nil || seq <= f.synced.Load():
		return err
	}
	return f.Follow(ctx)
}

// Follow returns nil once every row that was stored before the call is in the
// file and synced. Callers that wait together share one sync.
func (f *File) Follow(ctx context.Context) error {
	before := f.begun.Load()
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if f.lastGood > before {
		return nil
	}
	pass := f.begun.Add(1)
	if err := f.pass(ctx); err != nil {
		f.left = nil
		return fmt.Errorf("the ledger file %s: %w", f.path, err)
	}
	f.lastGood = pass
	f.synced.Store(f.cursor.Seq)
	return nil
}

// pass opens the file anew, so that one that was moved or replaced is noticed.
func (f *File) pass(ctx context.Context) error {
	lock := flock.New(f.path + ".lock")
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()
	file, err := os.OpenFile(f.path, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	defer file.Close()
	found, err := file.Stat()
	if err != nil {
		return err
	}
	if !found.Mode().IsRegular() {
		return errors.New("it is not a regular file")
	}
	present := new(big.Int) // bit n: the file has the nth row past the cursor
	strange := f.left == nil || !os.SameFile(found, f.left) || found.Size() != f.cursor.Size
	if strange {
		if err := f.reconcile(ctx, file, found.Size(), present); err != nil {
			return err
		}
	}
	if err := f.extend(ctx, file, present); err != nil {
		return err
	}
	f.left = found
	if f.cursor.Seq == f.savedSeq || !strange && f.cursor.Seq < f.savedSeq+cursorLag {
		return nil
	}
	// The rows are safe whether or not this succeeds.
	if f.saveCursor(ctx, file) == nil {
		f.savedSeq = f.cursor.Seq
	}
	return nil
}

// reconcile reads what lies past the saved cursor, whoever wrote it: this park
// before a crash, another process, or the original A2APark. It leaves the file
// ending in a whole line, and the store with every row of the file.
func (f *File) reconcile(ctx context.Context, file *os.File, size int64, present *big.Int) error {
	cursor, err := f.store.LedgerCursor(ctx)
	if err != nil {
		return err
	}
	if tail, err := tailOf(file, cursor.Size); err != nil || !bytes.Equal(tail, cursor.Tail) {
		cursor = store.LedgerCursor{}
	}
	found, err := Adopt(ctx, f.store, io.NewSectionReader(file, cursor.Size, size-cursor.Size), func(seq int64) {
		if seq > cursor.Seq {
			present.SetBit(present, int(seq-cursor.Seq), 1)
		}
	})
	if defect, ok := errors.AsType[*LineError](err); ok {
		defect.Line += countLines(io.NewSectionReader(file, 0, cursor.Size))
		return fmt.Errorf("%w; mend or remove that line", defect)
	} else if err != nil {
		return err
	}
	if found.New > 0 {
		f.log.Info("the ledger file had rows that the database lacked, and they were added; 'a2apark admin import' brings in public results", "rows", found.New)
	}
	if _, _, err := AdoptPending(ctx, f.store, f.path); err != nil {
		return err
	}
	f.savedSeq = cursor.Seq
	f.cursor = store.LedgerCursor{Seq: cursor.Seq, Size: cursor.Size + found.Whole}
	switch {
	case found.Torn:
		f.log.Warn("the ledger file ended in a torn line, which was cut off")
		err = file.Truncate(f.cursor.Size)
	case found.Open:
		_, err = file.WriteAt([]byte("\n"), f.cursor.Size)
		f.cursor.Size++
	}
	// Whoever wrote those lines may have died before syncing them.
	return errors.Join(err, file.Sync(), files.SyncDir(filepath.Dir(f.path)))
}

// extend appends the rows past the cursor that are not present.
func (f *File) extend(ctx context.Context, file *os.File, present *big.Int) error {
	next := f.cursor
	out := bufio.NewWriter(io.NewOffsetWriter(file, f.cursor.Size))
	err := f.store.Ledger(ctx, f.cursor.Seq, func(seq int64, row park.LedgerRow) error {
		next.Seq = seq
		if present.Bit(int(seq-f.cursor.Seq)) == 1 {
			return nil
		}
		line, err := Line(row)
		if err == nil {
			_, err = out.Write(line)
		}
		next.Size += int64(len(line))
		return err
	})
	if err == nil && next.Size > f.cursor.Size {
		if err = out.Flush(); err == nil {
			err = file.Sync()
		}
	}
	if err != nil {
		// After a failed sync, lines can be read back that are not on disk.
		return errors.Join(err, file.Truncate(f.cursor.Size))
	}
	f.cursor = next
	return nil
}

func (f *File) saveCursor(ctx context.Context, file *os.File) (err error) {
	cursor := f.cursor
	if cursor.Tail, err = tailOf(file, cursor.Size); err != nil {
		return err
	}
	return f.store.SaveLedgerCursor(ctx, cursor)
}

// tailOf returns enough of a file's first size bytes to tell it from another ledger.
func tailOf(file io.ReaderAt, size int64) ([]byte, error) {
	tail := make([]byte, min(size, 512))
	_, err := file.ReadAt(tail, size-int64(len(tail)))
	return tail, err
}

func countLines(text io.Reader) (lines int) {
	for block := make([]byte, 64<<10); ; {
		n, err := text.Read(block)
		lines += bytes.Count(block[:n], []byte("\n"))
		if err != nil {
			return lines
		}
	}
}
