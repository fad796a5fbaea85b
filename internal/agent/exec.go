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
)

// exitGrace is how long a program may tidy up after its work is done.
const exitGrace = 2 * time.Second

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
	lines, err := p.open()
	if err != nil {
		return nil, err
	}
	defer lines.close()
	return lines.exchange(ctx, newLabRequest(question))
}

// A dialogue is one process that answers each line with a line.
type dialogue struct {
	process *process
	in      io.WriteCloser
	out     *os.File
	lines   *bufio.Scanner
	timeout time.Duration
}

func (p *program) open() (*dialogue, error) {
	command := p.command(p.arguments...)
	// Python holds back what it prints to a pipe, which looks like a hang.
	command.Env = append(command.Env, "PYTHONUNBUFFERED=1")
	// The pipe is ours, since exec would close its own with a last line unread.
	out, childOut, err := os.Pipe()
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrUnreachable, err)
	}
	defer childOut.Close()
	command.Stdout = childOut
	d := &dialogue{out: out, lines: bufio.NewScanner(out), timeout: p.timeout}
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
		return nil, fmt.Errorf("%w: it printed no line within %s%s", ErrStopped, d.timeout, d.process.lastWords())
	case errors.Is(d.lines.Err(), bufio.ErrTooLong):
		return nil, fmt.Errorf("%w: its reply is larger than the limit of %d bytes", ErrStopped, maxReply)
	}
	return nil, fmt.Errorf("%w: it %s", ErrStopped, d.process.ending())
}

func (d *dialogue) close() {
	d.in.Close()
	d.process.stop(exitGrace)
	d.out.Close()
}

// begin starts the process at the first step, where a failure can be reported.
func (p *program) begin(meter Meter) rider {
	var lines *dialogue
	exchange := func(ctx context.Context, request any) (reply []byte, err error) {
		if lines == nil {
			if lines, err = p.open(); err != nil {
				return nil, err
			}
		}
		return lines.exchange(ctx, request)
	}
	return wireRider{meter, exchange, func() {
		if lines != nil {
			lines.close()
		}
	}}
}
