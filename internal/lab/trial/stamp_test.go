package trial

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/a2apark/a2apark/internal/lab/journal"
	"github.com/a2apark/a2apark/internal/lab/labtest"
	"github.com/a2apark/a2apark/internal/must"
)

func serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func TestEveryCheckpointGetsAStampThatOpenSSLVerifiesEvenAfterAnOutage(t *testing.T) {
	t.Parallel()
	authority := labtest.NewAuthority(t)
	var stamps atomic.Int64
	failing := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if stamps.Add(1) > 2 {
			http.Error(w, "no credit", http.StatusPaymentRequired)
			return
		}
		authority.ServeHTTP(w, r)
	})
	l := newLab(t)
	l.stop(Request{Sets: duel, Repetitions: 1, TSA: failing + "/" + marker, Rules: journal.Rules{MaxCalls: 2}}, journal.ReasonCap)
	l.resume(Change{MaxCalls: new(4), TSA: authority.Serve()})

	checkpoints := 0
	for name, content := range l.public() {
		if strings.Contains(content, marker) {
			t.Errorf("%s holds the authority's URL", name)
		}
		if strings.HasSuffix(name, ".jws") {
			checkpoints++
			said, err := exec.Command("openssl", "ts", "-verify", "-data", l.path(name), "-in", l.path(journal.StampOf(name)), "-CAfile", authority.Root).CombinedOutput()
			if err != nil {
				t.Errorf("%s: %v: %s", name, err, said)
			}
		}
	}
	// The manifest, the amendment, two starts, two ends and two closings.
	if checkpoints != 8 {
		t.Errorf("%d checkpoints", checkpoints)
	}
}

func TestNoAgentIsCalledWithoutTheFirstStamps(t *testing.T) {
	t.Parallel()
	authority := labtest.NewAuthority(t)
	var first []byte
	var once sync.Once
	for want, handler := range map[string]http.HandlerFunc{
		"it answered 404":        http.NotFound,
		"is not a granted stamp": func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "<html>") },
		"answers another request": func(w http.ResponseWriter, r *http.Request) {
			once.Do(func() { first = must.Get(io.ReadAll(r.Body)) })
			r.Body = io.NopCloser(bytes.NewReader(first))
			authority.ServeHTTP(w, r)
		},
	} {
		l, sellers := newLab(t), newSeller(t, steady)
		request := Request{Sets: duel, Repetitions: 1, Agents: []string{sellers.url}, TSA: serve(t, handler)}
		result, err := l.try(request)
		if err == nil || !strings.Contains(err.Error(), want) || sellers.calls() > 0 {
			t.Fatalf("got %v after %d calls, want %q", err, sellers.calls(), want)
		}
		if request.TSA = authority.Serve(); result == nil {
			l.run(request)
		} else {
			l.resume(Change{TSA: request.TSA})
		}
	}
}
