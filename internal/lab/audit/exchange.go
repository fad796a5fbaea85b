package audit

import (
	"maps"
	"net/http"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"
)

// An exchange is one HTTP request, what its role did about it, and the response.
type exchange struct {
	request *record
	role    *role
	call    rpcRequest

	// A SendMessage is a question or a delivery.
	part     jsontext.Value
	question *questionPart
	delivery *deliveryPart
	states   []*record
	work     []*record
	// task is from the response, and nil until there is one.
	task *task
}

type rpcRequest struct {
	Version string         `json:"jsonrpc"`
	ID      jsontext.Value `json:"id"`
	Method  string         `json:"method"`
	Params  struct {
		ID      string `json:"id"`
		Message struct {
			MessageID string                      `json:"messageId"`
			ContextID string                      `json:"contextId"`
			TaskID    string                      `json:"taskId"`
			Role      string                      `json:"role"`
			Parts     []map[string]jsontext.Value `json:"parts"`
			Other     map[string]jsontext.Value   `json:",unknown"`
		} `json:"message"`
		Other map[string]jsontext.Value `json:",unknown"`
	} `json:"params"`
}

func (r *record) readBody(into any) bool {
	return r.at.expect("http.bodies", r.BodyBase64 == "", "the body is stored as base64, so it is not UTF-8 or has two forms") &&
		r.at.expectNil("http.bodies", decode(r.Body, into))
}

func (a *attempt) request(r *record) {
	if !r.at.expect("http.pairs", !a.exchanges[r.Exchange], "the exchange %d is used twice", r.Exchange) {
		return
	}
	a.exchanges[r.Exchange] = true
	x := &exchange{request: r, role: a.roles[r.Role]}
	a.open[r.Exchange] = x
	if !r.at.expect("card.endpoints", x.role != nil && x.role.origin != "", "%.60q has no endpoint", r.Role) && x.role == nil {
		return
	}
	if r.Method == http.MethodGet {
		a.cardRequest(x)
		return
	}
	if r.at.expect("card.before-use", x.role.fetched, "the card of %s has not arrived", r.Role) {
		r.at.expect("card.url", r.URL == x.role.url, "it goes to %.100q, and the card says %.100q", r.URL, x.role.url)
	}
	r.at.expect("wire.version", r.Headers["A2a-Version"] == "1.0", "A2A-Version is %.40q", r.Headers["A2a-Version"])
	r.at.expect("http.credentials", r.Headers["Authorization"] == "Bearer [redacted]", "the Authorization header is missing or not masked")
	if !r.readBody(&x.call) {
		return
	}
	r.at.expect("wire.envelope", r.Method == http.MethodPost && x.call.Version == "2.0" && x.call.ID != nil, "it is no POST of a JSON-RPC 2.0 request with an id")
	r.at.expect("wire.method", x.call.Method == "SendMessage" || x.call.Method == "GetTask", "the method is %.60q", x.call.Method)
	if x.call.Method == "SendMessage" {
		a.message(x)
	}
}

// partFields holds the fields of each type of data part, sorted.
var partFields = map[string][]string{
	`"stage"`:    {"instruction", "name", "round", "schema", "stage", "try", "type"},
	`"delivery"`: {"artifactId", "data", "messages", "name", "round", "sender", "stage", "taskId", "type"},
}

func (a *attempt) message(x *exchange) {
	at, message := x.request.at, x.call.Params.Message
	at.expect("wire.role", message.Role == "ROLE_USER", "the role is %.40q", message.Role)
	at.expect("wire.message-ids", a.firstUse("message", message.MessageID), "the id %.64q is empty or was used before", message.MessageID)
	at.expect("wire.no-task-id", message.TaskID == "", "it names the Task %.64q", message.TaskID)
	at.expect("task.context-kept", message.ContextID == x.role.context, "it is sent in the context %.64q, and that of %s is %.64q", message.ContextID, x.role.Name, x.role.context)
	a.byMessage[message.MessageID] = x

	var fields map[string]jsontext.Value
	if len(message.Parts) > 0 {
		x.part = message.Parts[0]["data"]
		_ = decode(x.part, &fields) // anything but an object leaves no fields
	}
	kind := string(fields["type"])
	if kind == strconv.Quote("stage") && a.Manifest.Format == secondFormat {
		delete(fields, "given")
	}
	at.expect("wire.parts", len(message.Parts) == 1 && len(message.Parts[0]) == 1 && len(message.Other)+len(x.call.Params.Other) == 0 && fields != nil &&
		slices.Equal(slices.Sorted(maps.Keys(fields)), partFields[kind]), "the message is not one data part, of a stage or a delivery, and nothing else")
	switch kind {
	case strconv.Quote("stage"):
		a.ask(x)
	case strconv.Quote("delivery"):
		a.deliver(x)
	}
}

func (a *attempt) response(r *record) {
	x := a.open[r.Exchange]
	if !r.at.expect("http.pairs", x != nil, "no request of the exchange %d awaits a response", r.Exchange) {
		return
	}
	delete(a.open, r.Exchange)
	a.Counts.HTTPPairs++
	r.at.expect("http.status", r.Status == float64(http.StatusOK), "the status is %.20v", r.Status)
	switch {
	case x.role == nil:
		return
	case x.request.Method == http.MethodGet:
		a.cardResponse(x, r)
		return
	}
	var reply struct {
		Version string         `json:"jsonrpc"`
		ID      jsontext.Value `json:"id"`
		Result  jsontext.Value `json:"result"`
		Error   jsontext.Value `json:"error"`
	}
	if r.readBody(&reply) {
		r.at.expect("wire.envelope", reply.Version == "2.0" && sameJSON(reply.ID, x.call.ID), "it is no JSON-RPC 2.0 response to the id %.64s", x.call.ID)
		r.at.expect("http.rpc-errors", reply.Error == nil, "the response is the error %.200s", reply.Error)
	}
	switch x.call.Method {
	case "GetTask":
		a.Counts.GetTasks++
		a.readBack(x, r, reply.Result)
	case "SendMessage":
		a.Counts.Tasks++
		a.taskResponse(x, r, reply.Result)
		a.checkWork(x)
	}
}
