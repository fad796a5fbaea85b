package toolhost

import (
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/a2apark/a2apark/internal/park/door/mcp"
	"github.com/a2apark/a2apark/internal/ride"
)

// A counted episode takes every call until it is ended.
type counted struct {
	Episode
	steps atomic.Int32
	ended atomic.Bool
}

func newEpisode(id string) *counted {
	e := &counted{Episode: Episode{RunID: id, TraceID: "trace" + id}}
	e.Call = func(name string, arguments []byte) (ride.Step, error) {
		if e.ended.Load() {
			return ride.Step{}, ErrClosed
		}
		e.steps.Add(1)
		if name == "a/fails" {
			return ride.Step{Status: 404, Result: []byte(`"No such order."`)}, nil
		}
		return ride.Step{Result: arguments}, nil
	}
	return e
}

func open(t *testing.T, h *Host, id string) *counted {
	e := newEpisode(id)
	if err := h.Open(t.Context(), &e.Episode); err != nil {
		t.Fatal(err)
	}
	return e
}

func (e *counted) end(t *testing.T, h *Host) error {
	e.ended.Store(true)
	return h.Close(t.Context(), &e.Episode, time.Second, false)
}

func call(t *testing.T, h *Host, id string) error {
	_, err := h.Call(t.Context(), mcp.Caller{Header: http.Header{RunIDHeader: {id}}}, "tool", []byte("{}"))
	return err
}

func TestALateCallWithNoIDNeverReachesTheNextEpisode(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := New(nil)
		first, second := open(t, h, "1"), newEpisode("2")
		go func() { _ = h.Open(t.Context(), &second.Episode) }()
		go func() { _ = first.end(t, h) }()
		for range 5 {
			time.Sleep(900 * time.Millisecond)
			if err := call(t, h, ""); !errors.Is(err, ErrClosed) {
				t.Errorf("got %v", err)
			}
		}
		time.Sleep(1100 * time.Millisecond)
		if err := call(t, h, ""); err != nil || first.steps.Load() != 0 || second.steps.Load() != 1 {
			t.Errorf("%v, with %d and %d steps", err, first.steps.Load(), second.steps.Load())
		}
	})
}

func TestNoEpisodeFollowsAnAgentThatNeverSettles(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := New(nil)
		first := open(t, h, "1")
		go func() { _ = first.end(t, h) }()
		for range 100 {
			time.Sleep(500 * time.Millisecond)
			_ = call(t, h, "")
		}
		if err := h.Open(t.Context(), new(Episode)); !errors.Is(err, ErrUnsettled) {
			t.Errorf("got %v", err)
		}
	})
}

func sideBySide(t *testing.T) (h *Host, a, b *counted) {
	h = New(nil)
	first := open(t, h, "1")
	if err := errors.Join(call(t, h, "1"), first.end(t, h)); err != nil {
		t.Fatal(err)
	}
	return h, open(t, h, "a"), open(t, h, "b")
}

func TestEpisodesRunSideBySideOnceCallsCarryIDs(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		began := time.Now()
		h, a, b := sideBySide(t)
		_, byTrace := h.Call(t.Context(), mcp.Caller{Meta: []byte(`{"traceparent":"00-traceb-1-01"}`)}, "tool", nil)
		if late := call(t, h, "1"); !errors.Is(late, ErrClosed) {
			t.Errorf("a late call got %v", late)
		}
		if err := errors.Join(byTrace, call(t, h, "a"), call(t, h, "b"), a.end(t, h), b.end(t, h)); err != nil || a.steps.Load() != 1 || b.steps.Load() != 2 {
			t.Errorf("%v, with %d and %d steps", err, a.steps.Load(), b.steps.Load())
		}
		if !a.SawStaleCall() {
			t.Error("the late call went unnoticed")
		}
		if waited := time.Since(began); waited != 0 {
			t.Errorf("it waited %s", waited)
		}
	})
}

func TestACallInDoubtIsScoredAgainstNobodyAndSpoilsThoseOpen(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h, a, b := sideBySide(t)
		refused, spoiled := call(t, h, ""), a.end(t, h)
		// One episode is left, but this call may as well be the other's.
		if refused == nil || call(t, h, "") == nil || !errors.Is(spoiled, errDoubt) || !errors.Is(b.end(t, h), errDoubt) || a.steps.Load()+b.steps.Load() != 0 {
			t.Errorf("%v; %v", refused, spoiled)
		}
		if next := open(t, h, "c"); call(t, h, "") != nil || next.end(t, h) != nil || h.TellsApart() {
			t.Error("it did not go back to one at a time")
		}
	})
}

func TestAnAgentThatKeepsAnOldIDIsNotScored(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h, a, _ := sideBySide(t)
		if _ = call(t, h, "1"); !errors.Is(a.end(t, h), errStale) {
			t.Error("it was scored for calls that were refused")
		}
	})
}

func TestToolsOverPlainHTTP(t *testing.T) {
	h := New(nil)
	open(t, h, "1")
	for _, c := range []struct {
		name, target, body, origin string
		status                     int
		want                       string
	}{
		{"JSON comes back as JSON", "http://localhost/tools/echo?runId=1", `{"a":1}`, "", 200, `{"a":1}`},
		{"a failure has its status, and text is text", "http://127.0.0.1/tools/a/fails", "", "", 404, "No such order."},
		{"a container may call", "http://host.docker.internal:1/tools/echo", "7", "", 200, "7"},
		{"an unknown id is refused", "http://localhost/tools/echo?runId=2", "{}", "", 409, "not open"},
		{"a huge body is refused", "http://localhost/tools/echo", strings.Repeat(" ", 5*ride.MaxCallBytes), "", 413, "at most"},
		{"another path names the right ones", "http://localhost/sse", "", "", 404, "/mcp"},
		{"a web page is refused", "http://localhost/tools/echo", "{}", "https://site.example", 403, "this machine"},
		{"a rebound name is refused", "http://site.example/tools/echo", "{}", "", 403, "this machine"},
	} {
		request, response := httptest.NewRequest(http.MethodPost, c.target, strings.NewReader(c.body)), httptest.NewRecorder()
		request.Header.Set("Origin", c.origin)
		h.Handler().ServeHTTP(response, request)
		if body, _ := io.ReadAll(response.Body); response.Code != c.status || !strings.Contains(string(body), c.want) {
			t.Errorf("%s: %d %s", c.name, response.Code, body)
		}
	}
}

func TestOnlyAFixedLoopbackAddressIsAccepted(t *testing.T) {
	for address, want := range map[string]string{
		"8900": "HOST:PORT", "localhost:http": "HOST:PORT", "http://localhost:8900": "HOST:PORT", "127.0.0.1:0": "fixed port",
		":8900": "loopback", "0.0.0.0:8900": "loopback", "tools.example:8900": "loopback",
	} {
		if _, err := loopbackAddress(address); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", address, err)
		}
	}
}
