package server

import (
	"context"
	"maps"
	"math"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"github.com/a2apark/a2apark/internal/park"
	"github.com/a2apark/a2apark/internal/park/door"
)

// What one client may have, beside its requests a minute and its part of the size budget.
const (
	clientConnections = 512
	// clientBuffered bounds the bodies that wait for their turn and the replies that wait to be read.
	clientBuffered = 24 << 20
	// clientRunsInPlay counts the runs that have had a step within runIdle.
	clientRunsInPlay = 1000
	runIdle          = 15 * time.Minute
	// clientWork is the time that a client's requests may be worked on in a minute.
	clientWork = 30 * time.Second
)

// A share is how much one client is using of the park. It is kept in memory only.
type share struct {
	key uint64

	requests    *rate.Limiter
	load        atomic.Int64
	connections atomic.Int64
	buffered    atomic.Int64
	// turns lets a client work on at most half of the processors at once.
	turns chan struct{}

	mutex  sync.Mutex
	work   bucket // seconds
	stored bucket // bytes
	inPlay map[string]time.Time
}

func newShare(key uint64, requestsPerMinute int, bytesPerDay int64) *share {
	return &share{
		key: key, requests: allowance(requestsPerMinute), turns: make(chan struct{}, max(1, runtime.GOMAXPROCS(0)/2)),
		work:   bucket{size: 2 * clientWork.Seconds(), perSecond: clientWork.Seconds() / 60},
		stored: bucket{size: float64(bytesPerDay), perSecond: float64(bytesPerDay) / day.Seconds()},
	}
}

// A bucket fills with what was used and drains at a steady rate. It may be filled
// past its size, since a cost is known only afterwards. One of no size is never full.
type bucket struct {
	size, perSecond float64
	level           float64
	at              time.Time
}

func (b *bucket) add(amount float64, now time.Time) {
	if now.After(b.at) {
		b.level, b.at = max(0, b.level-now.Sub(b.at).Seconds()*b.perSecond), now
	}
	b.level += amount
}

// wait returns the seconds until the bucket is under that part of its size, or 0 if it is.
func (b *bucket) wait(part float64, now time.Time) int {
	b.add(0, now)
	if b.size == 0 || b.level < part*b.size {
		return 0
	}
	return max(1, int(math.Ceil((b.level-part*b.size)/b.perSecond)))
}

func overShare(after int, format string, args ...any) *refusal {
	return &refusal{park.Errorf(door.CodeRateLimited, "this address "+format, args...), after}
}

func (*share) tooMuchBuffered() *refusal {
	return overShare(1, "has over %d MB of requests and unread replies waiting; let those finish", clientBuffered>>20)
}

// admitWork refuses a client who has had their time, or leaves their replies unread.
func (s *share) admitWork(now time.Time) *refusal {
	if s.buffered.Load() > clientBuffered {
		return s.tooMuchBuffered()
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if wait := s.work.wait(1, now); wait > 0 {
		return overShare(wait, "has used its share of the park's processor time; try again in %d s, or ride lower levels", wait)
	}
	return nil
}

func (s *share) worked(took time.Duration, now time.Time) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.work.add(took.Seconds(), now)
}

// admitWrite refuses starts sooner than steps, so that the runs in play can finish.
func (s *share) admitWrite(start bool, now time.Time) *refusal {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	part := 1.0
	if start {
		part = 0.8
	}
	if wait := s.stored.wait(part, now); wait > 0 {
		return overShare(wait, "has used its share of the park's storage, which is %.1f MB a day; try again in %d s", s.stored.size/1e6, wait)
	}
	if start && len(s.inPlay) >= clientRunsInPlay {
		maps.DeleteFunc(s.inPlay, func(_ string, stepped time.Time) bool { return now.Sub(stepped) > runIdle })
	}
	if start && len(s.inPlay) >= clientRunsInPlay {
		return overShare(60, "has %d runs in play; finish some, or leave them for %.0f minutes", len(s.inPlay), runIdle.Minutes())
	}
	return nil
}

// wrote accounts for a start or a step that was stored.
func (s *share) wrote(runID string, size int64, ended bool, now time.Time) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.stored.add(float64(size), now)
	_, known := s.inPlay[runID]
	switch {
	case ended:
		delete(s.inPlay, runID)
	case s.inPlay == nil:
		s.inPlay = map[string]time.Time{runID: now}
	case known || len(s.inPlay) < clientRunsInPlay:
		s.inPlay[runID] = now
	}
}

// A turn is one request's use of its client's share. It works from when it is
// let in until it waits for storage or begins its reply.
type turn struct {
	share *share
	began time.Time
	ended atomic.Bool
	// retryAfter is set by a refusal that a door is left to word.
	retryAfter atomic.Int64
}

type turnKey struct{}

// takeTurn waits behind the client's own requests, and behind nobody else's.
func (s *share) takeTurn(ctx context.Context) (*turn, *refusal) {
	select {
	case s.turns <- struct{}{}:
	case <-ctx.Done():
		return nil, overShare(1, "has too many requests waiting; let some finish")
	}
	now := time.Now()
	if refused := s.admitWork(now); refused != nil {
		<-s.turns
		return nil, refused
	}
	return &turn{share: s, began: now}, nil
}

// turnOf returns nil for a request that has no share to keep to.
func turnOf(ctx context.Context) *turn {
	t, _ := ctx.Value(turnKey{}).(*turn)
	return t
}

// end may be called more than once, and on nil.
func (t *turn) end() {
	if t != nil && !t.ended.Swap(true) {
		now := time.Now()
		t.share.worked(now.Sub(t.began), now)
		<-t.share.turns
	}
}
