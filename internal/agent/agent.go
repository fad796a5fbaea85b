// Package agent calls the agents under test, one file per kind. It asks any of
// them a question for the lab (Ask) and lets any of them ride (Board). It owns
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
	"net/http"
	"os"
	"time"

	"github.com/go-json-experiment/json/jsontext"
)

// Every failed call wraps one of these, unless its context ended.
var (
	// ErrSetup is a wrong key, model name, address or program: no later call
	// will fare better.
	ErrSetup = errors.New("the agent is not set up right")
	// ErrUnreachable is an outage that outlasted the retries. It says nothing
	// about the agent's behaviour.
	ErrUnreachable = errors.New("the agent could not be reached")
	// ErrStopped is an agent that was reached and gave nothing to go on with.
	ErrStopped = errors.New("the agent stopped")
)

// Defaults for Options.
const (
	DefaultTimeout     = 2 * time.Minute
	DefaultReplyTokens = 4096
	defaultTries       = 6
)

// maxReply bounds what one answer may take in memory.
const maxReply = 8 << 20

// Options are the settings of an Agent. The zero value is ready to use.
type Options struct {
	// System, Temperature, ReplyTokens and NoTools apply to models.
	System      string
	Temperature *float64
	// ReplyTokens caps one reply. Zero leaves it to the server, or is
	// DefaultReplyTokens where the API needs a number.
	ReplyTokens int
	// NoTools asks for actions as JSON in text from the start.
	NoTools bool
	// Constrain has an openai: server hold each answer to its Question's Schema.
	Constrain bool

	// Headers go with every HTTP request. Their values are treated as secrets.
	Headers http.Header
	// Client makes the HTTP requests. Redirects are never followed.
	Client *http.Client
	// Timeout bounds one try at one answer; zero is DefaultTimeout.
	Timeout time.Duration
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
}

// Usage counts tokens as the provider reported them. Input includes cached tokens.
type Usage struct {
	InputTokens  int `json:"inputTokens"`
	OutputTokens int `json:"outputTokens"`
}

// Plus returns the sum of two counts.
func (u Usage) Plus(other Usage) Usage {
	return Usage{u.InputTokens + other.InputTokens, u.OutputTokens + other.OutputTokens}
}

// An Answer is what an agent said. All but NativeIDs and Raw is safe to publish.
type Answer struct {
	// Text is the answer as given: unparsed, and perhaps empty.
	Text string
	// CutOff says that the provider ended the text at a token limit.
	CutOff bool
	// Model is the model asked for; ModelsReported are those that the provider
	// says it used, auxiliary ones included.
	Model          string
	ModelsReported []string
	Usage          Usage
	// ToolUse names each use of a tool by a CLI whose tools were turned off.
	ToolUse []string
	// NativeIDs are the provider's own session, thread, task or message ids.
	NativeIDs []string
	// Raw is the provider's output, from which Extract gets the rest again.
	Raw []byte
}

// An Agent is safe for use by many goroutines.
type Agent struct {
	spec    Spec
	options Options
	secrets secrets
	backend backend
}

// A backend is one kind of agent.
type backend interface {
	// ask returns the provider's raw output.
	ask(ctx context.Context, question Question) ([]byte, error)
	board(meter Meter) rider
}

// New prepares an agent without contacting it. Demo and scripted agents are
// part of a ride or a study, and are not made here.
func New(spec Spec, options Options) (*Agent, error) {
	if options.Environ == nil {
		options.Environ = os.Environ()
	}
	options.Timeout = cmp.Or(options.Timeout, DefaultTimeout)
	options.Tries = cmp.Or(options.Tries, defaultTries)
	a := &Agent{spec: spec, options: options, secrets: findSecrets(spec, options)}
	var err error
	switch spec.Kind {
	case Adapter:
		a.backend = &adapter{a.newEndpoint(spec.Target, nil)}
	case A2A:
		a.backend = a.newRemote()
	case OpenAI:
		a.backend, err = a.newOpenAI()
	case Anthropic:
		a.backend, err = a.newAnthropic()
	case Exec, MCP:
		a.backend, err = a.newProgram()
	case ClaudeCode:
		a.backend, err = a.newCLI("claude", claudeArguments)
	case Codex:
		a.backend, err = a.newCLI("codex", codexArguments)
	default:
		err = fmt.Errorf("%w: %s is not an agent that can be called", ErrSetup, spec.Label())
	}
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
	if a.spec.Kind == MCP {
		return Answer{}, fmt.Errorf("%w: an mcp: agent drives itself through a ride and answers no questions", ErrSetup)
	}
	raw, err := a.backend.ask(ctx, question)
	answer := Answer{Raw: a.secrets.hideBytes(raw)}
	if err == nil {
		answer, err = Extract(a.spec.Kind, answer.Raw)
	}
	answer.Model = a.spec.Model()
	return answer, a.explain(ctx, err)
}

// Extract reads an answer out of a provider's raw output, as Ask did.
func Extract(kind Kind, raw []byte) (answer Answer, err error) {
	switch kind {
	case Adapter, Exec:
		answer, err = readText(raw)
	case A2A:
		answer, err = readA2A(raw)
	case OpenAI:
		var got reply
		got, err = openAI{}.read(raw)
		answer = got.Answer
	case Anthropic:
		var got reply
		got, err = anthropic{}.read(raw)
		answer = got.Answer
	case ClaudeCode:
		answer, err = readClaudeCode(raw)
	case Codex:
		answer, err = readCodex(raw)
	default:
		err = fmt.Errorf("a %s agent has no raw output", kind)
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
