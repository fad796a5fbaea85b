package agent

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

var cliSetupWords = regexp.MustCompile(`(?i)api.key|/login|not logged in|unauthori[sz]ed|authenticat|credit balance|` +
	`model\b.{0,80}(not found|not exist|not supported)|selected model|unknown option|unexpected argument`)

// A cli is a vendor's coding agent used as a bare model: a fresh process in an
// empty folder for each answer, with its tools turned off.
type cli struct {
	launcher
	kind      Kind
	model     string
	system    string
	arguments cliArguments
}

// An invocation is what a program is given for one answer.
type invocation struct {
	arguments, environ []string
	input              string
}

// A cliArguments makes an invocation. It may keep files in scratch until the program exits.
type cliArguments func(c *cli, scratch, system, prompt string) (invocation, error)

func (a *Agent) newCLI(name string, arguments cliArguments) (*cli, error) {
	launcher, err := a.newLauncher(name)
	return &cli{launcher, a.spec.Kind, a.spec.Target, a.options.System, arguments}, err
}

func (c *cli) ask(ctx context.Context, question Question) ([]byte, error) {
	return c.answer(ctx, c.system, question.Prompt)
}

func (c *cli) begin(meter Meter) rider {
	return &conversation{
		meter: meter,
		chat:  chat{system: c.system},
		complete: func(ctx context.Context, sofar chat) (reply, error) {
			raw, err := c.answer(ctx, sofar.system, sofar.transcript())
			if err != nil {
				return reply{}, err
			}
			answer, err := Extract(c.kind, raw)
			return reply{Answer: answer}, err
		},
	}
}

func (c *cli) answer(ctx context.Context, system, prompt string) ([]byte, error) {
	raw, child, err := c.run(ctx, func(scratch string) (invocation, error) { return c.arguments(c, scratch, system, prompt) })
	if err != nil || child.err == nil {
		return raw, err
	}
	// A failed program often gives the cause in its output and not on stderr.
	if _, err := Extract(c.kind, raw); err != nil && len(raw) > 0 {
		return raw, err
	}
	return raw, cliFailure("it " + child.ending())
}

func (c *cli) run(ctx context.Context, prepare func(scratch string) (invocation, error)) ([]byte, *process, error) {
	scratch, err := os.MkdirTemp("", "a2apark-agent-")
	if err != nil {
		return nil, nil, fmt.Errorf("%w: %w", ErrSetup, err)
	}
	defer os.RemoveAll(scratch)
	empty := filepath.Join(scratch, "work")
	call, err := prepare(scratch)
	if err = cmp.Or(err, os.Mkdir(empty, 0o700)); err != nil {
		return nil, nil, fmt.Errorf("%w: %w", ErrSetup, err)
	}
	var out head
	command := c.command(ctx, call.arguments...)
	command.Env = append(command.Env, call.environ...)
	command.Dir, command.Stdin, command.Stdout = empty, strings.NewReader(call.input), &out
	child, err := c.start(command)
	if err != nil {
		return nil, nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()
	select {
	case <-child.exited:
	case <-ctx.Done():
		child.stop(0)
		err = fmt.Errorf("%w: it gave no answer within %s%s", ErrUnreachable, c.timeout, child.lastWords())
	}
	return c.secrets.hideBytes(out), child, err
}

// ProgramVersion returns what a claude-code: or codex: program says for
// --version, and "" for any other kind.
func (a *Agent) ProgramVersion(ctx context.Context) (string, error) {
	c, ok := a.backend.(*cli)
	if !ok {
		return "", nil
	}
	out, child, err := c.run(ctx, func(string) (invocation, error) { return invocation{arguments: []string{"--version"}}, nil })
	if err == nil && child.err != nil {
		err = fmt.Errorf("%w: asked for its version, it %s", ErrSetup, child.ending())
	}
	return excerpt(string(bytes.TrimSpace(out))), a.explain(ctx, err)
}

func cliFailure(said string) error {
	if known := faultIn(said); known != nil {
		return known
	}
	if cliSetupWords.MatchString(said) {
		return fmt.Errorf("%w: %s", ErrSetup, excerpt(said))
	}
	return fmt.Errorf("%w: %s", ErrUnreachable, excerpt(said))
}

// A head keeps the first maxReply bytes written to it.
type head []byte

func (h *head) Write(text []byte) (int, error) {
	*h = append(*h, text[:min(len(text), maxReply-len(*h))]...)
	return len(text), nil
}
