package mcp_test

import (
	"bytes"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/a2apark/a2apark/internal/must"
	"github.com/a2apark/a2apark/internal/park"
	"github.com/a2apark/a2apark/internal/park/door"
	"github.com/a2apark/a2apark/internal/park/door/mcp"
	"github.com/a2apark/a2apark/internal/park/parktest"
	"github.com/a2apark/a2apark/internal/ride/ridetest"
)

const (
	listRides  = `{"jsonrpc":"2.0","id":7,"method":"tools/call","params":{"name":"list_rides"}}`
	listed     = `^\{"jsonrpc":"2.0","id":7,"result":.*"id":"bureaucracy"`
	initialize = `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2024-10-07","capabilities":{},"clientInfo":{"name":"old","version":"1"}}}`
)

func TestOnTheWire(t *testing.T) {
	_, url := serve(t, park.Config{})
	batch := func(n int) string { return "[" + strings.Repeat(listRides+",", n-1) + listRides + "]" }
	parktest.Exchanges(t, url, "/mcp", []parktest.Exchange{
		{Name: "no Accept and no initialize", Body: listRides, Status: 200, Want: listed},
		{Name: "a JSON-only Accept", Header: "Accept: application/json", Body: listRides, Status: 200, Want: listed},
		{Name: "an events-only Accept", Header: "Accept: text/event-stream", Body: listRides, Status: 200, Want: `data: \{"jsonrpc":"2.0","id":7,"result"`},
		{Name: "a stale session", Header: "Mcp-Session-Id: gone", Body: listRides, Status: 200, Want: listed},
		{Name: "a stale event id", Header: "Last-Event-ID: gone_1", Body: listRides, Status: 200, Want: listed},
		{Name: "a proxy's public Host", Header: "Host: park.example", Body: listRides, Status: 200, Want: listed},
		{Name: "a trailing slash", Path: "/mcp/", Body: listRides, Status: 200, Want: listed},
		{Name: "a byte-order mark", Header: "Content-Type: Application/JSON; charset=UTF-8", Body: "\ufeff" + listRides + "\r\n", Status: 200, Want: listed},
		{Name: "the oldest version is agreed", Body: initialize, Status: 200, Want: `"protocolVersion":"2024-10-07"`},
		{Name: "the oldest version is spoken", Header: "MCP-Protocol-Version: 2024-10-07", Body: listRides, Status: 200, Want: listed},
		{Name: "a small batch", Body: batch(1), Status: 200, Want: `^\[\{"jsonrpc":"2.0","id":7,"result"`},
		{Name: "a batch is answered in order", Body: `[{"jsonrpc":"2.0","id":1,"method":"fly"},{"jsonrpc":"2.0","method":"notifications/initialized"},` + listRides + "]", Status: 200, Want: `^\[\{"jsonrpc":"2.0","id":1,"error".*-32601.*\},\{"jsonrpc":"2.0","id":7,"result"`},
		{Name: "a list that a client asks for anyway", Body: `{"jsonrpc":"2.0","id":7,"method":"resources/list"}`, Status: 200, Want: `"resources":\[\]`},
		{Name: "a subscription", Body: `{"jsonrpc":"2.0","id":7,"method":"subscriptions/listen","params":{"notifications":{}}}`, Status: 200, Want: `(?s)^event: message\ndata: .*acknowledged.*subscriptionId":7.*\n\nevent: message\ndata: \{"jsonrpc":"2.0","id":7,"result"`},
		{Name: "a notification", Body: `{"jsonrpc":"2.0","method":"notifications/initialized"}`, Status: 202, Want: `^$`},
		{Name: "an unknown notification", Body: `{"jsonrpc":"2.0","method":"notifications/weather"}`, Status: 202, Want: `^$`},
		{Name: "the end of a session", Method: http.MethodDelete, Status: 200, Want: `^$`},

		{Name: "a stream to listen to", Method: http.MethodGet, Status: 405, Want: `-32000.*POST`},
		{Name: "a form", Header: "Content-Type: text/plain", Body: listRides, Status: 415, Want: `"id":7.*-32000.*application/json`},
		{Name: "nothing", Status: 400, Want: `"id":null.*-32700.*empty`},
		{Name: "broken JSON", Body: `{"jsonrpc":`, Status: 400, Want: `"id":null.*-32700`},
		{Name: "text after the JSON", Body: listRides + "x", Status: 400, Want: `-32700`},
		{Name: "no object", Body: `7`, Status: 400, Want: `-32600.*object`},
		{Name: "another JSON-RPC", Body: `{"jsonrpc":"1.0","id":"a","method":"ping"}`, Status: 400, Want: `"id":"a".*-32600.*2.0`},
		{Name: "an id that would be rounded", Body: `{"jsonrpc":"2.0","id":1.5,"method":"ping"}`, Status: 400, Want: `"id":1.5.*-32600`},
		{Name: "an unknown method", Body: `{"jsonrpc":"2.0","id":7,"method":"rides/fly"}`, Status: 200, Want: `"id":7.*-32601`},
		{Name: "an unknown tool", Body: strings.Replace(listRides, "list_rides", "fly", 1), Status: 200, Want: `"id":7.*-32602.*start_ride`},
		{Name: "no params", Body: `{"jsonrpc":"2.0","id":7,"method":"tools/call"}`, Status: 400, Want: `"id":7.*-32600.*params`},
		{Name: "an unknown version", Header: "MCP-Protocol-Version: 1999-01-01", Body: listRides, Status: 400, Want: `"id":7.*-32600.*2025-11-25`},
		{Name: "a call without an id", Body: strings.Replace(listRides, `"id":7,`, "", 1), Status: 400, Want: `-32600.*missing id`},
		{Name: "a batch in a version without them", Header: "MCP-Protocol-Version: 2025-06-18", Body: batch(1), Status: 400, Want: `-32600.*batching`},
		{Name: "a large batch", Body: batch(11), Status: 400, Want: `-32600.*1 to 10`},
		{Name: "a batch with one id twice", Body: batch(2), Status: 400, Want: `-32600.*of its own`},
		{Name: "an initialize with null params", Body: `{"jsonrpc":"2.0","id":7,"method":"initialize","params":null}`, Status: 400, Want: `"id":7.*-32602.*protocolVersion`},
		{Name: "a version that is a number", Body: strings.Replace(initialize, `"2024-10-07"`, "2024", 1), Status: 400, Want: `-32602.*protocolVersion`},
		{Name: "a large body", Body: listRides + strings.Repeat(" ", door.MaxBodyBytes), Status: 413, Want: `-32600.*1 MB`},
		{Name: "a deep body", Body: strings.Replace(listRides, `"list_rides"`, strings.Repeat("[", 2000)+strings.Repeat("]", 2000), 1), Status: 200, Want: `"id":7.*-32602.*name.*wrong type`},
		{Name: "a nameless tool", Path: "/mcp/runs/any", Body: strings.Replace(listRides, "list_rides", "", 1), Status: 200, Want: `has no tool.*"isError":true`},
		{Name: "an unknown run", Path: "/mcp/runs/gone", Body: initialize, Status: 200, Want: `-32602.*there is no run.*UNKNOWN_RUN`},
	})
}

func TestEachRequestOfTheNewestVersionStandsAlone(t *testing.T) {
	_, url := serve(t, park.Config{})
	const capable = `,"io.modelcontextprotocol/clientCapabilities":{}`
	call := func(method, version, more string) string {
		return `{"jsonrpc":"2.0","id":7,"method":"` + method + `","params":{"name":"list_rides","_meta":{"io.modelcontextprotocol/protocolVersion":"` + version + `"` + more + `}}}`
	}
	header := func(method, version, name string) string {
		return "Mcp-Method: " + method + "\nMcp-Protocol-Version: " + version + "\nMcp-Name: " + name
	}
	const now, later = "2026-07-28", "2030-01-01"
	sound, soundHeader := call("tools/call", now, capable), header("tools/call", now, "list_rides")
	parktest.Exchanges(t, url, "/mcp", []parktest.Exchange{
		{Name: "a call", Header: soundHeader, Body: sound, Status: 200, Want: `"resultType":"complete".*serverInfo":\{"name":"a2apark".*"id":"bureaucracy"`},
		{Name: "discovery", Header: header("server/discover", now, ""), Body: call("server/discover", now, capable), Status: 200, Want: `"supportedVersions":\["2026-07-28".*"capabilities":\{"tools":\{\}\}`},
		{Name: "a method that the version dropped", Header: header("ping", now, ""), Body: call("ping", now, capable), Status: 404, Want: `-32601`},
		{Name: "a later version", Header: header("tools/list", later, ""), Body: call("tools/list", later, capable), Status: 400, Want: `-32022.*"supported":\["2026-07-28".*"requested":"2030-01-01"`},
		{Name: "no capabilities", Header: soundHeader, Body: call("tools/call", now, ""), Status: 400, Want: `-32602.*clientCapabilities`},
		{Name: "no version in the body", Header: soundHeader, Body: listRides, Status: 400, Want: `-32602.*protocolVersion`},
		{Name: "no version in the header", Body: sound, Status: 400, Want: `-32020.*Mcp-Protocol-Version`},
		{Name: "two versions", Header: header("tools/call", later, "list_rides"), Body: sound, Status: 400, Want: `-32020.*does not match`},
		{Name: "another method in the header", Header: header("tools/list", now, "list_rides"), Body: sound, Status: 400, Want: `-32020.*Mcp-Method`},
		{Name: "another tool in the header", Header: header("tools/call", now, "start_ride"), Body: sound, Status: 400, Want: `-32020.*Mcp-Name`},
	})
}

func TestStdioAnswersAScriptInOrder(t *testing.T) {
	p := parktest.New(t, park.Config{})
	run := parktest.Play(t, p, park.Start{RideID: "bureaucracy"})
	script := "\ufeff" + initialize + "\r\n" + strings.Repeat("x", 2*door.MaxBodyBytes) + "\n[]\n" + `{"jsonrpc":"2.0","method":"ping"}`
	for _, action := range ridetest.Perfect() {
		script += "\n" + actCall(run.RunID, action)
	}
	var out bytes.Buffer
	must.OK(t, mcp.ServeStdio(t.Context(), p, quiet, strings.NewReader(script), &out))
	lines := strings.Split(strings.TrimSpace(out.String()), "\n")
	if len(lines) != 9 || !strings.Contains(lines[1], "1 MB") || !strings.Contains(lines[2], "-32600") || !strings.Contains(lines[8], `"score":100`) {
		t.Errorf("the replies are:\n%s", &out)
	}
}

func actCall(runID string, action []byte) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"act_in_ride","arguments":{"runId":%q,"action":%s}}}`, runID, action)
}

func BenchmarkRide(b *testing.B) {
	const start = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"start_ride","arguments":{"rideId":"bureaucracy"}}}`
	parktest.BenchmarkRide(b, mcp.Mount, "/mcp", start, actCall)
}
