package agent

import (
	"bytes"
	"cmp"
	"net/http"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// readModelReply reads a reply's body. We ask for no stream, but a team's own
// chat endpoint may know no other way, so one is put together as the whole reply
// that it stands for.
func readModelReply(response *http.Response) ([]byte, error) {
	body, err := readWhole(response)
	if err != nil || len(body) > maxReply || !strings.HasPrefix(response.Header.Get("Content-Type"), "text/event-stream") {
		return body, err
	}
	var stream completionStream
	for line := range bytes.Lines(body) {
		data, isData := bytes.CutPrefix(bytes.TrimSpace(line), []byte("data:"))
		if data = bytes.TrimSpace(data); isData {
			stream.add(data)
		}
	}
	return stream.whole(body)
}

type completionStream struct {
	// last is an event that stands for the whole reply: an error, or a Response.
	last                     jsontext.Value
	id, model, ending        string
	usage                    jsontext.Value
	text, reasoning, refusal strings.Builder
	calls                    []completionCall
	began, done              bool
}

func (s *completionStream) add(data jsontext.Value) {
	var chunk struct {
		ID, Model              string
		Usage, Error, Response jsontext.Value
		Choices                []struct {
			FinishReason string
			Delta        struct {
				Content                              jsontext.Value
				ReasoningContent, Reasoning, Refusal string
				ToolCalls                            []struct {
					ID       string
					Function struct{ Name, Arguments string }
				}
			}
		}
	}
	s.done = s.done || string(data) == "[DONE]"
	if decode(data, &chunk) != nil {
		return
	}
	if isError(chunk.Error) {
		s.last = data
	} else if chunk.Response.Kind() == '{' {
		s.last = chunk.Response
	}
	s.id, s.model = cmp.Or(s.id, chunk.ID), cmp.Or(s.model, chunk.Model)
	if chunk.Usage.Kind() == '{' {
		s.usage = chunk.Usage
	}
	for _, choice := range chunk.Choices[:min(1, len(chunk.Choices))] {
		text, thought := readContent(choice.Delta.Content)
		s.text.WriteString(text)
		s.reasoning.WriteString(cmp.Or(thought, choice.Delta.ReasoningContent, choice.Delta.Reasoning))
		s.refusal.WriteString(choice.Delta.Refusal)
		s.began, s.ending = true, cmp.Or(choice.FinishReason, s.ending)
		for _, part := range choice.Delta.ToolCalls {
			if part.Function.Name != "" || s.calls == nil {
				s.calls = append(s.calls, completionCall{ID: part.ID, Type: "function", Function: completionFunction{Name: part.Function.Name}})
			}
			arguments := &s.calls[len(s.calls)-1].Function.Arguments
			*arguments = append(*arguments, part.Function.Arguments...)
		}
	}
}

func (s *completionStream) whole(body []byte) ([]byte, error) {
	switch {
	case s.last != nil:
		return s.last, nil
	case !s.began:
		return body, nil
	case s.ending == "" && !s.done:
		return nil, outage("its stream ended before its reply did")
	}
	for i, c := range s.calls {
		s.calls[i].Function.Arguments = jsontext.Value(compact(string(c.Function.Arguments)))
	}
	message := map[string]any{"content": s.text.String(), "refusal": s.refusal.String(), "tool_calls": s.calls}
	if s.reasoning.Len() > 0 {
		message["reasoning_content"] = s.reasoning.String()
	}
	return marshal(map[string]any{
		"id": s.id, "model": s.model, "usage": s.usage, "choices": []any{map[string]any{"finish_reason": cmp.Or(s.ending, "stop"), "message": message}},
	})
}
