package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"runtime"
	"sync"
)

const (
	largestGroup = 256
	longestQueue = 4096
)

var errClosed = errors.New("the store is closed")

// A groupWriter commits all the writes that are waiting in one transaction, so
// that they share one sync. It has the database's only writing connection.
type groupWriter struct {
	db       *sql.DB
	prepared map[string]*sql.Stmt
	confirm  func() error // has the last word on each commit

	open    sync.RWMutex // read-held to send on queue
	closed  bool
	queue   chan *pendingWrite
	stopped chan struct{}
}

type pendingWrite struct {
	statements []statement
	err        error
	done       chan struct{}
}

func newGroupWriter(db *sql.DB, confirm func() error) *groupWriter {
	w := &groupWriter{db: db, prepared: map[string]*sql.Stmt{}, confirm: confirm, queue: make(chan *pendingWrite, longestQueue), stopped: make(chan struct{})}
	go w.run()
	return w
}

// write waits for the outcome even if ctx ends, so that the caller always knows it.
func (w *groupWriter) write(ctx context.Context, statements ...statement) error {
	pending := &pendingWrite{statements: statements, done: make(chan struct{})}
	if err := w.enqueue(ctx, pending); err != nil {
		return err
	}
	<-pending.done
	return pending.err
}

func (w *groupWriter) enqueue(ctx context.Context, pending *pendingWrite) error {
	w.open.RLock()
	defer w.open.RUnlock()
	if w.closed {
		return errClosed
	}
	select {
	case w.queue <- pending:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (w *groupWriter) close() error {
	w.open.Lock()
	if !w.closed {
		w.closed = true
		close(w.queue)
	}
	w.open.Unlock()
	<-w.stopped
	return w.db.Close()
}

func (w *groupWriter) run() {
	defer close(w.stopped)
	var group []*pendingWrite
	for first := range w.queue {
		group = append(group[:0], first)
		// A commit costs several writes' worth, so let requests that are ready to run join it.
		runtime.Gosched()
		for len(w.queue) > 0 && len(group) < largestGroup {
			group = append(group, <-w.queue)
		}
		w.settle(group)
		doubt := w.confirm()
		for _, pending := range group {
			pending.err = cmp.Or(pending.err, doubt)
			close(pending.done)
		}
		clear(group)
	}
}

// settle gives each write its own outcome: one that fails takes no other with it.
func (w *groupWriter) settle(group []*pendingWrite) {
	err := w.commit(group)
	switch {
	case err == nil:
	case len(group) == 1:
		group[0].err = err
	default:
		for i := range group {
			w.settle(group[i : i+1])
		}
	}
}

func (w *groupWriter) commit(group []*pendingWrite) error {
	if _, err := w.exec(`BEGIN IMMEDIATE`); err != nil {
		return err
	}
	err := w.apply(group)
	if err == nil {
		_, err = w.exec(`COMMIT`)
	}
	if err != nil {
		// After some failures SQLite has rolled back by itself, and this one fails.
		_, _ = w.exec(`ROLLBACK`)
	}
	return err
}

func (w *groupWriter) apply(group []*pendingWrite) error {
	for _, pending := range group {
		pending.err = nil
		for _, s := range pending.statements {
			changed, err := w.exec(s.sql, s.args...)
			if err != nil {
				return s.explain(err)
			}
			if changed == 0 && s.errIfUnchanged != nil {
				pending.err = s.errIfUnchanged
				break
			}
		}
	}
	return nil
}

// exec uses no sql.Tx, which would prepare each statement again and start a
// goroutine. The pool has one connection, so a transaction stays on it.
func (w *groupWriter) exec(query string, args ...any) (changed int64, err error) {
	prepared := w.prepared[query]
	if prepared == nil {
		if prepared, err = w.db.Prepare(query); err != nil {
			return 0, err
		}
		w.prepared[query] = prepared
	}
	result, err := prepared.Exec(args...)
	if err != nil {
		return 0, err
	}
	return result.RowsAffected()
}
