package door

import (
	"bytes"
	"errors"
	"fmt"
	"net/http"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/a2apark/a2apark/internal/park"
)

// The codes that JSON-RPC 2.0 defines. RPCRefused is the first of those that it leaves to servers.
const (
	RPCParseError     = -32700
	RPCInvalidRequest = -32600
	RPCMethodNotFound = -32601
	RPCInvalidParams  = -32602
	RPCInternalError  = -32603
	RPCRefused        = -32000
)

// Lenient reads an envelope whatever its payload holds, so that the reader of
// the payload is the one to say what is wrong with it.
var Lenient = json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))

// A Call is the envelope of a JSON-RPC request.
type Call struct {
	// ID is nil in a notification, and where it could not be read.
	ID     jsontext.Value
	Method string
	Params jsontext.Value
}

// An RPCError is the error member of a JSON-RPC response.
type RPCError struct {
	Code    int    `json:"code"`
	Message string `json:"message"`
	Data    any    `json:"data,omitzero"`
}

// RPCErrorf makes an RPCError.
func RPCErrorf(code int, format string, args ...any) *RPCError {
	return &RPCError{Code: code, Message: fmt.Sprintf(format, args...)}
}

func (e *RPCError) Error() string { return e.Message }

// An RPCResponse has a result or an error. A nil ID is sent as null.
type RPCResponse struct {
	JSONRPC string         `json:"jsonrpc"`
	ID      jsontext.Value `json:"id"`
	Result  any            `json:"result,omitzero"`
	Error   *RPCError      `json:"error,omitzero"`
}

// Response returns the response that refuses the call of that id.
func (e *RPCError) Response(id jsontext.Value) *RPCResponse {
	return &RPCResponse{JSONRPC: "2.0", ID: id, Error: e}
}

// Response returns the response that answers the call with result.
func (c Call) Response(result any) *RPCResponse {
	return &RPCResponse{JSONRPC: "2.0", ID: c.ID, Result: result}
}

// ParseCall reads one JSON-RPC request. With an error it still gives the id, if there is one.
func ParseCall(text []byte) (Call, *RPCError) {
	var fields struct {
		JSONRPC any            `json:"jsonrpc"`
		ID      jsontext.Value `json:"id"`
		Method  any            `json:"method"`
		Params  jsontext.Value `json:"params"`
	}
	if len(bytes.TrimSpace(text)) == 0 {
		return Call{}, RPCErrorf(RPCParseError, "the request is empty; send a JSON-RPC request")
	}
	if err := json.Unmarshal(text, &fields, Lenient); err != nil {
		if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
			return Call{}, RPCErrorf(RPCParseError, "the request is not valid JSON: %.200s, after byte %d", syntax.Err, syntax.ByteOffset)
		}
		return Call{}, RPCErrorf(RPCInvalidRequest, "a JSON-RPC request must be one JSON object")
	}
	call := Call{Params: fields.Params}
	call.Method, _ = fields.Method.(string)
	switch fields.ID.Kind() {
	case '"', '0':
		call.ID = fields.ID
	case 0, 'n':
	default:
		return call, RPCErrorf(RPCInvalidRequest, `"id" must be a string or a number`)
	}
	switch {
	case fields.JSONRPC != "2.0":
		return call, RPCErrorf(RPCInvalidRequest, `"jsonrpc" must be "2.0"`)
	case call.Method == "":
		return call, RPCErrorf(RPCInvalidRequest, `"method" must be a string that names a method`)
	}
	return call, nil
}

// CallID returns the id of a request that is refused unread, if it can be had
// cheaply: a client matches an error to its call by the id.
func CallID(w http.ResponseWriter, r *http.Request) jsontext.Value {
	if r.ContentLength <= 0 || r.ContentLength > 32<<10 {
		return nil
	}
	body, _ := ReadBody(w, r)
	call, _ := ParseCall(body)
	return call.ID
}

// RPCCode returns the JSON-RPC code of a refusal.
func RPCCode(code park.Code) int {
	switch Status(code) {
	case http.StatusBadRequest, http.StatusNotFound, http.StatusConflict:
		return RPCInvalidParams
	case http.StatusRequestEntityTooLarge:
		return RPCInvalidRequest
	case http.StatusInternalServerError:
		return RPCInternalError
	}
	return RPCRefused
}
