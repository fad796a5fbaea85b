package server

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/url"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/a2apark/a2apark/internal/park"
	"github.com/a2apark/a2apark/internal/park/door"
	"github.com/a2apark/a2apark/internal/park/door/a2a"
	"github.com/a2apark/a2apark/internal/park/door/mcp"
	"github.com/a2apark/a2apark/internal/park/door/web"
)

const (
	livenessPath = "/api/live"
	healthPath   = "/api/health"
	// adapterTimeout is for a request that waits while an adapter takes a whole run.
	adapterTimeout = 30 * time.Minute
	// longestQueue is how long a request may wait behind its client's others.
	longestQueue = 20 * time.Second
)

// A guard stands before every door.
type guard struct {
	doors    http.Handler
	settings Settings
	site     door.Site
	limits   *limits
	metrics  *metrics // nil unless they are served
	// local says that the park listens on loopback, where any web page that its
	// user opens could otherwise reach it.
	local bool
}

func (g *guard) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	now, v := time.Now(), visitorOf(r, g.settings.TrustedProxies)
	origin := g.settings.CanonicalOrigin
	if origin == "" && v.host != "" {
		origin = v.scheme + "://" + v.host
	}
	r = r.WithContext(door.WithOrigin(r.Context(), origin))
	out := &reply{ResponseWriter: w, values: [...]string{door.ContentPolicy, "no-referrer", "nosniff", "DENY"}}
	defer g.finish(out, r, now)
	header := w.Header()
	for i, name := range [...]string{"Content-Security-Policy", "Referrer-Policy", "X-Content-Type-Options", "X-Frame-Options"} {
		header[name] = out.values[i : i+1 : i+1]
	}

	if len(g.settings.RedirectHosts) > 0 && slices.Contains(g.settings.RedirectHosts, hostname(v.host)) {
		header.Set("Location", origin+r.URL.RequestURI())
		header.Set("Cache-Control", "public, max-age=3600")
		out.WriteHeader(http.StatusPermanentRedirect)
		return
	}
	if err := g.checkLocal(r, v); err != nil {
		g.refuse(out, r, err)
		return
	}
	// A balancer that was refused its probe would take a busy replica for a dead one.
	if path := r.URL.Path; r.ContentLength == 0 && (path == healthPath || path == livenessPath) {
		g.doors.ServeHTTP(out, r)
		return
	}
	pass, refused := g.limits.enter(v.address, weightOf(r), now)
	if refused == nil {
		defer g.limits.leave(pass)
		refused = g.serveInTurn(out, r, pass.share)
	}
	if refused != nil {
		header.Set("Retry-After", strconv.Itoa(refused.after))
		g.refuse(out, r, refused.err)
	}
}

// serveInTurn lets a request reach the doors within its client's share, if it has
// one. It changes r in place, since the doors note their route in it.
func (g *guard) serveInTurn(out *reply, r *http.Request, client *share) *refusal {
	waitsForAdapter := g.site.Adapters && (r.URL.Path == "/api/runs" || r.URL.Path == "/start")
	if waitsForAdapter {
		_ = http.NewResponseController(out).SetWriteDeadline(time.Now().Add(adapterTimeout)) // fails only with no connection
	}
	if client == nil {
		g.doors.ServeHTTP(out, r)
		return nil
	}
	size, refused := readAhead(r, client)
	if refused != nil {
		return refused
	}
	waiting, cancel := context.WithTimeout(r.Context(), longestQueue)
	out.turn, refused = client.takeTurn(waiting)
	cancel()
	client.buffered.Add(-size)
	if refused != nil {
		return refused
	}
	defer out.turn.end()
	if waitsForAdapter {
		out.turn.end()
	}
	*r = *r.WithContext(park.WithVisitor(context.WithValue(r.Context(), turnKey{}, out.turn), client.key))
	g.doors.ServeHTTP(out, r)
	return nil
}

// readAhead takes in a request's body, so that a slow sender does not hold up
// their other requests. It adds the size that it returns to what the client has buffered.
func readAhead(r *http.Request, client *share) (size int64, _ *refusal) {
	most := r.ContentLength
	if most == 0 || most > door.MaxBodyBytes {
		return 0, nil // a door refuses it unread
	}
	if most < 0 {
		most = door.MaxBodyBytes + 1
	}
	if client.buffered.Add(most) > clientBuffered+door.MaxBodyBytes {
		client.buffered.Add(-most)
		return 0, client.tooMuchBuffered()
	}
	// The door meets any error again when it reads on.
	body, _ := io.ReadAll(io.LimitReader(r.Body, most))
	r.Body = struct {
		io.Reader
		io.Closer
	}{io.MultiReader(bytes.NewReader(body), r.Body), r.Body}
	size = int64(len(body))
	client.buffered.Add(size - most)
	return size, nil
}

// checkLocal refuses what a foreign web page sends to a park on loopback, under
// its own name or ours.
func (g *guard) checkLocal(r *http.Request, v visitor) error {
	if !g.local || v.proxied {
		return nil
	}
	if !g.owns(v.host) {
		return park.Errorf(door.CodeForbidden, "this park listens on loopback, and the Host %.100q is not its own; behind a proxy, set CANONICAL_ORIGIN and PARK_TRUSTED_PROXIES", v.host)
	}
	// Under "no-referrer" a browser sends the origin of our own forms as "null".
	origin := r.Header.Get("Origin")
	if origin == "" || origin == "null" && r.Header.Get("Sec-Fetch-Site") == "same-origin" {
		return nil
	}
	if from, err := url.Parse(origin); err != nil || !g.owns(from.Host) {
		return park.Errorf(door.CodeForbidden, "this park listens on loopback, and takes no request from a page of %.100q", origin)
	}
	return nil
}

func (g *guard) owns(host string) bool {
	canonical, set := strings.CutPrefix(g.settings.CanonicalOrigin, "https://")
	return onLoopback(host) || set && hostname(host) == hostname(canonical)
}

// refuse answers in the form of the door that the request was for.
func (g *guard) refuse(w http.ResponseWriter, r *http.Request, err error) {
	switch {
	case mcp.Serves(r):
		mcp.Refuse(w, r, err)
	case a2a.Serves(r):
		a2a.Refuse(w, r, err)
	case strings.HasPrefix(r.URL.Path, "/api/"):
		door.WriteError(w, err)
	default:
		web.Refuse(w, r, g.site, err)
	}
}

// finish makes a panic the end of one request only, and accounts for the request.
// It names the route by its pattern, since a path can hold a run id.
func (g *guard) finish(out *reply, r *http.Request, began time.Time) {
	if cause := recover(); cause != nil {
		if err, ok := cause.(error); ok && errors.Is(err, http.ErrAbortHandler) {
			panic(cause)
		}
		g.site.Log.Error("a request panicked", "route", r.Pattern, "cause", fmt.Sprint(cause), "stack", string(debug.Stack()))
		if out.status != 0 {
			// Half a reply must not pass for a whole one.
			defer panic(http.ErrAbortHandler)
		} else {
			g.refuse(out, r, fmt.Errorf("panic: %v", cause))
		}
	}
	status := max(out.status, http.StatusOK)
	if g.metrics != nil {
		g.metrics.observe(r.Pattern, status, time.Since(began))
	}
	if g.settings.LogLevel <= slog.LevelDebug {
		g.site.Log.Debug("a request was answered", "route", r.Pattern, "status", status, "took", time.Since(began))
	}
}

// A reply remembers its status, and counts as its client's until it has been read.
type reply struct {
	http.ResponseWriter
	status int
	turn   *turn     // nil if the request has no share to keep to
	values [4]string // of the guard's headers, here to share one allocation
}

func (r *reply) WriteHeader(status int) {
	if r.status < http.StatusOK {
		r.status = status
	}
	if r.turn != nil && r.turn.retryAfter.Load() > 0 {
		r.Header().Set("Retry-After", strconv.FormatInt(r.turn.retryAfter.Load(), 10))
	}
	r.ResponseWriter.WriteHeader(status)
}

func (r *reply) Write(text []byte) (int, error) {
	r.status = max(r.status, http.StatusOK)
	if r.turn != nil {
		r.turn.share.buffered.Add(int64(len(text)))
		defer r.turn.share.buffered.Add(-int64(len(text)))
		r.turn.end()
	}
	return r.ResponseWriter.Write(text)
}

// Flush is here for gRPC, which does not look behind Unwrap.
func (r *reply) Flush() {
	r.status = max(r.status, http.StatusOK)
	_ = http.NewResponseController(r.ResponseWriter).Flush() // the next write fails alike
}

func (r *reply) Unwrap() http.ResponseWriter { return r.ResponseWriter }
