package agent

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"net/http"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

const (
	openAIKey  = "OPENAI_API_KEY"
	openAIBase = "OPENAI_BASE_URL"
)

// openAI is the Chat Completions API, as OpenAI and compatible servers speak it.
type openAI struct{}

func readOpenAI(raw []byte) (Answer, error) {
	got, err := openAI{}.read(raw)
	return got.Answer, err
}

func openOpenAI(a *Agent) (backend, error) {
	headers := http.Header{}
	if key := a.options.getenv(openAIKey); key != "" {
		headers.Set("Authorization", "Bearer "+key)
	}
	address, err := a.modelURL(openAIBase, "https://api.openai.com/v1", openAIKey, len(headers) > 0, "chat/completions")
	return &model{endpoint: a.newEndpoint(address, headers), dialect: openAI{}, name: a.spec.Target, options: a.options}, err
}

type openAIRequest struct {
	Model       string          `json:"model"`
	Messages    []openAIMessage `json:"messages"`
	Tools       []openAITool    `json:"tools,omitempty"`
	Temperature *float64        `json:"temperature,omitempty"`
	ReplyTokens int             `json:"max_completion_tokens,omitzero"`
	Format      any             `json:"response_format,omitempty"`
}

type openAIMessage struct {
	Role       string       `json:"role"`
	Content    string       `json:"content"`
	Reasoning  any          `json:"reasoning_content,omitzero"`
	ToolCalls  []openAICall `json:"tool_calls,omitempty"`
	ToolCallID string       `json:"tool_call_id,omitempty"`
}

type openAITool struct {
	Type     string         `json:"type"`
	Function openAIFunction `json:"function"`
}

type openAIFunction struct {
	Name        string         `json:"name"`
	Description string         `json:"description,omitempty"`
	Parameters  jsontext.Value `json:"parameters,omitzero"`
	Arguments   jsontext.Value `json:"arguments,omitzero"`
}

type openAICall struct {
	ID       string         `json:"id"`
	Type     string         `json:"type"`
	Function openAIFunction `json:"function"`
	Extra    jsontext.Value `json:"extra_content,omitzero"`
}

func (openAI) request(m *model, c chat) any {
	request := openAIRequest{Model: m.name, Temperature: m.options.Temperature, ReplyTokens: m.options.ReplyTokens}
	if c.schema != nil {
		// Not "strict", which allows only a subset of JSON Schema.
		request.Format = map[string]any{"type": "json_schema", "json_schema": map[string]any{"name": "answer", "schema": c.schema}}
	}
	add := func(message openAIMessage) { request.Messages = append(request.Messages, message) }
	for _, t := range c.tools {
		request.Tools = append(request.Tools, openAITool{"function", openAIFunction{Name: t.name, Description: t.description, Parameters: t.schema}})
	}
	if c.system != "" {
		add(openAIMessage{Role: "system", Content: c.system})
	}
	add(openAIMessage{Role: "user", Content: c.opening})
	for _, t := range c.turns {
		if len(t.reply.calls) == 0 {
			add(openAIMessage{Role: "assistant", Content: cmp.Or(strings.TrimSpace(t.reply.Text), emptyReply)})
			add(openAIMessage{Role: "user", Content: t.results[0]})
			continue
		}
		said := openAIMessage{Role: "assistant", Content: t.reply.Text}
		if t.reply.native != nil {
			said.Reasoning = t.reply.native
		}
		for _, call := range t.reply.calls {
			// The API takes arguments only as a string, whatever form they came in.
			arguments, _ := marshal(cmp.Or(string(call.arguments), "{}"))
			said.ToolCalls = append(said.ToolCalls, openAICall{call.id, "function", openAIFunction{Name: call.name, Arguments: arguments}, call.native})
		}
		add(said)
		for i, call := range t.reply.calls {
			add(openAIMessage{Role: "tool", ToolCallID: call.id, Content: t.results[i]})
		}
	}
	return request
}

type openAIResponse struct {
	ID, Model string
	Choices   []struct {
		FinishReason string `json:"finish_reason"`
		Message      struct {
			Content   jsontext.Value
			Refusal   string
			Reasoning jsontext.Value `json:"reasoning_content"`
			ToolCalls []openAICall   `json:"tool_calls"`
		}
	}
	Usage struct {
		InputTokens  int `json:"prompt_tokens"`
		OutputTokens int `json:"completion_tokens"`
	}
}

func (openAI) read(raw []byte) (reply, error) {
	var response openAIResponse
	// Some gateways send their errors with status 200.
	if decode(raw, &response) != nil || response.Choices == nil {
		return reply{}, fmt.Errorf("%w: its reply is not a chat completion: %s", ErrUnreachable, excerpt(errorMessage(raw)))
	}
	got := reply{Answer: Answer{
		ModelsReported: present(publicModel(response.Model)),
		Usage:          Usage{InputTokens: response.Usage.InputTokens, OutputTokens: response.Usage.OutputTokens}, NativeIDs: present(response.ID),
	}}
	if len(response.Choices) == 0 {
		return got, nil
	}
	choice := response.Choices[0]
	got.Text = cmp.Or(contentText(choice.Message.Content), choice.Message.Refusal)
	got.CutOff = choice.FinishReason == "length"
	got.native = choice.Message.Reasoning
	// finish_reason is not asked: many servers say "stop" beside tool calls.
	for _, c := range choice.Message.ToolCalls {
		// Nine letters and digits is the one form of id that every server takes.
		id := cmp.Or(c.ID, rand.Text()[:9])
		got.calls = append(got.calls, call{id, c.Function.Name, objectArguments(c.Function.Arguments), c.Extra})
	}
	return got, nil
}

// contentText reads content that is a string, a list of parts or null.
func contentText(content jsontext.Value) string {
	var text string
	var parts []struct{ Type, Text string }
	if decode(content, &text) != nil && decode(content, &parts) == nil {
		for _, part := range parts {
			if part.Type == "text" {
				text += part.Text
			}
		}
	}
	return text
}
