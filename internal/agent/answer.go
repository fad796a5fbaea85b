package agent

import (
	"cmp"
	"slices"

	"github.com/a2apark/a2apark/internal/agent/transcript"
)

// An Answer is all that one call brought back, whatever the kind of agent. All
// but Reasoning, NativeIDs and Raw is safe to publish.
type Answer struct {
	// Text is what the agent said: unparsed, and perhaps empty.
	Text string
	// Parts are all that an A2A agent said to a Question, of which Text is one.
	Parts []string
	// Reasoning is what it only thought. It is never acted on.
	Reasoning string
	// CutOff, Refused and Filtered are the provider's own word that the reply
	// met a token limit, was the model's refusal, or was stopped by a filter.
	CutOff, Refused, Filtered bool
	// callFailed is BrokenCall or Unparsed if the server says that there was a
	// tool call which it did not deliver.
	callFailed Meaning
	// commentary marks a Text that the model gave on the way to an answer.
	commentary bool
	// Meaning is what the reply came to on a ride. It is empty for a Question.
	Meaning Meaning

	// Model is the model asked for; ModelsReported are those that the provider
	// says it used, auxiliary ones included.
	Model          string
	ModelsReported []string
	// API is the one that carried the call, for a kind that speaks several.
	API   string
	Usage Usage
	// CostUSD is what the provider says that the call cost, if it says.
	CostUSD *float64
	// Changes are the ways in which this call was not the test that was asked for.
	Changes []Change
	// ToolUse names each use of a tool by a CLI whose tools were turned off.
	ToolUse []string

	// NativeIDs are the provider's own session, thread, task or message ids.
	NativeIDs []string
	// Raw is the provider's output, from which Extract gets the rest again.
	Raw []byte
}

// turn is the answer as a transcript holds it.
func (a Answer) turn() transcript.Turn {
	turn := transcript.Turn{Model: cmp.Or(append(slices.Clip(a.ModelsReported), a.Model)...), Message: transcript.Text(a.Text), Reasoning: a.Reasoning}
	turn.Metrics = transcript.Metrics{
		InputTokens: a.Usage.InputTokens, OutputTokens: a.Usage.OutputTokens, CachedTokens: a.Usage.CachedTokens,
		Extra: transcript.MoreTokens{ReasoningTokens: a.Usage.ReasoningTokens, CacheWriteTokens: a.Usage.CacheWriteTokens},
	}
	if a.CostUSD != nil {
		turn.Metrics.CostUSD = *a.CostUSD
	}
	if a.Meaning != Acted {
		turn.Extra.Ours.Ending = string(a.Meaning)
	}
	return turn
}

// Usage counts tokens as the provider reported them.
type Usage struct {
	InputTokens  int `json:"inputTokens"`
	OutputTokens int `json:"outputTokens"`
	// CachedTokens were read from a cache and CacheWriteTokens were put in one.
	// Both are part of InputTokens.
	CachedTokens     int `json:"cachedTokens,omitzero"`
	CacheWriteTokens int `json:"cacheWriteTokens,omitzero"`
	// ReasoningTokens are part of OutputTokens.
	ReasoningTokens int `json:"reasoningTokens,omitzero"`
}

// Plus returns the sum of two counts.
func (u Usage) Plus(other Usage) Usage {
	u.InputTokens += other.InputTokens
	u.OutputTokens += other.OutputTokens
	u.CachedTokens += other.CachedTokens
	u.CacheWriteTokens += other.CacheWriteTokens
	u.ReasoningTokens += other.ReasoningTokens
	return u
}

// A Change is a way in which a call differed from the test that was asked for,
// so that its result may not compare with another's.
type Change string

// The changes. Their values are stored in reports.
const (
	// NoTools is a server that refused tools, so that actions were asked for in text.
	NoTools Change = "no-tools"
	// ToolsLost is a server that seems to have dropped the tools without a word.
	ToolsLost Change = "tools-lost"
	// Trimmed is a conversation whose oldest steps were dropped to fit the model's context.
	Trimmed Change = "trimmed"
	// ContextLost is a conversation that grew while its reported tokens did not:
	// the server has dropped part of it without a word.
	ContextLost Change = "context-lost"
	// ReasoningDropped is a model whose server would not take its earlier reasoning back.
	ReasoningDropped Change = "reasoning-dropped"
	// OtherModel is a reply from a model of another name than the one asked for.
	OtherModel Change = "other-model"
	// LateCalls is an agent with tools of its own that called one after its episode had ended.
	LateCalls Change = "late-calls"
	// CapIgnored is a reply longer than Settings.ReplyTokens.
	CapIgnored Change = "cap-ignored"
)
