package agent

import (
	"cmp"
	"errors"
	"net/http"
	"regexp"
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

func (anthropic) path() string { return "v1/messages" }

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
	hasKey := len(headers) > 0
	headers.Set("Anthropic-Version", "2023-06-01")
	m, err := a.newModel(a.newEndpoint("", headers), anthropicBase, "https://api.anthropic.com", anthropicKey, hasKey)
	if err != nil {
		return nil, err
	}
	// The vendor's base URL has no /v1, but people add one as they do for OpenAI.
	m.cutBase("/v1/messages")
	m.cutBase("/v1")
	return m.start(quirks{api: apiMessages, defaultCap: DefaultReplyTokens}), nil
}

type anthropicRequest struct {
	Model        string             `json:"model"`
	ReplyTokens  int                `json:"max_tokens"`
	System       []anthropicBlock   `json:"system,omitempty"`
	Messages     []anthropicMessage `json:"messages"`
	Tools        []anthropicTool    `json:"tools,omitempty"`
	Temperature  *float64           `json:"temperature,omitzero"`
	Thinking     anthropicThinking  `json:"thinking,omitzero"`
	OutputConfig struct {
		Effort string `json:"effort"`
	} `json:"output_config,omitzero"`
}

type anthropicThinking struct {
	Type    string `json:"type"`
	Display string `json:"display,omitzero"`
	Budget  int    `json:"budget_tokens,omitzero"`
}

type anthropicMessage struct {
	Role string `json:"role"`
	// Content is a list of blocks: ours, or the model's as they came.
	Content any `json:"content"`
}

// An anthropicBlock is a text or a tool's result.
type anthropicBlock struct {
	Type      string         `json:"type"`
	Text      string         `json:"text,omitzero"`
	ToolUseID string         `json:"tool_use_id,omitzero"`
	Content   string         `json:"content,omitzero"`
	IsError   bool           `json:"is_error,omitzero"`
	Cache     jsontext.Value `json:"cache_control,omitzero"`
}

type anthropicTool struct {
	Name        string         `json:"name"`
	Description string         `json:"description,omitzero"`
	InputSchema jsontext.Value `json:"input_schema"`
}

// anthropicNative is a reply's content blocks.
type anthropicNative []jsontext.Value

func textBlocks(text string) []anthropicBlock { return []anthropicBlock{{Type: "text", Text: text}} }

func (anthropic) request(m *model, q quirks, c chat) any {
	request := anthropicRequest{Model: m.name, ReplyTokens: cmp.Or(m.settings.ReplyTokens, q.defaultCap), Temperature: m.settings.Temperature}
	request.think(m.settings.Reasoning, q)
	for _, t := range c.tools {
		request.Tools = append(request.Tools, anthropicTool{t.name, t.description, t.schema})
	}
	if c.system != "" {
		request.System = textBlocks(c.system)
	}
	told := textBlocks(c.opening)
	request.Messages = []anthropicMessage{{"user", told}}
	for _, t := range c.turns {
		var said any = textBlocks(t.reply.words())
		if native, ok := t.reply.native.(anthropicNative); ok {
			said = native
		}
		told = nil
		if len(t.reply.calls) == 0 {
			told = textBlocks(cmp.Or(t.results[0].text, "(no reply)"))
		}
		// Every tool_use needs its tool_result in the very next message.
		for i, call := range t.reply.calls {
			told = append(told, anthropicBlock{Type: "tool_result", ToolUseID: call.id, Content: t.results[i].text, IsError: t.results[i].failed})
		}
		request.Messages = append(request.Messages, anthropicMessage{"assistant", said}, anthropicMessage{"user", told})
	}
	// One breakpoint keeps the tools and the system prompt for other episodes, and
	// one the conversation for its next step.
	breakpoint := jsontext.Value(`{"type":"ephemeral"}`)
	if !q.noCaching && c.system != "" {
		request.System[0].Cache = breakpoint
	}
	if !q.noCaching && !c.once {
		told[len(told)-1].Cache = breakpoint
	}
	return request
}

func (r *anthropicRequest) think(effort string, q quirks) {
	const leastBudget = 1024
	switch {
	case effort == "":
	case effort == "none":
		r.Thinking.Type = "disabled"
	case q.noAdaptiveThinking:
		// Older models take a budget, which has to leave room for the answer.
		budgets := map[string]int{"minimal": leastBudget, "low": 2048, "medium": 8192, "high": 16384}
		r.Thinking = anthropicThinking{Type: "enabled", Budget: max(leastBudget, min(cmp.Or(budgets[effort], r.ReplyTokens), r.ReplyTokens*3/4))}
	default:
		r.Thinking = anthropicThinking{Type: "adaptive", Display: "summarized"}
		r.OutputConfig.Effort = strings.Replace(effort, "minimal", "low", 1)
	}
}

var (
	noAdaptiveWords = regexp.MustCompile(`(?i)adaptive.{0,60}not (supported|match)|not support (the effort parameter|adaptive)|output_config: extra inputs`)
	capWords        = regexp.MustCompile(`max_(completion_)?tokens`)
)

func (anthropic) adapt(m *model, sent quirks, f *fault, q *quirks) {
	const leastCap = 4096
	switch {
	case m.settings.ReplyTokens == 0 && capWords.MatchString(f.words):
		q.defaultCap = min(q.defaultCap, max(sent.defaultCap/2, leastCap))
	case !errors.Is(f, errRejected):
	case noAdaptiveWords.MatchString(f.words):
		q.noAdaptiveThinking = true
	case strings.Contains(f.words, "cache_control"):
		q.noCaching = true
	}
}

type anthropicUsage struct {
	Input      count `json:"input_tokens"`
	CacheRead  count `json:"cache_read_input_tokens"`
	CacheWrite count `json:"cache_creation_input_tokens"`
	Output     count `json:"output_tokens"`
	Details    struct {
		Thinking count `json:"thinking_tokens"`
	} `json:"output_tokens_details"`
}

func (u anthropicUsage) total() Usage {
	return Usage{
		InputTokens: u.Input.int() + u.CacheRead.int() + u.CacheWrite.int(), OutputTokens: u.Output.int(),
		CachedTokens: u.CacheRead.int(), CacheWriteTokens: u.CacheWrite.int(), ReasoningTokens: u.Details.Thinking.int(),
	}
}

func (anthropic) read(raw []byte) (reply, error) {
	var response struct {
		ID, Model, StopReason string
		StopDetails           struct{ Explanation string }
		Content               []jsontext.Value
		Error                 jsontext.Value
		Usage                 struct {
			anthropicUsage
			Cost *float64 // OpenRouter's
		}
	}
	if decode(raw, &response) != nil || response.Content == nil || isError(response.Error) {
		return reply{}, faultInBody(raw, "a message")
	}
	got := reply{Answer: Answer{
		API: apiMessages, ModelsReported: present(publicModel(response.Model)), NativeIDs: present(response.ID),
		Usage: response.Usage.total(), CostUSD: sensibleCost(response.Usage.Cost),
	}}
	last := got.readBlocks(response.Content)
	switch ending := response.StopReason; {
	case ending == "refusal":
		got.Refused, got.Reasoning = true, strings.Join(present(response.StopDetails.Explanation, got.Reasoning), "\n")
		got.retract()
	case ending == "max_tokens", ending == "model_context_window_exceeded":
		got.CutOff = true
		if last == "tool_use" {
			got.distrustLastCall()
		}
	case filteredEndings.MatchString(ending):
		got.Filtered = true
		got.retract()
	case failedEndings.MatchString(ending):
		return got, outage("the server ended its reply with %q", excerpt(ending))
	case ending == "tool_use" && got.calls == nil:
		got.callFailed = Unparsed
	default:
		return got, got.silenced(ending)
	}
	return got, nil
}

// readBlocks reads a message's content, and returns the type of its last block.
func (r *reply) readBlocks(content []jsontext.Value) (last string) {
	var native anthropicNative
	var thought []string
	for _, raw := range content {
		var block struct {
			Type, Text, Thinking, ID, Name string
			Input                          jsontext.Value
		}
		if decode(raw, &block) != nil {
			continue
		}
		last = block.Type
		switch block.Type {
		case "text":
			r.Text += block.Text
		case "thinking":
			thought = append(thought, block.Thinking)
		case "tool_use":
			r.calls = append(r.calls, newCall(block.ID, block.Name, block.Input))
		}
		// The API sends blank text blocks but refuses to take them back.
		if block.Type != "text" || strings.TrimSpace(block.Text) != "" {
			native = append(native, raw)
		}
	}
	r.Reasoning = strings.Join(present(thought...), "\n")
	// Nor does it take a message of nothing but thinking.
	if r.calls != nil || strings.TrimSpace(r.Text) != "" {
		r.native = native
	}
	return last
}
