package server

import (
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// connections counts those of one listener, in all and for each client.
type connections struct {
	most    int64
	shares  *limits // nil on the operator's listener
	proxies []netip.Prefix
	log     *slog.Logger

	open   atomic.Int64
	owners sync.Map // net.Conn → *share
}

// changed is an http.Server's ConnState.
func (c *connections) changed(conn net.Conn, state http.ConnState) {
	switch state {
	case http.StateNew:
		c.admit(conn)
	case http.StateClosed, http.StateHijacked:
		c.open.Add(-1)
		if owner, counted := c.owners.LoadAndDelete(conn); counted {
			owner.(*share).connections.Add(-1)
		}
	}
}

func (c *connections) admit(conn net.Conn) {
	open := c.open.Add(1)
	if owner := c.ownerOf(conn); owner != nil {
		c.owners.Store(conn, owner)
		if owner.connections.Add(1) > clientConnections {
			turnAway(conn)
			return
		}
	}
	if open > c.most {
		c.log.Warn("too many connections are open, and new ones are closed")
		_ = conn.Close()
	}
}

// ownerOf returns nil for a proxy, whose connections are all its visitors'.
func (c *connections) ownerOf(conn net.Conn) *share {
	address := addressOf(conn.RemoteAddr().String())
	if c.shares == nil || c.shares.perMinute == 0 || slices.ContainsFunc(c.proxies, func(network netip.Prefix) bool { return network.Contains(address) }) {
		return nil
	}
	return c.shares.shareOf(address)
}

// turnAway answers before the request is read. A new socket has room for the
// answer, so the listener, which calls this, is not kept waiting.
func turnAway(conn net.Conn) {
	body := fmt.Sprintf(`{"error":"this address has %d connections open; close some","code":"RATE_LIMITED"}`, clientConnections)
	_ = conn.SetWriteDeadline(time.Now().Add(10 * time.Millisecond))
	_, _ = fmt.Fprintf(conn, "HTTP/1.1 429 Too Many Requests\r\nContent-Type: application/json\r\nRetry-After: 1\r\nConnection: close\r\nContent-Length: %d\r\n\r\n%s", len(body), body)
	_ = conn.Close()
}
