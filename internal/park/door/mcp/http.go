package mcp

import (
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

const versionHeader = "Mcp-Protocol-Version"

// ServeHTTP is the Streamable HTTP transport, without sessions. Host and Origin
// are for the caller to check, which knows whether a proxy stands before it.
func (s *server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	switch r.Method {
	case http.MethodPost:
	case http.MethodDelete:
		return // there is no session to end
	default:
		w.Header().Set("Allow", "POST, DELETE")
		refusal := door.RPCErrorf(door.RPCRefused, "this MCP endpoint takes JSON-RPC by POST, and has no stream to listen to")
		if !s.bare {
			refusal.Message += "; see " + door.Origin(r.Context()) + "/mcp-access.html"
		}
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
	var batch []jsontext.Value
	if jsontext.Value(body).Kind() == '[' && json.Unmarshal(body, &batch, door.Lenient) == nil {
		s.serveBatch(w, r, batch)
		return
	}
	s.serveOne(w, r, body)
}

func (s *server) serveOne(w http.ResponseWriter, r *http.Request, body []byte) {
	request, malformed := readRequest(r.Header, body)
	if malformed != nil {
		door.WriteJSON(w, http.StatusBadRequest, malformed.Response(request.ID))
		return
	}
	if request.ID == nil {
		w.WriteHeader(http.StatusAccepted)
		return
	}
	messages, refused := s.respond(r.Context(), request)
	status := http.StatusOK
	if refused != nil && request.perRequest() {
		status = perRequestStatus(refused.Code)
	}
	if len(messages) > 1 || status == http.StatusOK && wantsEvents(r) {
		writeEvents(w, messages)
		return
	}
	writeAnswer(w, status, messages[0])
}

// serveBatch answers the calls in order.
func (s *server) serveBatch(w http.ResponseWriter, r *http.Request, batch []jsontext.Value) {
	calls, malformed := readBatch(r.Header, batch)
	if malformed != nil {
		door.WriteJSON(w, http.StatusBadRequest, malformed.Response(nil))
		return
	}
	var all []any
	for _, call := range calls {
		messages, _ := s.respond(r.Context(), call)
		all = append(all, messages...)
	}
	switch {
	case len(all) == 0:
		w.WriteHeader(http.StatusAccepted)
	case len(all) > len(calls) || wantsEvents(r):
		writeEvents(w, all)
	default:
		writeAnswer(w, http.StatusOK, all)
	}
}

// readBatch returns the members of a batch that are due a response.
func readBatch(header http.Header, batch []jsontext.Value) (calls []*request, malformed *door.RPCError) {
	if len(batch) == 0 || len(batch) > maxBatch {
		return nil, door.RPCErrorf(door.RPCInvalidRequest, "a batch holds from 1 to %d requests", maxBatch)
	}
	if version := header.Get(versionHeader); version >= noBatchesVersion {
		return nil, door.RPCErrorf(door.RPCInvalidRequest, "JSON-RPC batching is not supported in %s and later (request version: %.40s)", noBatchesVersion, version)
	}
	ids := map[string]bool{}
	for _, member := range batch {
		request, malformed := readRequest(header, member)
		if malformed != nil {
			return nil, malformed
		}
		if request.ID == nil {
			continue
		}
		id := request.ID.Clone()
		_ = id.Canonicalize() // an id that has no canonical form is compared as it came
		if ids[string(id)] {
			return nil, door.RPCErrorf(door.RPCInvalidRequest, `each request of a batch needs an "id" of its own`)
		}
		ids[string(id)] = true
		calls = append(calls, request)
	}
	return calls, nil
}

// readRequest is parseRequest, with what the headers add.
func readRequest(header http.Header, text []byte) (*request, *door.RPCError) {
	r, malformed := parseRequest(text)
	if malformed != nil {
		return r, malformed
	}
	r.header = header
	version, claimed := header.Get(versionHeader), r.params.Meta.Version
	switch _, known := methodNamed(r.Method); {
	case known && r.ID == nil:
		return r, door.RPCErrorf(door.RPCInvalidRequest, "invalid request: missing id for %q", r.Method)
	case version != "" && version < perRequestVersion && !hasHandshake(version):
		return r, door.RPCErrorf(door.RPCInvalidRequest, "Bad Request: Unsupported protocol version (supported versions: %s)", strings.Join(versions(), ","))
	case r.ID == nil || claimed == "" && version < perRequestVersion:
		return r, nil
	case version == "":
		return r, door.RPCErrorf(sdk.CodeHeaderMismatch, "%s header is required for requests carrying %q", versionHeader, sdk.MetaKeyProtocolVersion)
	case claimed == "":
		return r, missingMeta(sdk.MetaKeyProtocolVersion)
	case claimed != version:
		return r, door.RPCErrorf(sdk.CodeHeaderMismatch, "%s header %.40q does not match request %s %.40q", versionHeader, version, sdk.MetaKeyProtocolVersion, claimed)
	case r.perRequest():
		return r, checkRouting(header, r)
	}
	return r, nil
}

// checkRouting checks the headers that repeat a request's method and subject.
// A gateway may act on them, so they must say what the body does.
func checkRouting(header http.Header, r *request) *door.RPCError {
	check := func(name, want string) *door.RPCError {
		switch got := header.Get(name); {
		case got == "":
			return door.RPCErrorf(sdk.CodeHeaderMismatch, "the %s header is missing; it must be %.200q, as in the body", name, want)
		case got != want:
			return door.RPCErrorf(sdk.CodeHeaderMismatch, "the %s header is %.200q, and the body has %.200q", name, got, want)
		}
		return nil
	}
	if mismatch := check("Mcp-Method", r.Method); mismatch != nil {
		return mismatch
	}
	switch r.Method {
	case "tools/call", "prompts/get":
		return check("Mcp-Name", r.params.Name)
	case "resources/read":
		return check("Mcp-Name", r.params.URI)
	}
	return nil
}

// perRequestStatus is the HTTP status of an error from perRequestVersion on. Before it, all are 200.
func perRequestStatus(code int) int {
	switch code {
	case door.RPCMethodNotFound:
		return http.StatusNotFound
	case door.RPCInvalidParams, sdk.CodeUnsupportedProtocolVersion:
		return http.StatusBadRequest
	}
	return http.StatusOK
}

// wantsEvents tells a caller that accepts a stream and not JSON.
func wantsEvents(r *http.Request) bool {
	accept := strings.Join(r.Header["Accept"], ",")
	return strings.Contains(accept, "event-stream") && !strings.Contains(accept, "json")
}

// writeAnswer names no character set, since some clients compare the whole media type.
func writeAnswer(w http.ResponseWriter, status int, answer any) {
	w.Header().Set("Content-Type", "application/json")
	door.WriteJSON(w, status, answer)
}

func writeEvents(w http.ResponseWriter, messages []any) {
	door.WriteEvents(w, "event: message\n", messages...)
}

// Refuse answers a request that is not let in with a JSON-RPC error, under the HTTP status of err's code.
func Refuse(w http.ResponseWriter, r *http.Request, err error) { refuse(w, door.CallID(w, r), err) }

func refuse(w http.ResponseWriter, id jsontext.Value, err error) {
	door.WriteJSON(w, door.Status(park.AsError(err).Code), rpcError(err).Response(id))
}
