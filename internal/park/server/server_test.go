package server

import (
	"bytes"
	"context"
	"net"
	"net/http"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/a2apark/a2apark/internal/must"
	"github.com/a2apark/a2apark/internal/park/parktest"
	"github.com/a2apark/a2apark/internal/ride/ridetest"
)

// configure reads settings from nothing but the given NAME=VALUE pairs.
func configure(t testing.TB, flags Flags, environment ...string) (Settings, error) {
	for _, pair := range os.Environ() {
		name, _, _ := strings.Cut(pair, "=")
		for _, ours := range []string{"PARK_", "COMPLETION_", "CANONICAL_", "DATABASE_URL", "BENCH_", "ALLOW_", "NODE_ENV", "HOST", "PORT"} {
			if strings.HasPrefix(name, ours) {
				t.Setenv(name, "")
			}
		}
	}
	for _, pair := range environment {
		name, value, _ := strings.Cut(pair, "=")
		t.Setenv(name, value)
	}
	return Configure(flags)
}

// A fixture is an open park, and what it has logged.
type fixture struct {
	*Server
	t                  *testing.T
	origin, metricsURL string
	stop               func() error

	mutex  sync.Mutex
	logged bytes.Buffer
}

func (f *fixture) Write(text []byte) (int, error) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	return f.logged.Write(text)
}

func (f *fixture) log() string {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	return f.logged.String()
}

func open(t *testing.T, flags Flags, environment ...string) *fixture {
	t.Helper()
	if flags.DataDir == "" {
		flags.DataDir = t.TempDir()
	}
	settings, err := configure(t, flags, environment...)
	must.OK(t, err)
	return openWith(t, settings)
}

func openWith(t *testing.T, settings Settings) *fixture {
	t.Helper()
	f := &fixture{t: t}
	server, err := Open(t.Context(), settings, settings.Logger(f))
	must.OK(t, err)
	f.Server = server
	t.Cleanup(func() { _ = f.Close() })
	return f
}

func loopback(t *testing.T) net.Listener {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must.OK(t, err)
	return listener
}

// serve listens on loopback, whatever address the settings name.
func (f *fixture) serve() *fixture {
	visitors, operator := loopback(f.t), loopback(f.t)
	f.origin, f.metricsURL = "http://"+visitors.Addr().String(), "http://"+operator.Addr().String()
	ctx, cancel := context.WithCancel(context.Background())
	stopped := make(chan error)
	go func() { stopped <- f.Serve(ctx, visitors, operator) }()
	f.stop = sync.OnceValue(func() error {
		http.DefaultClient.CloseIdleConnections()
		cancel()
		return <-stopped
	})
	f.t.Cleanup(func() { must.OK(f.t, f.stop()) })
	return f
}

func (f *fixture) get(path string, status int, want string) {
	f.t.Helper()
	parktest.Exchange{Method: http.MethodGet, Path: path, Status: status, Want: want}.Do(f.t, f.origin)
}

func (f *fixture) start(status int) (runID string) {
	f.t.Helper()
	_, body := parktest.Exchange{Path: "/api/browser-runs", Body: `{"rideId":"bureaucracy"}`, Status: status}.Do(f.t, f.origin)
	var run struct{ RunID string }
	must.OK(f.t, json.Unmarshal(body, &run, json.MatchCaseInsensitiveNames(true)))
	return run.RunID
}

// act sends an action under a retry key that is the action itself.
func (f *fixture) act(runID, action string, status int, want string) {
	f.t.Helper()
	parktest.Exchange{
		Path: "/api/browser-runs/" + runID + "/actions", Header: "Idempotency-Key: " + action, Body: `{"action":` + action + `}`, Status: status, Want: want,
	}.Do(f.t, f.origin)
}

func (f *fixture) ride() (runID string) {
	f.t.Helper()
	runID = f.start(http.StatusCreated)
	for _, action := range ridetest.Perfect() {
		f.act(runID, string(action), http.StatusOK, "")
	}
	return runID
}

// eventually waits for what the server does in its own time.
func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("it never came to pass that %s", what)
		}
	}
}
