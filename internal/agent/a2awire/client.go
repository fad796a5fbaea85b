package a2awire

import (
	"bufio"
	"bytes"
	"context"
	"crypto/tls"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync"

	"github.com/a2aproject/a2a-go/v2/a2a"
	"github.com/a2aproject/a2a-go/v2/a2acompat/a2av0"
	previouspb "github.com/a2aproject/a2a-go/v2/a2apb/v0/pbconv"
	"github.com/a2aproject/a2a-go/v2/a2apb/v0/pbjson"
	currentpb "github.com/a2aproject/a2a-go/v2/a2apb/v1/pbconv"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
)

// A Client calls agents. It is safe for many goroutines.
type Client struct {
	// HTTP makes a request of either HTTP binding, and has read take the response
	// if it is a success.
	HTTP func(request *http.Request, read func(*http.Response) error) error
	// Metadata and TLS are for gRPC.
	Metadata func(context.Context) http.Header
	TLS      *tls.Config
	// MaxBytes bounds one payload.
	MaxBytes int

	mutex sync.Mutex
	conns map[string]*grpc.ClientConn
}

// A Receiver takes the JSON of a reply, or of each event of a stream, and says
// whether it wants more.
type Receiver func(payload []byte) (more bool, err error)

type operation int

const (
	send operation = iota
	stream
	get
)

var rpcMethods = map[string][3]string{
	Current:  {send: "SendMessage", stream: "SendStreamingMessage", get: "GetTask"},
	Previous: {send: "message/send", stream: "message/stream", get: "tasks/get"},
}

// Send sends a message, and returns the JSON of the request that it made.
func (c *Client) Send(ctx context.Context, route Route, message *a2a.Message, receive Receiver) ([]byte, error) {
	request := &a2a.SendMessageRequest{Tenant: route.Tenant, Message: message}
	var params any
	var err error
	if route.Version == Current {
		params, err = currentpb.ToProtoSendMessageRequest(request)
	} else {
		// With a configuration the SDK asks the agent to block, and the oldest
		// servers then require the modes.
		request.Config = &a2a.SendMessageConfig{AcceptedOutputModes: []string{"text/plain", "application/json"}}
		switch route.Binding {
		case JSONRPC:
			params = a2av0.FromV1SendMessageRequest(request)
		case GRPC:
			params, err = previouspb.ToProtoSendMessageRequest(request)
		case REST:
			var body []byte
			body, err = pbjson.ToProtoSendMessageRequest(request)
			params = jsontext.Value(body)
		}
	}
	if err != nil {
		return nil, err
	}
	op, path := send, "message:send"
	if route.Stream {
		op, path = stream, "message:stream"
	}
	return c.call(ctx, route, op, path, params, receive)
}

// Get asks how a task stands.
func (c *Client) Get(ctx context.Context, route Route, taskID string, receive Receiver) error {
	request := &a2a.GetTaskRequest{Tenant: route.Tenant, ID: a2a.TaskID(taskID)}
	var params any
	var err error
	if route.Version == Previous && route.Binding == GRPC {
		params, err = previouspb.ToProtoGetTaskRequest(request)
	} else {
		// In JSON it is the same in both versions.
		params, err = currentpb.ToProtoGetTaskRequest(request)
	}
	if err == nil {
		_, err = c.call(ctx, route, get, "tasks/"+url.PathEscape(taskID), params, receive)
	}
	return err
}

func (c *Client) call(ctx context.Context, route Route, op operation, path string, params any, receive Receiver) (body []byte, err error) {
	message, isProto := params.(proto.Message)
	if isProto {
		body, err = protojson.Marshal(message)
	} else {
		body, err = json.Marshal(params, json.Deterministic(true))
	}
	if err != nil {
		return nil, err
	}
	address, err := url.Parse(route.URL)
	if err != nil {
		return nil, err
	}
	method := http.MethodPost
	switch route.Binding {
	case GRPC:
		return body, c.overGRPC(ctx, address, route.Version, op, message, receive)
	case JSONRPC:
		body = fmt.Appendf(nil, `{"jsonrpc":"2.0","id":%q,"method":%q,"params":%s}`, a2a.NewMessageID(), rpcMethods[route.Version][op], body)
	case REST:
		prefix := url.PathEscape(route.Tenant)
		if route.Version == Previous {
			prefix = "v1"
		}
		if address = address.JoinPath(prefix, path); op == get {
			method, body = http.MethodGet, nil
		}
	}
	request, err := http.NewRequestWithContext(ctx, method, address.String(), bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	if user := address.User; user != nil {
		password, _ := user.Password()
		request.SetBasicAuth(user.Username(), password)
	}
	request.Header.Set(a2a.SvcParamVersion, route.Version)
	request.Header.Set("Accept", "application/json, application/a2a+json")
	if op == stream {
		request.Header.Set("Accept", "text/event-stream")
	}
	if body != nil {
		request.Header.Set("Content-Type", "application/json")
	}
	return body, c.HTTP(request, func(response *http.Response) error { return c.read(response, receive) })
}

// read goes by what came back, and not by what was asked for: servers answer
// a request for a stream with plain JSON, and the other way round.
func (c *Client) read(response *http.Response, receive Receiver) error {
	if strings.HasPrefix(response.Header.Get("Content-Type"), "text/event-stream") {
		return c.readEvents(response.Body, receive)
	}
	payload, err := io.ReadAll(io.LimitReader(response.Body, int64(c.MaxBytes)+1))
	if err == nil {
		_, err = receive(payload)
	}
	return err
}

// readEvents hands over the data of each server-sent event.
func (c *Client) readEvents(body io.Reader, receive Receiver) error {
	lines := bufio.NewScanner(body)
	lines.Buffer(nil, c.MaxBytes)
	var data []byte
	for lines.Scan() {
		if piece, ok := bytes.CutPrefix(lines.Bytes(), []byte("data:")); ok {
			if data = append(append(data, piece...), '\n'); len(data) > c.MaxBytes {
				return bufio.ErrTooLong
			}
		}
		if len(lines.Bytes()) > 0 {
			continue
		}
		// Anything but an object is a heartbeat, or an end mark such as [DONE].
		if jsontext.Value(data).Kind() == '{' {
			if more, err := receive(data); !more || err != nil {
				return err
			}
		}
		data = nil
	}
	// The last event may lack its empty line. One that was cut short is dropped.
	if last := jsontext.Value(data); lines.Err() == nil && last.Kind() == '{' && last.IsValid() {
		_, err := receive(last)
		return err
	}
	return lines.Err()
}
