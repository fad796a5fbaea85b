package agent

import (
	"cmp"
	"context"
	"fmt"
	"sync/atomic"

	"github.com/go-json-experiment/json/jsontext"
)

// A model is a chat API. Its dialect is all that differs between vendors.
type model struct {
	endpoint *endpoint
	dialect  dialect
	name     string
	options  Options
	// noTools is set once the server has refused tools.
	noTools atomic.Bool
}

type dialect interface {
	request(m *model, c chat) any
	read(raw []byte) (reply, error)
}

// A chat is a conversation in no vendor's format. It ends on the user's side.
type chat struct {
	system  string
	tools   []tool
	opening string
	turns   []turn
	schema  jsontext.Value // what the reply must fit, if anything
}

// A turn is a model's reply and what it was told next: a result for each of
// its calls, or else one text.
type turn struct {
	reply   reply
	results []string
}

type tool struct {
	name, description string
	schema            jsontext.Value
}

type reply struct {
	Answer
	calls []call
	// native is what the vendor wants back unchanged, such as signed reasoning.
	native jsontext.Value
}

type call struct {
	id, name string
	// arguments is a JSON object, or nil if the model's were not one.
	arguments jsontext.Value
	native    jsontext.Value
}

func (m *model) ask(ctx context.Context, question Question) ([]byte, error) {
	c := chat{system: m.options.System, opening: question.Prompt}
	if m.options.Constrain {
		c.schema = question.Schema
	}
	return m.endpoint.post(ctx, m.dialect.request(m, c))
}

func (m *model) begin(meter Meter) rider {
	return &conversation{
		meter:        meter,
		useTools:     !m.options.NoTools && !m.noTools.Load(),
		refusedTools: func() { m.noTools.Store(true) },
		chat:         chat{system: cmp.Or(m.options.System, DefaultSystem)},
		complete: func(ctx context.Context, c chat) (reply, error) {
			raw, err := m.endpoint.post(ctx, m.dialect.request(m, c))
			if err != nil {
				return reply{}, err
			}
			return m.dialect.read(raw)
		},
	}
}

// modelURL joins path to the base URL in the named variable, or to the vendor's
// own, which is of no use without a key.
func (a *Agent) modelURL(variable, vendor, keyVariable string, hasKey bool, path string) (string, error) {
	base := a.options.getenv(variable)
	if base == "" && !hasKey && len(a.headers) == 0 {
		return "", fmt.Errorf("%w: set %s, or %s for a server of your own", ErrSetup, keyVariable, variable)
	}
	address, err := parseURL(cmp.Or(base, vendor))
	if err != nil {
		return "", fmt.Errorf("%w: %s: %w", ErrSetup, variable, err)
	}
	return address.JoinPath(path).String(), nil
}

// Endpoint returns the URL of a model's API without credentials, and "" for
// any other kind of agent.
func (a *Agent) Endpoint() string {
	if m, ok := a.backend.(*model); ok {
		return bareURL(m.endpoint.url)
	}
	return ""
}

// objectArguments reads a tool call's arguments: an object, that object as a
// string, or nothing. It returns nil for anything else, such as a cut-off string.
func objectArguments(raw jsontext.Value) jsontext.Value {
	var text string
	for len(raw) > 0 && decode(raw, &text) == nil {
		raw, text = jsontext.Value(text), ""
	}
	if len(raw) == 0 {
		return jsontext.Value("{}")
	}
	var object map[string]jsontext.Value
	if decode(raw, &object) != nil {
		return nil
	}
	return raw
}

// emptyReply stands for a reply with no text when a chat is sent back, since
// servers refuse an empty message.
const emptyReply = "(no reply)"
