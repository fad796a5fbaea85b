package mcp

import (
	"errors"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/a2apark/a2apark/internal/park"
	"github.com/a2apark/a2apark/internal/park/door"
	"github.com/a2apark/a2apark/internal/ride"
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
	Content           []textBlock    `json:"content"`
	StructuredContent jsontext.Value `json:"structuredContent,omitzero"`
	IsError           bool           `json:"isError,omitzero"`
}

type textBlock struct {
	Type string `json:"type"`
	Text string `json:"text"`
}

func textResult(text string, isError bool) *result {
	return &result{Content: []textBlock{{"text", text}}, IsError: isError}
}

// stepResult is what an engine 2 tool answered, and no more. A failure has no
// structured content, since clients would check it against the output schema.
func stepResult(step ride.Step) *result {
	r := textResult(step.Text(), step.Status != 0)
	if step.Status == 0 && step.Result.Kind() == '{' {
		r.StructuredContent = step.Result
	}
	return r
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
	return &result{Content: []textBlock{{"text", text}}, StructuredContent: data, IsError: isError}, nil
}
