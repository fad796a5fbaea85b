// Package transcript records all that was sent to an agent in one episode and
// all that it said, in the Agent Trajectory Interchange Format (ATIF), and reads
// such files back. A transcript explains a result and is no part of it: nothing
// here is scored or replayed. The package knows no kind of agent and no ride,
// only the number of the ride's step that a turn took.
package transcript

import (
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Version is the version of ATIF that is written.
const Version = "ATIF-v1.7"

// A Transcript is what ATIF calls a trajectory.
type Transcript struct {
	Version string `json:"schema_version"`
	// RunID is the id that the agent was given for its episode.
	RunID  string         `json:"session_id,omitempty"`
	Agent  Agent          `json:"agent"`
	Turns  []Turn         `json:"steps"`
	Notes  string         `json:"notes,omitempty"`
	Totals Totals         `json:"final_metrics,omitzero"`
	Extra  Extra[Episode] `json:"extra,omitzero"`
}

// Extra is where ATIF lets a producer say more. Ours is under one name, so that
// it can't clash with that of a program which hands in its own transcript.
type Extra[T any] struct {
	Ours   T              `json:"a2apark,omitzero"`
	Others jsontext.Value `json:",inline"`
}

// Episode is what we add to a whole transcript.
type Episode struct {
	// TraceID is that of the W3C traceparent which went with each call.
	TraceID string  `json:"trace_id,omitempty"`
	Seconds float64 `json:"seconds,omitzero"`
	// Output is the end of what the agent's program printed, replies aside.
	Output string `json:"output,omitempty"`
}

// Agent names who spoke.
type Agent struct {
	Name    string `json:"name"`
	Version string `json:"version"`
	Model   string `json:"model_name,omitempty"`
	// Tools are all that were offered at any time.
	Tools []Tool `json:"tool_definitions,omitempty"`
}

// A Tool is a definition in the form of OpenAI's function calling.
type Tool struct {
	Type     string   `json:"type"`
	Function Function `json:"function"`
}

// A Function is a tool's name, description and JSON Schema.
type Function struct {
	Name        string         `json:"name"`
	Description string         `json:"description,omitempty"`
	Parameters  jsontext.Value `json:"parameters,omitzero"`
}

// A Source is who a turn is from.
type Source string

// The sources. All that is sent to an agent, but for its system prompt and the
// results of its calls, is FromUser.
const (
	FromSystem Source = "system"
	FromUser   Source = "user"
	FromAgent  Source = "agent"
)

// A Turn is what ATIF calls a step: one message. Here a step is the ride's.
type Turn struct {
	ID int `json:"step_id"` // counts from 1
	// Time is ISO 8601. Other programs leave out the zone, so it stays text.
	Time      string `json:"timestamp,omitempty"`
	Source    Source `json:"source"`
	Model     string `json:"model_name,omitempty"`
	Message   Text   `json:"message"`
	Reasoning string `json:"reasoning_content,omitempty"`
	Calls     []Call `json:"tool_calls,omitempty"`
	// Observation is what the agent was told of its calls.
	Observation Observation      `json:"observation,omitzero"`
	Metrics     Metrics          `json:"metrics,omitzero"`
	Extra       Extra[TurnFacts] `json:"extra,omitzero"`
}

// TurnFacts is what we add to a turn.
type TurnFacts struct {
	// Steps are those of the ride that the turn took, counted from 1.
	Steps []int `json:"ride_steps,omitempty"`
	// Seconds is how long the agent took over the turn.
	Seconds float64 `json:"seconds,omitzero"`
	// Ending says how a reply ended if it was not whole, such as "refusal".
	Ending string `json:"ending,omitempty"`
	// Note marks a system turn that was sent to nobody: it tells the reader what
	// happened, such as an outage or a trimmed context.
	Note bool `json:"note,omitzero"`
}

// A Call is an agent's call of a tool.
type Call struct {
	ID        string           `json:"tool_call_id"`
	Name      string           `json:"function_name"`
	Arguments jsontext.Value   `json:"arguments"`
	Extra     Extra[CallFacts] `json:"extra,omitzero"`
}

// CallFacts is what we add to a call.
type CallFacts struct {
	// Step is that of the ride which the call took, or 0.
	Step int `json:"ride_step,omitzero"`
	// Failed says that the result was marked as an error.
	Failed bool `json:"failed,omitzero"`
	// Malformed holds arguments that were no JSON object, as they were written.
	Malformed string `json:"malformed_arguments,omitempty"`
}

// An Observation holds the results of a turn's calls.
type Observation struct {
	Results []Result `json:"results"`
}

// A Result is what one call returned.
type Result struct {
	CallID  string `json:"source_call_id,omitempty"`
	Content Text   `json:"content"`
}

// Metrics are what a turn cost. Cached tokens are among the input tokens, and
// reasoning tokens among the output tokens.
type Metrics struct {
	InputTokens  int        `json:"prompt_tokens,omitzero"`
	OutputTokens int        `json:"completion_tokens,omitzero"`
	CachedTokens int        `json:"cached_tokens,omitzero"`
	CostUSD      float64    `json:"cost_usd,omitzero"`
	Extra        MoreTokens `json:"extra,omitzero"`
}

// MoreTokens are the counts for which ATIF has no field, under their usual names.
type MoreTokens struct {
	ReasoningTokens  int `json:"reasoning_tokens,omitzero"`
	CacheWriteTokens int `json:"cache_creation_input_tokens,omitzero"`
}

// Totals are the Metrics of a whole transcript.
type Totals struct {
	InputTokens  int        `json:"total_prompt_tokens,omitzero"`
	OutputTokens int        `json:"total_completion_tokens,omitzero"`
	CachedTokens int        `json:"total_cached_tokens,omitzero"`
	CostUSD      float64    `json:"total_cost_usd,omitzero"`
	Extra        MoreTokens `json:"extra,omitzero"`
}

func (t *Totals) add(m Metrics) {
	t.InputTokens += m.InputTokens
	t.OutputTokens += m.OutputTokens
	t.CachedTokens += m.CachedTokens
	t.CostUSD += m.CostUSD
	t.Extra.ReasoningTokens += m.Extra.ReasoningTokens
	t.Extra.CacheWriteTokens += m.Extra.CacheWriteTokens
}

// Text is a message. One that is a list of parts is read as its text, with the
// type of any other part in brackets.
type Text string

// UnmarshalJSONFrom reads a string or a list of parts.
func (t *Text) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	if decoder.PeekKind() != '[' {
		return json.UnmarshalDecode(decoder, (*string)(t))
	}
	var parts []struct {
		Type string  `json:"type"`
		Text *string `json:"text"`
	}
	if err := json.UnmarshalDecode(decoder, &parts); err != nil {
		return err
	}
	lines := make([]string, len(parts))
	for i, part := range parts {
		lines[i] = "[" + part.Type + "]"
		if part.Text != nil {
			lines[i] = *part.Text
		}
	}
	*t = Text(strings.Join(lines, "\n"))
	return nil
}

// ByStep groups the turns by the ride's step that they led to: what the agent
// was sent, its replies that took no step, and the one that did. A turn that
// took several steps is under its first. Turns that led to none come in rest.
func (t *Transcript) ByStep() (steps map[int][]Turn, rest []Turn) {
	steps = map[int][]Turn{}
	for _, turn := range t.Turns {
		rest = append(rest, turn)
		if took := turn.Extra.Ours.Steps; len(took) > 0 {
			steps[took[0]] = append(steps[took[0]], rest...)
			rest = nil
		}
	}
	return steps, rest
}
