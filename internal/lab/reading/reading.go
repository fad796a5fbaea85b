// Package reading says what a provider's raw output meant when it was recorded.
//
// The live parsers in package agent are mended as providers change, but the
// audit of a folder must never change. So each call's record names the version
// of the reading that made it, and this package keeps every released version:
// the current one is agent.Extract, and each earlier one is a frozen copy that
// shares no code with it. testdata/N.jsonl pins what version N gives.
//
// To change what agent.Extract gives for any output, once Current is released:
// freeze today's parsers as versionN.go, add them to Read, raise Current, and
// add its samples. The package knows no record and judges nothing.
package reading

import (
	"errors"

	"github.com/a2apark/a2apark/internal/agent"
)

// Current is the version of agent.Extract, which new records name.
const Current = 2

// ErrUnknownVersion is for a record that a later release wrote.
var ErrUnknownVersion = errors.New("a later a2apark read the provider's output; upgrade to check it")

// Facts are what a record states of a provider's output.
type Facts struct {
	// Answered is false for output that holds a failure. The rest may then be partial.
	Answered     bool     `json:"answered"`
	Text         string   `json:"text,omitzero"`
	CutOff       bool     `json:"cutOff,omitzero"`
	Models       []string `json:"models,omitempty"`
	InputTokens  int      `json:"inputTokens,omitzero"`
	OutputTokens int      `json:"outputTokens,omitzero"`
	ToolUse      []string `json:"toolUse,omitempty"`
	NativeIDs    []string `json:"nativeIds,omitempty"`
}

// Declined tells whether an A2A agent ended its task with no answer, and by its own will.
func Declined(kind string, raw []byte) bool {
	_, err := agent.Extract(agent.Kind(kind), raw)
	return agent.Kind(kind) == agent.A2A && errors.Is(err, agent.ErrStopped)
}

// Read reads the output of an agent of that kind as that version did. A record
// that names no version has 0, and was made by version 1.
func Read(version int, kind string, raw []byte) (Facts, error) {
	switch version {
	case 0, 1:
		return readVersion1(kind, raw), nil
	case Current:
		answer, err := agent.Extract(agent.Kind(kind), raw)
		return Facts{
			Answered: err == nil, Text: answer.Text, CutOff: answer.CutOff, Models: answer.ModelsReported,
			InputTokens: answer.Usage.InputTokens, OutputTokens: answer.Usage.OutputTokens,
			ToolUse: answer.ToolUse, NativeIDs: answer.NativeIDs,
		}, nil
	}
	return Facts{}, ErrUnknownVersion
}
