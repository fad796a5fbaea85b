package agent

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/a2apark/a2apark/internal/agent/transcript"
)

// A program is the user's own command, for exec: and mcp: agents.
type program struct {
	launcher
	arguments []string
}

func openProgram(a *Agent) (backend, error) {
	words, err := splitCommand(a.spec.Target)
	if err != nil {
		return nil, err
	}
	launcher, err := a.newLauncher(words[0])
	return &program{launcher, words[1:]}, err
}

func (p *program) ask(ctx context.Context, question Question) ([]byte, error) {
	lines, err := p.open(ctx)
	if err != nil {
		return nil, err
	}
	defer lines.close()
	return lines.exchange(ctx, newLabRequest(question))
}

// A dialogue is one process that answers each line with a line.
type dialogue struct {
	process        *process
	in             io.WriteCloser
	out            *os.File
	lines          *bufio.Scanner
	timeout, grace time.Duration
	record         *transcript.Recorder
}

func (p *program) open(ctx context.Context) (*dialogue, error) {
	command := p.command(ctx, p.arguments...)
	// The pipe is ours, since exec would close its own with a last line unread.
	out, childOut, err := os.Pipe()
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrUnreachable, err)
	}
	defer childOut.Close()
	command.Stdout = childOut
	d := &dialogue{out: out, lines: bufio.NewScanner(out), timeout: p.timeout, grace: p.grace, record: transcript.From(ctx)}
	d.lines.Buffer(nil, maxReply)
	if d.in, err = command.StdinPipe(); err == nil {
		d.process, err = p.start(command)
	}
	if err != nil {
		out.Close()
		return nil, err
	}
	return d, nil
}

func (d *dialogue) exchange(ctx context.Context, request any) ([]byte, error) {
	line, err := marshal(request)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, d.timeout)
	defer cancel()
	defer context.AfterFunc(ctx, func() {
		d.process.kill()
		d.out.Close()
	})()
	// A child that no longer reads may still have answered; the read decides.
	_, _ = d.in.Write(append(line, '\n'))
	for d.lines.Scan() {
		if reply := bytes.TrimSpace(d.lines.Bytes()); len(reply) > 0 {
			return d.process.secrets.hideBytes(bytes.Clone(reply)), nil
		}
	}
	late := ctx.Err() != nil
	d.process.stop(pipeGrace)
	switch {
	case late:
		return nil, fmt.Errorf("%w: it printed no line within %s%s", ErrSilent, d.timeout, d.process.lastWords())
	case errors.Is(d.lines.Err(), bufio.ErrTooLong):
		return nil, fmt.Errorf("%w: its reply is larger than the limit of %d bytes", ErrStopped, maxReply)
	}
	return nil, d.process.left()
}

func (d *dialogue) close() {
	d.in.Close()
	d.process.stop(d.grace)
	d.out.Close()
	d.record.Output(string(d.process.log))
}

func (p *program) begin(meter Meter) rider {
	return &wireRider{meter: meter, wire: &programWire{program: p}}
}

// A programWire starts its process at the first exchange, where a failure can be reported.
type programWire struct {
	program *program
	lines   *dialogue
}

func (w *programWire) exchange(ctx context.Context, request any) (reply []byte, err error) {
	if w.lines == nil {
		if w.lines, err = w.program.open(ctx); err != nil {
			return nil, err
		}
	}
	return w.lines.exchange(ctx, request)
}

func (w *programWire) close(notice *endNotice) {
	if w.lines == nil {
		return
	}
	if notice != nil {
		// A child that reads no more must not hold the bench up.
		defer time.AfterFunc(w.program.grace, w.lines.process.kill).Stop()
		_, _ = io.WriteString(w.lines.in, compact(notice)+"\n")
	}
	w.lines.close()
}
