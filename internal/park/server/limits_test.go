package server

import (
	"net/http"
	"net/netip"
	"testing"
	"time"

	"github.com/a2apark/a2apark/internal/park"
	"github.com/a2apark/a2apark/internal/park/door"
)

// visit makes n requests, one after another, and returns how many were let in and the last refusal.
func visit(l *limits, address string, n int, now time.Time) (admitted int, last *refusal) {
	for range n {
		if pass, refused := l.enter(netip.MustParseAddr(address), 1, now); refused != nil {
			last = refused
		} else {
			admitted++
			l.leave(pass)
		}
	}
	return admitted, last
}

func TestRetryAfterIsTrueAndOneClientCostsTheOthersNothing(t *testing.T) {
	l, now := newLimits(6, 15, 0), time.Now()
	admitted, refused := visit(l, "192.0.2.1", 100, now)
	if admitted != 6 || refused.after != 10 {
		t.Fatalf("%d were let in, and the rest told to wait %d s", admitted, refused.after)
	}
	for _, c := range []struct {
		name, address string
		after         time.Duration
		want          int
	}{
		{"another client", "2001:db8::1", 0, 6},
		{"a neighbour in the same /64", "2001:db8::2", 0, 0},
		{"a third client meets the limit of the process", "2001:db8:0:1::1", 0, 3},
		{"too soon", "192.0.2.1", 9 * time.Second, 0},
		{"on time", "192.0.2.1", 10 * time.Second, 1},
	} {
		if admitted, _ := visit(l, c.address, 10, now.Add(c.after)); admitted != c.want {
			t.Errorf("%s: %d were let in, want %d", c.name, admitted, c.want)
		}
	}
}

func TestOverloadIsShedAndOneClientCannotTakeAllTheRoom(t *testing.T) {
	l, now := newLimits(DefaultRateLimit, 0, 0), time.Now()
	var passes []pass
	fill := func(address string, length int64) (admitted int, _ park.Code) {
		for ; ; admitted++ {
			pass, refused := l.enter(netip.MustParseAddr(address), weightOf(&http.Request{ContentLength: length}), now)
			if refused != nil {
				return admitted, park.AsError(refused.err).Code
			}
			passes = append(passes, pass)
		}
	}
	for _, c := range []struct {
		address  string
		length   int64
		admitted int
		code     park.Code
	}{
		{"192.0.2.1", 100, mostLoad / 2, door.CodeRateLimited},
		{"192.0.2.2", -1, mostLoad / 8, door.CodeRateLimited},
		{"192.0.2.3", 0, 0, door.CodeOverloaded},
	} {
		if admitted, code := fill(c.address, c.length); admitted != c.admitted || code != c.code {
			t.Errorf("%s: %d were let in, and then %s", c.address, admitted, code)
		}
	}
	for _, pass := range passes {
		l.leave(pass)
	}
	if admitted, _ := fill("192.0.2.3", 1<<40); admitted != mostLoad/8 {
		t.Errorf("afterwards %d were let in", admitted)
	}
}

func TestClientsAreRememberedWithinABound(t *testing.T) {
	l, address := newLimits(1, 0, 0), netip.MustParseAddr("198.18.0.0")
	for range mostClients + 100 {
		address = address.Next()
		l.shareOf(address)
	}
	if l.clients.Len() != mostClients {
		t.Errorf("%d are remembered", l.clients.Len())
	}
}
