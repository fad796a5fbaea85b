package server

import (
	"io"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"regexp"
	"strings"
	"testing"

	"github.com/a2apark/a2apark/internal/must"
	"github.com/a2apark/a2apark/internal/park"
	"github.com/a2apark/a2apark/internal/park/parktest"
)

// ask hands a guard a request from peer, with no network. Headers are "Name: value".
func ask(g *guard, peer, method, target string, headers ...string) *httptest.ResponseRecorder {
	r := httptest.NewRequest(method, target, nil)
	r.RemoteAddr = peer
	for _, header := range headers {
		if name, value, ok := strings.Cut(header, ": "); ok {
			r.Header.Add(name, value)
		}
	}
	w := httptest.NewRecorder()
	g.ServeHTTP(w, r)
	return w
}

const local = "127.0.0.1:5000"

func TestLoopbackParkRefusesForeignPages(t *testing.T) {
	plain := open(t, Flags{}).guard()
	named := open(t, Flags{}, "CANONICAL_ORIGIN=https://park.example").guard()
	proxied := open(t, Flags{}, "PARK_TRUSTED_PROXIES=127.0.0.1").guard()
	public := open(t, Flags{Addr: "0.0.0.0:4173"}).guard()
	for _, c := range []struct {
		guard         *guard
		host, headers string
		status        int
	}{
		{plain, "127.0.0.1:4173", "", 200},
		{plain, "LocalHost", "Origin: http://localhost:6274", 200},
		{plain, "[::1]:4173", "Origin: null\nSec-Fetch-Site: same-origin", 200},
		{plain, "rebound.example:4173", "", 403},
		{plain, "localhost.evil.example", "", 403},
		{plain, "rebound.example", "X-Forwarded-Host: localhost\nX-Forwarded-For: 127.0.0.1", 403},
		{plain, "localhost", "Origin: https://evil.example", 403},
		{plain, "localhost", "Origin: null\nSec-Fetch-Site: cross-site", 403},
		{named, "park.example", "Origin: https://park.example", 200},
		{named, "rebound.example", "", 403},
		{named, "localhost", "Origin: https://evil.example", 403},
		{proxied, "park.example", "X-Forwarded-For: 192.0.2.1", 200},
		{proxied, "rebound.example", "", 403},
		{public, "anything.example", "Origin: https://client.example", 200},
	} {
		w := ask(c.guard, local, http.MethodGet, "http://"+c.host+"/api/rides", strings.Split(c.headers, "\n")...)
		if w.Code != c.status || w.Header().Get("X-Frame-Options") != "DENY" || w.Header().Get("Referrer-Policy") != "no-referrer" {
			t.Errorf("%s with %q: got %d, %v", c.host, c.headers, w.Code, w.Header())
		}
	}
}

func TestOtherHostsAreRedirectedWithPathAndQuery(t *testing.T) {
	g := open(t, Flags{}, "CANONICAL_ORIGIN=https://park.example", "CANONICAL_REDIRECT_HOSTS=old.example").guard()
	for target, want := range map[string]string{
		"http://WWW.park.example.:8080/a2a?x=1&y=%2F": "https://park.example/a2a?x=1&y=%2F",
		"http://old.example/a%2Fb":                    "https://park.example/a%2Fb",
		"http://old.example//evil.example/":           "https://park.example//evil.example/",
	} {
		w := ask(g, local, http.MethodPost, target)
		if w.Code != http.StatusPermanentRedirect || w.Header().Get("Location") != want || w.Header().Get("Cache-Control") != "public, max-age=3600" {
			t.Errorf("%s: got %d %v", target, w.Code, w.Header())
		}
	}
	if w := ask(g, local, http.MethodGet, "http://localhost/api/config"); !strings.Contains(w.Body.String(), `"canonicalOrigin":"https://park.example"`) {
		t.Errorf("got %s", w.Body)
	}
}

func TestForwardedHeadersCountOnlyFromTrustedProxies(t *testing.T) {
	trusted := []netip.Prefix{netip.MustParsePrefix("10.0.0.0/8")}
	for _, c := range []struct {
		peer string
		hops []string
		want string
	}{
		{"192.0.2.9:1", []string{"192.0.2.1"}, "192.0.2.9 http://inner"},
		{"10.0.0.1:1", []string{"192.0.2.1"}, "192.0.2.1 https://outer.example"},
		{"[::ffff:10.0.0.1]:1", []string{"198.51.100.7, 192.0.2.1:44", "10.0.0.2"}, "192.0.2.1 https://outer.example"},
		{"10.0.0.1:1", []string{"10.0.0.5, [2001:db8::1]:9"}, "2001:db8::1 https://outer.example"},
		{"10.0.0.1:1", []string{"192.0.2.1, unknown"}, "10.0.0.1 https://outer.example"},
		{"10.0.0.1:1", nil, "10.0.0.1 https://outer.example"},
	} {
		v := visitorOf(&http.Request{RemoteAddr: c.peer, Host: "inner", Header: http.Header{
			"X-Forwarded-For": c.hops, "X-Forwarded-Proto": {"HTTPS, http"}, "X-Forwarded-Host": {"outer.example"},
		}}, trusted)
		if got := v.address.String() + " " + v.scheme + "://" + v.host; got != c.want {
			t.Errorf("%s for %v: got %s, want %s", c.peer, c.hops, got, c.want)
		}
	}
	v := visitorOf(&http.Request{RemoteAddr: "10.0.0.1:1", Host: "inner", Header: http.Header{"X-Forwarded-Host": {`a/"><b>`}}}, trusted)
	if v.host != "inner" {
		t.Errorf("the host is %q", v.host)
	}
}

func TestEveryDoorIsLimitedAndSaysSoInItsOwnForm(t *testing.T) {
	f := open(t, Flags{RateLimit: "1"}).serve()
	f.get("/api/rides", 200, "")
	const call = `{"jsonrpc":"2.0","id":7,"method":"x"}`
	for _, e := range []parktest.Exchange{
		{Path: "/api/browser-runs", Status: 429, Want: `^\{"error":".*1 requests a minute.*","code":"RATE_LIMITED"\}`},
		{Path: "/mcp", Body: call, Status: 429, Want: `"id":7,"error":\{"code":-32000`},
		{Path: "/mcp/runs/x", Body: call, Status: 429, Want: `"id":7,"error":\{"code":-32000`},
		{Path: "/a2a", Body: call, Status: 429, Want: `"id":7,"error":\{`},
		{Path: "/a2a/message:send", Status: 429, Want: `"error":\{"code":429`},
		{Path: "/", Method: http.MethodGet, Header: "Accept: text/html", Status: 429, Want: `(?i)<html`},
		{Path: "/api/rides", Method: http.MethodGet, Header: "X-Forwarded-For: 192.0.2.1", Status: 429},
	} {
		if header, _ := e.Do(t, f.origin); !regexp.MustCompile(`^[1-9]\d?$`).MatchString(header.Get("Retry-After")) {
			t.Errorf("%s: Retry-After is %q", e.Path, header.Get("Retry-After"))
		}
	}
	f.get(healthPath, 200, `"ok":true`)
	f.get(livenessPath, 200, `"ok":true`)
}

func TestAPanicEndsOnlyItsRequest(t *testing.T) {
	f := open(t, Flags{})
	g := f.guard()
	const runID = "market-1798172519378-9ccc76c29624b1fef32d213bc39da670"
	mux := http.NewServeMux()
	mux.Handle("/", g.doors)
	mux.HandleFunc("/api/early", func(http.ResponseWriter, *http.Request) { panic("a planted bug in " + runID) })
	mux.HandleFunc("/api/late", func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, "half")
		w.(http.Flusher).Flush()
		panic("a planted bug")
	})
	g.doors = mux
	server := httptest.NewServer(g)
	defer server.Close()
	f.origin = server.URL

	f.get("/api/early", 500, `^\{"error":"[^"]*fault is ours","code":"`+string(park.CodeInternal))
	response, err := http.Get(server.URL + "/api/late")
	must.OK(t, err)
	defer response.Body.Close()
	if body, err := io.ReadAll(response.Body); err == nil {
		t.Errorf("%q passed for a whole reply", body)
	}
	f.ride()
	server.Close() // waits for the last request to leave
	if log := f.log(); !strings.Contains(log, "a planted bug in [private]") || g.limits.load.Load() != 0 {
		t.Errorf("the load is %d, and the log is %s", g.limits.load.Load(), log)
	}
}

type discard struct{ header http.Header }

func (d discard) Header() http.Header          { return d.header }
func (discard) Write(text []byte) (int, error) { return len(text), nil }
func (discard) WriteHeader(int)                {}

// BenchmarkGuard measures what the guard adds to each request.
func BenchmarkGuard(b *testing.B) {
	for name, perMinute := range map[string]int{"unlimited": 0, "limited": 1<<31 - 1} {
		b.Run(name, func(b *testing.B) {
			g := &guard{doors: http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}), local: true, limits: newLimits(perMinute, perMinute, 0)}
			w, r := discard{http.Header{}}, httptest.NewRequest(http.MethodGet, "http://127.0.0.1:4173/api/rides", nil)
			b.ReportAllocs()
			for b.Loop() {
				g.ServeHTTP(w, r)
			}
		})
	}
}
