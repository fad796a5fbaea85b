package server

import (
	"hash/maphash"
	"math"
	"net/http"
	"net/netip"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"
	"golang.org/x/time/rate"

	"github.com/a2apark/a2apark/internal/park"
	"github.com/a2apark/a2apark/internal/park/door"
)

const (
	// mostLoad bounds the requests in hand, by their weight, and so the memory
	// that their bodies can take. One client may have half of it.
	mostLoad       = 1024
	bytesPerWeight = 256 << 10
	// mostClients are remembered. One that is forgotten starts with a full allowance.
	mostClients = 32 << 10
)

// limits decides which requests are taken up. None waits behind another client's.
type limits struct {
	load atomic.Int64

	perMinute   int // 0 turns every client's limits off
	bytesPerDay int64
	total       *rate.Limiter // nil for no limit
	// Clients are known by a hash under a seed that dies with the process.
	seed    maphash.Seed
	mutex   sync.Mutex
	clients *simplelru.LRU[uint64, *share]
}

// A pass is the room that a request takes until it leaves.
type pass struct {
	share  *share
	weight int64
}

// A refusal is an error, and the seconds after which it may be over.
type refusal struct {
	err   error
	after int
}

func newLimits(perMinute, total int, bytesPerDay int64) *limits {
	l := &limits{perMinute: perMinute, bytesPerDay: bytesPerDay, seed: maphash.MakeSeed()}
	l.clients, _ = simplelru.NewLRU[uint64, *share](mostClients, nil) // fails only for no size
	if total > 0 {
		l.total = allowance(total)
	}
	return l
}

// allowance lets a whole minute's requests come at once.
func allowance(perMinute int) *rate.Limiter {
	return rate.NewLimiter(rate.Limit(perMinute)/60, perMinute)
}

// spend returns 0 if the allowance had a request left, or else the seconds until it has.
func spend(allowance *rate.Limiter, now time.Time) int {
	if allowance == nil || allowance.AllowN(now, 1) {
		return 0
	}
	return max(1, int(math.Ceil((1-allowance.TokensAt(now))/float64(allowance.Limit()))))
}

func weightOf(r *http.Request) int64 {
	if r.ContentLength < 0 {
		return 1 + door.MaxBodyBytes/bytesPerWeight
	}
	return 1 + min(r.ContentLength, door.MaxBodyBytes)/bytesPerWeight
}

// enter checks the client's own limits first, so that what one client is refused
// costs the others nothing. A request that is let in must leave.
func (l *limits) enter(address netip.Addr, weight int64, now time.Time) (pass, *refusal) {
	p := pass{weight: weight}
	if l.perMinute > 0 {
		p.share = l.shareOf(address)
		if p.share.load.Load()+weight > mostLoad/2 {
			return p, &refusal{park.Errorf(door.CodeRateLimited, "this address has too many requests open at once; let some finish"), 1}
		}
		if wait := spend(p.share.requests, now); wait > 0 {
			return p, &refusal{park.Errorf(door.CodeRateLimited, "this address has made more than %d requests a minute; try again in %d s", l.perMinute, wait), wait}
		}
		if wait := spend(l.total, now); wait > 0 {
			return p, &refusal{park.Errorf(door.CodeRateLimited, "the park is taking all the requests that it may; try again in %d s", wait), wait}
		}
		p.share.load.Add(weight)
	}
	if l.load.Add(weight) > mostLoad {
		l.leave(p)
		return p, &refusal{park.Errorf(door.CodeOverloaded, "the park has too many requests in hand; try again shortly"), 1}
	}
	return p, nil
}

func (l *limits) leave(p pass) {
	l.load.Add(-p.weight)
	if p.share != nil {
		p.share.load.Add(-p.weight)
	}
}

// shareOf counts a /64 of IPv6 as one client, since one subscriber has at least that.
func (l *limits) shareOf(address netip.Addr) *share {
	octets := address.As16()
	if address.Is6() {
		clear(octets[8:])
	}
	key := maphash.Comparable(l.seed, octets)
	l.mutex.Lock()
	defer l.mutex.Unlock()
	c, known := l.clients.Get(key)
	if !known {
		c = newShare(key, l.perMinute, l.bytesPerDay)
		l.clients.Add(key, c)
	}
	return c
}
