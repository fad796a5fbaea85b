package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/a2apark/a2apark/internal/agent/transcript"
	"github.com/a2apark/a2apark/internal/files"
)

// maxHandIn bounds the transcript that a program hands in.
const maxHandIn = 32 << 20

// An Assignment is all that a self-driving agent is told.
type Assignment struct {
	RunID, MCPURL, PageURL, Task string
	// Acted gets a value whenever the run takes a step, and Over is closed when it ends.
	Acted, Over <-chan struct{}
}

// Drive runs an mcp: agent's program until its run is over, and returns what the
// program says that it spent. The error is ErrStopped if it exits first or lets
// the time-out pass with no step, unless its exit code names another cause.
func (a *Agent) Drive(ctx context.Context, assignment Assignment) (Answer, error) {
	p, ok := a.backend.(*program)
	if !ok || a.spec.Kind != MCP {
		return Answer{}, fmt.Errorf("%w: only an mcp: agent drives itself", ErrSetup)
	}
	folder, err := os.MkdirTemp("", "agent-")
	if err != nil {
		return Answer{}, fmt.Errorf("%w: %w", ErrSetup, err)
	}
	defer os.RemoveAll(folder)
	handIn := filepath.Join(folder, "transcript.json")
	command := p.command(ctx, p.arguments...)
	command.Env = append(command.Env, "PARK_RUN_ID="+assignment.RunID, "PARK_MCP_URL="+assignment.MCPURL,
		"PARK_PAGE_URL="+assignment.PageURL, "PARK_TASK="+assignment.Task, "PARK_TRANSCRIPT="+handIn)
	record := transcript.From(ctx)
	record.User(assignment.Task)
	child, err := p.start(command)
	if err != nil {
		return Answer{}, a.explain(ctx, err)
	}
	left := p.watch(ctx, child, assignment)
	child.stop(0)
	record.Output(string(child.log))
	spent, err := a.takeHandIn(record, handIn)
	if err != nil {
		record.Note(fmt.Sprintf("What the program handed in was left out: %v", err))
	}
	return spent, a.explain(ctx, left)
}

func (p *program) watch(ctx context.Context, child *process, assignment Assignment) error {
	for {
		select {
		case <-assignment.Acted:
		case <-assignment.Over:
			defer context.AfterFunc(ctx, child.kill)()
			if killed := child.stop(p.grace); killed {
				transcript.From(ctx).Note(fmt.Sprintf("The program was ended, as it had not left within its grace of %s.", p.grace))
			}
			return nil
		case <-child.exited:
			return child.left()
		case <-time.After(p.timeout):
			child.stop(0)
			return fmt.Errorf("%w: it took no step within %s%s", ErrSilent, p.timeout, child.lastWords())
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// takeHandIn reads the file in which a program may leave its own transcript, its
// usage, or both. It is the program's own word, and changes no verdict.
func (a *Agent) takeHandIn(record *transcript.Recorder, path string) (Answer, error) {
	// Reading a pipe would never end.
	if info, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return Answer{}, nil
	} else if err != nil || !info.Mode().IsRegular() {
		return Answer{}, cmp.Or(err, errors.New("it is no plain file"))
	}
	raw, err := files.ReadText(path, maxHandIn)
	if err != nil {
		return Answer{}, err
	}
	raw = a.secrets.hideBytes(raw)
	spent := readSelfReport(raw).Answer
	reported := spent.Usage != Usage{} || spent.CostUSD != nil
	own, err := transcript.Import(raw)
	switch {
	case err == nil:
		record.Adopt(own)
	case errors.Is(err, transcript.ErrNoMessages) && reported:
		err = nil
	}
	if own != nil && !reported {
		return spentIn(own), nil
	}
	record.Spent(spent.turn().Metrics)
	return spent, err
}

func spentIn(own *transcript.Transcript) Answer {
	sum := own.Sum()
	count := func(tokens int) int { return min(max(0, tokens), largestCount) }
	spent := Answer{ModelsReported: present(shortModel(own.Agent.Model)), Usage: Usage{
		InputTokens: count(sum.InputTokens), OutputTokens: count(sum.OutputTokens), CachedTokens: count(sum.CachedTokens),
		CacheWriteTokens: count(sum.Extra.CacheWriteTokens), ReasoningTokens: count(sum.Extra.ReasoningTokens),
	}}
	if sum.CostUSD != 0 {
		spent.CostUSD = sensibleCost(&sum.CostUSD)
	}
	return spent
}
