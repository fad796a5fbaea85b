package transcript

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// ErrNoMessages is a JSON object that holds neither ATIF nor a list of messages.
var ErrNoMessages = errors.New(`the transcript has neither a "schema_version", as ATIF has, nor "messages"`)

// Import reads a conversation as another program saved it: ATIF, or messages as
// a list, one to a line, or under "messages". They may be those of OpenAI's Chat
// Completions or Responses, of Anthropic, of LangChain, or of Pydantic AI.
func Import(data []byte) (*Transcript, error) {
	values, err := splitValues(data)
	if err != nil {
		return nil, err
	}
	t := &Transcript{Version: Version, Agent: Agent{Name: "unknown", Version: "unknown"}}
	if len(values) == 1 {
		var top struct {
			Version  jsontext.Value `json:"schema_version"`
			Role     jsontext.Value `json:"role"`
			Messages jsontext.Value `json:"messages"`
			System   jsontext.Value `json:"system"`
		}
		switch isObject := json.Unmarshal(values[0], &top, lenient) == nil; {
		case top.Version != nil:
			return Read(data)
		case top.Messages != nil:
			if system := textOf(top.System); system != "" {
				t.Turns = append(t.Turns, Turn{Source: FromSystem, Message: system})
			}
			err = json.Unmarshal(top.Messages, &values, lenient)
		case !isObject:
			err = json.Unmarshal(data, &values, lenient)
		case top.Role == nil:
			return nil, ErrNoMessages
		}
	}
	if err != nil {
		return nil, errors.New("the transcript's messages are not a list")
	}
	for i, value := range values {
		var message item
		if err := json.Unmarshal(value, &message, lenient); err != nil {
			return nil, fmt.Errorf("message %d of the transcript: %w", i+1, err)
		}
		if message.Content == nil && message.Data.Kind() == '{' && json.Unmarshal(message.Data, &message, lenient) != nil {
			return nil, fmt.Errorf(`message %d of the transcript has no message in its "data"`, i+1)
		}
		if !t.addMessage(message) {
			return nil, fmt.Errorf("message %d of the transcript has no role such as user, assistant or tool", i+1)
		}
	}
	return t, nil
}

func splitValues(data []byte) (values []jsontext.Value, err error) {
	if len(data) > MaxBytes {
		return nil, errTooLarge
	}
	decoder := jsontext.NewDecoder(bytes.NewBuffer(data), lenient)
	for {
		value, err := decoder.ReadValue()
		switch {
		case errors.Is(err, io.EOF) && values == nil:
			return nil, errors.New("the transcript is empty")
		case errors.Is(err, io.EOF):
			return values, nil
		case err != nil:
			return nil, fmt.Errorf("the transcript is not JSON: %w", err)
		}
		values = append(values, value.Clone())
	}
}

// An item is a message, or one of its parts, with the fields of every form.
type item struct {
	Role     string `json:"role"`
	Type     string `json:"type"`
	Kind     string `json:"kind"`
	PartKind string `json:"part_kind"`

	Content   jsontext.Value `json:"content"`
	Output    jsontext.Value `json:"output"`
	Summary   jsontext.Value `json:"summary"`
	Parts     []item         `json:"parts"`
	Text      string         `json:"text"`
	Refusal   string         `json:"refusal"`
	Thinking  string         `json:"thinking"`
	Reasoning string         `json:"reasoning_content"`

	// Data is the message itself, where LangChain wraps one.
	Data    jsontext.Value `json:"data"`
	IsError bool           `json:"is_error"`
	Status  string         `json:"status"`

	FunctionCall *item          `json:"function_call"`
	ToolCalls    []item         `json:"tool_calls"`
	Function     *item          `json:"function"`
	ID           string         `json:"id"`
	CallID       string         `json:"call_id"`
	ToolCallID   string         `json:"tool_call_id"`
	ToolUseID    string         `json:"tool_use_id"`
	Name         string         `json:"name"`
	ToolName     string         `json:"tool_name"`
	Arguments    jsontext.Value `json:"arguments"`
	Args         jsontext.Value `json:"args"`
	Input        jsontext.Value `json:"input"`
}

func (t *Transcript) addMessage(message item) (known bool) {
	switch cmp.Or(message.Role, message.Kind, message.Type) {
	case "system", "developer":
		t.Turns = append(t.Turns, Turn{Source: FromSystem, Message: textOf(message.Content)})
	case "user", "human", "request":
		before := len(t.Turns)
		for _, part := range message.parts() {
			t.addSent(part, len(t.Turns) > before)
		}
	case "tool", "function", "function_call_output":
		t.addResult(message)
	case "assistant", "ai", "response":
		// Responses gives the reasoning of a message as an item before it.
		if last := t.last(); last == nil || last.Source != FromAgent || last.Message != "" || last.Calls != nil {
			t.Turns = append(t.Turns, Turn{Source: FromAgent})
		}
		t.last().Reasoning += message.Reasoning
		if message.FunctionCall != nil {
			message.ToolCalls = append(message.ToolCalls, *message.FunctionCall)
		}
		for _, part := range append(message.parts(), message.ToolCalls...) {
			t.last().addSaid(part)
		}
	case "function_call", "reasoning":
		if last := t.last(); last == nil || last.Source != FromAgent || last.Observation.Results != nil {
			t.Turns = append(t.Turns, Turn{Source: FromAgent})
		}
		t.last().addSaid(message)
	default:
		// Responses has many more items, for tools that the provider runs.
		return message.Role == "" && message.Type != ""
	}
	return true
}

func (t *Transcript) last() *Turn {
	if len(t.Turns) == 0 {
		return nil
	}
	return &t.Turns[len(t.Turns)-1]
}

func (m item) parts() []item {
	parts := m.Parts
	if parts == nil && (m.Content.Kind() != '[' || json.Unmarshal(m.Content, &parts, lenient) != nil) {
		return []item{{Text: string(textOf(m.Content)), Refusal: m.Refusal}}
	}
	return parts
}

func (m item) text() string { return cmp.Or(m.Text, m.Refusal, string(textOf(m.Content))) }

func (t *Transcript) addSent(part item, continues bool) {
	switch kind := cmp.Or(part.PartKind, part.Type); {
	case kind == "tool_result" || kind == "tool-return" || kind == "retry-prompt" && part.ToolName != "":
		t.addResult(part)
	case kind == "system-prompt":
		t.Turns = append(t.Turns, Turn{Source: FromSystem, Message: Text(part.text())})
	case continues && t.last().Source == FromUser:
		t.last().Message += Text("\n" + cmp.Or(part.text(), "["+kind+"]"))
	default:
		t.Turns = append(t.Turns, Turn{Source: FromUser, Message: Text(part.text())})
	}
}

// addResult gives a result to the turn that made its call.
func (t *Transcript) addResult(result item) {
	id, content := cmp.Or(result.ToolCallID, result.ToolUseID, result.CallID), cmp.Or(textOf(result.Content), textOf(result.Output))
	const farthest = 100
	for i := len(t.Turns) - 1; i >= max(0, len(t.Turns)-farthest); i-- {
		turn := &t.Turns[i]
		if call := slices.IndexFunc(turn.Calls, func(call Call) bool { return call.ID == id }); call >= 0 {
			turn.Calls[call].Extra.Ours.Failed = result.IsError || result.Status == "error"
			turn.Observation.Results = append(turn.Observation.Results, Result{id, content})
			return
		}
	}
	// It is not the user's, or a ride made from the transcript would have them say it.
	t.Turns = append(t.Turns, Turn{Source: FromSystem, Message: "A result whose call is missing: " + content, Extra: Extra[TurnFacts]{Ours: TurnFacts{Note: true}}})
}

func (t *Turn) addSaid(part item) {
	kind := cmp.Or(part.PartKind, part.Type)
	call := *cmp.Or(part.Function, &part)
	switch name := cmp.Or(call.Name, call.ToolName); {
	case kind == "thinking" || kind == "reasoning":
		t.Reasoning += cmp.Or(part.Thinking, part.text(), string(textOf(part.Summary)))
	case name != "":
		arguments := cmp.Or(textOf(call.Arguments), textOf(call.Args), textOf(call.Input), "{}")
		id := cmp.Or(part.CallID, part.ToolCallID, part.ID)
		// LangChain has an Anthropic model's call both in the content and beside it.
		if id == "" || !slices.ContainsFunc(t.Calls, func(earlier Call) bool { return earlier.ID == id }) {
			t.Calls = append(t.Calls, Call{ID: id, Name: name, Arguments: jsontext.Value(arguments)})
		}
	default:
		t.Message = Text(strings.TrimSpace(string(t.Message) + "\n" + part.text()))
	}
}

// textOf returns a string, the text of a list of text parts, or else the JSON itself.
func textOf(value jsontext.Value) Text {
	var parts []struct {
		Type string  `json:"type"`
		Text *string `json:"text"`
	}
	isText := value.Kind() != '[' || json.Unmarshal(value, &parts, lenient) == nil && len(parts) > 0 && parts[0].Type != "" && parts[0].Text != nil
	var text Text
	if isText && json.Unmarshal(value, &text, lenient) == nil {
		return text
	}
	return Text(value)
}
