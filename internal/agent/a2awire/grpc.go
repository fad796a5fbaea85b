package a2awire

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net"
	"net/url"
	"strings"

	previous "github.com/a2aproject/a2a-go/a2apb"
	"github.com/a2aproject/a2a-go/v2/a2a"
	current "github.com/a2aproject/a2a-go/v2/a2apb/v1"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/metadata"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
)

type grpcMethod struct {
	name  string
	reply proto.Message
}

var grpcMethods = map[string][3]grpcMethod{
	Current: {
		send:   {current.A2AService_SendMessage_FullMethodName, (*current.SendMessageResponse)(nil)},
		stream: {current.A2AService_SendStreamingMessage_FullMethodName, (*current.StreamResponse)(nil)},
		get:    {current.A2AService_GetTask_FullMethodName, (*current.Task)(nil)},
	},
	Previous: {
		send:   {previous.A2AService_SendMessage_FullMethodName, (*previous.SendMessageResponse)(nil)},
		stream: {previous.A2AService_SendStreamingMessage_FullMethodName, (*previous.StreamResponse)(nil)},
		get:    {previous.A2AService_GetTask_FullMethodName, (*previous.Task)(nil)},
	},
}

// overGRPC makes every call as a stream, which a unary one is on the wire.
func (c *Client) overGRPC(ctx context.Context, address *url.URL, version string, op operation, request proto.Message, receive Receiver) error {
	conn, err := c.connect(address)
	if err != nil {
		return err
	}
	headers := metadata.Pairs(a2a.SvcParamVersion, version)
	for name, values := range c.Metadata(ctx) {
		headers.Set(name, values...)
	}
	// A server that knew the deadline would race us to it, and its error would hide the time-out.
	calling, hangUp := context.WithCancel(metadata.NewOutgoingContext(context.WithoutCancel(ctx), headers))
	defer hangUp()
	defer context.AfterFunc(ctx, hangUp)()
	method := grpcMethods[version][op]
	call, err := conn.NewStream(calling, &grpc.StreamDesc{ServerStreams: true}, method.name, grpc.MaxCallRecvMsgSize(c.MaxBytes))
	if err == nil {
		err = call.SendMsg(request)
	}
	for more := true; more && err == nil; {
		reply := method.reply.ProtoReflect().New().Interface()
		var payload []byte
		if err = call.RecvMsg(reply); errors.Is(err, io.EOF) {
			return nil
		} else if err == nil {
			payload, err = protojson.Marshal(reply)
		}
		if err == nil {
			more, err = receive(payload)
		}
	}
	return err
}

func (c *Client) connect(address *url.URL) (*grpc.ClientConn, error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if conn := c.conns[address.String()]; conn != nil {
		return conn, nil
	}
	security, port := insecure.NewCredentials(), "80"
	if address.Scheme == "https" {
		security, port = credentials.NewTLS(c.TLS), "443"
	}
	target := "passthrough:///" + net.JoinHostPort(address.Hostname(), cmp.Or(address.Port(), port))
	conn, err := grpc.NewClient(target, grpc.WithTransportCredentials(security))
	if err != nil {
		return nil, err
	}
	if c.conns == nil {
		c.conns = map[string]*grpc.ClientConn{}
	}
	c.conns[address.String()] = conn
	return conn, nil
}

// ConnectionError turns the words of a gRPC status of Unavailable into an error.
// If no connection was made it is a *net.OpError of "dial", as it is over HTTP.
// gRPC keeps only the text of its cause.
func ConnectionError(words string) error {
	if strings.HasPrefix(words, "connection error") {
		return &net.OpError{Op: "dial", Net: "tcp", Err: errors.New(words)}
	}
	return errors.New(words)
}
