package reading

// Version 1 is frozen, faults included: stored folders were read this way.
//
// It decodes through the library's v1 face, whose leniency is part of it: names
// match in any letter case but not across _ and -, and a field of the wrong
// type does not stop the others from being read.

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	json "github.com/go-json-experiment/json/v1"

	"github.com/a2apark/a2apark/internal/files"
)

func readVersion1(kind string, raw []byte) Facts {
	switch kind {
	case "adapter", "exec":
		return adapter1(files.CleanText(raw))
	case "a2a":
		return a2a1(raw)
	case "openai":
		return openAI1(raw)
	case "anthropic":
		return anthropic1(raw)
	case "claude-code":
		return claudeCode1(raw)
	case "codex":
		return codex1(raw)
	}
	return Facts{}
}

func nonEmpty(texts ...string) []string {
	return slices.DeleteFunc(texts, func(text string) bool { return text == "" })
}

// modelName1 drops the folders from a name that is a path or an AWS resource name.
func modelName1(name string) string {
	if strings.IndexAny(name, "/.~") == 0 || strings.Contains(name, `\`) || strings.Contains(name, ":/") ||
		strings.HasSuffix(name, ".gguf") || strings.HasPrefix(name, "arn:") {
		return name[strings.LastIndexAny(name, `/\`)+1:]
	}
	return name
}

func adapter1(raw []byte) Facts {
	var body struct{ Text *string }
	if json.Unmarshal(raw, &body) != nil || body.Text == nil {
		return Facts{}
	}
	var optional struct {
		Model string
		Usage struct{ InputTokens, OutputTokens int }
	}
	_ = json.Unmarshal(raw, &optional) // a field of another shape is left out
	return Facts{
		Answered: true, Text: *body.Text, Models: nonEmpty(modelName1(optional.Model)),
		InputTokens: max(0, optional.Usage.InputTokens), OutputTokens: max(0, optional.Usage.OutputTokens),
	}
}

func openAI1(raw []byte) Facts {
	var response struct {
		ID, Model string
		Choices   []struct {
			FinishReason string `json:"finish_reason"`
			Message      struct {
				Content jsontext.Value
				Refusal string
				// Calls are not read, but malformed ones make the whole output a failure.
				ToolCalls []struct {
					ID, Type string
					Function struct{ Name, Description string }
				} `json:"tool_calls"`
			}
		}
		Usage struct {
			Input  int `json:"prompt_tokens"`
			Output int `json:"completion_tokens"`
		}
	}
	if json.Unmarshal(raw, &response) != nil || response.Choices == nil {
		return Facts{}
	}
	facts := Facts{
		Answered: true, Models: nonEmpty(modelName1(response.Model)), NativeIDs: nonEmpty(response.ID),
		InputTokens: response.Usage.Input, OutputTokens: response.Usage.Output,
	}
	if len(response.Choices) == 0 {
		return facts
	}
	choice := response.Choices[0]
	var parts []struct{ Type, Text string }
	if json.Unmarshal(choice.Message.Content, &facts.Text) != nil && json.Unmarshal(choice.Message.Content, &parts) == nil {
		for _, part := range parts {
			if part.Type == "text" {
				facts.Text += part.Text
			}
		}
	}
	facts.Text, facts.CutOff = cmp.Or(facts.Text, choice.Message.Refusal), choice.FinishReason == "length"
	return facts
}

type anthropicUsage1 struct {
	Input      int `json:"input_tokens"`
	CacheRead  int `json:"cache_read_input_tokens"`
	CacheWrite int `json:"cache_creation_input_tokens"`
	Output     int `json:"output_tokens"`
}

func (u anthropicUsage1) totals() (input, output int) {
	return u.Input + u.CacheRead + u.CacheWrite, u.Output
}

func anthropic1(raw []byte) Facts {
	var response struct {
		ID, Model  string
		Content    []jsontext.Value
		StopReason string `json:"stop_reason"`
		Usage      anthropicUsage1
	}
	if json.Unmarshal(raw, &response) != nil || response.Content == nil {
		return Facts{}
	}
	facts := Facts{
		Answered: true, Models: nonEmpty(modelName1(response.Model)), NativeIDs: nonEmpty(response.ID),
		CutOff: response.StopReason == "max_tokens" || response.StopReason == "model_context_window_exceeded",
	}
	facts.InputTokens, facts.OutputTokens = response.Usage.totals()
	for _, content := range response.Content {
		var block struct{ Type, Text, ID, Name string }
		if json.Unmarshal(content, &block) == nil && block.Type == "text" {
			facts.Text += block.Text
		}
	}
	return facts
}

func claudeCode1(raw []byte) Facts {
	var result struct {
		Subtype, Result, UUID string
		IsError               bool `json:"is_error"`
		Errors                []string
		StopReason            string `json:"stop_reason"`
		SessionID             string `json:"session_id"`
		Usage                 struct {
			anthropicUsage1
			ServerToolUse map[string]int `json:"server_tool_use"`
		}
		ModelUsage map[string]struct {
			InputTokens, OutputTokens, CacheReadInputTokens, CacheCreationInputTokens, WebSearchRequests int
		}
		PermissionDenials []struct {
			ToolName string `json:"tool_name"`
		} `json:"permission_denials"`
	}
	if json.Unmarshal(raw, &result) != nil {
		return Facts{}
	}
	facts := Facts{CutOff: result.StopReason == "max_tokens", NativeIDs: nonEmpty(result.SessionID, result.UUID)}
	for name, used := range result.ModelUsage {
		facts.Models = append(facts.Models, modelName1(name))
		facts.InputTokens += used.InputTokens + used.CacheReadInputTokens + used.CacheCreationInputTokens
		facts.OutputTokens += used.OutputTokens
		if used.WebSearchRequests > 0 {
			facts.ToolUse = append(facts.ToolUse, "web_search")
		}
	}
	if facts.InputTokens == 0 && facts.OutputTokens == 0 {
		facts.InputTokens, facts.OutputTokens = result.Usage.totals()
	}
	for tool, count := range result.Usage.ServerToolUse {
		if count > 0 {
			facts.ToolUse = append(facts.ToolUse, strings.TrimSuffix(tool, "_requests"))
		}
	}
	for _, denied := range result.PermissionDenials {
		facts.ToolUse = append(facts.ToolUse, "denied:"+denied.ToolName)
	}
	slices.Sort(facts.Models)
	slices.Sort(facts.ToolUse)
	facts.ToolUse = slices.Compact(facts.ToolUse)
	if result.Subtype == "success" && !result.IsError {
		facts.Answered, facts.Text = true, result.Result
	}
	return facts
}

func codex1(raw []byte) Facts {
	var facts Facts
	var completed, failed bool
	seen := map[string]bool{}
	for line := range bytes.Lines(raw) {
		var event struct {
			Type, Message string
			ThreadID      string `json:"thread_id"`
			Error         struct{ Message string }
			Item          struct{ ID, Type, Text string }
			Usage         struct {
				Input  int `json:"input_tokens"`
				Output int `json:"output_tokens"`
			}
		}
		if json.Unmarshal(line, &event) != nil {
			continue
		}
		switch event.Type {
		case "thread.started":
			facts.NativeIDs = nonEmpty(event.ThreadID)
		case "turn.completed":
			completed = true
			facts.InputTokens += event.Usage.Input
			facts.OutputTokens += event.Usage.Output
		case "turn.failed":
			failed = true
		}
		switch item := event.Item; item.Type {
		case "", "reasoning", "todo_list", "error":
		case "agent_message":
			if event.Type == "item.completed" {
				facts.Text = item.Text
			}
		default:
			if key := item.Type + " " + item.ID; !seen[key] {
				seen[key] = true
				facts.ToolUse = append(facts.ToolUse, item.Type)
			}
		}
	}
	facts.Answered = completed && !failed
	if !facts.Answered {
		facts.Text = ""
	}
	return facts
}

// An a2aMessage1 is a message or an artifact. An A2A agent's output was stored
// in the 1.0 form, whichever version it spoke.
type a2aMessage1 struct {
	MessageID, ContextID, Role string
	Parts                      []struct {
		Text string
		Data any
	}
}

// text returns the first data part as JSON, or else the text parts joined.
func (m a2aMessage1) text() string {
	var text strings.Builder
	for _, part := range m.Parts {
		if part.Data != nil {
			var encoded bytes.Buffer
			encoder := json.NewEncoder(&encoded)
			encoder.SetEscapeHTML(false)
			_ = encoder.Encode(part.Data) // it was decoded from JSON
			return strings.TrimSuffix(encoded.String(), "\n")
		}
		text.WriteString(part.Text)
	}
	return text.String()
}

func a2a1(raw []byte) Facts {
	var result struct {
		Message *a2aMessage1
		Task    *struct {
			ID, ContextID string
			Status        struct {
				State   string
				Message a2aMessage1
			}
			Artifacts, History []a2aMessage1
		}
	}
	if json.Unmarshal(raw, &result) != nil || result.Message == nil && result.Task == nil {
		return Facts{}
	}
	if message := result.Message; message != nil {
		return Facts{Answered: true, Text: message.text(), NativeIDs: nonEmpty(message.ContextID, message.MessageID)}
	}
	task := result.Task
	facts := Facts{Answered: true, NativeIDs: nonEmpty(task.ContextID, task.ID)}
	switch task.Status.State {
	case "TASK_STATE_COMPLETED":
	case "TASK_STATE_INPUT_REQUIRED":
		facts.Text = task.Status.Message.text()
	default:
		return Facts{NativeIDs: facts.NativeIDs}
	}
	for _, artifact := range slices.Backward(task.Artifacts) {
		facts.Text = cmp.Or(facts.Text, artifact.text())
	}
	facts.Text = cmp.Or(facts.Text, task.Status.Message.text())
	if last := len(task.History) - 1; last >= 0 && task.History[last].Role == "ROLE_AGENT" {
		facts.Text = cmp.Or(facts.Text, task.History[last].text())
	}
	return facts
}
