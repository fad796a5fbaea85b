package a2a

import (
	"cmp"
	"net/http"
	"strings"

	sdk "github.com/a2aproject/a2a-go/v2/a2a"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/a2apark/a2apark/internal/park"
	"github.com/a2apark/a2apark/internal/park/door"
)

// serveJSONRPC is the JSON-RPC binding, which answers each call in the dialect of
// its method. A2A has no notifications, so a call without an id is answered too.
func (s *service) serveJSONRPC(w http.ResponseWriter, r *http.Request) {
	call, ok := readCall(w, r)
	if !ok {
		return
	}
	result, err := door.Contain(s.log, func() (any, error) { return s.answerCall(r, call) })
	streams03 := call.Method == "message/stream" || call.Method == "tasks/resubscribe"
	switch {
	case err == nil && (streams03 || call.Method == "SendStreamingMessage"):
		writeStream(w, call.Response(result))
	case err == nil:
		w.Header().Set("Content-Type", "application/json")
		door.WriteJSONLine(w, http.StatusOK, call.Response(result))
	case streams03 && rpcStatus(newRefusal(err)) == http.StatusOK:
		// Clients of 0.3 look for an error only inside the stream.
		door.WriteEvents(w, "", rpcError(newRefusal(err)).Response(call.ID))
	default:
		refuseJSONRPC(w, call.ID, err)
	}
}

func (s *service) answerCall(r *http.Request, call door.Call) (any, error) {
	ctx, d := r.Context(), dialect10
	if strings.Contains(call.Method, "/") {
		d = dialect03
	}
	var query struct {
		ID            sdk.TaskID `json:"id"`
		HistoryLength int        `json:"historyLength"` // read only to check its type: Tasks have no history
	}
	switch call.Method {
	case "SendMessage", "SendStreamingMessage", "message/send", "message/stream":
		t, err := s.send(ctx, call.Params, d, r.Header.Get(retryHeader))
		if err != nil {
			return nil, err
		}
		return t.asEvent(d)
	case "GetTask", "tasks/get":
		if err := readParams(call, &query); err != nil {
			return nil, err
		}
		t, err := s.get(ctx, query.ID)
		if err != nil {
			return nil, err
		}
		return t.asTask(d)
	case "ListTasks":
		var list sdk.ListTasksRequest
		err := readParams(call, &list)
		return listTasks(list.PageSize), err
	case "CancelTask", "tasks/cancel":
		if err := readParams(call, &query); err != nil {
			return nil, err
		}
		return nil, s.cancel(ctx, query.ID)
	case "SubscribeToTask", "tasks/resubscribe":
		if err := readParams(call, &query); err != nil {
			return nil, err
		}
		return nil, s.subscribe(ctx, query.ID)
	case "CreateTaskPushNotificationConfig", "tasks/pushNotificationConfig/set",
		"GetTaskPushNotificationConfig", "tasks/pushNotificationConfig/get",
		"ListTaskPushNotificationConfigs", "tasks/pushNotificationConfig/list",
		"DeleteTaskPushNotificationConfig", "tasks/pushNotificationConfig/delete":
		return nil, cmp.Or(readParams(call, &query), noPush())
	case "GetExtendedAgentCard", "agent/getAuthenticatedExtendedCard":
		return nil, noExtendedCard()
	}
	return nil, errorf(sdk.ErrMethodNotFound, "there is no method %.64q; send a command by SendMessage (1.0) or message/send (0.3)", call.Method)
}

func readParams(call door.Call, params any) error {
	return park.Decode(call.Params, params, door.Lenient, json.MatchCaseInsensitiveNames(true))
}

// readCall returns a call whose params are an object or nothing, or else answers the request.
func readCall(w http.ResponseWriter, r *http.Request) (call door.Call, ok bool) {
	if r.Method != http.MethodPost {
		w.Header().Set("Allow", http.MethodPost)
		refusal := door.RPCErrorf(door.RPCInvalidRequest, "this A2A endpoint takes JSON-RPC by POST; its card is at %s%s", door.Origin(r.Context()), cardPath)
		door.WriteJSON(w, http.StatusMethodNotAllowed, refusal.Response(nil))
		return call, false
	}
	body, err := door.ReadBody(w, r)
	if err != nil {
		door.WriteJSON(w, door.Status(park.AsError(err).Code), rpcError(newRefusal(err)).Response(nil))
		return call, false
	}
	call, malformed := door.ParseCall(body)
	switch kind := call.Params.Kind(); {
	case malformed != nil && malformed.Code == door.RPCParseError && wrongContentType(r) != nil:
		err = wrongContentType(r)
	case malformed != nil:
		door.WriteJSON(w, http.StatusOK, malformed.Response(call.ID))
		return call, false
	case kind != '{' && kind != 'n' && kind != 0:
		err = park.Errorf(park.CodeBadRequest, `"params" must be a JSON object`)
	default:
		err = checkVersion(r)
	}
	if err != nil {
		refuseJSONRPC(w, call.ID, err)
	}
	return call, err == nil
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
