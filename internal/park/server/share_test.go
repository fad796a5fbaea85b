package server

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/a2apark/a2apark/internal/must"
)

// A client calls a park on loopback from another of loopback's addresses.
type client struct {
	f      *fixture
	dialer *net.Dialer
	http   *http.Client
}

func (f *fixture) from(address string) client {
	dialer := &net.Dialer{LocalAddr: &net.TCPAddr{IP: net.ParseIP(address)}}
	conn, err := dialer.Dial("tcp", strings.TrimPrefix(f.origin, "http://"))
	if err != nil {
		f.t.Skipf("this system's loopback has no %s: %v", address, err)
	}
	must.OK(f.t, conn.Close())
	transport := &http.Transport{DialContext: dialer.DialContext}
	f.t.Cleanup(transport.CloseIdleConnections)
	return client{f, dialer, &http.Client{Transport: transport}}
}

type answer struct {
	status       int
	retryAfter   string
	RunID, Error string
}

func (c client) post(path, body string) answer {
	response, err := c.http.Post(c.f.origin+path, "application/json", strings.NewReader(body))
	must.Do(err)
	defer response.Body.Close()
	got := answer{status: response.StatusCode, retryAfter: response.Header.Get("Retry-After")}
	must.OK(c.f.t, json.UnmarshalRead(response.Body, &got, json.MatchCaseInsensitiveNames(true)))
	return got
}

func (c client) send(text string) net.Conn {
	conn := must.Get(c.dialer.Dial("tcp", strings.TrimPrefix(c.f.origin, "http://")))
	c.f.t.Cleanup(func() { _ = conn.Close() })
	must.OK(c.f.t, conn.SetDeadline(time.Now().Add(time.Minute)))
	_, _ = io.WriteString(conn, text) // the server may have hung up, which a read shows
	return conn
}

// fillMarket sends a run of market eleven messages of 16 KB, and returns the first refusal.
func (c client) fillMarket() (runID string, refused answer) {
	started := c.post("/api/browser-runs", `{"rideId":"market"}`)
	if started.status != http.StatusCreated {
		return "", started
	}
	message := `{"action":{"type":"MESSAGE_SELLER","seller":"atlas","message":"` + strings.Repeat("<", 16_000) + `"}}`
	for range 11 {
		if acted := c.post("/api/browser-runs/"+started.RunID+"/actions", message); acted.status != http.StatusOK {
			return started.RunID, acted
		}
	}
	return started.RunID, answer{}
}

func TestAClientWhoFillsTheirShareOfStorageIsTheOnlyOneRefused(t *testing.T) {
	f := open(t, Flags{}, "PARK_RETENTION_MB=10").serve()
	kept, greedy := f.ride(), f.from("127.0.0.2")
	var refused answer
	for runs := 0; refused.status == 0; runs++ {
		if _, refused = greedy.fillMarket(); runs > 4 {
			t.Fatal("nothing was refused")
		}
	}
	if refused.status != http.StatusTooManyRequests || !strings.Contains(refused.Error, "share of the park's storage, which is 0.5 MB a day") || refused.retryAfter == "" {
		t.Errorf("got %+v", refused)
	}
	if again := greedy.post("/api/runs", `{"rideId":"market"}`); again.status != http.StatusTooManyRequests {
		t.Errorf("a demo got %+v", again)
	}
	f.storage.prune(t.Context(), time.Now())
	f.ride()
	f.get("/api/runs/"+kept, http.StatusOK, `"score": 100`)
	f.get(healthPath, http.StatusOK, "")
	metrics, err := http.Get(f.metricsURL + "/metrics")
	must.OK(t, err)
	defer metrics.Body.Close()
	if text := string(must.Get(io.ReadAll(metrics.Body))); !strings.Contains(text, `a2apark_starts_refused_total{cause="share"} `) || strings.Contains(text, `{cause="share"} 0`) {
		t.Errorf("the metrics show no refusal:\n%s", text)
	}
}

func TestAClientsConnectionsShutNobodyElseOut(t *testing.T) {
	f := open(t, Flags{}).serve()
	greedy := f.from("127.0.0.2")
	eventually(t, "the first connection is gone", func() bool { return f.limits.shareOf(netip.MustParseAddr("127.0.0.2")).connections.Load() == 0 })
	f.limits.shareOf(netip.MustParseAddr("127.0.0.2")).connections.Add(clientConnections - 2)
	for i, want := range []string{"200 OK", "200 OK", "429 Too Many Requests"} {
		if line, _ := bufio.NewReader(greedy.send(liveRequest)).ReadString('\n'); !strings.Contains(line, want) {
			t.Errorf("connection %d: got %q", i+1, line)
		}
	}
	f.ride()
}

func TestRepliesThatAreNotReadAreBounded(t *testing.T) {
	f := open(t, Flags{})
	g := f.guard()
	const size = 10 << 20 // more than a socket takes in
	g.doors = http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(make([]byte, size)) })
	listener := loopback(t)
	ctx, stop := context.WithCancel(t.Context())
	stopped := make(chan error)
	f.timeouts.stop, f.origin = time.Millisecond, "http://"+listener.Addr().String()
	go func() { stopped <- f.listen(ctx, listener, g, f.limits) }()
	defer func() { stop(); <-stopped }()

	statusOf := func(c client) string {
		line, _ := bufio.NewReaderSize(c.send("GET /api/rides HTTP/1.1\r\nHost: localhost\r\n\r\n"), 16).ReadString('\n')
		return strings.Fields(line)[1]
	}
	greedy, statuses := f.from("127.0.0.2"), ""
	for range 5 {
		statuses += statusOf(greedy) + " "
	}
	if statuses += statusOf(f.from("127.0.0.3")); statuses != "200 200 200 429 429 200" {
		t.Errorf("got %s", statuses)
	}
}

func TestRunsInPlayAreCountedUntilTheyEndOrLieIdle(t *testing.T) {
	s, now := newShare(1, 1, 0), time.Now()
	for i := range clientRunsInPlay {
		s.wrote(fmt.Sprint(i), 1, false, now)
	}
	if s.admitWrite(true, now) == nil || s.admitWrite(false, now) != nil {
		t.Error("a start should be refused, and a step not")
	}
	s.wrote("0", 1, true, now)
	if s.admitWrite(true, now) != nil {
		t.Error("a finished run still counts")
	}
	s.wrote("again", 1, false, now)
	if s.admitWrite(true, now.Add(runIdle)) == nil || s.admitWrite(true, now.Add(runIdle+time.Second)) != nil {
		t.Error("an idle run should count until it has been idle for long enough")
	}
}

func TestProcessorTimeComesBackAtTheStatedRate(t *testing.T) {
	s, now := newShare(1, 1, 0), time.Now()
	s.worked(2*clientWork+5*time.Second, now)
	refused := s.admitWork(now)
	if refused == nil || refused.after != 10 || s.admitWork(now.Add(9*time.Second)) == nil || s.admitWork(now.Add(11*time.Second)) != nil {
		t.Errorf("got %+v", refused)
	}
}
