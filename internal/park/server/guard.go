package server

import (
	"errors"
	"fmt"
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
	// adapterPatience is for a request that waits while an adapter takes a whole run.
	adapterPatience = 30 * time.Minute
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
	if path := r.URL.Path; r.ContentLength != 0 || path != healthPath && path != livenessPath {
		pass, refused := g.limits.enter(v.address, weightOf(r), now)
		if refused != nil {
			header.Set("Retry-After", strconv.Itoa(refused.after))
			g.refuse(out, r, refused.err)
			return
		}
		defer g.limits.leave(pass)
		if g.site.Adapters && (path == "/api/runs" || path == "/start") {
			_ = http.NewResponseController(w).SetWriteDeadline(now.Add(adapterPatience)) // fails only with no connection
		}
	}
	g.doors.ServeHTTP(out, r)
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

// A reply remembers its status.
type reply struct {
	http.ResponseWriter
	status int
	values [4]string // of the guard's headers, here to share one allocation
}

func (r *reply) WriteHeader(status int) {
	if r.status < http.StatusOK {
		r.status = status
	}
	r.ResponseWriter.WriteHeader(status)
}

func (r *reply) Write(text []byte) (int, error) {
	r.status = max(r.status, http.StatusOK)
	return r.ResponseWriter.Write(text)
}

// Flush is here for gRPC, which does not look behind Unwrap.
func (r *reply) Flush() {
	r.status = max(r.status, http.StatusOK)
	_ = http.NewResponseController(r.ResponseWriter).Flush() // the next write fails alike
}

func (r *reply) Unwrap() http.ResponseWriter { return r.ResponseWriter }
