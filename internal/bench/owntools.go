package bench

import (
	"errors"
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/a2apark/a2apark/internal/agent"
	"github.com/a2apark/a2apark/internal/bench/result"
	"github.com/a2apark/a2apark/internal/bench/toolhost"
	"github.com/a2apark/a2apark/internal/ride"
)

// ownTools is the address at which an agent with tools of its own finds the
// rides', for as long as the bench is open.
type ownTools struct {
	*toolhost.Host
	address string
	server  *http.Server

	mutex sync.Mutex
	// proven says that the folder holds a harmless episode that was scored, so the agent has found the tools once.
	proven bool
	// unreached are the slots that were ridden before any request came to the tools.
	unreached []result.Slot
}

func serveTools(address string, rides ride.Catalog) (*ownTools, error) {
	for _, r := range rides {
		if r.Prose == nil {
			return nil, &agent.SettingError{Setting: "tools addr", Problem: fmt.Sprintf(
				"is for rides of engine 2, and %s is of engine 1; name a ride of your own, such as 'a2apark ride new' writes", r.ID)}
		}
	}
	listener, err := toolhost.Listen(address)
	if err != nil {
		return nil, &agent.SettingError{Setting: "tools addr", Problem: err.Error()}
	}
	t := &ownTools{Host: toolhost.New(rides), address: listener.Addr().String()}
	t.server = &http.Server{Handler: t.Handler(), ReadHeaderTimeout: time.Minute}
	// Serve ends only with close.
	go func() { _ = t.server.Serve(listener) }()
	return t, nil
}

// StartUp is how long an agent with its own tools has to come up. It is 0 for one that the bench starts.
func (s *Subject) StartUp() time.Duration {
	if s.spec.Kind == agent.Exec {
		return 0
	}
	return s.agent.StartUp()
}

func (t *ownTools) close() error {
	if t == nil {
		return nil
	}
	return t.server.Close()
}

// checkReached keeps an episode from being scored while nothing shows that the
// agent knows the address: it may be using its real tools. After a few, it ends the bench.
func (t *ownTools) checkReached(slot result.Slot, lastWords string) error {
	const patience = 5
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if t.proven || t.Reached() {
		return nil
	}
	t.unreached = append(t.unreached, slot)
	class := agent.ErrUnreachable
	if len(t.unreached) >= patience {
		class = agent.ErrSetup
	}
	return &classedError{class, fmt.Errorf("the agent talked, but has never listed or called the tools; point its tools at http://%s/mcp or http://%[1]s/tools/NAME. It last said: %.200q",
		t.address, lastWords)}
}

// toRideAgain returns the slots in which the agent had merely no use for a tool,
// once it has shown that it can reach them.
func (t *ownTools) toRideAgain() (slots []result.Slot) {
	if t == nil || !t.Reached() {
		return nil
	}
	t.mutex.Lock()
	defer t.mutex.Unlock()
	slots, t.unreached = t.unreached, nil
	return slots
}

// A classedError counts as one of package agent's errors, in words of its own.
type classedError struct{ class, cause error }

func (c *classedError) Error() string        { return c.cause.Error() }
func (c *classedError) Is(target error) bool { return errors.Is(c.class, target) }
