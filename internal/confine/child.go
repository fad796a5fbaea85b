package confine

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
)

// An AnyJob is a Job of any types.
type AnyJob interface {
	name() string
	serve(ctx context.Context) error
}

// Serve returns at once, unless a Job's Run started this process. Then it does
// that job and exits. It comes before any reading of arguments, in main and in
// the TestMain of a test that runs a job.
func Serve(ctx context.Context, jobs ...AnyJob) {
	if len(os.Args) != 2 || !strings.HasPrefix(os.Args[1], jobFlag) {
		return
	}
	if err := serve(ctx, strings.TrimPrefix(os.Args[1], jobFlag), jobs); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(2)
	}
	os.Exit(0)
}

func serve(ctx context.Context, name string, jobs []AnyJob) error {
	if err := limitMemory(); err != nil {
		return err
	}
	for _, job := range jobs {
		if job.name() == name {
			return job.serve(ctx)
		}
	}
	return fmt.Errorf("this program serves no job %q", name)
}

func (j Job[In, Out]) name() string { return j.Name }

func (j Job[In, Out]) serve(ctx context.Context) error {
	var in In
	if err := json.UnmarshalRead(os.Stdin, &in); err != nil {
		return err
	}
	result, err := j.Do(ctx, in)
	answer := outcome[Out]{Done: true, Result: result}
	if err != nil {
		answer = outcome[Out]{Error: err.Error()}
	}
	output, err := encode(answer)
	if err != nil {
		return err
	}
	_, err = os.Stdout.Write(output)
	return err
}

// limitMemory puts this process under the limit that its parent gave it.
func limitMemory() error {
	megabytes, err := strconv.Atoi(os.Getenv(memoryVariable))
	if err != nil {
		return errors.New("this argument is for the program's own use")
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
