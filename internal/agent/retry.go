package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/a2apark/a2apark/internal/agent/transcript"
)

const (
	// longestPause is the longest wait that a server may ask for.
	longestPause = 2 * time.Minute
	// connectionTries is low because an address that is down usually stays down,
	// and a request that timed out may have been paid for.
	connectionTries = 2
	// rateLimitStretch makes the usual back-off outlast a limit that is counted by the minute.
	rateLimitStretch = 4
)

// retry calls try until its error is not a passing fault, or the tries are used
// up. What it returns no longer counts as passing, so retries do not multiply.
func (e *endpoint) retry(ctx context.Context, try func() error) error {
	try = guardTalk(ctx, try)
	pauses := backoff.NewExponentialBackOff()
	pauses.Multiplier, pauses.RandomizationFactor = 2, 0.25
	for tried := 1; ; tried++ {
		err := try()
		f, ok := errors.AsType[*fault](err)
		if !ok || !f.passing {
			return err
		}
		f.passing = false
		pause := pauses.NextBackOff()
		if f.wait != nil {
			pause = *f.wait
		} else if e.isModel && f.status == http.StatusTooManyRequests {
			pause *= rateLimitStretch
		}
		if pause > longestPause {
			return fmt.Errorf("%w (it asks for a pause of %s)", err, pause.Round(time.Second))
		}
		if tried >= min(e.tries, cmp.Or(f.tries, e.tries)) {
			return err
		}
		transcript.From(ctx).Note(fmt.Sprintf("Trying again in %s: %v", pause.Round(time.Millisecond), err))
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return err
		}
	}
}

// A standing is a server's record, which tells a wrong setting from a refusal
// of one conversation. A server that has accepted a conversation as long as the
// one that it now refuses is set up right, unless it goes on refusing.
type standing struct {
	mutex sync.Mutex
	// longest counts the messages of the longest conversation that was accepted.
	longest  int
	refusals int
}

func (s *standing) hasAnswered() bool {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.longest > 0
}

// weigh notes how a request for a conversation of this length came out. An
// errRejected comes back as ErrUnreachable if the server is in good standing,
// and so costs one episode and not the whole bench.
func (s *standing) weigh(length int, err error) error {
	const patience = 3
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if err == nil {
		s.longest, s.refusals = max(s.longest, length), 0
	} else if f, ok := errors.AsType[*fault](err); ok && errors.Is(f, errRejected) {
		s.refusals++
		if length <= s.longest && s.refusals < patience {
			f.class = ErrUnreachable
		}
	}
	return err
}
