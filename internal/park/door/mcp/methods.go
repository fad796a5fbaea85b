package mcp

import (
	"context"
	"errors"

	"github.com/go-json-experiment/json/jsontext"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/a2apark/a2apark/internal/park"
	"github.com/a2apark/a2apark/internal/park/door"
)

// A method is one that a client may call.
type method struct {
	answer      func(*server, context.Context, *request) (any, error)
	needsParams bool
	// Most methods are in every version, and have neither of these.
	onlyHandshake, onlyPerRequest bool
}

const listenMethod = "subscriptions/listen"

// methodNamed has the methods of tools, which are all that the server declares,
// and those that clients call whatever a server declares.
func methodNamed(name string) (m method, ok bool) {
	switch name {
	case "initialize":
		m = method{answer: (*server).initialize, onlyHandshake: true}
	case "server/discover":
		m = method{answer: (*server).discover, onlyPerRequest: true}
	case "ping":
		m = method{answer: (*server).acknowledge, onlyHandshake: true}
	case "logging/setLevel":
		m = method{answer: (*server).acknowledge, onlyHandshake: true, needsParams: true}
	case "tools/list", "prompts/list", "resources/list", "resources/templates/list":
		m = method{answer: (*server).list}
	case "tools/call":
		m = method{answer: (*server).callTool, needsParams: true}
	case "prompts/get":
		m = method{answer: (*server).getPrompt, needsParams: true}
	case "resources/read":
		m = method{answer: (*server).readResource, needsParams: true}
	case listenMethod:
		m = method{answer: (*server).listen, needsParams: true}
	}
	return m, m.answer != nil
}

// respond answers a call. The response is the last of the messages to send.
func (s *server) respond(ctx context.Context, r *request) (messages []any, refused *door.RPCError) {
	result, err := door.Contain(s.log, func() (any, error) { return s.dispatch(ctx, r) })
	switch {
	case err != nil:
		refused = rpcError(err)
		if s.bare && refused.Code == door.RPCInternalError {
			refused = door.RPCErrorf(door.RPCInternalError, "internal error")
		}
		return []any{refused.Response(r.ID)}, refused
	case r.Method == listenMethod:
		return []any{subscribedToNothing(r.ID), r.Response(result)}, nil
	}
	return []any{r.Response(result)}, nil
}

func (s *server) dispatch(ctx context.Context, r *request) (any, error) {
	m, ok := methodNamed(r.Method)
	switch {
	case !ok:
		return nil, door.RPCErrorf(door.RPCMethodNotFound, "there is no such method here; this server offers tools, by tools/list and tools/call")
	case m.needsParams && r.Params.Kind() == 'n':
		return nil, missingParams()
	case r.badParams != nil:
		return nil, door.RPCErrorf(door.RPCInvalidParams, `the "params" of %s cannot be read: %s`, r.Method, r.badParams)
	}
	if err := r.checkMeta(); err != nil {
		return nil, err
	}
	if m.onlyHandshake && r.perRequest() || m.onlyPerRequest && !r.perRequest() {
		return nil, door.RPCErrorf(door.RPCMethodNotFound, "method not found: %q", r.Method)
	}
	return m.answer(s, ctx, r)
}

// rpcError gives any error the form of JSON-RPC, with the park's code if it has one.
func rpcError(err error) *door.RPCError {
	if stated, ok := errors.AsType[*door.RPCError](err); ok {
		return stated
	}
	refused := park.AsError(err)
	return &door.RPCError{Code: door.RPCCode(refused.Code), Message: refused.Message, Data: map[string]park.Code{"code": refused.Code}}
}

// A resultHead is what every result has from perRequestVersion on.
type resultHead struct {
	ResultType string `json:"resultType,omitzero"`
	Meta       meta   `json:"_meta,omitzero"`
}

type meta struct {
	ServerInfo     *sdk.Implementation `json:"io.modelcontextprotocol/serverInfo,omitzero"`
	SubscriptionID jsontext.Value      `json:"io.modelcontextprotocol/subscriptionId,omitzero"`
}

func (s *server) head(r *request) resultHead {
	if !r.perRequest() {
		return resultHead{}
	}
	return resultHead{"complete", meta{ServerInfo: s.info}}
}

// staleAtOnce lets no client keep a list: the tools at one address can change.
func staleAtOnce() sdk.Cacheable { return sdk.Cacheable{TTLMs: 0, CacheScope: "public"} }

type capabilities struct {
	Tools struct{} `json:"tools"`
}

func (s *server) initialize(ctx context.Context, r *request) (any, error) {
	offered, err := s.tools.describe(ctx, r.caller())
	if err != nil {
		return nil, err
	}
	version := r.params.ProtocolVersion
	if !hasHandshake(version) {
		version = lastHandshakeVersion
	}
	return struct {
		Capabilities    capabilities        `json:"capabilities"`
		Instructions    string              `json:"instructions,omitzero"`
		ProtocolVersion string              `json:"protocolVersion"`
		ServerInfo      *sdk.Implementation `json:"serverInfo"`
	}{Instructions: offered.instructions, ProtocolVersion: version, ServerInfo: s.info}, nil
}

func (s *server) discover(ctx context.Context, r *request) (any, error) {
	offered, err := s.tools.describe(ctx, r.caller())
	if err != nil {
		return nil, err
	}
	return struct {
		resultHead
		sdk.Cacheable
		SupportedVersions []string     `json:"supportedVersions"`
		Capabilities      capabilities `json:"capabilities"`
		Instructions      string       `json:"instructions,omitzero"`
	}{s.head(r), staleAtOnce(), versions(), capabilities{}, offered.instructions}, nil
}

func (*server) acknowledge(context.Context, *request) (any, error) { return struct{}{}, nil }

// list gives each list whole, and all but that of tools empty.
func (s *server) list(ctx context.Context, r *request) (any, error) {
	if r.params.Cursor != "" {
		return nil, door.RPCErrorf(door.RPCInvalidParams, `the list has one page, so it takes no "cursor"`)
	}
	result := struct {
		resultHead
		sdk.Cacheable
		Tools     []*tool `json:"tools,omitzero"`
		Prompts   []any   `json:"prompts,omitzero"`
		Resources []any   `json:"resources,omitzero"`
		Templates []any   `json:"resourceTemplates,omitzero"`
	}{resultHead: s.head(r), Cacheable: staleAtOnce()}
	switch r.Method {
	case "prompts/list":
		result.Prompts = []any{}
	case "resources/list":
		result.Resources = []any{}
	case "resources/templates/list":
		result.Templates = []any{}
	default:
		offered, err := s.tools.describe(ctx, r.caller())
		if err != nil {
			return nil, err
		}
		result.Tools = append([]*tool{}, offered.tools...)
	}
	return result, nil
}

func (s *server) callTool(ctx context.Context, r *request) (any, error) {
	call := toolCall{r.params.Name, r.params.Arguments, r.caller()}
	if r.params.Arguments.Kind() == 'n' {
		call.arguments = nil
	}
	result, err := s.tools.call(ctx, call)
	if err != nil {
		return nil, err
	}
	result.resultHead = s.head(r)
	return result, nil
}

func (*server) getPrompt(_ context.Context, r *request) (any, error) {
	return nil, door.RPCErrorf(door.RPCInvalidParams, "unknown prompt %.200q", r.params.Name)
}

func (*server) readResource(_ context.Context, r *request) (any, error) {
	return nil, &door.RPCError{Code: door.RPCInvalidParams, Message: "Resource not found", Data: map[string]string{"uri": r.params.URI}}
}

// listen ends at once, since the server declares nothing to listen for.
func (s *server) listen(_ context.Context, r *request) (any, error) {
	result := s.head(r)
	result.Meta.SubscriptionID = r.ID
	return result, nil
}

// subscribedToNothing is the notification that must come before listen's response.
func subscribedToNothing(id jsontext.Value) any {
	type acknowledgement struct {
		Meta          meta     `json:"_meta"`
		Notifications struct{} `json:"notifications"`
	}
	return struct {
		JSONRPC string          `json:"jsonrpc"`
		Method  string          `json:"method"`
		Params  acknowledgement `json:"params"`
	}{"2.0", "notifications/subscriptions/acknowledged", acknowledgement{Meta: meta{SubscriptionID: id}}}
}
