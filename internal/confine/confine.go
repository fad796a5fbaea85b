// Package confine runs a stranger's script where it can do no harm: in a child
// process of this same program, with limits on memory and time. Starlark gives
// a script no I/O, so memory and time are all that it could abuse.
//
// A package declares its work as a Job, and calls the Job's Run. The program
// hands every Job to Serve as it starts. This package knows none of them.
package confine

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Run gives one of these when the child was stopped at a limit.
var (
	ErrMemory = errors.New("it needs more memory than the limit")
	ErrTime   = errors.New("it does not end within the limit")
)

// A JobError is the text of the error that a Job's Do returned. The child kept
// within its limits.
type JobError string

func (e JobError) Error() string { return string(e) }

// Limits bound a child.
type Limits struct {
	MemoryMB int
	Time     time.Duration
}

// A Job is work that is done in a child. In and Out travel as JSON, so a nil
// slice or map arrives empty unless its field is tagged omitzero.
type Job[In, Out any] struct {
	// Name is unique in the program.
	Name string
	Do   func(context.Context, In) (Out, error)
}

// An outcome is what a child prints. Only one that is Done is a success, so
// that silence is never taken for it.
type outcome[Out any] struct {
	Done   bool
	Result Out
	Error  string
}

const (
	// jobFlag looks like a flag so that a program that never calls Serve refuses it.
	jobFlag        = "--confined-job="
	memoryVariable = "A2APARK_CONFINE_MB"
	exitOverMemory = 77
)

// encode lets through a text that was cut in mid-character.
func encode(value any) ([]byte, error) { return json.Marshal(value, jsontext.AllowInvalidUTF8(true)) }

// Run does the job in a child, which gets none of the environment and so holds no secret.
func (j Job[In, Out]) Run(ctx context.Context, limits Limits, in In) (result Out, err error) {
	input, err := encode(in)
	if err != nil {
		return result, err
	}
	output, err := runChild(ctx, j.Name, limits, input)
	if err != nil {
		return result, err
	}
	var got outcome[Out]
	if err := json.Unmarshal(output, &got); err != nil {
		return result, fmt.Errorf("read what the child process printed: %w", err)
	}
	if !got.Done {
		return result, JobError(got.Error)
	}
	return got.Result, nil
}

func runChild(ctx context.Context, job string, limits Limits, input []byte) ([]byte, error) {
	program, err := os.Executable()
	if err != nil {
		return nil, fmt.Errorf("find this program: %w", err)
	}
	timed, cancel := context.WithTimeout(ctx, limits.Time)
	defer cancel()
	var stdout, stderr bytes.Buffer
	child := exec.CommandContext(timed, program, jobFlag+job)
	// Two threads, so that the watchdog runs while a built-in holds the other.
	child.Env = []string{memoryVariable + "=" + strconv.Itoa(limits.MemoryMB), "GOMAXPROCS=2"}
	child.Stdin, child.Stdout, child.Stderr = bytes.NewReader(input), &stdout, &stderr
	err = child.Run()
	complaint := stderr.String()
	switch {
	case err == nil:
		return stdout.Bytes(), nil
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case timed.Err() != nil:
		return nil, fmt.Errorf("%w of %s", ErrTime, limits.Time)
	case child.ProcessState.ExitCode() == exitOverMemory, ranOutOfMemory(complaint):
		return nil, fmt.Errorf("%w of %d MB", ErrMemory, limits.MemoryMB)
	}
	firstLine, _, _ := strings.Cut(complaint, "\n")
	return nil, fmt.Errorf("the child process failed (%w): %.300s", err, firstLine)
}

func ranOutOfMemory(complaint string) bool {
	signs := []string{
		"out of memory", "cannot allocate memory", "failed to allocate", "stack exceeds",
		// At the kernel's limit a new thread gets no stack, and the collector faults on a queue that it could not grow.
		"pthread_create failed", "failed to create new OS thread", "runtime.(*spanQueue).tryDrain",
	}
	for _, sign := range signs {
		if strings.Contains(complaint, sign) {
			return true
		}
	}
	return false
}
