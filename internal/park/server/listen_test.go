package server

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/a2apark/a2apark/internal/must"
	"github.com/a2apark/a2apark/internal/park/parktest"
)

// send opens a connection and writes text to it.
func (f *fixture) send(text string) net.Conn {
	conn, err := net.Dial("tcp", strings.TrimPrefix(f.origin, "http://"))
	must.OK(f.t, err)
	f.t.Cleanup(func() { _ = conn.Close() })
	must.OK(f.t, conn.SetDeadline(time.Now().Add(30*time.Second)))
	_, _ = io.WriteString(conn, text) // the server may have hung up, which a read shows
	return conn
}

// untilClosed returns what the server says before it hangs up.
func untilClosed(t *testing.T, conn net.Conn) string {
	t.Helper()
	said, err := io.ReadAll(conn)
	if errors.Is(err, os.ErrDeadlineExceeded) {
		t.Fatalf("the connection stayed open after %q", said)
	}
	return string(said)
}

const (
	liveRequest = "GET " + livenessPath + " HTTP/1.1\r\nHost: localhost\r\n\r\n"
	halfAStart  = "POST /api/browser-runs HTTP/1.1\r\nHost: localhost\r\nExpect: 100-continue\r\nContent-Length: 19\r\n\r\n{\"rideId\":"
)

func TestSlowAndIdleConnectionsAreClosed(t *testing.T) {
	for name, c := range map[string]struct {
		text    string
		shorten func(*timeouts) *time.Duration
	}{
		"silent":      {"", func(p *timeouts) *time.Duration { return &p.header }},
		"slow header": {"GET / HTTP/1.1\r\n", func(p *timeouts) *time.Duration { return &p.header }},
		"slow body":   {halfAStart, func(p *timeouts) *time.Duration { return &p.request }},
		"idle":        {liveRequest, func(p *timeouts) *time.Duration { return &p.idle }},
	} {
		t.Run(name, func(t *testing.T) {
			f := open(t, Flags{})
			f.timeouts = timeouts{time.Hour, time.Hour, time.Hour, time.Hour, time.Second, 10}
			*c.shorten(&f.timeouts) = 50 * time.Millisecond
			untilClosed(t, f.serve().send(c.text))
		})
	}
}

func TestConnectionsPastTheLimitAreClosed(t *testing.T) {
	f := open(t, Flags{})
	f.timeouts.connections = 1
	answered := func(conn net.Conn) bool {
		line, _ := bufio.NewReader(conn).ReadString('\n')
		return strings.Contains(line, "200 OK")
	}
	first := f.serve().send(liveRequest)
	if !answered(first) || answered(f.send(liveRequest)) {
		t.Fatal("one connection should be served, and the next closed")
	}
	must.OK(t, first.Close())
	eventually(t, "there is room again", func() bool { return answered(f.send(liveRequest)) })
}

func TestMalformedRequestsEndNothing(t *testing.T) {
	f := open(t, Flags{}).serve()
	for _, target := range []string{"/%", "/%zz", "//", "/\x00", "/api/runs/%ff%00", "/results.html?run=%ff;%", "/../../x", "http://[/", "/" + strings.Repeat("a", 100_000)} {
		said := untilClosed(t, f.send("GET "+target+" HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n"))
		if strings.HasPrefix(said, "HTTP/1.1 5") {
			t.Errorf("%.30q: got %.200s", target, said)
		}
	}
	f.ride()
}

func TestStopLetsARequestInHandFinish(t *testing.T) {
	f := open(t, Flags{})
	f.timeouts.stop = time.Minute
	conn, idle := f.serve().send(halfAStart), f.send(liveRequest)
	for _, begun := range []net.Conn{conn, idle} {
		_, err := begun.Read(make([]byte, 1))
		must.OK(t, err)
	}
	stopped := make(chan error)
	go func() { stopped <- f.stop() }()
	untilClosed(t, idle)
	_, err := io.WriteString(conn, `"market"}`)
	must.OK(t, err)
	if said := untilClosed(t, conn); !strings.Contains(said, "201 Created") {
		t.Errorf("got %.200s", said)
	}
	must.OK(t, <-stopped)
}

func TestStopDoesNotWaitForEver(t *testing.T) {
	f := open(t, Flags{})
	f.timeouts.stop = 50 * time.Millisecond
	conn := f.serve().send(halfAStart)
	_, err := conn.Read(make([]byte, 1))
	must.OK(t, errors.Join(err, f.stop()))
	if untilClosed(t, conn); !strings.Contains(f.log(), "cut off") {
		t.Errorf("the log is %s", f.log())
	}
}

func TestGRPCPassesTheGuard(t *testing.T) {
	f := open(t, Flags{}).serve()
	transport := &http.Transport{Protocols: new(http.Protocols)}
	transport.Protocols.SetUnencryptedHTTP2(true)
	defer transport.CloseIdleConnections()
	// One frame that holds a GetTaskRequest with the id "x".
	response, err := (&http.Client{Transport: transport}).Post(f.origin+"/lf.a2a.v1.A2AService/GetTask", "application/grpc", strings.NewReader("\x00\x00\x00\x00\x03\x12\x01x"))
	must.OK(t, err)
	defer response.Body.Close()
	_, err = io.Copy(io.Discard, response.Body)
	const notFound = "5"
	if status := response.Header.Get("Grpc-Status") + response.Trailer.Get("Grpc-Status"); err != nil || status != notFound {
		t.Errorf("got %v and %v: %v", response.Header, response.Trailer, err)
	}
}

func TestMetricsAndLogsCountRidesAndNameNoOne(t *testing.T) {
	f := open(t, Flags{}, "PARK_LOG_LEVEL=debug", "PARK_LOG_FORMAT=json").serve()
	runID := f.ride()
	f.get("/play.html?runId="+runID, 200, "")
	f.get("/nowhere/"+runID, 404, "")
	f.get("/a2a/tasks/"+runID, 404, "")
	f.get("/metrics", 404, "")
	var scraped []byte
	eventually(t, "the last act is counted", func() bool {
		_, scraped = parktest.Exchange{Method: http.MethodGet, Path: "/metrics", Status: 200}.Do(t, f.metricsURL)
		return strings.Contains(string(scraped), `a2apark_http_requests_total{route="POST /api/browser-runs/{runId}/actions",status="200"} 6`)
	})
	for _, want := range []string{"runs_started_total 1", "steps_total 6", "completions_total 1", "storage_up 1"} {
		if !strings.Contains(string(scraped), "\na2apark_"+want+"\n") {
			t.Errorf("the metrics lack %s", want)
		}
	}
	must.OK(t, f.stop())
	if !strings.Contains(f.log(), `"route":"GET /play.html","status":200`) {
		t.Errorf("the log is %s", f.log())
	}
	if found := regexp.MustCompile(runID[len(runID)-32:] + `|\[private\]|127\.0\.0\.1`).FindString(f.log() + string(scraped)); found != "" {
		t.Errorf("%s is in the log or the metrics", found)
	}
}

func TestLogMasksWhatItIsHandedAndCannotBeFlooded(t *testing.T) {
	var out strings.Builder
	log, token := Settings{}.Logger(&out), parktest.ClassicTokens(t)[0]
	log.With("link", token.PublicationToken).Info("saw "+token.PrivateRunID, "cause", fmt.Errorf("bad token %s", token.Token))
	newConnectionLog(log).Print("http2: error from 192.0.2.1:55 and [2001:db8::1]:9")
	for _, want := range []string{`msg="saw [private]" link=[private] cause="bad token [private]"`, `from [address] and [address]"`} {
		if !strings.Contains(out.String(), want) {
			t.Errorf("the log lacks %s:\n%s", want, &out)
		}
	}
	out.Reset()
	now := time.Now()
	for i := range 101 {
		must.OK(t, log.Handler().Handle(t.Context(), slog.NewRecord(now.Add(time.Duration(i/100)*time.Minute), slog.LevelError, "storage failed", 0)))
	}
	if strings.Count(out.String(), "\n") != 6 || !strings.HasSuffix(out.String(), "repeats_left_out=95\n") {
		t.Errorf("the log is\n%s", &out)
	}
}
