package mcp

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"log/slog"

	"github.com/a2apark/a2apark/internal/park"
	"github.com/a2apark/a2apark/internal/park/door"
)

// ServeStdio serves the lobby's tools to one client, one JSON-RPC message a line,
// until ctx ends, or in ends and all that came on it is answered. Calls are
// answered in order, and a bad line ends nothing. Links begin with the origin in ctx.
func ServeStdio(ctx context.Context, p *park.Park, log *slog.Logger, in io.Reader, out io.Writer) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	s, lines := &session{server: newServer(newLobby(p, log), log)}, make(chan line)
	// A read of standard input cannot be interrupted, so this function must not wait in one.
	go readLines(ctx, bufio.NewReader(in), lines)
	for {
		select {
		case <-ctx.Done():
			return nil
		case l := <-lines:
			if err := writeLines(out, s.answerLine(ctx, l.text)); err != nil {
				return err
			}
			if errors.Is(l.err, io.EOF) {
				return nil
			}
			if l.err != nil {
				return l.err
			}
		}
	}
}

// A line has an error if it is the last.
type line struct {
	text []byte
	err  error
}

func readLines(ctx context.Context, in *bufio.Reader, lines chan<- line) {
	for {
		l := readLine(in)
		select {
		case <-ctx.Done():
			return
		case lines <- l:
		}
		if l.err != nil {
			return
		}
	}
}

// readLine keeps no more of a line than shows that it is too long.
func readLine(in *bufio.Reader) line {
	var text []byte
	for {
		piece, err := in.ReadSlice('\n')
		if len(text) <= door.MaxBodyBytes {
			text = append(text, piece...)
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return line{bytes.TrimSuffix(text, []byte("\n")), err}
		}
	}
}

// A session is the one client of stdio.
type session struct {
	*server
	initialized bool
}

func (s *session) answerLine(ctx context.Context, text []byte) []any {
	if len(bytes.TrimSpace(text)) == 0 {
		return nil
	}
	if len(text) > door.MaxBodyBytes {
		return []any{rpcError(park.Errorf(park.CodeTooLarge, "the line is larger than the limit of 1 MB")).Response(nil)}
	}
	request, malformed := parseRequest(bytes.TrimPrefix(text, []byte("\ufeff")))
	m, _ := methodNamed(request.Method)
	switch {
	case malformed != nil:
		return []any{malformed.Response(request.ID)}
	case request.ID == nil:
		return nil
	case request.Method == "initialize" || request.perRequest():
		s.initialized = true
	case !s.initialized && !m.onlyHandshake && !m.onlyPerRequest:
		return []any{door.RPCErrorf(door.RPCInvalidRequest, "method %q is invalid during session initialization", request.Method).Response(request.ID)}
	}
	messages, _ := s.respond(ctx, request)
	return messages
}

func writeLines(out io.Writer, messages []any) error {
	for _, message := range messages {
		text, err := door.Marshal(message)
		if err != nil {
			return err
		}
		if _, err := out.Write(append(text, '\n')); err != nil {
			return err
		}
	}
	return nil
}
