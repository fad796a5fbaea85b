package agent

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/mattn/go-shellwords"

	"github.com/a2apark/a2apark/internal/agent/transcript"
)

// A program tells a fault that is not its behaviour by its exit code. The
// numbers are EX_TEMPFAIL and EX_CONFIG of sysexits.h.
const (
	exitOutage = 75
	exitSetup  = 78
)

// pipeGrace is how long output is awaited from what a child left running.
const pipeGrace = 500 * time.Millisecond

func splitCommand(command string) ([]string, error) {
	if filepath.Separator == '\\' {
		// There a backslash is part of a path and escapes nothing.
		command = strings.ReplaceAll(command, `\`, `\\`)
	}
	parser := shellwords.NewParser()
	words, err := parser.Parse(command)
	switch {
	case err != nil:
		return nil, errors.New("the command has an unclosed quote or bracket")
	case parser.Position >= 0:
		return nil, errors.New("the command is run without a shell; for pipes and redirects use sh -c '…'")
	case len(words) == 0:
		return nil, errors.New("the command is empty")
	}
	return words, nil
}

// A launcher starts one program, as often as needed.
type launcher struct {
	path    string
	environ []string
	secrets secrets
	timeout time.Duration
	grace   time.Duration
}

func (a *Agent) newLauncher(name string) (launcher, error) {
	path, err := exec.LookPath(name)
	if err == nil {
		path, err = filepath.Abs(path)
	}
	if err != nil {
		return launcher{}, fmt.Errorf("%w: %w", ErrSetup, err)
	}
	// An agent that held the signing secret could write its own scorecards.
	environ := slices.DeleteFunc(slices.Clone(a.options.Environ), func(entry string) bool {
		return strings.HasPrefix(entry, "PARK_SHARE_SECRET=") || strings.HasPrefix(entry, "PARK_PREVIOUS_SECRETS=")
	})
	return launcher{path, environ, a.secrets, a.options.Timeout, a.options.Grace}, nil
}

// command prepares a child, which ctx does not end. It gets the episode's trace
// in the variable that OpenTelemetry reads.
func (l launcher) command(ctx context.Context, arguments ...string) *exec.Cmd {
	command := exec.Command(l.path, arguments...)
	// Python holds back what it prints to a pipe, which looks like a hang and is lost at a kill.
	command.Env = append(slices.Clone(l.environ), "PYTHONUNBUFFERED=1")
	if parent := transcript.From(ctx).Traceparent(); parent != "" {
		command.Env = append(command.Env, "TRACEPARENT="+parent)
	}
	command.WaitDelay = pipeGrace
	return command
}

// A process is a running child and everything that it starts.
type process struct {
	// exited is closed when the child and its group are gone; err is then set.
	exited  chan struct{}
	err     error
	kill    func()
	log     tail
	secrets secrets
}

// start runs command. Output that the caller has not claimed goes to the log.
func (l launcher) start(command *exec.Cmd) (*process, error) {
	p := &process{exited: make(chan struct{}), secrets: l.secrets}
	command.Stderr = &p.log
	if command.Stdout == nil {
		command.Stdout = &p.log
	}
	killGroup, err := startGroup(command)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrSetup, err)
	}
	p.kill = sync.OnceFunc(killGroup)
	go func() {
		if p.err = command.Wait(); errors.Is(p.err, exec.ErrWaitDelay) {
			p.err = nil
		}
		p.kill()
		close(p.exited)
	}()
	return p, nil
}

// stop gives the child some time to leave by itself, then ends its whole group.
func (p *process) stop(grace time.Duration) (killed bool) {
	select {
	case <-p.exited:
		return false
	case <-time.After(grace):
		p.kill()
		<-p.exited
		return true
	}
}

// left is the error of a user's program that has exited before its work was done.
func (p *process) left() error {
	class := ErrStopped
	if exit, ok := errors.AsType[*exec.ExitError](p.err); ok && exit.ExitCode() == exitOutage {
		class = ErrUnreachable
	} else if ok && exit.ExitCode() == exitSetup {
		class = ErrSetup
	}
	return fmt.Errorf("%w: it %s", class, p.ending())
}

// ending says how a child that has exited did so, with its last words.
func (p *process) ending() string {
	if p.err != nil {
		return "ended with " + p.err.Error() + p.lastWords()
	}
	return "exited" + p.lastWords()
}

func (p *process) lastWords() string {
	const limit = 300
	words := []rune(strings.Join(strings.Fields(p.secrets.hide(string(p.log))), " "))
	if len(words) == 0 {
		return ""
	}
	if len(words) > limit {
		return ": …" + string(words[len(words)-limit:])
	}
	return ": " + string(words)
}

// A tail keeps the end of what is written to it.
type tail []byte

func (t *tail) Write(text []byte) (int, error) {
	const keep = 256 << 10
	if *t = append(*t, text...); len(*t) > 2*keep {
		// It is cut at a space, since half of a secret would no longer be recognised.
		end := (*t)[len(*t)-keep:]
		*t = append([]byte("…"), end[max(0, bytes.IndexAny(end, " \n")):]...)
	}
	return len(text), nil
}
