package mcp_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/a2apark/a2apark/internal/must"
	"github.com/a2apark/a2apark/internal/park/door/mcp"
	"github.com/a2apark/a2apark/internal/park/parktest"
	"github.com/a2apark/a2apark/internal/ride"
)

const oddSchema = `{"required":["z"],"type":"object","properties":{"z":{"$ref":"#/$defs/z"},"a":{"x-vendor":1.50}},"$defs":{"z":{"type":"string"}}}`

// shop is a toolbox that answers by the tool's name.
type shop struct{}

func (shop) Tools(context.Context, mcp.Caller) ([]*ride.ActionSpec, error) {
	return []*ride.ActionSpec{
		{Type: "orders/find", Description: "Find one.", Schema: []byte(oddSchema)},
		{Type: "observe", Title: "Look", Schema: []byte(`{"type":"object"}`), Annotations: []byte(`{"readOnlyHint":true}`), OutputSchema: []byte(`{"type":"object"}`)},
	}, nil
}

func (shop) Call(_ context.Context, from mcp.Caller, name string, arguments []byte) (ride.Step, error) {
	switch name {
	case "orders/find":
		return ride.Step{Result: arguments, StateSHA256: "hidden", Events: []ride.Event{{Message: "hidden"}}}, nil
	case "who":
		return ride.Step{Result: must.Get(jsontext.AppendQuote(nil, fmt.Sprintf("%s %s", from.Header.Get("X-Who"), from.Meta)))}, nil
	case "closed":
		return ride.Step{}, errors.New("the shop is closed")
	case "bug":
		panic("a planted bug")
	}
	return ride.Step{Result: []byte(`{"error":{"code":"unknown_tool"}}`), Status: http.StatusNotFound}, nil
}

func serveShop(t *testing.T) string {
	server := httptest.NewServer(mcp.BareHandler(shop{}, quiet))
	t.Cleanup(server.Close)
	return server.URL
}

func TestABareServerGivesToolsAndResultsAndNothingElse(t *testing.T) {
	url, telltale := serveShop(t), regexp.MustCompile(`(?i)park|ride|test|score|simul|hidden|\brun`)
	call := func(params string) string {
		return `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":` + params + `}`
	}
	result := func(text string) string {
		return `^` + regexp.QuoteMeta(`{"jsonrpc":"2.0","id":1,"result":`+text+`}`) + `$`
	}
	for _, e := range []parktest.Exchange{
		{Name: "the handshake", Body: initialize, Status: 200,
			Want: result(`{"capabilities":{"tools":{}},"protocolVersion":"2024-10-07","serverInfo":{"name":"tools","version":"1.0.0"}}`)},
		{Name: "the tools, as written", Body: `{"jsonrpc":"2.0","id":1,"method":"tools/list"}`, Status: 200,
			Want: regexp.QuoteMeta(`"tools":[{"description":"Find one.","inputSchema":` + oddSchema + `,"name":"orders/find"},` +
				`{"annotations":{"readOnlyHint":true},"inputSchema":{"type":"object"},"name":"observe","outputSchema":{"type":"object"},"title":"Look"}]`)},
		{Name: "an object", Body: call(`{"name":"orders/find","arguments":{"requestId":"a"}}`), Status: 200,
			Want: result(`{"content":[{"type":"text","text":"{\"requestId\":\"a\"}"}],"structuredContent":{"requestId":"a"}}`)},
		{Name: "a list", Body: call(`{"name":"orders/find","arguments":[1]}`), Status: 200, Want: result(`{"content":[{"type":"text","text":"[1]"}]}`)},
		{Name: "text, and who called", Header: "X-Who: Ada", Body: call(`{"name":"who","_meta":{"n":7}}`), Status: 200,
			Want: result(`{"content":[{"type":"text","text":"Ada {\"n\":7}"}]}`)},
		{Name: "a failure", Body: call(`{"name":"fly"}`), Status: 200,
			Want: result(`{"content":[{"type":"text","text":"{\"error\":{\"code\":\"unknown_tool\"}}"}],"isError":true}`)},
		{Name: "a refusal", Body: call(`{"name":"closed"}`), Status: 200, Want: result(`{"content":[{"type":"text","text":"the shop is closed"}],"isError":true}`)},
		{Name: "a bug", Body: call(`{"name":"bug"}`), Status: 200, Want: `-32603`},
		{Name: "a browser", Method: http.MethodGet, Status: 405, Want: `POST`},
		{Name: "broken JSON", Body: "{", Status: 400, Want: `-32700`},
		{Name: "an unknown method", Body: `{"jsonrpc":"2.0","id":1,"method":"fly"}`, Status: 200, Want: `-32601`},
	} {
		t.Run(e.Name, func(t *testing.T) {
			if _, body := e.Do(t, url); telltale.Match(body) {
				t.Errorf("%q gives the game away in %s", telltale.Find(body), body)
			}
		})
	}
}

func TestTheOfficialClientCallsABareServer(t *testing.T) {
	url := serveShop(t)
	for _, version := range sdk.SupportedProtocolVersions() {
		c := connectBy(t, &sdk.StreamableClientTransport{Endpoint: url}, version)
		result := must.Get(c.CallTool(t.Context(), &sdk.CallToolParams{Name: "orders/find", Arguments: object{"z": "A-1"}}))
		if len(c.tools) != 2 || result.IsError || result.StructuredContent.(object)["z"] != "A-1" {
			t.Errorf("in %s the tools are %v, and a call gives %+v", version, c.tools, result)
		}
	}
}
