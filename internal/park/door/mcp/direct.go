package mcp

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"slices"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/a2apark/a2apark/internal/park/door"
)

// plainToolCall tells a call in which the SDK's HTTP transport has nothing to
// check. Such calls are nearly all the traffic, and that transport decodes each
// four times over, with a 32 KB buffer for every part.
func plainToolCall(call door.Call, version string) bool {
	return call.Method == "tools/call" && call.ID != nil && call.Params.Kind() == '{' &&
		(version == "" || version < typedResultsVersion && slices.Contains(sdk.SupportedProtocolVersions(), version)) &&
		!bytes.Contains(call.Params, []byte(sdk.MetaKeyProtocolVersion))
}

// callDirectly hands the SDK's server a call that is decoded already, in a session of its own.
func callDirectly(ctx context.Context, server *sdk.Server, w http.ResponseWriter, call door.Call) {
	id, _ := jsonrpc.MakeID("only")
	only := &oneCall{
		request: &jsonrpc.Request{ID: id, Method: call.Method, Params: []byte(call.Params)},
		replies: make(chan *jsonrpc.Response, 1), closed: make(chan struct{}),
	}
	state := &sdk.ServerSessionState{InitializeParams: &sdk.InitializeParams{ProtocolVersion: oldestSDKVersion}, InitializedParams: &sdk.InitializedParams{}}
	// The session must outlive a caller that has gone, or it would never reply. The visit still sees the request end.
	session, err := server.Connect(context.WithoutCancel(ctx), only, &sdk.ServerSessionOptions{State: state})
	if err != nil {
		refuse(w, call.ID, err)
		return
	}
	defer session.Close()
	response := <-only.replies
	if response.Error == nil {
		door.WriteEncoded(w, http.StatusOK, slices.Concat[[]byte]([]byte(`{"jsonrpc":"2.0","id":`), call.ID, []byte(`,"result":`), response.Result, []byte("}")))
		return
	}
	door.WriteJSON(w, http.StatusOK, wireError(response.Error).Response(call.ID))
}

// oneCall is a transport that delivers one request and takes its response.
type oneCall struct {
	request *jsonrpc.Request // nil once delivered
	replies chan *jsonrpc.Response

	closing sync.Once
	closed  chan struct{}
}

func (c *oneCall) Connect(context.Context) (sdk.Connection, error) { return c, nil }

func (c *oneCall) Read(context.Context) (jsonrpc.Message, error) {
	if request := c.request; request != nil {
		c.request = nil
		return request, nil
	}
	<-c.closed
	return nil, io.EOF
}

func (c *oneCall) Write(_ context.Context, message jsonrpc.Message) error {
	if response, ok := message.(*jsonrpc.Response); ok {
		c.replies <- response
	}
	return nil
}

func (c *oneCall) Close() error {
	c.closing.Do(func() { close(c.closed) })
	return nil
}

func (c *oneCall) SessionID() string { return "" }
