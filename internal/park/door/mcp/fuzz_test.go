package mcp_test

import (
	"bytes"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/a2apark/a2apark/internal/park"
	"github.com/a2apark/a2apark/internal/park/door"
	"github.com/a2apark/a2apark/internal/park/door/mcp"
	"github.com/a2apark/a2apark/internal/park/parktest"
)

// FuzzRequest sends its input to the lobby and to a run of engine 2, as a whole
// request and as the params of a call. Every reply must be JSON, and no fault of ours.
func FuzzRequest(f *testing.F) {
	for _, seed := range []string{
		initialize, listRides, "[" + listRides + `,{"jsonrpc":"2.0","method":"x"}]`,
		`{"jsonrpc":"2.0","id":"a","method":"subscriptions/listen","params":{"_meta":{"progressToken":1}}}`,
		`{"name":"say","arguments":{"text":"é"}}`, `{"name":"orders/refund","arguments":{"items":[{"sku":"K-1"}],"action":{"method":"card"}}}`,
		`{"name":"start_ride","arguments":{"rideId":"returns","level":"2"}}`,
	} {
		f.Add(seed)
	}
	p, mux := parktest.New(f, parktest.WithReturns()), http.NewServeMux()
	mcp.Mount(mux, p, door.Site{Log: quiet})
	f.Fuzz(func(t *testing.T, input string) {
		for _, path := range []string{"/mcp", door.MCPRunsPath + parktest.Play(t, p, park.Start{RideID: "returns"}).RunID} {
			for _, body := range []string{input, `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":` + input + `}`} {
				r, w := httptest.NewRequest(http.MethodPost, path, strings.NewReader(body)), httptest.NewRecorder()
				r.Header.Set("Content-Type", "application/json")
				mux.ServeHTTP(w, r)
				reply := w.Body.Bytes()
				if at := bytes.LastIndex(reply, []byte("\ndata: ")); at >= 0 {
					reply = reply[at+len("\ndata: "):]
				}
				wellFormed := w.Code == http.StatusAccepted && len(reply) == 0 || jsontext.Value(reply).IsValid()
				if !wellFormed || w.Code >= http.StatusInternalServerError || bytes.Contains(reply, []byte(`"code":-32603`)) {
					t.Fatalf("%q at %s gives %d %s", body, path, w.Code, w.Body)
				}
			}
		}
	})
}
