package starter

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/a2apark/a2apark/internal/version"
)

const (
	serverTimeout = 30 * time.Second
	maxPages      = 100
	askedVersion  = "2025-06-18"
)

// IsURL tells a server's address from the path of a file.
func IsURL(text string) bool {
	text = strings.ToLower(text)
	return strings.HasPrefix(text, "http://") || strings.HasPrefix(text, "https://")
}

// Fetch lists the tools of an MCP server, and calls none. It speaks Streamable
// HTTP, or the older SSE transport at an address that ends in /sse.
//
// It uses the SDK's transports without its client, which decodes each schema into
// a map and so loses the order of the arguments.
func Fetch(ctx context.Context, address string, headers http.Header) (Source, error) {
	parsed, err := url.Parse(address)
	if err != nil {
		return Source{}, errors.New("the address is not a URL") // it is not quoted, since it may hold a key
	}
	ctx, cancel := context.WithTimeout(ctx, serverTimeout)
	defer cancel()
	sent := &headerTransport{headers: http.Header{}}
	maps.Copy(sent.headers, headers)
	// A redirect would take the headers to another host.
	client := &http.Client{Transport: sent, CheckRedirect: sameHostOnly}
	var transport mcp.Transport = &mcp.StreamableClientTransport{Endpoint: address, HTTPClient: client, DisableStandaloneSSE: true, MaxRetries: -1}
	if strings.HasSuffix(strings.TrimSuffix(parsed.Path, "/"), "/sse") {
		transport = &mcp.SSEClientTransport{Endpoint: address, HTTPClient: client}
	}
	source, err := listTools(ctx, transport, sent)
	if err != nil {
		hidden := strings.ReplaceAll(err.Error(), address, (&url.URL{Scheme: parsed.Scheme, Host: parsed.Host, Path: parsed.Path}).String())
		return source, fmt.Errorf("the MCP server at %s%s did not list its tools: %.400s", parsed.Host, parsed.Path, hidden)
	}
	return source, nil
}

func sameHostOnly(next *http.Request, via []*http.Request) error {
	if next.URL.Host != via[0].URL.Host || len(via) > 5 {
		return fmt.Errorf("it redirects to %s; give that address if you trust it", next.URL.Host)
	}
	return nil
}

type headerTransport struct{ headers http.Header }

func (t *headerTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	maps.Copy(request.Header, t.headers)
	return http.DefaultTransport.RoundTrip(request)
}

func listTools(ctx context.Context, transport mcp.Transport, sent *headerTransport) (source Source, _ error) {
	connection, err := transport.Connect(ctx)
	if err != nil {
		return source, err
	}
	defer connection.Close()
	var agreed mcp.InitializeResult
	greeting := mcp.InitializeParams{
		ProtocolVersion: askedVersion, ClientInfo: &mcp.Implementation{Name: "a2apark", Version: version.String()}, Capabilities: &mcp.ClientCapabilities{},
	}
	if err := request(ctx, connection, "initialize", &greeting, &agreed); err != nil {
		return source, err
	}
	sent.headers.Set("Mcp-Protocol-Version", agreed.ProtocolVersion)
	if err := connection.Write(ctx, &jsonrpc.Request{Method: "notifications/initialized"}); err != nil {
		return source, err
	}
	var listed []jsontext.Value
	var params mcp.ListToolsParams
	for range maxPages {
		var page document
		if err := request(ctx, connection, "tools/list", &params, &page); err != nil {
			return source, err
		}
		listed, params.Cursor = append(listed, page.Tools...), page.NextCursor
		switch {
		case params.Cursor != "":
		case listed == nil:
			return source, errors.New("it has none")
		default:
			source.Tools, err = readTools(listed)
			return source, err
		}
	}
	return source, fmt.Errorf("the list has more than %d pages", maxPages)
}

// request passes over whatever else the server sends before its answer.
func request(ctx context.Context, connection mcp.Connection, method string, params, result any) error {
	text, err := json.Marshal(params)
	if err != nil {
		return err
	}
	id, _ := jsonrpc.MakeID(rand.Text()) // any string is an id
	if err := connection.Write(ctx, &jsonrpc.Request{ID: id, Method: method, Params: text}); err != nil {
		return err
	}
	for {
		message, err := connection.Read(ctx)
		if err != nil {
			return err
		}
		if response, ok := message.(*jsonrpc.Response); ok && response.ID == id {
			if response.Error != nil {
				return response.Error
			}
			return json.Unmarshal(response.Result, result, lenient)
		}
	}
}
