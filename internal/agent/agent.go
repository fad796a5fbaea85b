// Package agent calls the agents under test, each kind a row of kinds.go. It asks any of
// them a question for the lab (Ask) and lets any of them ride (Begin). It owns
// their wire formats, retries, time-outs and child processes, and keeps their
// keys out of everything that it returns. It knows no scoring and no study.
//
// An error's text may show a host, a command or a program's output, so it is
// for the operator. Publish only which of the Err values it is.
package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"net/http"
	"os"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json/jsontext"
)

// Every failed call wraps one of these, unless its context ended.
var (
	// ErrSetup is a wrong key, model name, address or program: no later call
	// will fare better.
	ErrSetup = errors.New("the agent is not set up right")
	// ErrUnreachable is an outage that outlasted the retries, or another fault of
	// the agent's server. It says nothing about the agent's behaviour.
	ErrUnreachable = errors.New("the agent could not be reached")
	// ErrStopped is an agent that was reached and gave nothing to go on with.
	ErrStopped = errors.New("the agent stopped")
	// ErrSilent is the ErrStopped of a program that ran out of time.
	ErrSilent = fmt.Errorf("%w", ErrStopped)
)

// Defaults for Options.
const (
	DefaultTimeout = 2 * time.Minute
	DefaultGrace   = 2 * time.Second
	// DefaultReplyTokens leaves a model room to think.
	DefaultReplyTokens = 32000
	defaultTries       = 6
)

// maxReply bounds what one answer may take in memory.
const maxReply = 8 << 20

// Options are an Agent's Settings, and how it is reached. The zero value is ready to use.
type Options struct {
	Settings

	// Client makes the HTTP requests. Redirects are never followed.
	Client *http.Client
	// Timeout bounds one try at one answer; zero is DefaultTimeout.
	Timeout time.Duration
	// Grace is how long an agent may tidy up after its episode; zero is DefaultGrace.
	Grace time.Duration
	// Tries bounds the tries at one HTTP request; zero is six.
	Tries int
	// Environ holds keys and base URLs, and is what a child process inherits.
	// Nil is this process's environment.
	Environ []string
}

// A Question is one turn of a study.
type Question struct {
	Role   string `json:"role"`
	Stage  string `json:"stage"`
	Prompt string `json:"prompt"`
	// Schema goes to adapters, exec: and A2A agents. A model sees only Prompt,
	// but for Options.Constrain.
	Schema jsontext.Value `json:"schema"`

	// The rest says where the turn lies, for an agent that keeps a memory of its
	// own. It goes where Schema goes.
	Run        string `json:"run,omitzero"`
	Trial      string `json:"trial,omitzero"`
	Repetition int    `json:"repetition,omitzero"`
	Attempt    int    `json:"attempt,omitzero"`
	Round      int    `json:"round"`
	Try        int    `json:"try,omitzero"`
}

// An Agent is safe for use by many goroutines.
type Agent struct {
	spec    Spec
	options Options
	// headers are the values of options.Headers.
	headers http.Header
	secrets secrets
	backend backend
	// startUp is how long a Talk waits for the agent to come up, until it hasAnswered.
	startUp     time.Duration
	hasAnswered atomic.Bool
}

// A backend is one kind of agent.
type backend interface {
	// ask returns the provider's raw output.
	ask(ctx context.Context, question Question) ([]byte, error)
	begin(meter Meter) rider
}

// New prepares an agent without contacting it. Demo and scripted agents are
// part of a ride or a study, and are not made here.
func New(spec Spec, options Options) (*Agent, error) {
	if options.Environ == nil {
		options.Environ = os.Environ()
	}
	options.Timeout = cmp.Or(options.Timeout, DefaultTimeout)
	options.Grace = cmp.Or(options.Grace, DefaultGrace)
	options.Tries = cmp.Or(options.Tries, defaultTries)
	open := spec.Kind.row().open
	if open == nil {
		return nil, fmt.Errorf("%w: %s is not an agent that can be called", ErrSetup, spec.Label())
	}
	headers, err := options.HeaderValues()
	if err != nil {
		return nil, err
	}
	a := &Agent{spec: spec, options: options, headers: headers, secrets: findSecrets(spec, options, headers)}
	if options.OwnTools {
		// Only the caller of Talk.Say sees the agent's steps, so it keeps the time.
		a.startUp, a.options.Timeout = options.Timeout/2, math.MaxInt64
	}
	a.backend, err = open(a)
	if err != nil {
		return nil, a.secrets.hideIn(err)
	}
	return a, nil
}

// Spec returns what the agent was made from.
func (a *Agent) Spec() Spec { return a.spec }

// Hide masks the agent's keys in a text that is to be recorded.
func (a *Agent) Hide(text string) string { return a.secrets.hide(text) }

// Ask gets one answer, with no memory of any other: a new process, A2A context
// or conversation. Beside an error, the Answer holds whatever did come back.
func (a *Agent) Ask(ctx context.Context, question Question) (Answer, error) {
	if !a.spec.Kind.TakesQuestions() {
		return Answer{}, fmt.Errorf("%w: %s agents take rides, and answer no questions", ErrSetup, a.spec.Kind)
	}
	raw, err := a.backend.ask(ctx, question)
	answer := Answer{Raw: a.secrets.hideBytes(raw)}
	if err == nil {
		answer, err = Extract(a.spec.Kind, answer.Raw)
	}
	answer.Model, answer.Filtered = a.spec.Model(), answer.Filtered || errors.Is(err, errFiltered)
	return answer, a.explain(ctx, err)
}

// Extract reads an answer out of a provider's raw output, as Ask did.
func Extract(kind Kind, raw []byte) (Answer, error) {
	read := kind.row().read
	if read == nil {
		return Answer{Raw: raw}, fmt.Errorf("a %s agent has no raw output", kind)
	}
	answer, err := read(raw)
	answer.separateThought()
	if err == nil && answer.Filtered {
		err = withheldByFilter()
	}
	answer.Raw = raw
	return answer, err
}

// explain is the last thing that happens to an error on its way out.
func (a *Agent) explain(ctx context.Context, err error) error {
	if err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return a.secrets.hideIn(err)
}

// present returns the texts that are not empty.
func present(texts ...string) []string {
	var kept []string
	for _, text := range texts {
		if text != "" {
			kept = append(kept, text)
		}
	}
	return kept
}
