package server

import (
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"runtime/debug"
	"strings"

	"github.com/a2apark/a2apark/internal/door"
	"github.com/a2apark/a2apark/internal/park"
)

const contentPolicy = "default-src 'self'; img-src 'self' data:; object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"

// A guard stands before every door.
type guard struct {
	next http.Handler
	// local says that the park listens on loopback, where any web page that its
	// user opens could otherwise reach it.
	local bool
	log   *slog.Logger
}

func (g *guard) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	defer g.contain(w)
	header := w.Header()
	header["Content-Security-Policy"] = []string{contentPolicy}
	header["Referrer-Policy"] = []string{"no-referrer"}
	header["X-Content-Type-Options"] = []string{"nosniff"}
	header["X-Frame-Options"] = []string{"DENY"}
	if err := g.admit(r); err != nil {
		door.WriteError(w, err)
		return
	}
	g.next.ServeHTTP(w, r.WithContext(park.WithOrigin(r.Context(), "http://"+r.Host)))
}

func (g *guard) admit(r *http.Request) error {
	if !g.local {
		return nil
	}
	if !onLoopback(r.Host) {
		return park.Errorf(door.CodeForbidden, "this park listens on loopback, and the Host %.100q is not its own; behind a proxy, set CANONICAL_ORIGIN", r.Host)
	}
	// Under "no-referrer" a browser sends the origin of our own forms as "null".
	origin := r.Header.Get("Origin")
	if origin == "" || origin == "null" && r.Header.Get("Sec-Fetch-Site") == "same-origin" {
		return nil
	}
	if from, err := url.Parse(origin); err != nil || !onLoopback(from.Host) {
		return park.Errorf(door.CodeForbidden, "this park listens on loopback, and takes no request from a page of %.100q", origin)
	}
	return nil
}

// contain makes a panic the end of one request only.
func (g *guard) contain(w http.ResponseWriter) {
	cause := recover()
	if cause == nil {
		return
	}
	if err, ok := cause.(error); ok && errors.Is(err, http.ErrAbortHandler) {
		panic(cause)
	}
	g.log.Error("a request panicked", "cause", cause, "stack", string(debug.Stack()))
	door.WriteError(w, fmt.Errorf("panic: %v", cause))
}

// onLoopback takes a host, with or without a port.
func onLoopback(host string) bool {
	if name, _, err := net.SplitHostPort(host); err == nil {
		host = name
	}
	if strings.EqualFold(host, "localhost") {
		return true
	}
	address, err := netip.ParseAddr(strings.Trim(host, "[]"))
	return err == nil && address.IsLoopback()
}
