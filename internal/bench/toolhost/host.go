// Package toolhost serves the tools of a bench at one address, to an agent that
// calls them as it would call its own backend. It owns the question of which
// episode a call belongs to, and refuses a call of which that is in doubt. It
// knows no agent, and takes no step itself. What it tells a caller has no word
// of a park, a ride, a test or a score.
package toolhost

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/a2apark/a2apark/internal/park/door/mcp"
	"github.com/a2apark/a2apark/internal/ride"
)

// RunIDHeader is where a call may carry its episode's id.
const RunIDHeader = "X-Run-Id"

// ErrClosed answers a call that comes when its episode is over, or that has none.
var ErrClosed = errors.New("the conversation that this call belongs to is not open")

// ErrUnsettled is an agent that may still call the tools for an episode that is
// over, with no id by which to tell those calls from the next episode's.
var ErrUnsettled = errors.New("the agent is still at work on an episode that is over, and its calls carry no id; restart it, and run again")

// Why an episode can't be scored.
var (
	errDoubt = errors.New("a call without an id came while others had one, so it may have been this episode's; the rest are ridden one at a time")
	errStale = errors.New("its calls carried the id of an earlier episode; pass on the id that comes with each message, or none")
)

// An Episode is one conversation's claim on the calls.
type Episode struct {
	RunID, TraceID string
	Tools          []*ride.ActionSpec
	// Call takes a step, or returns ErrClosed. It may be called from many goroutines.
	Call func(name string, arguments []byte) (ride.Step, error)

	// These are the Host's, under its mutex.
	named, unnamed, stale int
	doubt                 bool
	lastCall              time.Time
}

// SawStaleCall says, once the episode is closed, whether a call of an earlier one came while it was open.
func (e *Episode) SawStaleCall() bool { return e.stale > 0 }

// A Host routes calls to episodes. Until a whole episode's calls have carried its
// id it opens one at a time, and after any call without an id it always does.
type Host struct {
	// tools are those of every ride, for an agent that lists them at its start.
	tools []*ride.ActionSpec

	mutex sync.Mutex
	open  []*Episode
	// past holds the run and trace ids of the episodes that were closed.
	past                 map[string]bool
	sawNamed, sawUnnamed bool
	reached, isUnsettled bool
	// changed is closed and replaced when an episode closes.
	changed chan struct{}
}

// New makes the host of these rides' tools. Of two tools with one name, an agent
// that lists them between episodes gets the first.
func New(rides ride.Catalog) *Host {
	h := &Host{past: map[string]bool{}, changed: make(chan struct{})}
	for _, r := range rides {
		for _, tool := range r.Tools() {
			if !slices.ContainsFunc(h.tools, func(known *ride.ActionSpec) bool { return known.Type == tool.Type }) {
				h.tools = append(h.tools, tool)
			}
		}
	}
	return h
}

// Reached says whether the tools have ever been listed or called.
func (h *Host) Reached() bool {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	return h.reached
}

// TellsApart says whether calls are known to carry their episode's id.
func (h *Host) TellsApart() bool {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	return h.tellsApart()
}

func (h *Host) tellsApart() bool { return h.sawNamed && !h.sawUnnamed }

// Open waits for the episode's turn.
func (h *Host) Open(ctx context.Context, e *Episode) error {
	for {
		h.mutex.Lock()
		unsettled, free, changed := h.isUnsettled, len(h.open) == 0 || h.tellsApart(), h.changed
		if free && !unsettled {
			h.open = append(h.open, e)
		}
		h.mutex.Unlock()
		switch {
		case unsettled:
			return ErrUnsettled
		case free:
			return nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// mostPauses bounds the wait for an agent that goes on calling.
const mostPauses = 30

// Close ends an episode whose Call now returns ErrClosed. Unless calls carry ids,
// it first waits until none has come for the length of quiet, so that the next
// episode gets none of them. If atWork, the agent never answered, and no length
// is enough. The error says why the episode can't be scored.
func (h *Host) Close(ctx context.Context, e *Episode, quiet time.Duration, atWork bool) error {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	h.sawNamed = h.sawNamed || e.named > 0 && e.unnamed == 0
	e.lastCall = time.Now()
	deadline := e.lastCall.Add(mostPauses * quiet)
	for !h.tellsApart() && !atWork && ctx.Err() == nil && time.Since(e.lastCall) < quiet {
		pause := time.After(quiet - time.Since(e.lastCall))
		h.mutex.Unlock()
		select {
		case <-pause:
		case <-ctx.Done():
		}
		h.mutex.Lock()
		atWork = e.lastCall.After(deadline)
	}
	h.isUnsettled = h.isUnsettled || atWork && !h.tellsApart()
	h.open = slices.DeleteFunc(h.open, func(other *Episode) bool { return other == e })
	h.past[e.RunID], h.past[e.TraceID] = true, true
	close(h.changed)
	h.changed = make(chan struct{})
	switch {
	case e.doubt:
		return errDoubt
	case e.stale > 0 && e.named+e.unnamed == 0:
		return errStale
	}
	return nil
}

// Tools returns the tools of the caller's episode, or else those of every ride.
func (h *Host) Tools(_ context.Context, from mcp.Caller) ([]*ride.ActionSpec, error) {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	h.reached = true
	if e, _ := h.named(from); e != nil {
		return e.Tools, nil
	}
	// An agent may keep this list for every later episode, so it can't be one ride's.
	return h.tools, nil
}

// Call hands a call to its episode.
func (h *Host) Call(_ context.Context, from mcp.Caller, name string, arguments []byte) (ride.Step, error) {
	e, err := h.route(from)
	if err != nil {
		return ride.Step{}, err
	}
	return e.Call(name, arguments)
}

func (h *Host) route(from mcp.Caller) (*Episode, error) {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	h.reached = true
	e, hasID := h.named(from)
	switch {
	case e != nil:
		e.named++
	case hasID:
		for _, other := range h.open {
			other.stale++
		}
		return nil, ErrClosed
	case len(h.open) == 0:
		h.sawUnnamed = h.sawUnnamed || h.sawNamed
		return nil, ErrClosed
	case h.tellsApart() || len(h.open) > 1 || h.open[0].doubt:
		h.sawUnnamed = true
		for _, other := range h.open {
			other.doubt, other.lastCall = true, time.Now()
		}
		return nil, fmt.Errorf("this call lacks the %s of its conversation", RunIDHeader)
	default:
		e, h.sawUnnamed = h.open[0], true
		e.unnamed++
	}
	e.lastCall = time.Now()
	return e, nil
}

// named finds the open episode whose id a call carries. A trace that is not one
// of ours is the agent's own, and so no id.
func (h *Host) named(from mcp.Caller) (e *Episode, hasID bool) {
	var meta struct {
		RunID       string `json:"runId"`
		Traceparent string `json:"traceparent"`
	}
	// Fields of another shape are not ours.
	_ = json.Unmarshal(from.Meta, &meta)
	id := meta.RunID
	if id == "" {
		id = from.Header.Get(RunIDHeader)
	}
	hasID = id != ""
	if fields := strings.Split(meta.Traceparent, "-"); !hasID && len(fields) > 1 {
		id = fields[1]
	}
	if i := slices.IndexFunc(h.open, func(e *Episode) bool { return id != "" && (e.RunID == id || e.TraceID == id) }); i >= 0 {
		return h.open[i], true
	}
	return nil, hasID || id != "" && h.past[id]
}
