package journal

import (
	"fmt"
	"sync"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/a2apark/a2apark/internal/files"
)

// A Writer appends records to a log, each chained to the one before by its
// hash. It is safe for concurrent use.
type Writer struct {
	log *files.Log

	mu   sync.Mutex
	seq  int
	head string
}

// NewWriter continues log after the record seq, whose hash is head.
func NewWriter(log *files.Log, seq int, head string) *Writer {
	return &Writer{log: log, seq: seq, head: head}
}

// Append adds a record, which outlives the process but perhaps not the machine.
func (w *Writer) Append(event Event) error {
	body, err := json.Marshal(event, writing)
	if err != nil {
		return fmt.Errorf("write a %s record: %w", event.eventType(), err)
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	line, err := Record{Seq: w.seq + 1, Prev: w.head, At: time.Now().UTC(), Event: event}.lineWith(body)
	if err != nil {
		return fmt.Errorf("write a %s record: %w", event.eventType(), err)
	}
	if err := w.log.Append(line); err != nil {
		return err
	}
	w.seq, w.head = w.seq+1, Hash(line)
	return nil
}

// Commit adds a record, and returns when it and all before it are on disk.
func (w *Writer) Commit(event Event) error {
	if err := w.Append(event); err != nil {
		return err
	}
	// Outside the lock, the syncs of one phase's roles overlap.
	return w.log.Sync()
}

// Close returns the number and hash of the last record.
func (w *Writer) Close() (seq int, head string, err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.seq, w.head, w.log.Close()
}
