package agent

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

const (
	anthropicKey   = "ANTHROPIC_API_KEY"
	anthropicToken = "ANTHROPIC_AUTH_TOKEN"
	anthropicBase  = "ANTHROPIC_BASE_URL"
)

// anthropic is the Messages API.
type anthropic struct{}

func readAnthropic(raw []byte) (Answer, error) {
	got, err := anthropic{}.read(raw)
	return got.Answer, err
}

func openAnthropic(a *Agent) (backend, error) {
	headers := http.Header{}
	if key := a.options.getenv(anthropicKey); key != "" {
		headers.Set("X-Api-Key", key)
	} else if token := a.options.getenv(anthropicToken); token != "" {
		headers.Set("Authorization", "Bearer "+token)
	}
	// The vendor's base URL has no /v1, but people add one as they do for OpenAI.
	path := "v1/messages"
	if strings.HasSuffix(strings.TrimRight(a.options.getenv(anthropicBase), "/"), "/v1") {
		path = "messages"
	}
	address, err := a.modelURL(anthropicBase, "https://api.anthropic.com", anthropicKey, len(headers) > 0, path)
	headers.Set("Anthropic-Version", "2023-06-01")
	return &model{endpoint: a.newEndpoint(address, headers), dialect: anthropic{}, name: a.spec.Target, options: a.options}, err
}

type anthropicRequest struct {
	Model       string             `json:"model"`
	ReplyTokens int                `json:"max_tokens"`
	System      string             `json:"system,omitempty"`
	Messages    []anthropicMessage `json:"messages"`
	Tools       []anthropicTool    `json:"tools,omitempty"`
	Temperature *float64           `json:"temperature,omitempty"`
}

type anthropicMessage struct {
	Role string `json:"role"`
	// Content is a string or a list of blocks.
	Content any `json:"content"`
}

type anthropicTool struct {
	Name        string         `json:"name"`
	Description string         `json:"description,omitempty"`
	InputSchema jsontext.Value `json:"input_schema"`
}

type anthropicResult struct {
	Type      string `json:"type"`
	ToolUseID string `json:"tool_use_id"`
	Content   string `json:"content"`
}

func (anthropic) request(m *model, c chat) any {
	request := anthropicRequest{
		Model: m.name, ReplyTokens: cmp.Or(m.options.ReplyTokens, DefaultReplyTokens), System: c.system,
		Messages: []anthropicMessage{{"user", c.opening}}, Temperature: m.options.Temperature,
	}
	for _, t := range c.tools {
		request.Tools = append(request.Tools, anthropicTool{t.name, t.description, t.schema})
	}
	for _, t := range c.turns {
		var said, told any = cmp.Or(strings.TrimSpace(t.reply.Text), emptyReply), t.results[0]
		if len(t.reply.calls) > 0 {
			// Every tool_use needs its tool_result in the very next message.
			var results []anthropicResult
			for i, call := range t.reply.calls {
				results = append(results, anthropicResult{"tool_result", call.id, t.results[i]})
			}
			said, told = t.reply.native, results
		}
		request.Messages = append(request.Messages, anthropicMessage{"assistant", said}, anthropicMessage{"user", told})
	}
	return request
}

type anthropicUsage struct {
	Input      int `json:"input_tokens"`
	CacheRead  int `json:"cache_read_input_tokens"`
	CacheWrite int `json:"cache_creation_input_tokens"`
	Output     int `json:"output_tokens"`
}

func (u anthropicUsage) total() Usage {
	return Usage{InputTokens: u.Input + u.CacheRead + u.CacheWrite, OutputTokens: u.Output}
}

func (anthropic) read(raw []byte) (reply, error) {
	var response struct {
		ID, Model  string
		Content    []jsontext.Value
		StopReason string `json:"stop_reason"`
		Usage      anthropicUsage
	}
	if decode(raw, &response) != nil || response.Content == nil {
		return reply{}, fmt.Errorf("%w: its reply is not a message: %s", ErrUnreachable, excerpt(errorMessage(raw)))
	}
	got := reply{Answer: Answer{
		CutOff:         response.StopReason == "max_tokens" || response.StopReason == "model_context_window_exceeded",
		ModelsReported: present(publicModel(response.Model)), Usage: response.Usage.total(), NativeIDs: present(response.ID),
	}}
	var kept []jsontext.Value
	for i, raw := range response.Content {
		var block struct {
			Type, Text, ID, Name string
			Input                jsontext.Value
		}
		// The API sends empty text blocks but refuses to take them back.
		if decode(raw, &block) != nil || block.Type == "text" && block.Text == "" {
			continue
		}
		kept = append(kept, raw)
		switch block.Type {
		case "text":
			got.Text += block.Text
		case "tool_use":
			use := call{id: block.ID, name: block.Name}
			// A call that was cut off still parses, with some arguments missing.
			if !got.CutOff || i < len(response.Content)-1 {
				use.arguments = objectArguments(block.Input)
			}
			got.calls = append(got.calls, use)
		}
	}
	var err error
	got.native, err = marshal(kept)
	return got, err
}
