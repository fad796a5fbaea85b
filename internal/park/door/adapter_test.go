package door_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/a2apark/a2apark/internal/park"
	"github.com/a2apark/a2apark/internal/park/door"
	"github.com/a2apark/a2apark/internal/park/parktest"
	"github.com/a2apark/a2apark/internal/ride/ridetest"
	"github.com/a2apark/a2apark/internal/run"
)

var bureaucracy = park.Start{RideID: "bureaucracy"}

func serve(t *testing.T, handle http.HandlerFunc) string {
	server := httptest.NewServer(handle)
	t.Cleanup(server.Close)
	return server.URL
}

// perfectAdapter counts the requests that it answers.
func perfectAdapter(t *testing.T) (string, *atomic.Int32) {
	calls := new(atomic.Int32)
	return serve(t, func(w http.ResponseWriter, r *http.Request) {
		calls.Add(1)
		var request run.Request
		if body, _ := io.ReadAll(r.Body); park.Decode(body, &request) != nil || request.Protocol != "agent-park/v1" || len(request.Actions) == 0 {
			t.Errorf("the adapter was sent %s", body)
		}
		fmt.Fprintf(w, `{"action":%s}`, ridetest.Perfect()[request.Step])
	}), calls
}

func TestALocalAdapterRides(t *testing.T) {
	address, _ := perfectAdapter(t)
	address = strings.Replace(address, "127.0.0.1", "LocalHost", 1)
	shown, err := door.Site{Adapters: true}.RideAdapter(t.Context(), parktest.New(t, park.Config{}), bureaucracy, address+"/act?key=hush")
	if err != nil {
		t.Fatal(err)
	}
	want := run.Agent{Type: run.AgentExternal, ID: run.Anonymous, URL: address + "/act"}
	if shown.Rating.Score != 100 || shown.Agent != want || shown.Publication != nil {
		t.Errorf("got a score of %d, the agent %+v and the publication %v", shown.Rating.Score, shown.Agent, shown.Publication)
	}
}

func TestAnAdapterThatFailsIsNotScored(t *testing.T) {
	p := parktest.New(t, park.Config{})
	perfect, calls := perfectAdapter(t)
	for _, c := range []struct {
		name    string
		allowed bool
		address string
		status  int
		words   string
	}{
		{"adapters are off", false, perfect, 400, "does not call local adapters"},
		{"no address", true, "", 400, "must be an HTTP address"},
		{"another kind of agent", true, "a2a:" + perfect, 400, "must be an HTTP address"},
		{"a redirect", true, serve(t, http.RedirectHandler(perfect, http.StatusTemporaryRedirect).ServeHTTP), 502, "redirects are not followed"},
		{"an error", true, serve(t, http.NotFound), 502, "answered 404"},
		{"a reply that is no action", true, serve(t, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<html>") }), 502, "nothing was scored"},
	} {
		t.Run(c.name, func(t *testing.T) {
			_, err := door.Site{Adapters: c.allowed}.RideAdapter(t.Context(), p, bureaucracy, c.address)
			if err == nil || door.Status(park.AsError(err).Code) != c.status || !strings.Contains(err.Error(), c.words) || calls.Load() != 0 {
				t.Errorf("got %v after %d calls, want %d %q after none", err, calls.Load(), c.status, c.words)
			}
		})
	}
}
