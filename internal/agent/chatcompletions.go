package agent

import (
	"cmp"
	"crypto/rand"
	"errors"
	"regexp"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// chatCompletions is that API, as OpenAI and compatible servers speak it.
type chatCompletions struct{}

func (chatCompletions) path() string { return "chat/completions" }

type completionRequest struct {
	Model       string              `json:"model"`
	Messages    []completionMessage `json:"messages"`
	Tools       []completionTool    `json:"tools,omitempty"`
	Temperature *float64            `json:"temperature,omitzero"`
	// Each server ignores or refuses one of these two, and those that refuse say so.
	ReplyTokens    int    `json:"max_completion_tokens,omitzero"`
	OldReplyTokens int    `json:"max_tokens,omitzero"`
	Effort         string `json:"reasoning_effort,omitzero"`
	Format         any    `json:"response_format,omitzero"`
	User           string `json:"user,omitzero"`
}

type completionMessage struct {
	Role string `json:"role"`
	// Content is a string, or the list of parts that the server sent.
	Content    any              `json:"content"`
	ToolCalls  []completionCall `json:"tool_calls,omitempty"`
	ToolCallID string           `json:"tool_call_id,omitzero"`
	completionThought
}

// completionThought holds the fields in which servers give a model's reasoning,
// and want it back as they gave it.
type completionThought struct {
	ReasoningContent jsontext.Value `json:"reasoning_content,omitzero"`  // DeepSeek, llama.cpp
	Reasoning        jsontext.Value `json:"reasoning,omitempty"`         // Ollama, vLLM
	Details          jsontext.Value `json:"reasoning_details,omitempty"` // OpenRouter
	Blocks           jsontext.Value `json:"thinking_blocks,omitempty"`   // LiteLLM
	Items            jsontext.Value `json:"reasoning_items,omitempty"`   // LiteLLM
	Extra            jsontext.Value `json:"extra_content,omitempty"`     // Gemini
}

type completionTool struct {
	Type     string             `json:"type"`
	Function completionFunction `json:"function"`
}

type completionFunction struct {
	Name        string         `json:"name"`
	Description string         `json:"description,omitzero"`
	Parameters  jsontext.Value `json:"parameters,omitzero"`
	Arguments   jsontext.Value `json:"arguments,omitzero"`
}

type completionCall struct {
	ID       string             `json:"id"`
	Type     string             `json:"type"`
	Function completionFunction `json:"function"`
	Extra    jsontext.Value     `json:"extra_content,omitempty"`
}

// completionNative is what a reply keeps for the next request.
type completionNative struct {
	Content jsontext.Value `json:"content,omitempty"`
	completionThought
}

func (chatCompletions) request(m *model, q quirks, c chat) any {
	request := completionRequest{Model: m.name, Temperature: m.settings.Temperature, Effort: m.settings.Reasoning, User: c.user}
	if q.capField != oldCapField {
		request.ReplyTokens = m.settings.ReplyTokens
	}
	if q.capField != newCapField {
		request.OldReplyTokens = m.settings.ReplyTokens
	}
	if c.schema != nil {
		// Not "strict", which allows only a subset of JSON Schema.
		request.Format = map[string]any{"type": "json_schema", "json_schema": map[string]any{"name": "answer", "schema": c.schema}}
	}
	add := func(message completionMessage) { request.Messages = append(request.Messages, message) }
	for _, t := range c.tools {
		request.Tools = append(request.Tools, completionTool{"function", completionFunction{Name: t.name, Description: t.description, Parameters: t.schema}})
	}
	if c.system != "" {
		add(completionMessage{Role: "system", Content: c.system})
	}
	add(completionMessage{Role: "user", Content: c.opening})
	for _, t := range c.turns {
		add(assistantMessage(t.reply, q))
		if len(t.reply.calls) == 0 {
			add(completionMessage{Role: "user", Content: t.results[0].text})
		}
		for i, call := range t.reply.calls {
			add(completionMessage{Role: "tool", ToolCallID: call.id, Content: t.results[i].text})
		}
	}
	return request
}

func assistantMessage(r reply, q quirks) completionMessage {
	said := completionMessage{Role: "assistant", Content: r.Text}
	if len(r.calls) == 0 {
		said.Content = r.words()
	}
	if native, ok := r.native.(completionNative); ok && !q.noReasoningBack {
		said.completionThought = native.completionThought
		if native.Content != nil {
			said.Content = native.Content
		}
	}
	for _, call := range r.calls {
		// The API takes arguments only as a string, whatever form they came in.
		arguments := jsontext.Value(compact(cmp.Or(string(call.arguments), "{}")))
		said.ToolCalls = append(said.ToolCalls, completionCall{call.id, "function", completionFunction{Name: call.name, Arguments: arguments}, call.native})
	}
	return said
}

const (
	newCapField = "max_completion_tokens"
	oldCapField = "max_tokens"
)

var (
	useResponsesWords = regexp.MustCompile(`(?i)v1/responses|responses API|not a chat model|chatCompletion operation does not work`)
	unwantedWords     = regexp.MustCompile(`(?i)extra_forbidden|not (permitted|allowed)|unsupported|unknown (field|name|param)|unrecognized|does not support`)
	thoughtFieldWords = regexp.MustCompile(`reasoning_(content|details|items)|thinking_blocks|(messages|assistant).{0,80}\breasoning\b`)
)

func (chatCompletions) adapt(m *model, sent quirks, f *fault, q *quirks) {
	capped := m.settings.ReplyTokens > 0 && sent.capField == "" && errors.Is(f, errRejected)
	switch {
	case m.settings.API == "" && !q.noResponses && useResponsesWords.MatchString(f.words):
		q.api = APIResponses
	case capped && strings.Contains(f.words, oldCapField):
		q.capField = cmp.Or(q.capField, newCapField)
	case capped && strings.Contains(f.words, newCapField):
		q.capField = cmp.Or(q.capField, oldCapField)
	case thoughtFieldWords.MatchString(f.words) && unwantedWords.MatchString(f.words):
		q.noReasoningBack = true
	}
}

type completionResponse struct {
	ID, Model    string
	Error, Usage jsontext.Value
	Choices      []completionChoice
}

type completionChoice struct {
	FinishReason, NativeFinishReason string
	Error                            jsontext.Value
	Message                          *struct {
		completionNative
		Refusal      string
		ToolCalls    []completionCall
		FunctionCall *completionFunction
	}
}

var (
	filteredEndings = regexp.MustCompile(`(?i)content.?filter|safety|prohibited|recitation|blocklist|spii|sensitive|guardrail`)
	failedEndings   = regexp.MustCompile(`(?i)error|abort|cancel|timeout|insufficient_system_resource`)
	// ownEndings are the names of a model's own decision to stop.
	ownEndings = regexp.MustCompile(`(?i)^((stop|end|eos|complete|tool|function)\w* ?)*$`)
)

func (chatCompletions) read(raw []byte) (reply, error) {
	var response completionResponse
	if decode(raw, &response) != nil || response.Choices == nil {
		return reply{}, faultInBody(raw, "a chat completion")
	}
	got := reply{Answer: Answer{API: APIChat, ModelsReported: present(publicModel(response.Model)), NativeIDs: present(response.ID)}}
	got.Usage, got.CostUSD = readOpenAIUsage(response.Usage)
	var choice completionChoice
	if len(response.Choices) > 0 {
		choice = response.Choices[0]
	}
	if message := choice.Message; message != nil {
		got.Text, got.Reasoning = readContent(message.Content)
		got.Reasoning = cmp.Or(got.Reasoning, message.text())
		got.Text, got.Refused = cmp.Or(message.Refusal, got.Text), message.Refusal != ""
		got.native = message.kept()
		if message.FunctionCall != nil && message.FunctionCall.Name != "" && len(message.ToolCalls) == 0 {
			message.ToolCalls = []completionCall{{Function: *message.FunctionCall}}
		}
		// finish_reason is not asked: many servers say "stop" beside tool calls.
		for _, c := range message.ToolCalls {
			// Nine letters and digits is the one form of id that every server takes.
			next := newCall(cmp.Or(c.ID, rand.Text()[:9]), c.Function.Name, c.Function.Arguments)
			next.native = c.Extra
			got.calls = append(got.calls, next)
		}
	}
	return got, got.end(choice, response.Error)
}

// end reads how a completion ended. Gateways put their provider's failure in a
// reply of status 200, after whatever the model had written by then.
func (r *reply) end(choice completionChoice, reported jsontext.Value) error {
	ending := strings.TrimSpace(choice.FinishReason + " " + choice.NativeFinishReason)
	if isError(choice.Error) {
		reported = choice.Error
	}
	switch {
	case ending == "stop" && !isError(reported) && choice.Message != nil:
	case brokenCallWords.MatchString(ending):
		r.calls, r.callFailed = nil, BrokenCall
	case strings.Contains(ending, "refusal"):
		r.Refused = true
	case filteredEndings.MatchString(ending):
		r.Filtered = true
		r.retract()
	case isError(reported):
		return faultInReply(reported)
	case failedEndings.MatchString(ending):
		return outage("the server ended its reply with %q", excerpt(ending))
	case choice.FinishReason == "length", choice.FinishReason == "model_length", choice.FinishReason == "max_tokens":
		r.CutOff = true
		r.distrustLastCall()
	case choice.Message == nil, ending == "" && r.Text+r.Reasoning == "" && r.calls == nil && r.Usage.OutputTokens == 0:
		return outage("the server's reply has no message in it")
	case choice.FinishReason == "tool_calls" && r.calls == nil:
		r.callFailed = Unparsed
	default:
		return r.silenced(ending)
	}
	return nil
}

// silenced is the outage of a reply that says nothing and did not end by the
// model's own choice, such as Gemini's OTHER or Anthropic's pause_turn.
func (r *reply) silenced(ending string) error {
	if r.calls != nil || strings.TrimSpace(r.Text) != "" || ownEndings.MatchString(ending) {
		return nil
	}
	return outage("the server ended an empty reply with %q", excerpt(ending))
}

func isError(value jsontext.Value) bool {
	return (value.Kind() == '{' || value.Kind() == '"') && len(value) > len("{}")
}

// kept is what goes back with a message: its content as it came, thought marks
// and all, unless there was none.
func (n completionNative) kept() completionNative {
	if isList := n.Content.Kind() == '[' && len(n.Content) > len("[]"); !isList && strings.TrimSpace(textAt(n.Content)) == "" {
		n.Content = nil
	}
	// DeepSeek wants even an empty one back.
	if n.ReasoningContent.Kind() != '"' {
		n.ReasoningContent = nil
	}
	return n
}

// text returns the reasoning that can be read.
func (t completionThought) text() string {
	if text := cmp.Or(textAt(t.ReasoningContent), textAt(t.Reasoning)); text != "" || t.Details == nil {
		return text
	}
	var details []struct{ Text, Summary string }
	var texts []string
	// Details of another shape are sent back unread.
	_ = decode(t.Details, &details)
	for _, detail := range details {
		texts = append(texts, detail.Text, detail.Summary)
	}
	return strings.Join(present(texts...), "\n")
}

// readContent reads content that is a string, a list of parts or null.
func readContent(content jsontext.Value) (text, reasoning string) {
	var parts []struct {
		Type, Text string
		Thought    bool
		Thinking   jsontext.Value
	}
	if content.Kind() != '[' || decode(content, &parts) != nil {
		return textAt(content), ""
	}
	for _, part := range parts {
		switch {
		case part.Type == "thinking", part.Type == "reasoning", part.Thought:
			// Mistral's thinking is itself a list of parts.
			inner, _ := readContent(part.Thinking)
			reasoning += inner + part.Text
		case part.Type == "text", part.Type == "output_text":
			text += part.Text
		}
	}
	return text, reasoning
}
