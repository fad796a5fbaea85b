package agent

import (
	"cmp"
	"net/http"
)

const (
	openAIKey  = "OPENAI_API_KEY"
	openAIBase = "OPENAI_BASE_URL"
)

func openOpenAI(a *Agent) (backend, error) {
	headers := http.Header{}
	if key := a.options.getenv(openAIKey); key != "" {
		headers.Set("Authorization", "Bearer "+key)
	}
	m, err := a.newModel(a.newEndpoint("", headers), openAIBase, "https://api.openai.com/v1", openAIKey, len(headers) > 0)
	if err != nil {
		return nil, err
	}
	// People paste the whole address of an API as its base.
	m.cutBase("/chat/completions")
	if m.cutBase("/responses") {
		m.settings.API = cmp.Or(m.settings.API, APIResponses)
	}
	return m.start(quirks{api: cmp.Or(m.settings.API, APIChat)}), nil
}

// readOpenAI tells the two APIs apart by the reply alone.
func readOpenAI(raw []byte) (Answer, error) {
	var d dialect = chatCompletions{}
	if valueAt(raw, "output").Kind() == '[' && valueAt(raw, "choices") == nil {
		d = responses{}
	}
	got, err := d.read(raw)
	return got.Answer, err
}

// openAIUsage is usage in either API, with what compatible servers add.
type openAIUsage struct {
	PromptTokens, InputTokens, CompletionTokens, OutputTokens, TotalTokens count

	PromptTokensDetails, InputTokensDetails      struct{ CachedTokens, CacheWriteTokens count }
	CompletionTokensDetails, OutputTokensDetails struct{ ReasoningTokens count }
	// DeepSeek's name for cached tokens, and LiteLLM's for those written.
	PromptCacheHitTokens, CacheCreationInputTokens count
}

func readOpenAIUsage(raw []byte) (Usage, *float64) {
	var u openAIUsage
	// Usage of another shape costs its figures, and not the reply.
	_ = decode(raw, &u)
	usage := Usage{
		InputTokens:      max(u.PromptTokens, u.InputTokens).int(),
		OutputTokens:     max(u.CompletionTokens, u.OutputTokens).int(),
		CachedTokens:     max(u.PromptTokensDetails.CachedTokens, u.InputTokensDetails.CachedTokens, u.PromptCacheHitTokens).int(),
		CacheWriteTokens: max(u.PromptTokensDetails.CacheWriteTokens, u.InputTokensDetails.CacheWriteTokens, u.CacheCreationInputTokens).int(),
		ReasoningTokens:  max(u.CompletionTokensDetails.ReasoningTokens, u.OutputTokensDetails.ReasoningTokens).int(),
	}
	// Gemini and xAI bill reasoning as output, but count it only in the total.
	if unlisted := u.TotalTokens.int() - usage.InputTokens - usage.OutputTokens; unlisted > 0 && usage.InputTokens > 0 {
		usage.OutputTokens += unlisted
		usage.ReasoningTokens = max(usage.ReasoningTokens, unlisted)
	}
	// OpenRouter's. With a key of the user's own, the cost is only its fee.
	var billed struct {
		Cost        *float64
		IsBYOK      bool
		CostDetails struct{ UpstreamInferenceCost float64 }
	}
	if decode(raw, &billed) != nil {
		return usage, nil
	}
	if billed.Cost != nil && billed.IsBYOK {
		*billed.Cost += billed.CostDetails.UpstreamInferenceCost
	}
	return usage, sensibleCost(billed.Cost)
}
