package a2a_test

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"testing"

	a2apb "github.com/a2aproject/a2a-go/v2/a2apb/v1"
	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	"github.com/a2apark/a2apark/internal/must"
	"github.com/a2apark/a2apark/internal/park"
	"github.com/a2apark/a2apark/internal/park/door"
	"github.com/a2apark/a2apark/internal/park/door/a2a"
	"github.com/a2apark/a2apark/internal/park/parktest"
	"github.com/a2apark/a2apark/internal/run"
)

const (
	// classic is the request that the original A2APark's documentation gives.
	classic  = `{"jsonrpc":"2.0","id":"rides","method":"message/send","params":{"message":{"messageId":"rides","role":"user","parts":[{"kind":"text","text":"{\"skill\":\"list_rides\"}"}]}}}`
	listed03 = `^\{"jsonrpc":"2.0","id":"rides","result":\{"kind":"task".*"kind":"data","data":\{"protocol":"agent-park/a2a-v1","rides":\[\{"id":"bureaucracy".*"state":"completed"`
	listed10 = `\{"task":\{"id".*"parts":\[\{"data":\{"protocol":"agent-park/a2a-v1","rides":.*"TASK_STATE_COMPLETED"`
	list     = `{"text":"list rides"}`

	sendPath = "/a2a/message:send"
)

func params(part string) string { return `{"message":{"parts":[` + part + `]}}` }

func call(method, params string) string {
	return `{"jsonrpc":"2.0","id":"rides","method":"` + method + `","params":` + params + `}`
}

func send03(part string) string { return call("message/send", params(part)) }

func TestJSONRPCOnTheWire(t *testing.T) {
	_, url := serve(t, park.Config{})
	send10 := call("SendMessage", params(list))
	with := func(member string) string { return strings.Replace(classic, `"role"`, member+`,"role"`, 1) }
	parktest.Exchanges(t, url, "/a2a", []parktest.Exchange{
		{Name: "the classic request", Body: classic, Status: 200, Want: listed03},
		{Name: "as curl sends it", Header: "Content-Type: application/x-www-form-urlencoded", Body: classic, Status: 200, Want: listed03},
		{Name: "a trailing slash and a byte-order mark", Path: "/a2a/", Body: "\ufeff" + classic + "\r\n", Status: 200, Want: listed03},
		{Name: "0.3 that calls itself 1.0", Header: "A2A-Version: 1.0", Body: classic, Status: 200, Want: listed03},
		{Name: "0.3 with a patch number", Header: "A2A-Version: 0.3.0", Body: classic, Status: 200, Want: listed03},
		{Name: "0.3 with an old taskId", Body: with(`"taskId":"old"`), Status: 200, Want: listed03},
		{Name: "1.0 with no version", Body: send10, Status: 200, Want: listed10},
		{Name: "1.0 with a patch number", Header: "A2A-Version: 1.0.1", Body: send10, Status: 200, Want: listed10},
		{Name: "no kind, role or messageId", Body: send03(list), Status: 200, Want: listed03},
		{Name: "the first usable part", Body: send03(`{"data":[]},{"file":{}},{"text":" "},{"data":{"skill":"List-Rides"}},{"text":"help"}`), Status: 200, Want: listed03},
		{Name: "text as data", Body: send03(`{"data":"Show the tracks."}`), Status: 200, Want: listed03},
		{Name: "a code fence", Body: send03("{\"text\":\"```json\\n{\\\"skill\\\":\\\"list_rides\\\"}\\n```\"}"), Status: 200, Want: listed03},
		{Name: "a name that is ignored", Body: send03(`{"text":"START Mutantweb as Ada L"}`), Status: 200, Want: `"runId":"hostileweb-.*"id":"Anonymous agent"`},
		{Name: "other text", Body: send03(`{"text":"start with a joke"}`), Status: 200, Want: `"message":"Send one.*"commands":\[\{"skill":"list_rides"\}`},
		{Name: "broken JSON as text", Body: send03(`{"text":"{\"skill\":"}`), Status: 200, Want: `not valid JSON, so nothing was done`},
		{Name: "a context in snake case", Body: with(`"context_id":"mine"`), Status: 200, Want: `"contextId":"mine"`},
		{Name: "a large id", Body: strings.Replace(classic, `"rides"`, "1798185600123456789", 1), Status: 200, Want: `"id":1798185600123456789,"result"`},
		{Name: "no id", Body: strings.Replace(classic, `"id":"rides",`, "", 1), Status: 200, Want: `"id":null,"result"`},
		{Name: "a stream", Body: call("message/stream", params(list)), Status: 200, Want: `data: \{"jsonrpc":"2.0","id":"rides","result".*"rides":.*\n\n$`},
		{Name: "a list without params", Body: `{"jsonrpc":"2.0","id":1,"method":"ListTasks"}`, Status: 200, Want: `"tasks":\[\].*"nextPageToken":""`},

		{Name: "a browser", Method: http.MethodGet, Status: 405, Want: `-32600.*agent-card.json`},
		{Name: "nothing", Status: 200, Want: `"id":null.*-32700.*empty`},
		{Name: "broken JSON", Body: `{"jsonrpc":`, Status: 200, Want: `"id":null.*-32700`},
		{Name: "XML", Header: "Content-Type: text/xml", Body: "<a/>", Status: 200, Want: `-32005.*application/json`},
		{Name: "a batch", Body: "[" + classic + "]", Status: 200, Want: `-32600`},
		{Name: "another JSON-RPC", Body: strings.Replace(classic, "2.0", "1.0", 1), Status: 200, Want: `"id":"rides".*-32600`},
		{Name: "an unknown method", Body: call("tasks/send", "{}"), Status: 200, Want: `"id":"rides".*-32601.*message/send`},
		{Name: "an unknown version", Header: "A2A-Version: 2.0", Body: send10, Status: 200, Want: `-32009.*0.3 and 1.0.*VERSION_NOT_SUPPORTED`},
		{Name: "params in a list", Body: call("SendMessage", "[]"), Status: 200, Want: `-32602.*object`},
		{Name: "no message", Body: call("SendMessage", "null"), Status: 200, Want: `-32602.*nothing usable`},
		{Name: "parts that are no list", Body: call("SendMessage", `{"message":{"parts":"x"}}`), Status: 200, Want: `-32602.*parts.*wrong type`},
		{Name: "a key twice in data", Body: send03(`{"data":{"skill":"help","skill":"act"}}`), Status: 200, Want: `-32602.*duplicate`},
		{Name: "a rounded number in data", Body: send03(`{"data":` + act("any", []byte(`{"type":"WAIT","n":12345678901234567890}`)) + `}`), Status: 200, Want: `-32602.*too large`},
		{Name: "bytes that are not text", Body: send03("{\"text\":\"\xff\"}"), Status: 200, Want: `-32602.*UTF-8`},
		{Name: "a long context", Body: with(`"contextId":"` + strings.Repeat("x", 257) + `"`), Status: 200, Want: `-32602.*256`},
		{Name: "an unknown ride", Body: send03(`{"text":"start teacups"}`), Status: 200, Want: `-32602.*"code":"UNKNOWN_RIDE"`},
		{Name: "a refused stream in 0.3", Body: call("message/stream", "{}"), Status: 200, Want: `^data: \{"jsonrpc":"2.0","id":"rides","error".*\n\n$`},
		{Name: "a refused stream in 1.0", Body: call("SendStreamingMessage", "{}"), Status: 200, Want: `^\{"jsonrpc":"2.0","id":"rides","error"`},
		{Name: "a Task without an id", Body: call("GetTask", "{}"), Status: 200, Want: `-32602.*is missing`},
		{Name: "a Task's id that is a number", Body: call("tasks/get", `{"id":7}`), Status: 200, Want: `-32602.*id`},
		{Name: "a push with a message", Body: call("SendMessage", `{"configuration":{"taskPushNotificationConfig":{}}}`), Status: 200, Want: `-32003`},
		{Name: "a push in 0.3", Body: call("tasks/pushNotificationConfig/set", `{}`), Status: 200, Want: `-32003`},
		{Name: "the extended card", Body: call("GetExtendedAgentCard", "{}"), Status: 200, Want: `-32004`},
		{Name: "a large body", Body: classic + strings.Repeat(" ", door.MaxBodyBytes), Status: 413, Want: `"jsonrpc".*1 MB`},
	})
}

func TestRESTOnTheWire(t *testing.T) {
	_, url := serve(t, park.Config{})
	parktest.Exchanges(t, url, sendPath, []parktest.Exchange{
		{Name: "a send", Header: "Content-Type: application/a2a+json", Body: "\ufeff" + params(list), Status: 200, Want: "^" + listed10},
		{Name: "a stream", Path: "/a2a/message:stream", Body: params(list), Status: 200, Want: "data: " + listed10},
		{Name: "nothing", Status: 400, Want: `"code":400,"status":"INVALID_ARGUMENT".*nothing usable`},
		{Name: "broken JSON", Body: `{"message":`, Status: 400, Want: `not valid JSON`},
		{Name: "XML", Header: "Content-Type: text/xml", Body: "<a/>", Status: 400, Want: `CONTENT_TYPE_NOT_SUPPORTED`},
		{Name: "an unknown version", Path: sendPath + "?A2A-Version=0.2", Body: params(list), Status: 400, Want: `VERSION_NOT_SUPPORTED`},
		{Name: "an unknown Task", Method: http.MethodGet, Path: "/a2a/tasks/gone", Status: 404, Want: `TASK_NOT_FOUND`},
		{Name: "a bad query", Method: http.MethodGet, Path: "/a2a/tasks?pageSize=many", Status: 400, Want: `pageSize=many`},
		{Name: "an unknown route", Method: http.MethodGet, Status: 404, Want: `"code":404.*POST /a2a/message:send`},
		{Name: "a route of 0.3", Path: "/a2a/v1/message:send", Status: 404, Want: `1.0 only`},
		{Name: "a large body", Body: strings.Repeat(" ", door.MaxBodyBytes+1), Status: 413, Want: `"code":413.*1 MB`},
	})
}

func TestRESTRepliesHaveTheProtocolsMediaType(t *testing.T) {
	_, url := serve(t, park.Config{})
	for accept, want := range map[string]string{
		"*/*":                                    "application/a2a+json",
		"application/json":                       "application/json",
		"application/json, application/a2a+json": "application/a2a+json",
	} {
		for body, status := range map[string]int{params(list): 200, "{}": 400} {
			header, _ := parktest.Exchange{Path: sendPath, Header: "Accept: " + accept, Body: body, Status: status}.Do(t, url)
			if got := header.Get("Content-Type"); got != want {
				t.Errorf("a caller that accepts %s gets a %d as %s", accept, status, got)
			}
		}
	}
}

func TestOnlyARealKeyMakesARetry(t *testing.T) {
	p, url := serve(t, park.Config{})
	for name, test := range map[string]struct{ header, messageID, more, want string }{
		"a constant messageId": {messageID: `"1"`, want: `"2 of at most`},
		"a numeric messageId":  {messageID: `1`, want: `"2 of at most`},
		"a UUID in bare hex":   {messageID: `"0123456789abcdef0123456789abcdef"`, want: `"replayed":true`},
		"a requestId":          {messageID: `"1"`, more: `,"requestId":"a"`, want: `"replayed":true`},
		"an Idempotency-Key":   {messageID: `"1"`, header: "Idempotency-Key: a", want: `"replayed":true`},
	} {
		t.Run(name, func(t *testing.T) {
			command := act(parktest.Play(t, p, park.Start{RideID: "market"}).RunID, []byte(`"WAIT"`+test.more))
			body := `{"message":{"messageId":` + test.messageID + `,"parts":[{"data":` + command + `}]}}`
			parktest.Exchange{Path: sendPath, Header: test.header, Body: body, Status: 200, Want: `"1 of at most`}.Do(t, url)
			parktest.Exchange{Path: "/a2a", Header: test.header, Body: call("message/send", body), Status: 200, Want: test.want}.Do(t, url)
		})
	}
}

// sendByGRPC returns the status of a send.
func sendByGRPC(ctx context.Context, t *testing.T, url, text string) *status.Status {
	t.Helper()
	connection, err := grpc.NewClient(strings.TrimPrefix(url, "http://"), grpc.WithTransportCredentials(insecure.NewCredentials()))
	must.OK(t, err)
	defer connection.Close()
	_, err = a2apb.NewA2AServiceClient(connection).SendMessage(ctx, &a2apb.SendMessageRequest{Message: &a2apb.Message{
		MessageId: "1", Role: a2apb.Role_ROLE_USER, Parts: []*a2apb.Part{{Content: &a2apb.Part_Text{Text: text}}},
	}})
	return status.Convert(err)
}

func TestGRPCOnTheWire(t *testing.T) {
	p, url := serve(t, park.Config{})
	runID := parktest.Play(t, p, park.Start{RideID: "market"}).RunID
	got := sendByGRPC(metadata.AppendToOutgoingContext(t.Context(), "a2a-version", "9.9"), t, url, "help")
	if got.Code() != codes.FailedPrecondition || got.Details()[0].(*errdetails.ErrorInfo).Reason != "VERSION_NOT_SUPPORTED" || !strings.Contains(got.Message(), `not "9.9"`) {
		t.Errorf("an unknown version gives %v", got)
	}
	retried, wait := metadata.AppendToOutgoingContext(t.Context(), "idempotency-key", "a"), act(runID, []byte(`"WAIT"`))
	sendByGRPC(retried, t, url, wait)
	sendByGRPC(retried, t, url, wait)
	if step := must.Get(p.Run(t.Context(), runID)).Step; step != 1 {
		t.Errorf("a message sent twice under one key used %d steps", step)
	}
	if got := sendByGRPC(t.Context(), t, url, strings.Repeat("x", door.MaxBodyBytes)); got.Code() != codes.ResourceExhausted {
		t.Errorf("a large message gives %v", got)
	}
}

type fullStore struct{ park.Store }

func (fullStore) CreateRun(context.Context, *run.Record, park.Completion) error {
	return errors.New("disk full")
}

func TestABusyParkSaysSoInEachBindingsForm(t *testing.T) {
	_, full := serve(t, park.Config{Store: fullStore{parktest.Store(t)}})
	limited := parktest.Serve(t, nil, func(mux *http.ServeMux, _ *park.Park, _ door.Site) {
		mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
			if a2a.Serves(r) {
				w.Header().Set("Retry-After", "1")
				a2a.Refuse(w, r, park.Errorf(door.CodeRateLimited, "slow down"))
			}
		})
	}).URL
	const start = `{"text":"start market"}`
	for _, test := range []struct {
		url, code string
		status    int
		grpc      codes.Code
	}{{full, "STORAGE_UNAVAILABLE", 503, codes.Unavailable}, {limited, "RATE_LIMITED", 429, codes.ResourceExhausted}} {
		for _, e := range []parktest.Exchange{
			{Path: "/a2a", Body: send03(start), Want: `"id":"rides".*-32000.*`},
			{Path: "/a2a/", Body: call("message/stream", params(start)), Want: `^\{"jsonrpc".*-32000.*`},
			{Path: sendPath, Body: params(start), Want: `^\{"error":\{"code":(503|429).*`},
		} {
			e.Status, e.Want = test.status, e.Want+test.code
			if header, _ := e.Do(t, test.url); header.Get("Retry-After") != "1" {
				t.Errorf("%s is refused with %v", e.Body, header)
			}
		}
		if got := sendByGRPC(t.Context(), t, test.url, "start market"); got.Code() != test.grpc || got.Details()[0].(*errdetails.ErrorInfo).Metadata["code"] != test.code {
			t.Errorf("gRPC is refused with %v", got)
		}
	}
}

func BenchmarkRide(b *testing.B) {
	for name, method := range map[string]string{"0.3": "message/send", "1.0": "SendMessage"} {
		b.Run(name, func(b *testing.B) {
			send := func(command string) string { return call(method, params(`{"kind":"data","data":`+command+`}`)) }
			parktest.BenchmarkRide(b, a2a.Mount, "/a2a", send(`{"skill":"start_ride","rideId":"bureaucracy"}`),
				func(runID string, action []byte) string { return send(act(runID, action)) })
		})
	}
}
