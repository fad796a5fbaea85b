package mcp

import (
	"bytes"
	"io"
	"log/slog"
	"net/http"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/a2apark/a2apark/internal/park"
	"github.com/a2apark/a2apark/internal/park/door"
)

// maxBatch keeps one request from doing the work of thousands.
const maxBatch = 10

// An endpoint is the SDK's Streamable HTTP transport, with the habits of clients
// mended before it and its plain-text errors mended behind it.
type endpoint struct {
	server       *sdk.Server
	json, events http.Handler
}

func newEndpoint(log *slog.Logger) *endpoint {
	server := newServer(log)
	transport := func(asJSON bool) http.Handler {
		// Host and Origin are for the server to check, which knows whether a proxy stands before it.
		options := &sdk.StreamableHTTPOptions{Stateless: true, JSONResponse: asJSON, DisableLocalhostProtection: true}
		return sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return server }, options)
	}
	return &endpoint{server: server, json: transport(true), events: transport(false)}
}

func (e *endpoint) serve(w http.ResponseWriter, r *http.Request, tools toolset) {
	switch r.Method {
	case http.MethodPost:
	case http.MethodDelete:
		return // there is no session to end
	default:
		w.Header().Set("Allow", "POST, DELETE")
		refusal := door.RPCErrorf(door.RPCRefused, "this MCP endpoint takes JSON-RPC by POST, and has no stream to listen to; see %s/mcp-access.html", park.Origin(r.Context()))
		door.WriteJSON(w, http.StatusMethodNotAllowed, refusal.Response(nil))
		return
	}
	if door.MediaType(r) != "application/json" {
		Refuse(w, r, door.NotJSON(r))
		return
	}
	body, err := door.ReadBody(w, r)
	if err != nil {
		refuse(w, nil, err)
		return
	}
	call, malformed := parseBody(body)
	if malformed != nil {
		door.WriteJSON(w, http.StatusBadRequest, malformed.Response(call.ID))
		return
	}

	ctx := withVisit(r.Context(), tools, r.Header.Get("Idempotency-Key"))
	transport := e.json
	if accept := r.Header.Get("Accept"); strings.Contains(accept, "event-stream") && !strings.Contains(accept, "json") && len(r.Header["Accept"]) == 1 {
		transport = e.events
	} else if plainToolCall(call, r.Header.Get("Mcp-Protocol-Version")) {
		callDirectly(ctx, e.server, w, call)
		return
	}
	r = r.WithContext(ctx)
	r.Body = io.NopCloser(bytes.NewReader(body))
	r.Header["Accept"] = []string{"*/*"}
	delete(r.Header, "Last-Event-Id")
	if r.Header.Get("Mcp-Protocol-Version") == oldestVersion {
		r.Header.Set("Mcp-Protocol-Version", oldestSDKVersion)
	}
	reply := &interceptor{ResponseWriter: w}
	transport.ServeHTTP(reply, r)
	if reply.status != 0 {
		restate(w, call, reply.status, strings.TrimSpace(string(reply.complaint)))
	}
}

// parseBody reads a request. Of a batch it returns the zero Call.
func parseBody(body []byte) (door.Call, *door.RPCError) {
	var batch []jsontext.Value
	if jsontext.Value(body).Kind() != '[' || json.Unmarshal(body, &batch, door.Lenient) != nil {
		return parseCall(body)
	}
	if len(batch) == 0 || len(batch) > maxBatch {
		return door.Call{}, door.RPCErrorf(door.RPCInvalidRequest, "a batch holds from 1 to %d requests", maxBatch)
	}
	ids := map[string]bool{}
	for _, member := range batch {
		call, malformed := parseCall(member)
		if malformed != nil {
			return door.Call{}, malformed
		}
		// The SDK would answer only one of two such requests.
		id := call.ID.Clone()
		if id.Canonicalize() == nil && ids[string(id)] {
			return door.Call{}, door.RPCErrorf(door.RPCInvalidRequest, `each request of a batch needs an "id" of its own`)
		}
		ids[string(id)] = true
	}
	return door.Call{}, nil
}

// parseCall also refuses an id that the SDK would round, and so answer under
// another, and the params of an initialize that it would refuse with code 0.
func parseCall(text []byte) (door.Call, *door.RPCError) {
	call, malformed := door.ParseCall(text)
	if malformed == nil && call.ID.Kind() == '0' {
		var id float64
		if json.Unmarshal(call.ID, &id) != nil || id != float64(int64(id)) || max(id, -id) >= 1<<53 {
			malformed = door.RPCErrorf(door.RPCInvalidRequest, `"id" must be a string or a whole number below 2^53`)
		}
	}
	if malformed == nil && call.Method == "initialize" &&
		(call.Params.Kind() != '{' || json.Unmarshal(call.Params, new(sdk.InitializeParams), door.Lenient) != nil) {
		malformed = door.RPCErrorf(door.RPCInvalidParams, `the "params" of initialize must be an object with a string "protocolVersion", and the objects "capabilities" and "clientInfo"`)
	}
	return call, malformed
}

// restate gives a complaint of the SDK's the form of JSON-RPC.
func restate(w http.ResponseWriter, call door.Call, status int, complaint string) {
	code := door.RPCInvalidRequest
	switch unknown := strings.HasPrefix(complaint, "JSON RPC not handled"); {
	case unknown && call.Method != "" && call.ID == nil:
		w.WriteHeader(http.StatusAccepted) // a notification that we have no use for
		return
	case unknown:
		status, code = http.StatusOK, door.RPCMethodNotFound
		complaint = "there is no such method here; this server offers tools, by tools/list and tools/call"
	case status >= http.StatusInternalServerError:
		code = door.RPCInternalError
	}
	door.WriteJSON(w, status, door.RPCErrorf(code, "%.300s", complaint).Response(call.ID))
}

// Refuse answers a request that is not let in with a JSON-RPC error, under the HTTP status of err's code.
func Refuse(w http.ResponseWriter, r *http.Request, err error) { refuse(w, door.CallID(w, r), err) }

func refuse(w http.ResponseWriter, id jsontext.Value, err error) {
	refused := park.AsError(err)
	door.WriteJSON(w, door.Status(refused.Code), rpcError(refused).Response(id))
}

func rpcError(refused *park.Error) *door.RPCError {
	return &door.RPCError{Code: door.RPCCode(refused.Code), Message: refused.Message, Data: map[string]park.Code{"code": refused.Code}}
}

// An interceptor holds back a reply that is an error in plain text.
type interceptor struct {
	http.ResponseWriter
	status    int // of the error
	complaint []byte
}

func (i *interceptor) WriteHeader(status int) {
	if status >= http.StatusBadRequest && strings.HasPrefix(i.Header().Get("Content-Type"), "text/plain") {
		i.status = status
		return
	}
	i.ResponseWriter.WriteHeader(status)
}

func (i *interceptor) Write(text []byte) (int, error) {
	if i.status == 0 {
		return i.ResponseWriter.Write(text)
	}
	i.complaint = append(i.complaint, text...)
	return len(text), nil
}

func (i *interceptor) Unwrap() http.ResponseWriter { return i.ResponseWriter }
