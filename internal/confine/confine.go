// Package confine runs a stranger's script where it can do no harm: in a child
// process of this same program, with limits on memory and time. Starlark gives
// a script no I/O, so memory and time are all that it could abuse.
//
// The parent calls Run with the arguments of a hidden command. That command
// calls Enter, reads its work from standard input and answers on standard output.
package confine

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime/debug"
	"runtime/metrics"
	"strconv"
	"strings"
	"time"
)

// Run gives one of these when the child was stopped at a limit.
var (
	ErrMemory = errors.New("it needs more memory than the limit")
	ErrTime   = errors.New("it does not end within the limit")
)

// Limits bound a child.
type Limits struct {
	MemoryMB int
	Time     time.Duration
}

const (
	memoryVariable = "A2APARK_CONFINE_MB"
	exitOverMemory = 77
)

// Run starts this program with args, gives it input and returns what it
// printed. The child gets none of the environment, so it holds no secret.
func Run(ctx context.Context, limits Limits, input []byte, args ...string) ([]byte, error) {
	program, err := os.Executable()
	if err != nil {
		return nil, fmt.Errorf("find this program: %w", err)
	}
	timed, cancel := context.WithTimeout(ctx, limits.Time)
	defer cancel()
	var stdout, stderr bytes.Buffer
	child := exec.CommandContext(timed, program, args...)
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

// Enter puts the calling process under the memory limit that Run gave it.
func Enter() error {
	megabytes, err := strconv.Atoi(os.Getenv(memoryVariable))
	if err != nil {
		return errors.New("this command is for the program's own use")
	}
	limit := uint64(megabytes) << 20
	debug.SetMemoryLimit(int64(limit / 2))
	debug.SetMaxStack(int(limit / 4))
	go watch(limit)
	return capData(limit)
}

// watch is the limit that holds on every platform. The runtime counts a large
// allocation when it is mapped, before the script has had time to fill it.
func watch(limit uint64) {
	samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	for range time.Tick(5 * time.Millisecond) {
		metrics.Read(samples)
		if samples[0].Value.Uint64()-samples[1].Value.Uint64() > limit {
			os.Exit(exitOverMemory)
		}
	}
}
