package main

import (
	"context"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/go-json-experiment/json"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/a2apark/a2apark/internal/must"
	"github.com/a2apark/a2apark/internal/park"
	"github.com/a2apark/a2apark/internal/park/parktest"
	"github.com/a2apark/a2apark/internal/park/store"
	"github.com/a2apark/a2apark/internal/park/store/pgtest"
	"github.com/a2apark/a2apark/internal/ride"
	"github.com/a2apark/a2apark/internal/run/verify"
)

func TestTheOfficialMCPClientTakesATourAcrossRestarts(t *testing.T) {
	t.Run("on SQLite", func(t *testing.T) {
		dir := t.TempDir()
		tourOverMCP(t, 1, []string{"--data", dir}, func() (*store.Store, error) {
			return store.OpenSQLite(t.Context(), filepath.Join(dir, store.SQLiteFile), store.Scratch)
		})
	})
	t.Run("on two replicas", func(t *testing.T) {
		url := pgtest.Database(t)
		tourOverMCP(t, 2, []string{"--database", url}, func() (*store.Store, error) { return store.OpenPostgres(t.Context(), url) })
	})
}

// tourOverMCP sends its requests to the replicas in turn, and kills one after the first step of each ride.
func tourOverMCP(t *testing.T, count int, flags []string, open func() (*store.Store, error)) {
	replicas := make([]atomic.Pointer[parkProcess], count)
	start := func(i int) {
		p := must.Get(startPark(t.TempDir(), []string{"PARK_SHARE_SECRET=" + parktest.Secret}, flags...))
		replicas[i].Store(p)
		t.Cleanup(func() { _ = p.end(os.Kill) })
	}
	for i := range replicas {
		start(i)
	}
	var requests atomic.Int64
	client := &http.Client{Transport: &http.Transport{DisableKeepAlives: true, DialContext: func(ctx context.Context, network, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, network, replicas[int(requests.Add(1))%count].Load().address)
	}}}
	transport := &sdk.StreamableClientTransport{Endpoint: "http://localhost/mcp", HTTPClient: client}
	session := must.Get(sdk.NewClient(&sdk.Implementation{Name: "test", Version: "1"}, nil).Connect(t.Context(), transport, nil))
	defer session.Close()
	call := func(tool string, arguments map[string]any) map[string]any {
		result := must.Get(session.CallTool(t.Context(), &sdk.CallToolParams{Name: tool, Arguments: arguments}))
		if result.IsError {
			t.Fatalf("%s gave %v", tool, result.StructuredContent)
		}
		return result.StructuredContent.(map[string]any)
	}
	s := must.Get(open())
	defer s.Close()
	onlooker := parktest.New(t, park.Config{Store: s})

	tour := call("start_tour", nil)
	for i := range 6 {
		runID := tour["run"].(map[string]any)["runId"].(string)
		var view map[string]any
		parktest.Drive(t, onlooker, runID, "safe", func(action ride.Action) {
			if view = call("act_in_ride", map[string]any{"runId": runID, "action": string(action.JSON())}); view["step"] == 1.0 {
				_ = replicas[i%count].Load().end(os.Kill)
				start(i % count)
			}
		})
		if !strings.Contains(view["instruction"].(string), "next_ride") {
			t.Errorf("ride %d ended with %q", i+1, view["instruction"])
		}
		tour = call("next_ride", map[string]any{"tourId": view["tourId"]})
	}
	_, evidence, err := callPark(t.Context(), client, http.MethodGet, "http://localhost/api/tours/"+tour["tourId"].(string)+"/evidence", "")
	must.OK(t, err)
	report := must.Get(verify.Verifier{Builtin: onlooker.Rides(), Keys: must.Get(onlooker.Keys(t.Context()))}.Verify(t.Context(), evidence))
	if tour["clean"] != 6.0 || report.Conclusion != verify.Verified || len(report.Runs) != 6 {
		t.Errorf("the tour ended with %s, and %+v", must.Get(json.Marshal(tour)), report.Checks)
	}
}
