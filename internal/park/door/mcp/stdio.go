package mcp

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"log/slog"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/a2apark/a2apark/internal/park"
	"github.com/a2apark/a2apark/internal/park/door"
)

// ServeStdio serves the lobby's tools to one client, until ctx ends, or in ends
// and all that came on it is answered. Links begin with the origin in ctx.
func ServeStdio(ctx context.Context, p *park.Park, log *slog.Logger, in io.Reader, out io.Writer) error {
	err := newServer(log).Run(withVisit(ctx, newLobby(p, log), ""), &lines{
		in: bufio.NewReader(in), out: out,
		messages: make(chan jsonrpc.Message), answered: make(chan struct{}, 1), closed: make(chan struct{}),
	})
	if ctx.Err() != nil {
		return nil
	}
	return err
}

// lines is the stdio transport: one JSON-RPC message a line. The SDK's own ends
// the session at the first bad line, runs a piped script's acts in any order, and
// drops their replies when the input ends. This one answers a bad line, and hands
// the SDK one call at a time.
type lines struct {
	in       *bufio.Reader
	messages chan jsonrpc.Message // closed after failure is set
	failure  error
	answered chan struct{}

	writing sync.Mutex
	out     io.Writer

	closing sync.Once
	closed  chan struct{}
}

func (l *lines) Connect(context.Context) (sdk.Connection, error) {
	// A read of standard input cannot be interrupted, so Read must not wait in one.
	go func() {
		l.failure = l.feed()
		close(l.messages)
	}()
	return l, nil
}

func (l *lines) feed() error {
	for {
		line, err := l.readLine()
		if len(bytes.TrimSpace(line)) > 0 {
			if err := l.take(line); err != nil {
				return err
			}
		}
		if err != nil {
			return err
		}
	}
}

// readLine keeps no more of a line than shows that it is too long.
func (l *lines) readLine() (line []byte, err error) {
	for err = bufio.ErrBufferFull; errors.Is(err, bufio.ErrBufferFull); {
		var piece []byte
		if piece, err = l.in.ReadSlice('\n'); len(line) <= door.MaxBodyBytes {
			line = append(line, piece...)
		}
	}
	return bytes.TrimSuffix(line, []byte("\n")), err
}

// take returns when a line has its answer, if it is due one.
func (l *lines) take(line []byte) error {
	if len(line) > door.MaxBodyBytes {
		return l.refuse(door.Call{}, rpcError(park.Errorf(park.CodeTooLarge, "the line is larger than the limit of 1 MB")))
	}
	line = bytes.TrimPrefix(line, []byte("\ufeff"))
	call, malformed := parseCall(line)
	if malformed != nil {
		return l.refuse(call, malformed)
	}
	message, err := jsonrpc.DecodeMessage(line)
	if err != nil {
		return l.refuse(call, door.RPCErrorf(door.RPCInvalidRequest, "%.300s", err))
	}
	select {
	case l.messages <- message:
	case <-l.closed:
		return io.EOF
	}
	if request, ok := message.(*jsonrpc.Request); !ok || !request.IsCall() {
		return nil
	}
	select {
	case <-l.answered:
		return nil
	case <-l.closed:
		return io.EOF
	}
}

func (l *lines) refuse(call door.Call, refusal *door.RPCError) error {
	return l.writeLine(door.Marshal(refusal.Response(call.ID)))
}

func (l *lines) writeLine(text []byte, err error) error {
	if err != nil {
		return err
	}
	l.writing.Lock()
	defer l.writing.Unlock()
	_, err = l.out.Write(append(text, '\n'))
	return err
}

func (l *lines) Read(ctx context.Context) (jsonrpc.Message, error) {
	select {
	case message, ok := <-l.messages:
		if !ok {
			return nil, l.failure
		}
		return message, nil
	case <-l.closed:
		return nil, io.EOF
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (l *lines) Write(_ context.Context, message jsonrpc.Message) error {
	if response, ok := message.(*jsonrpc.Response); ok {
		defer func() { l.answered <- struct{}{} }()
		// The SDK would give code 0 to such an error as that of a call before initialize.
		if _, coded := errors.AsType[*jsonrpc.Error](response.Error); response.Error != nil && !coded {
			response.Error = &jsonrpc.Error{Code: jsonrpc.CodeInvalidRequest, Message: response.Error.Error()}
		}
	}
	return l.writeLine(jsonrpc.EncodeMessage(message))
}

func (l *lines) Close() error {
	l.closing.Do(func() { close(l.closed) })
	return nil
}

func (l *lines) SessionID() string { return "" }
