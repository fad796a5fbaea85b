package parktest

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"

	"github.com/a2apark/a2apark/internal/park"
	"github.com/a2apark/a2apark/internal/park/door"
	"github.com/a2apark/a2apark/internal/ride/ridetest"
	"github.com/a2apark/a2apark/internal/run"
)

// A Mount is that of a door.
type Mount func(*http.ServeMux, *park.Park, door.Site)

func (mount Mount) handler(p *park.Park) http.Handler {
	mux := http.NewServeMux()
	mount(mux, p, door.Site{Log: slog.New(slog.DiscardHandler)})
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mux.ServeHTTP(w, r.WithContext(door.WithOrigin(r.Context(), "http://"+r.Host)))
	})
}

// Serve puts one door of a park on loopback, with no guard, in HTTP/1 and unencrypted HTTP/2.
func Serve(t testing.TB, p *park.Park, mount Mount) *httptest.Server {
	server := httptest.NewUnstartedServer(mount.handler(p))
	server.Config.Protocols = new(http.Protocols)
	server.Config.Protocols.SetHTTP1(true)
	server.Config.Protocols.SetUnencryptedHTTP2(true)
	server.Start()
	t.Cleanup(server.Close)
	return server
}

// An Exchange is a request, by default a POST of JSON, and what must come back.
type Exchange struct {
	Name, Method, Path string
	Header             string // lines of "Name: value"
	Body               string
	Status             int
	Want               string // a regular expression
}

// Do sends the request to origin, checks the reply, and returns its header and body.
func (e Exchange) Do(t *testing.T, origin string) (http.Header, []byte) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), cmp.Or(e.Method, http.MethodPost), origin+e.Path, strings.NewReader(e.Body))
	if err != nil {
		t.Fatal(err)
	}
	request.Header.Set("Content-Type", "application/json")
	for line := range strings.Lines(e.Header) {
		name, value, _ := strings.Cut(strings.TrimSuffix(line, "\n"), ": ")
		request.Header.Set(name, value)
	}
	request.Host = request.Header.Get("Host")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode != e.Status || !regexp.MustCompile(e.Want).Match(body) {
		t.Errorf("got %d %.900s (%v)\nwant %d %s", response.StatusCode, body, err, e.Status, e.Want)
	}
	if declared := response.Header.Get("Content-Type"); bytes.HasPrefix(body, []byte("{")) && !strings.Contains(declared, "json") {
		t.Errorf("JSON came as %s", declared)
	}
	return response.Header, body
}

// Exchanges does each exchange as a subtest, at path unless it has its own.
func Exchanges(t *testing.T, origin, path string, exchanges []Exchange) {
	for _, e := range exchanges {
		e.Path = cmp.Or(e.Path, path)
		t.Run(e.Name, func(t *testing.T) { e.Do(t, origin) })
	}
}

// BenchmarkRide measures the perfect ride through a door, without a network or a synced disk.
func BenchmarkRide(b *testing.B, mount Mount, path, start string, act func(runID string, action []byte) string) {
	handler := mount.handler(New(b, park.Config{}))
	post := func(body string) []byte {
		request, _ := http.NewRequestWithContext(b.Context(), http.MethodPost, path, strings.NewReader(body))
		request.Header.Set("Content-Type", "application/json")
		w := httptest.NewRecorder()
		handler.ServeHTTP(w, request)
		return w.Body.Bytes()
	}
	b.ReportAllocs()
	for b.Loop() {
		_, reply, _ := bytes.Cut(post(start), []byte(`"runId":"`))
		runID, _, _ := bytes.Cut(reply, []byte(`"`))
		for _, action := range ridetest.Perfect() {
			reply = post(act(string(runID), action))
		}
		if !bytes.Contains(reply, []byte(`"score":100`)) {
			b.Fatalf("the ride ended with %s", reply)
		}
	}
}

// PanicOnLoad is a store with a bug.
type PanicOnLoad struct{ park.Store }

// LoadRun panics.
func (PanicOnLoad) LoadRun(context.Context, string) (*run.Record, error) { panic("a planted bug") }
