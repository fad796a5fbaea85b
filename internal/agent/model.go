package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/a2apark/a2apark/internal/agent/transcript"
)

// The APIs that carry a call to a model.
const (
	APIChat      = "chat"
	APIResponses = "responses"
	apiMessages  = "messages"
)

// A model is reached through a vendor's API. Its dialect is all that differs
// between those.
type model struct {
	endpoint *endpoint
	base     *url.URL
	name     string
	settings Settings
	params   map[string]jsontext.Value

	mutex  sync.Mutex
	quirks quirks
}

type dialect interface {
	// path follows the base URL.
	path() string
	request(m *model, q quirks, c chat) any
	read(raw []byte) (reply, error)
	// adapt changes q so that the next request avoids this fault of the one sent, if it can.
	adapt(m *model, sent quirks, f *fault, q *quirks)
}

// quirks are what a server's refusals have taught us of it. Each changes only
// one way, so learning ends.
type quirks struct {
	api string
	// noResponses is set when a server asked for that API and does not have it.
	noResponses bool
	noTools     bool
	// capField is the one name that the server takes for the cap on a reply.
	capField string
	// defaultCap is DefaultReplyTokens, or less if the model allows less.
	defaultCap int
	// Parts of a request that only some servers or models take.
	noReasoningBack, noEncryptedReasoning, noSummary, noAdaptiveThinking, noCaching bool
}

func (q quirks) dialect() dialect {
	switch q.api {
	case APIResponses:
		return responses{}
	case apiMessages:
		return anthropic{}
	}
	return chatCompletions{}
}

// newModel makes a model whose base URL is in the named variable, or else is
// the vendor's own, which is of no use without a key.
func (a *Agent) newModel(e *endpoint, variable, vendor, keyVariable string, hasKey bool) (*model, error) {
	given := a.options.getenv(variable)
	if given == "" && !hasKey && len(a.headers) == 0 {
		return nil, fmt.Errorf("%w: set %s, or %s for a server of your own", ErrSetup, keyVariable, variable)
	}
	base, err := parseURL(cmp.Or(given, vendor))
	if err != nil {
		return nil, fmt.Errorf("%w: %s: %w", ErrSetup, variable, err)
	}
	params, err := parseParams(a.options.Params)
	if err != nil {
		return nil, &SettingError{"param", err.Error()}
	}
	return &model{endpoint: e, base: base, name: a.spec.Target, settings: a.options.Settings, params: params}, nil
}

// cutBase takes an ending off the base URL's path, and tells whether it was there.
func (m *model) cutBase(ending string) bool {
	path, found := strings.CutSuffix(strings.TrimRight(m.base.Path, "/"), ending)
	if found {
		m.base.Path, m.base.RawPath = path, ""
	}
	return found
}

// start sets what is assumed of the server before it has answered.
func (m *model) start(q quirks) *model {
	m.quirks, m.endpoint.url = q, m.base.JoinPath(q.dialect().path()).String()
	return m
}

// Endpoint returns the URL at which a model is first called, without
// credentials, and "" for any other kind of agent.
func (a *Agent) Endpoint() string {
	if m, ok := a.backend.(*model); ok {
		return bareURL(m.endpoint.url)
	}
	return ""
}

// learn changes the quirks, and returns them as they then are.
func (m *model) learn(change func(*quirks)) quirks {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	change(&m.quirks)
	return m.quirks
}

func (m *model) known() quirks { return m.learn(func(*quirks) {}) }

func (m *model) ask(ctx context.Context, question Question) ([]byte, error) {
	c := chat{system: m.settings.System, opening: question.Prompt, once: true}
	if m.settings.Constrain {
		c.schema = question.Schema
	}
	got, err := m.complete(ctx, c)
	return got.Raw, err
}

func (m *model) begin(meter Meter) rider {
	c := &conversation{
		meter:        meter,
		complete:     m.complete,
		chat:         chat{system: m.settings.System},
		useTools:     !m.settings.NoTools,
		refusedTools: func() { m.learn(func(q *quirks) { q.noTools = true }) },
		ownCap:       m.settings.ReplyTokens > 0,
	}
	if m.known().noTools {
		c.useTools, c.changes = false, []Change{NoTools}
	}
	return c
}

// complete gets the model's next reply. A request that the server refuses for
// its form is sent again in the form that the server asks for.
func (m *model) complete(ctx context.Context, c chat) (reply, error) {
	for sent := m.known(); ; {
		got, err := m.send(ctx, sent, c)
		if f, ok := errors.AsType[*fault](err); ok && !errors.Is(f, ErrUnreachable) && !errors.Is(f, errBrokenCall) {
			learnt := m.learn(func(q *quirks) { sent.dialect().adapt(m, sent, f, q) })
			if learnt != sent {
				transcript.From(ctx).Note(fmt.Sprintf("Asking again in another form: %v", err))
				sent = learnt
				continue
			}
		}
		if err == nil {
			got.Model, got.Changes = publicModel(m.name), m.changes(sent, got.Answer)
		}
		return got, m.endpoint.standing.weigh(1+len(c.turns), err)
	}
}

func (m *model) send(ctx context.Context, q quirks, c chat) (got reply, err error) {
	d := q.dialect()
	request, err := jsonRequest(ctx, m.base.JoinPath(d.path()).String(), withParams(d.request(m, q, c), m.params))
	if err != nil {
		return got, err
	}
	err = m.endpoint.retry(ctx, func() error {
		header, raw, err := m.endpoint.once(request, readModelReply)
		if got = (reply{}); err != nil {
			return err
		}
		got, err = d.read(raw)
		got.Raw = raw
		if errors.Is(err, errRejected) && !jsontext.Value(raw).IsValid() && m.endpoint.standing.hasAnswered() {
			// The address is right, so this is the page of something in front of it.
			err = outage("a web page came in place of its reply: %s", excerpt(string(raw)))
		}
		if cost, err := strconv.ParseFloat(header.Get("X-Litellm-Response-Cost"), 64); err == nil && cost > 0 {
			got.CostUSD = cmp.Or(got.CostUSD, sensibleCost(&cost))
		}
		return err
	})
	return got, err
}

func (m *model) changes(q quirks, got Answer) (changes []Change) {
	if q.noReasoningBack || q.noEncryptedReasoning && got.Usage.ReasoningTokens > 0 {
		changes = append(changes, ReasoningDropped)
	}
	if len(got.ModelsReported) > 0 && modelFamily(got.ModelsReported[0]) != modelFamily(publicModel(m.name)) {
		changes = append(changes, OtherModel)
	}
	// Some servers leave reasoning out of the cap, and some count a token or two over.
	if limit := m.settings.ReplyTokens; limit > 0 && got.Usage.OutputTokens-got.Usage.ReasoningTokens > limit+limit/20+2 {
		changes = append(changes, CapIgnored)
	}
	return changes
}

var (
	// A name's owner, and the date, build or routing hint that an alias resolves to.
	modelTrimmings = regexp.MustCompile(`^.*/|([-@](20\d\d-?\d\d-?\d\d|\d{4}|0\d\d|latest)|:(latest|free|nitro|floor|exacto)|\.gguf)+$`)
	notInModelName = regexp.MustCompile(`[^a-z0-9]+`)
)

// modelFamily is what an alias and the snapshot behind it have in common.
func modelFamily(name string) string {
	return notInModelName.ReplaceAllString(modelTrimmings.ReplaceAllString(strings.ToLower(name), ""), "")
}

// count is a number of tokens. Servers also write one as null or as 12.0.
type count float64

func (c count) int() int { return int(min(max(c, 0), 1e9)) }

// sensibleCost returns nil for a sum that no call can have cost.
func sensibleCost(dollars *float64) *float64 {
	if dollars == nil || !(*dollars >= 0 && *dollars < 1e6) {
		return nil
	}
	return dollars
}
