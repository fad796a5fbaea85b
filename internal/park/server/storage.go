package server

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/a2apark/a2apark/internal/files"
	"github.com/a2apark/a2apark/internal/park/ledger"
	"github.com/a2apark/a2apark/internal/park/store"
)

const (
	// Storage is looked at this often while it is healthy, and while it is not.
	healthyInterval   = time.Second
	unhealthyInterval = 200 * time.Millisecond
	// freshness keeps callers of the health route from setting the pace.
	freshness     = 50 * time.Millisecond
	pruneInterval = time.Minute
)

// storage is the park's Store as an operator needs it: it may be down at the
// start or at any time, refuses writes while it is, and comes back by itself.
// Its park.Store methods are in storage_methods.go.
type storage struct {
	settings Settings
	log      *slog.Logger

	opened  atomic.Pointer[opened] // nil until the database has been opened
	fault   atomic.Pointer[error]  // nil while storage is healthy
	crowded atomic.Bool            // the runs in play fill the size budget
	suspect chan struct{}          // a write has failed

	examining sync.Mutex
	examined  time.Time
	// saved holds the writes that the park makes once, and then relies on.
	saved sync.Map // name → func(context.Context, *store.Store) error

	starts, steps, completions, pruned, runBytes atomic.Int64
	startsOverShare, startsCrowdedOut            atomic.Int64
}

type opened struct {
	*store.Store
	ledger *ledger.File // nil without a ledger file
	wal    os.FileInfo  // SQLite's log, as it was found
}

func newStorage(settings Settings, log *slog.Logger) *storage {
	return &storage{settings: settings, log: log, suspect: make(chan struct{}, 1)}
}

func (s *storage) open(ctx context.Context) (*opened, error) {
	database, err := s.settings.OpenStore(ctx)
	if err != nil {
		return nil, err
	}
	o := &opened{Store: database}
	o.wal, _ = os.Stat(s.settings.SQLitePath() + "-wal") // nil is the same as no file
	if path := s.settings.LedgerPath; path != "" {
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return nil, errors.Join(err, database.Close())
		}
		o.ledger = ledger.NewFile(path, database, s.log)
	}
	if old := s.opened.Swap(o); old != nil {
		_ = old.Close() // its file is gone
	}
	return o, nil
}

// reopen takes up a database that has come back as another file, as it does on
// a disk that was attached again. It never starts an empty one in its place.
func (s *storage) reopen(ctx context.Context, old *opened, gone error) (*opened, error) {
	path := s.settings.SQLitePath()
	if found, err := os.Stat(path); err != nil || found.Size() == 0 {
		return nil, gone
	}
	if wal, err := os.Stat(path + "-wal"); err == nil && os.SameFile(wal, old.wal) {
		return nil, fmt.Errorf("%w, and the old one's log would damage it: stop the park, remove %[2]s-wal and %[2]s-shm, and start it again", gone, path)
	}
	return s.open(ctx)
}

// diagnose writes only if thorough, so that an idle park leaves its disk alone.
func (s *storage) diagnose(ctx context.Context, thorough bool) (err error) {
	if err := s.settings.checkMount(); err != nil {
		return err
	}
	o := s.opened.Load()
	if o == nil {
		o, err = s.open(ctx)
	} else if err = o.Inspect(ctx); errors.Is(err, store.ErrGone) {
		o, err = s.reopen(ctx, o, err)
		thorough = true
	}
	if err == nil && thorough {
		err = o.Check(ctx)
		// A database that was restored meanwhile may lack these.
		for _, save := range s.saved.Range {
			if err == nil {
				err = save.(func(context.Context, *store.Store) error)(ctx, o.Store)
			}
		}
	}
	if err != nil || o.ledger == nil {
		return err
	}
	if err := o.ledger.Follow(ctx); err != nil {
		return err
	}
	return files.Writable(s.settings.LedgerPath)
}

// examine decides whether storage is healthy. The caller holds s.examining.
func (s *storage) examine(ctx context.Context, thorough bool) {
	s.conclude(ctx, s.diagnose(ctx, thorough || s.currentFault() != nil))
}

func (s *storage) conclude(ctx context.Context, err error) {
	before := s.fault.Load()
	s.examined = time.Now()
	if err == nil {
		s.fault.Store(nil)
		if before != nil {
			s.log.Info("storage is well again")
		}
		return
	}
	// Anyone may read the cause, on the health route.
	cause := err
	if s.settings.Database != "" {
		cause = errors.New(store.Redact(err))
	}
	s.fault.Store(&cause)
	if ctx.Err() == nil && (before == nil || (*before).Error() != cause.Error()) {
		s.log.Error("storage is unavailable, and starts and acts are refused until it is back", "cause", err)
	}
}

// Check implements park.Store.
func (s *storage) Check(ctx context.Context) error {
	if s.examining.TryLock() {
		defer s.examining.Unlock()
		if time.Since(s.examined) > freshness {
			// A caller who hangs up must not make storage look unhealthy.
			s.examine(context.WithoutCancel(ctx), false)
		}
	}
	if err := s.currentFault(); err != nil || !s.crowded.Load() {
		return err
	}
	return errCrowded
}

func (s *storage) currentFault() error {
	if fault := s.fault.Load(); fault != nil {
		return *fault
	}
	return nil
}

// watch examines storage until ctx ends.
func (s *storage) watch(ctx context.Context) {
	for {
		pace, thorough := healthyInterval, false
		if s.currentFault() != nil {
			pace = unhealthyInterval
		}
		select {
		case <-ctx.Done():
			return
		case <-s.suspect:
			thorough = true
		case <-time.After(pace):
		}
		s.examining.Lock()
		s.examine(ctx, thorough)
		s.examining.Unlock()
	}
}

// keepWithinRetention prunes runs until ctx ends. A second after the start is
// soon enough, and leaves the first requests the disk.
func (s *storage) keepWithinRetention(ctx context.Context) {
	for pace := time.Second; ; pace = pruneInterval {
		select {
		case <-ctx.Done():
			return
		case <-time.After(pace):
			s.prune(ctx, time.Now())
		}
	}
}

func (s *storage) prune(ctx context.Context, now time.Time) {
	o := s.opened.Load()
	if o == nil {
		return
	}
	pruned, err := o.Prune(ctx, s.settings.Retention, now)
	s.pruned.Add(int64(pruned.Expired + pruned.Evicted))
	if err != nil {
		if ctx.Err() == nil {
			s.log.Warn("old runs could not be deleted", "cause", err)
		}
		return
	}
	s.runBytes.Store(pruned.Bytes)
	s.crowded.Store(pruned.Crowded)
	if pruned.Crowded {
		s.log.Error(errCrowded.Error())
	}
	if pruned.Expired+pruned.Evicted > 0 {
		s.log.Info("old runs were deleted", "for_age", pruned.Expired, "for_room", pruned.Evicted, "bytes_left", pruned.Bytes)
	}
}

func (s *storage) close() error {
	if o := s.opened.Load(); o != nil {
		return o.Close()
	}
	return nil
}
