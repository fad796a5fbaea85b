package journal

import (
	"errors"
	"fmt"
	"os"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
)

// A Writer appends records to a log. It is safe for concurrent use. After one
// failed write it takes no more, so only a log's last line can be torn.
type Writer struct {
	file *os.File

	mu     sync.Mutex
	seq    int
	head   string
	broken error
}

// NewWriter continues the log at path after the record seq, whose hash is head.
func NewWriter(path string, seq int, head string) (*Writer, error) {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return nil, err
	}
	return &Writer{file: file, seq: seq, head: head}, nil
}

// Append adds a record, which outlives the process but perhaps not the machine.
func (w *Writer) Append(event Event) error {
	body, err := json.Marshal(event, writing)
	if err != nil {
		return fmt.Errorf("write a %s record: %w", event.eventType(), err)
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.broken != nil {
		return w.broken
	}
	line, err := Record{Seq: w.seq + 1, Prev: w.head, At: time.Now().UTC(), Event: event}.lineWith(body)
	if err != nil {
		return fmt.Errorf("write a %s record: %w", event.eventType(), err)
	}
	if _, w.broken = w.file.Write(append(line, '\n')); w.broken != nil {
		return w.broken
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
	err := w.file.Sync()
	if err != nil {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.broken = err
	}
	return err
}

// Close returns the number and hash of the last record.
func (w *Writer) Close() (seq int, head string, err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.seq, w.head, errors.Join(w.broken, w.file.Close())
}
