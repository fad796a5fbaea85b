// Package script runs the Starlark that rides and studies are written in. It
// owns loading and linking, step limits, faults, the toolkit for built-ins, the
// passage between Starlark and JSON, and the seeded generator. It knows nothing
// of rides or studies, and gives a script no network or clock, and no file but
// those that it links in.
//
// The step limit bounds interpreted loops only: a built-in can still take any
// amount of time or memory. Run a stranger's script under package confine.
//
// What this package decides is part of every engine that uses it, and never
// changes: stored runs must replay.
package script

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"maps"
	"unicode/utf8"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"github.com/a2apark/a2apark/internal/files"
)

const (
	// MaxSourceBytes is the size of the largest script that loads.
	MaxSourceBytes = 256 << 10
	// DefaultSteps is how many interpreter steps one call may take.
	DefaultSteps = 1_000_000
)

// A Program is a loaded script. Its globals are frozen, so any number of
// goroutines may call its functions, each through a Runner of its own.
type Program struct {
	Name    string
	Source  string // as files.CleanText leaves it, or the linked text
	Digest  string // hex SHA-256 of Source
	Globals starlark.StringDict
	Paths   []string // of the files that Link read
}

// Digest returns what Program.Digest would be for source, without running it.
func Digest(source []byte) string {
	sum := sha256.Sum256(files.CleanText(source))
	return hex.EncodeToString(sum[:])
}

// Load runs the top level of a script, which sees vocabulary and record().
// The vocabulary's built-ins reach host through Host.
func Load(name string, source []byte, vocabulary starlark.StringDict, host any) (*Program, error) {
	source = files.CleanText(source)
	if err := checkSource(name, source); err != nil {
		return nil, err
	}
	predeclared := starlark.StringDict{"record": starlark.NewBuiltin("record", makeRecord)}
	maps.Copy(predeclared, vocabulary)

	program := &Program{Name: name, Source: string(source), Digest: Digest(source)}
	runner := NewRunner(host, DefaultSteps)
	err := runner.guard(name, 0, func() (err error) {
		program.Globals, err = starlark.ExecFileOptions(dialect(), &runner.thread, name, source, predeclared)
		return err
	})
	if err != nil {
		return nil, err
	}
	return program, nil
}

func dialect() *syntax.FileOptions {
	return &syntax.FileOptions{Set: true, While: true, TopLevelControl: true}
}

func checkSource(name string, source []byte) error {
	if len(source) > MaxSourceBytes {
		return tooLarge(name)
	}
	if !utf8.Valid(source) {
		return notUTF8(name)
	}
	return nil
}

func tooLarge(name string) *Fault {
	return &Fault{File: name, Message: fmt.Sprintf("the file is larger than the limit of %d KB", MaxSourceBytes>>10)}
}

func notUTF8(name string) *Fault {
	return &Fault{File: name, Message: "the file is not UTF-8; save it as UTF-8"}
}

// savedBytesPerByte is how much larger than its text a file can be: a line
// break saved as CRLF in UTF-16 takes four bytes.
const savedBytesPerByte = 4

// Read returns the text of a script's file. A file too large to be worth
// reading gets the same Fault as Load gives one that is only a little too large.
func Read(name string, file io.Reader) ([]byte, error) {
	const most = savedBytesPerByte * (MaxSourceBytes + 1)
	source, err := io.ReadAll(io.LimitReader(file, most+1))
	if err != nil {
		return nil, err
	}
	if len(source) > most {
		return nil, tooLarge(name)
	}
	return files.CleanText(source), nil
}

// A Runner calls script functions, one at a time, each within a step limit.
type Runner struct {
	thread starlark.Thread
	steps  uint64
}

const hostKey = "host"

// NewRunner returns a Runner whose built-ins reach host through Host.
func NewRunner(host any, steps uint64) *Runner {
	runner := &Runner{steps: steps}
	runner.thread.SetLocal(hostKey, host)
	runner.thread.Print = func(*starlark.Thread, string) {}
	runner.thread.OnMaxSteps = func(thread *starlark.Thread) {
		thread.Cancel(fmt.Sprintf("more than %d steps in one call; is there an endless loop?", steps))
	}
	return runner
}

// OnPrint has each line that the script prints passed to show. Without it they are dropped.
func (r *Runner) OnPrint(show func(line string)) {
	r.thread.Print = func(_ *starlark.Thread, line string) { show(line) }
}

// Steps returns the work of all calls so far.
func (r *Runner) Steps() uint64 { return r.thread.Steps }

// Charge adds work that was done in Go to Steps.
func (r *Runner) Charge(steps int) { r.thread.Steps += uint64(steps) }

// Renew gives the call under way its whole step limit again.
func (r *Runner) Renew() { r.thread.SetMaxExecutionSteps(r.thread.Steps + r.steps) }

// Host returns the value that the calling Runner or Load was given, if it is a T.
func Host[T any](thread *starlark.Thread) (T, bool) {
	host, ok := thread.Local(hostKey).(T)
	return host, ok
}

// Call calls fn. Any error is a *Fault.
func (r *Runner) Call(fn starlark.Callable, args starlark.Tuple, kwargs []starlark.Tuple) (result starlark.Value, err error) {
	file, line := place(fn)
	err = r.guard(file, line, func() (err error) {
		result, err = starlark.Call(&r.thread, fn, args, kwargs)
		return err
	})
	return result, err
}

// guard turns whatever goes wrong in work, a panic included, into a *Fault.
// file and line stand in when the error has no place of its own.
func (r *Runner) guard(file string, line int, work func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = &Fault{File: file, Line: line, Message: fmt.Sprint("internal error: ", cause)}
		}
	}()
	r.thread.Uncancel()
	r.Renew()
	if err := work(); err != nil {
		return locate(err, file, line)
	}
	return nil
}
