package agent

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// A selfReport is what a team's own agent may say beside its answer. Every field
// is optional, and one of another shape is not ours.
type selfReport struct {
	Answer
	// text is its "text", whatever that is for.
	text      *string
	notifyEnd bool
	// fault is the error that it reports, if any.
	fault error
}

func readSelfReport(raw []byte) (report selfReport) {
	var given struct{ Type, Action, Text, Reasoning, Model, Usage, CostUSD, NotifyEnd, Error jsontext.Value }
	if decode(raw, &given) != nil {
		return report
	}
	if given.Text.Kind() == '"' {
		report.text = new(textAt(given.Text))
	}
	// Beside an action's type or bare name, it is one of the arguments.
	if given.Type == nil && given.Action.Kind() != '"' || given.Action.Kind() == '{' {
		report.Text = textAt(given.Text)
	}
	report.notifyEnd = given.NotifyEnd.Kind() == 't'
	report.Reasoning, report.Usage = textAt(given.Reasoning), readAnyUsage(given.Usage)
	report.ModelsReported = present(shortModel(textAt(given.Model)))
	var cost *float64
	if decode(given.CostUSD, &cost) == nil {
		report.CostUSD = sensibleCost(cost)
	}
	if words := cmp.Or(textAt(given.Error), textAt(given.Error, "message")); words != "" {
		report.fault = cmp.Or(faultIn(string(given.Error)), fmt.Errorf("%w: it reports an error: %s", ErrStopped, excerpt(words)))
	} else {
		report.fault = relayedFault(report.Text)
	}
	return report
}

// shortModel bounds a name that goes into every row of a report.
func shortModel(name string) string {
	const longest = 200
	return strings.ToValidUTF8(fmt.Sprintf("%.*s", longest, publicModel(name)), "")
}

// largestCount keeps a sum of reported numbers from overflowing.
const largestCount = 1e12

// readAnyUsage reads our own names for token counts, and those of the usage
// objects that an agent is likely to pass on from its SDK.
func readAnyUsage(raw jsontext.Value) Usage {
	type details struct{ CachedTokens, CacheRead, CacheReadTokens, CacheCreation, CacheWriteTokens, ReasoningTokens, Reasoning float64 }
	var u struct {
		InputTokens, OutputTokens, CachedTokens, CacheWriteTokens, ReasoningTokens float64
		// OpenAI's two APIs.
		PromptTokens, CompletionTokens                                                        float64
		PromptTokensDetails, CompletionTokensDetails, InputTokensDetails, OutputTokensDetails details
		// Anthropic and Bedrock, whose input leaves out what went to or from the cache.
		CacheReadInputTokens, CacheCreationInputTokens, CacheWriteInputTokens float64
		// Gemini, whose output leaves out thought.
		PromptTokenCount, CandidatesTokenCount, CachedContentTokenCount, ThoughtsTokenCount float64
		// LangChain, Pydantic AI and the AI SDK.
		InputTokenDetails, OutputTokenDetails details
		CacheReadTokens, CachedInputTokens    float64
	}
	// What was read before a field of another shape still counts.
	_ = decode(raw, &u)
	count := func(choices ...float64) int { return int(min(max(0, cmp.Or(choices...)), largestCount)) }
	return Usage{
		InputTokens:      count(u.InputTokens, u.PromptTokens, u.PromptTokenCount) + count(u.CacheReadInputTokens) + count(u.CacheCreationInputTokens, u.CacheWriteInputTokens),
		OutputTokens:     count(u.OutputTokens, u.CompletionTokens, u.CandidatesTokenCount) + count(u.ThoughtsTokenCount),
		CacheWriteTokens: count(u.CacheWriteTokens, u.CacheCreationInputTokens, u.CacheWriteInputTokens, u.InputTokenDetails.CacheCreation, u.InputTokenDetails.CacheWriteTokens),
		CachedTokens: count(u.CachedTokens, u.PromptTokensDetails.CachedTokens, u.InputTokensDetails.CachedTokens,
			u.CacheReadInputTokens, u.CachedContentTokenCount, u.InputTokenDetails.CacheRead, u.InputTokenDetails.CacheReadTokens, u.CacheReadTokens, u.CachedInputTokens),
		ReasoningTokens: count(u.ReasoningTokens, u.CompletionTokensDetails.ReasoningTokens, u.OutputTokensDetails.ReasoningTokens,
			u.ThoughtsTokenCount, u.OutputTokenDetails.Reasoning, u.OutputTokenDetails.ReasoningTokens),
	}
}
