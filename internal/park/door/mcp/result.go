package mcp

import (
	"errors"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/a2apark/a2apark/internal/park"
	"github.com/a2apark/a2apark/internal/park/door"
)

// dataMarker stands between the line of guidance and the data, in a result's text.
const dataMarker = "\nResult data (JSON): "

// An answer is a tool's structured content.
type answer interface{ guidance() string }

// A guide is part of every answer. Some clients show an agent only the text and
// others only the structured content, so each has the guidance and the data.
type guide struct {
	Instruction string `json:"instruction"`
}

func (g guide) guidance() string { return g.Instruction }

// A failure is the answer of a tool call that changed nothing.
type failure struct{ door.Refusal }

func (f failure) guidance() string { return "Refused: " + f.Error }

// A result is that of a tool call.
type result struct {
	resultHead
	Content           [1]textBlock   `json:"content"`
	StructuredContent jsontext.Value `json:"structuredContent"`
	IsError           bool           `json:"isError,omitzero"`
}

type textBlock struct {
	Type string `json:"type"`
	Text string `json:"text"`
}

// newResult puts a refusal of the park's in the result, where the agent can read it.
func newResult(a answer, err error) (*result, error) {
	refused, isError := errors.AsType[*park.Error](err)
	if isError {
		a = failure{door.Refusal{Error: refused.Message, Code: refused.Code}}
	} else if err != nil {
		return nil, err
	}
	data, err := door.Marshal(a)
	if err != nil {
		return nil, park.AsError(err)
	}
	text := a.guidance() + dataMarker + string(data)
	return &result{Content: [1]textBlock{{"text", text}}, StructuredContent: data, IsError: isError}, nil
}
