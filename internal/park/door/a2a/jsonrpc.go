package a2a

import (
	"bytes"
	"errors"
	"net/http"
	"slices"
	"strings"

	sdk "github.com/a2aproject/a2a-go/v2/a2a"
	"github.com/a2aproject/a2a-go/v2/a2acompat/a2av0"
	"github.com/a2aproject/a2a-go/v2/a2asrv"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/a2apark/a2apark/internal/park"
	"github.com/a2apark/a2apark/internal/park/door"
)

// A jsonRPC endpoint answers each call in the dialect of its method.
type jsonRPC struct{ legacy, current http.Handler }

func newJSONRPC(h *handler) *jsonRPC {
	return &jsonRPC{legacy: a2av0.NewJSONRPCHandler(h), current: a2asrv.NewJSONRPCHandler(h)}
}

// envelope opens every call that the SDK gets, and so every response that it
// gives. The caller's id is kept from the SDK, which would round a large number.
const envelope = `{"jsonrpc":"2.0","id":0`

func (e *jsonRPC) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	call, ok := readCall(w, r)
	if !ok {
		return
	}
	v := newVisit(r.Context(), r.Header.Get("Idempotency-Key"))
	v.legacy = strings.Contains(call.Method, "/")
	transport := e.current
	if v.legacy {
		transport = e.legacy
	}
	params := call.Params
	switch call.Method {
	case "message/send", "message/stream", "SendMessage", "SendStreamingMessage":
		v.params, params = params, []byte("{}")
	}
	method, _ := jsontext.AppendQuote(nil, call.Method) // decoding has made it valid
	// Accepting JSON has the SDK refuse a 1.0 stream before it begins.
	held := v.relay(transport, r, http.Header{"Accept": {"application/json"}},
		slices.Concat([]byte(envelope+`,"method":`), method, []byte(`,"params":`), params, []byte("}")))

	contentType := held.header.Get("Content-Type")
	before, after, _ := bytes.Cut(held.Bytes(), []byte(envelope))
	if v.err == nil && bytes.HasPrefix(after, []byte(`,"error"`)) {
		v.err = restate(call.Method, after)
	}
	switch refused := v.err; {
	case refused == nil:
		v.send(w, contentType, slices.Concat(before, []byte(`{"jsonrpc":"2.0","id":`), call.ID, after))
	case contentType == "text/event-stream" && rpcStatus(newRefusal(refused)) == http.StatusOK:
		// Clients of 0.3 look for an error only inside the stream.
		text, _ := door.Marshal(rpcError(newRefusal(refused)).Response(call.ID)) // of strings and numbers
		v.payload = nil
		v.send(w, contentType, slices.Concat([]byte("data: "), text, []byte("\n\n")))
	default:
		refuseJSONRPC(w, call.ID, refused)
	}
}

// readCall returns a call that has an id and an object for params, or else answers the request.
func readCall(w http.ResponseWriter, r *http.Request) (call door.Call, ok bool) {
	if r.Method != http.MethodPost {
		w.Header().Set("Allow", http.MethodPost)
		refusal := door.RPCErrorf(door.RPCInvalidRequest, "this A2A endpoint takes JSON-RPC by POST; its card is at %s%s", park.Origin(r.Context()), cardPath)
		door.WriteJSON(w, http.StatusMethodNotAllowed, refusal.Response(nil))
		return call, false
	}
	body, err := door.ReadBody(w, r)
	if err != nil {
		door.WriteJSON(w, door.Status(park.AsError(err).Code), rpcError(newRefusal(err)).Response(nil))
		return call, false
	}
	call, malformed := door.ParseCall(body)
	switch {
	case malformed != nil && malformed.Code == door.RPCParseError && undeclared(r) != nil:
		err = undeclared(r)
	case malformed != nil:
		door.WriteJSON(w, http.StatusOK, malformed.Response(call.ID))
		return call, false
	case call.Params.Kind() == 0 || call.Params.Kind() == 'n':
		call.Params = []byte("{}")
	case call.Params.Kind() != '{':
		err = park.Errorf(park.CodeBadRequest, `"params" must be a JSON object`)
	}
	if err == nil {
		err = checkVersion(r)
	}
	if err != nil {
		refuseJSONRPC(w, call.ID, err)
		return call, false
	}
	if call.ID == nil {
		call.ID = []byte("null") // A2A has no notifications, so a call without an id is answered
	}
	return call, true
}

// restate names the cause of an error that the SDK gave without asking the
// handler. Rest is what follows the envelope in its response.
func restate(method string, rest []byte) error {
	var response struct {
		Error door.RPCError `json:"error"`
	}
	err := json.Unmarshal(slices.Concat([]byte(envelope), rest), &response)
	switch {
	case err != nil || response.Error.Code == door.RPCInternalError:
		return errors.New("the SDK failed to answer")
	case response.Error.Code == door.RPCMethodNotFound:
		return errorf(sdk.ErrMethodNotFound, "there is no method %.64q; send a command by SendMessage (1.0) or message/send (0.3)", method)
	}
	return park.Errorf(park.CodeBadRequest, "%.300s", response.Error.Message)
}

func refuseJSONRPC(w http.ResponseWriter, id jsontext.Value, err error) {
	refused := newRefusal(err)
	door.AdviseRetry(w, refused.status)
	door.WriteJSON(w, rpcStatus(refused), rpcError(refused).Response(id))
}

// rpcStatus is 200 where the fault is in the call, since the official clients
// read no other body, and otherwise the status that HTTP clients and proxies act on.
func rpcStatus(r refusal) int {
	if r.rpc == door.RPCRefused {
		return r.status
	}
	return http.StatusOK
}

func rpcError(r refusal) *door.RPCError {
	return &door.RPCError{Code: r.rpc, Message: r.message, Data: r.details()}
}
