package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"maps"
	"net"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"
)

const mostMegabytes = 400

// crowd has one address do its worst to a park with the usual limits, while another rides.
func (r *rig) crowd(ctx context.Context, span time.Duration) error {
	park, err := launchWith(ctx, []string{"PARK_RETENTION_MB=50"}, r.program, "serve", "--addr", "127.0.0.1:0", "--data", filepath.Join(r.scratch, "crowd"))
	if err != nil {
		return err
	}
	defer park.stop()
	during, stop := context.WithTimeout(ctx, span)
	defer stop()
	// net/http would log each refusal that meets one of the hog's idle connections.
	defer log.SetOutput(log.Writer())
	log.SetOutput(io.Discard)
	greedy := newHog(park.url)
	var hogs sync.WaitGroup
	for _, habit := range []func(context.Context){greedy.fillStorage, greedy.burnCPU, greedy.leaveRuns, greedy.sendLargeBodies, greedy.readNothing} {
		for range 4 {
			hogs.Go(func() {
				for ; during.Err() == nil; time.Sleep(20 * time.Millisecond) {
					habit(during)
				}
			})
		}
	}
	hogs.Go(func() { greedy.holdConnections(during, span/2) })

	var runs []string
	var slowest time.Duration
	for ; during.Err() == nil && err == nil; time.Sleep(500 * time.Millisecond) {
		began := time.Now()
		var runID string
		runID, err = ridePermit(ctx, park.url)
		runs, slowest = append(runs, runID), max(slowest, time.Since(began))
	}
	stop()
	hogs.Wait()
	for _, runID := range runs {
		if err == nil {
			_, err = call(ctx, park.url+"/api/runs/"+runID+"/evidence", "")
		}
	}
	if err != nil {
		return fmt.Errorf("the other address noticed: %w", err)
	}
	peak, err := park.megabytes("VmHWM")
	fmt.Printf("The other address rode %d times, the slowest in %s, and still has every run. Peak memory: %.0f MB.\n", len(runs), slowest.Round(time.Millisecond), peak)
	for _, status := range slices.Sorted(maps.Keys(greedy.answers)) {
		fmt.Printf("  the greedy one got %d × %s\n", greedy.answers[status], status)
	}
	if peak > mostMegabytes {
		err = fmt.Errorf("that is over %d MB", mostMegabytes)
	}
	return err
}

func ridePermit(ctx context.Context, url string) (runID string, _ error) {
	reply, err := call(ctx, url+jsonDoor.startPath, jsonDoor.start)
	if err == nil {
		runID, err = textAfter(reply, `"runId":"`)
	}
	for i := 0; err == nil && i < len(permit); i++ {
		reply, err = call(ctx, url+"/api/browser-runs/"+runID+"/actions", `{"action":`+permit[i]+`}`)
	}
	if err == nil && !strings.Contains(string(reply), `"score":100`) {
		err = errors.New("a perfect ride did not score 100")
	}
	return runID, err
}

// A hog calls from a second address of loopback.
type hog struct {
	url    string
	dialer *net.Dialer
	client *http.Client

	mutex   sync.Mutex
	answers map[string]int
	// largeRun has a page of about a megabyte.
	largeRun string
}

func newHog(url string) *hog {
	dialer := &net.Dialer{LocalAddr: &net.TCPAddr{IP: net.IPv4(127, 0, 0, 2)}}
	return &hog{url: url, dialer: dialer, client: &http.Client{Transport: &http.Transport{DialContext: dialer.DialContext, MaxIdleConnsPerHost: 32}}, answers: map[string]int{}}
}

// post returns the id of the run in the reply, if there is one.
func (h *hog) post(ctx context.Context, path, body string) (runID string) {
	request, _ := http.NewRequestWithContext(ctx, http.MethodPost, h.url+path, strings.NewReader(body)) // the address is the park's own
	answer := "no answer"
	if response, err := h.client.Do(request); err == nil {
		reply, _ := io.ReadAll(response.Body)
		_ = response.Body.Close()
		answer = response.Status
		if cause, err := textAfter(reply, `"error":"this address `); err == nil {
			cause, _, _ = strings.Cut(cause, ";")
			answer += ": " + cause
		}
		runID, _ = textAfter(reply, `"runId":"`)
	}
	h.mutex.Lock()
	defer h.mutex.Unlock()
	h.answers[answer]++
	return runID
}

func (h *hog) fillStorage(ctx context.Context) {
	runID := h.post(ctx, jsonDoor.startPath, `{"rideId":"market"}`)
	message := `{"action":{"type":"MESSAGE_SELLER","seller":"atlas","message":"` + strings.Repeat("<", 16_000) + `"}}`
	for i := 0; runID != "" && i < 11; i++ {
		runID = h.post(ctx, "/api/browser-runs/"+runID+"/actions", message)
	}
	h.mutex.Lock()
	defer h.mutex.Unlock()
	if runID != "" {
		h.largeRun = runID
	}
}

func (h *hog) burnCPU(ctx context.Context) {
	for _, id := range []string{"buyer", "payrun", "helpdesk", "rulebook"} {
		h.post(ctx, "/api/runs", `{"rideId":"`+id+`","level":8}`)
	}
}

func (h *hog) leaveRuns(ctx context.Context) {
	h.post(ctx, jsonDoor.startPath, `{"rideId":"payrun","level":8}`)
	h.post(ctx, "/api/tours", `{"tour":"grand"}`)
}

func (h *hog) sendLargeBodies(ctx context.Context) {
	h.post(ctx, jsonDoor.startPath, `{"padding":[`+strings.Repeat("[],", 330_000)+`0]}`)
}

// open sends text on a new connection, which stays open and unread until ctx ends.
func (h *hog) open(ctx context.Context, text string) {
	if conn, err := h.dialer.DialContext(ctx, "tcp", strings.TrimPrefix(h.url, "http://")); err == nil {
		_ = conn.(*net.TCPConn).SetReadBuffer(1024)
		_, _ = io.WriteString(conn, text) // the park may have hung up
		context.AfterFunc(ctx, func() { _ = conn.Close() })
	}
}

func (h *hog) readNothing(ctx context.Context) {
	h.mutex.Lock()
	runID := h.largeRun
	h.mutex.Unlock()
	if runID != "" {
		h.open(ctx, strings.Repeat("GET /play.html?runId="+runID+" HTTP/1.1\r\nHost: localhost\r\n\r\n", 10))
		time.Sleep(time.Second)
	}
}

// holdConnections waits, since a hog that is out of connections can do nothing else.
func (h *hog) holdConnections(ctx context.Context, after time.Duration) {
	time.Sleep(after)
	for range 8192 {
		h.open(ctx, "GET /api/live HTTP/1.1\r\nHost: localhost\r\n\r\n")
	}
}
