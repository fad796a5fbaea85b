package mcp

import (
	"net/http"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/a2apark/a2apark/internal/park"
	"github.com/a2apark/a2apark/internal/park/door"
)

// Versions of the protocol. They are dates, and so compare as text.
const (
	// draftVersion is an early name of 2024-11-05, which some clients still send.
	draftVersion = "2024-10-07"
	// noBatchesVersion is the first without batches.
	noBatchesVersion = "2025-06-18"
	// lastHandshakeVersion is the last in which a client begins with initialize.
	lastHandshakeVersion = "2025-11-25"
	// perRequestVersion is the first in which each request names its version.
	perRequestVersion = "2026-07-28"
)

func versions() []string {
	return []string{perRequestVersion, lastHandshakeVersion, noBatchesVersion, "2025-03-26", "2024-11-05"}
}

// hasHandshake tells a version that initialize can agree on.
func hasHandshake(version string) bool {
	return version == draftVersion || version < perRequestVersion && slices.Contains(versions(), version)
}

// A request is a call or, if it has no ID, a notification.
type request struct {
	door.Call
	params params
	// badParams is why params could not be read, if they could not.
	badParams error
	header    http.Header
}

// params has the members that any of the methods reads.
type params struct {
	Meta struct {
		Version      string         `json:"io.modelcontextprotocol/protocolVersion"`
		Capabilities jsontext.Value `json:"io.modelcontextprotocol/clientCapabilities"`
		Rest         jsontext.Value `json:",inline"`
	} `json:"_meta"`
	ProtocolVersion string         `json:"protocolVersion"`
	Name            string         `json:"name"`
	Arguments       jsontext.Value `json:"arguments"`
	URI             string         `json:"uri"`
	Cursor          string         `json:"cursor"`
}

func (r *request) caller() Caller { return Caller{r.header, r.params.Meta.Rest} }

// perRequest tells a request that follows the rules of perRequestVersion.
func (r *request) perRequest() bool { return r.params.Meta.Version >= perRequestVersion }

// parseRequest reads one message. With an error it still gives the id, if there is one.
func parseRequest(text []byte) (*request, *door.RPCError) {
	call, malformed := door.ParseCall(text)
	r := &request{Call: call}
	if malformed != nil {
		return r, malformed
	}
	r.badParams = park.Decode(r.Params, &r.params, door.Lenient)
	m, _ := methodNamed(r.Method)
	switch {
	case r.ID.Kind() == '0' && !safeInteger(r.ID):
		return r, door.RPCErrorf(door.RPCInvalidRequest, `"id" must be a string or a whole number below 2^53`)
	case r.Method == "initialize" && (r.Params.Kind() != '{' || json.Unmarshal(r.Params, new(sdk.InitializeParams), door.Lenient) != nil):
		return r, door.RPCErrorf(door.RPCInvalidParams,
			`the "params" of initialize must be an object with a string "protocolVersion", and the objects "capabilities" and "clientInfo"`)
	case r.ID != nil && strings.HasPrefix(r.Method, "notifications/"):
		return r, door.RPCErrorf(door.RPCInvalidRequest, "invalid request: unexpected id for %.64q", r.Method)
	case r.ID != nil && m.needsParams && r.Params == nil:
		return r, missingParams()
	}
	return r, nil
}

// safeInteger tells a whole number that every client's JSON can hold.
func safeInteger(number jsontext.Value) bool {
	var n float64
	return json.Unmarshal(number, &n) == nil && n == float64(int64(n)) && max(n, -n) < 1<<53
}

// checkMeta checks what a request of perRequestVersion says in place of a handshake.
func (r *request) checkMeta() error {
	switch meta := r.params.Meta; {
	case !r.perRequest():
	case meta.Capabilities.Kind() != '{':
		return missingMeta(sdk.MetaKeyClientCapabilities)
	case meta.Version != perRequestVersion:
		return &door.RPCError{
			Code: sdk.CodeUnsupportedProtocolVersion, Message: "unsupported protocol version",
			Data: sdk.UnsupportedProtocolVersionData{Supported: versions(), Requested: meta.Version},
		}
	}
	return nil
}

func missingParams() *door.RPCError {
	return door.RPCErrorf(door.RPCInvalidRequest, `invalid request: missing required "params"`)
}

func missingMeta(key string) *door.RPCError {
	return door.RPCErrorf(door.RPCInvalidParams, "missing or invalid _meta field %q", key)
}
