package agent

import (
	"cmp"
	"errors"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// responses is OpenAI's Responses API. The server is asked to store nothing, so
// each request holds the whole conversation, with its reasoning encrypted.
type responses struct{}

func (responses) path() string { return "responses" }

type responsesRequest struct {
	Model        string          `json:"model"`
	Instructions string          `json:"instructions,omitzero"`
	Input        []any           `json:"input"`
	Tools        []responsesTool `json:"tools,omitempty"`
	Store        bool            `json:"store"`
	Include      []string        `json:"include,omitempty"`
	Temperature  *float64        `json:"temperature,omitzero"`
	ReplyTokens  int             `json:"max_output_tokens,omitzero"`
	Reasoning    struct {
		Effort  string `json:"effort,omitzero"`
		Summary string `json:"summary,omitzero"`
	} `json:"reasoning,omitzero"`
	Text any    `json:"text,omitzero"`
	User string `json:"user,omitzero"`
}

type responsesTool struct {
	Type        string         `json:"type"`
	Name        string         `json:"name"`
	Description string         `json:"description,omitzero"`
	Parameters  jsontext.Value `json:"parameters"`
	// Strict would rewrite the schema, and is the default unless it is turned off.
	Strict bool `json:"strict"`
}

type responsesMessage struct {
	Role    string `json:"role"`
	Content string `json:"content"`
}

type responsesCall struct {
	Type      string `json:"type"`
	CallID    string `json:"call_id"`
	Name      string `json:"name"`
	Arguments string `json:"arguments"`
}

type responsesResult struct {
	Type   string `json:"type"`
	CallID string `json:"call_id"`
	Output string `json:"output"`
}

// responsesNative is a reply's output items.
type responsesNative []any

func (responses) request(m *model, q quirks, c chat) any {
	request := responsesRequest{
		Model: m.name, Instructions: c.system, Input: []any{responsesMessage{"user", c.opening}},
		Temperature: m.settings.Temperature, ReplyTokens: m.settings.ReplyTokens, User: c.user,
	}
	if !q.noEncryptedReasoning && !c.once {
		request.Include = []string{"reasoning.encrypted_content"}
	}
	request.Reasoning.Effort = m.settings.Reasoning
	if effort := m.settings.Reasoning; effort != "" && effort != "none" && !q.noSummary {
		request.Reasoning.Summary = "auto"
	}
	if c.schema != nil {
		request.Text = map[string]any{"format": map[string]any{"type": "json_schema", "name": "answer", "schema": c.schema, "strict": false}}
	}
	for _, t := range c.tools {
		request.Tools = append(request.Tools, responsesTool{Type: "function", Name: t.name, Description: t.description, Parameters: t.schema})
	}
	for _, t := range c.turns {
		request.Input = append(request.Input, outputItems(t.reply)...)
		if len(t.reply.calls) == 0 {
			request.Input = append(request.Input, responsesMessage{"user", t.results[0].text})
		}
		for i, call := range t.reply.calls {
			request.Input = append(request.Input, responsesResult{"function_call_output", call.id, t.results[i].text})
		}
	}
	return request
}

func outputItems(r reply) (items []any) {
	if native, ok := r.native.(responsesNative); ok {
		return native
	}
	if r.Text != "" || len(r.calls) == 0 {
		items = append(items, responsesMessage{"assistant", r.words()})
	}
	for _, call := range r.calls {
		items = append(items, responsesCall{"function_call", call.id, call.name, cmp.Or(string(call.arguments), "{}")})
	}
	return items
}

var (
	noEncryptionWords = regexp.MustCompile(`(?i)encrypted.content.{0,30}not supported|\binclude\b`)
	noSummaryWords    = regexp.MustCompile(`(?i)reasoning.summar`)
)

func (responses) adapt(m *model, _ quirks, f *fault, q *quirks) {
	switch {
	case m.settings.API == "" && (f.status == http.StatusNotFound || f.status == http.StatusMethodNotAllowed):
		// A gateway passed on its provider's advice, and has no such API itself.
		q.api, q.noResponses = APIChat, true
	case !errors.Is(f, errRejected):
	case noSummaryWords.MatchString(f.words):
		q.noSummary = true
	case noEncryptionWords.MatchString(f.words):
		q.noEncryptedReasoning = true
	}
}

type responsesItem struct {
	Type, Status, Phase, CallID, Name, EncryptedContent string
	Arguments                                           jsontext.Value
	Content, Summary                                    []struct{ Type, Text, Refusal string }
}

func (item responsesItem) text() string {
	var text strings.Builder
	for _, part := range item.Content {
		text.WriteString(part.Text + part.Refusal)
	}
	for _, part := range item.Summary {
		text.WriteString(part.Text + "\n")
	}
	return text.String()
}

func (responses) read(raw []byte) (reply, error) {
	var response struct {
		ID, Model, Status string
		Error, Usage      jsontext.Value
		IncompleteDetails struct{ Reason string }
		Output            []jsontext.Value
	}
	if decode(raw, &response) != nil || response.Output == nil {
		return reply{}, faultInBody(raw, "a response")
	}
	got := reply{Answer: Answer{API: APIResponses, ModelsReported: present(publicModel(response.Model)), NativeIDs: present(response.ID)}}
	got.Usage, got.CostUSD = readOpenAIUsage(response.Usage)
	got.readOutput(response.Output)
	switch {
	case isError(response.Error):
		return got, faultInReply(response.Error)
	case response.IncompleteDetails.Reason == "content_filter":
		got.Filtered = true
		got.retract()
	case response.Status == "incomplete":
		// The API takes no unfinished item back.
		got.CutOff, got.native = true, nil
		got.distrustLastCall()
	case response.Status != "completed" && response.Status != "":
		return got, outage("the server left its response %q", excerpt(response.Status))
	}
	return got, nil
}

func (r *reply) readOutput(output []jsontext.Value) {
	var native responsesNative
	var said, commentary, thought []string
	// The API takes reasoning back only if it is whole in itself and leads to
	// another item, and the other items only beside their reasoning.
	resendable, last := true, ""
	for _, raw := range output {
		var item responsesItem
		if decode(raw, &item) != nil {
			continue
		}
		native, last = append(native, raw), item.Type
		switch {
		case item.Type == "reasoning":
			thought = append(thought, strings.TrimSpace(item.text()))
			resendable = resendable && (item.EncryptedContent != "" || len(item.Content) > 0)
		case item.Type == "function_call":
			r.calls = append(r.calls, newCall(item.CallID, item.Name, item.Arguments))
		case item.Type == "function_call_output":
			// The server is an agent, and has made this call itself.
			r.calls = slices.DeleteFunc(r.calls, func(c call) bool { return c.id == item.CallID })
		case item.Type == "message" && item.Phase == "commentary":
			commentary = append(commentary, item.text())
		case item.Type == "message":
			said = append(said, item.text())
			r.Refused = r.Refused || len(item.Content) > 0 && item.Content[0].Type == "refusal"
		}
	}
	if said == nil {
		said, commentary, r.commentary = commentary, nil, commentary != nil
	}
	r.Text, r.Reasoning = strings.Join(said, "\n"), strings.Join(present(append(thought, commentary...)...), "\n")
	if resendable && last != "" && last != "reasoning" {
		r.native = native
	}
}
