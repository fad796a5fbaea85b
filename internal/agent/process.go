package agent

import (
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/mattn/go-shellwords"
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
	return launcher{path, environ, a.secrets, a.options.Timeout}, nil
}

func (l launcher) command(arguments ...string) *exec.Cmd {
	command := exec.Command(l.path, arguments...)
	command.Env = append([]string{}, l.environ...)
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
func (p *process) stop(grace time.Duration) {
	select {
	case <-p.exited:
	case <-time.After(grace):
		p.kill()
		<-p.exited
	}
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
	const keep = 16 << 10
	if *t = append(*t, text...); len(*t) > 2*keep {
		*t = slices.Clone((*t)[len(*t)-keep:])
	}
	return len(text), nil
}
