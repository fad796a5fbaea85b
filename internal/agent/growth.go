package agent

// growth watches the tokens that a server reports for one chat. A server that
// cuts a chat down to its context without a word, as Ollama does, shows only there.
type growth struct {
	// tokens is the count when it last grew as it should, and added is the bytes
	// that the chat has been sent since.
	tokens, added int
	// reasoned says that the chat holds reasoning.
	reasoned bool
}

// stalled notes a reply, and tells whether the count has stopped growing.
func (g *growth) stalled(got reply) bool {
	// No tokenizer packs as many bytes into a token, and no context is as small.
	const mostBytesPerToken, leastAdded, leastContext = 12, 400, 256
	tokens := got.Usage.InputTokens
	grew := g.tokens == 0 || tokens-g.tokens >= g.added/mostBytesPerToken
	stalled := !grew && g.added >= leastAdded && tokens >= leastContext
	if grew {
		g.tokens, g.added = tokens, 0
	}
	g.reasoned = g.reasoned || got.Reasoning != "" || got.Usage.ReasoningTokens > 0
	if g.reasoned && len(got.calls) == 0 {
		// A user's message comes next, after which a server may rightly leave reasoning out.
		*g = growth{}
	}
	return stalled
}

// toolsUnseen tells whether the first reply to a chat makes no call, and counts
// tokens enough for the chat's words but not for its tools. A server whose chat
// template has no place for tools drops them so, as llama.cpp does.
func toolsUnseen(c chat, got reply) bool {
	const mostBytesPerToken = 8
	words, tools := len(c.system)+len(c.opening), 0
	for _, t := range c.tools {
		tools += len(t.name) + len(t.description) + len(t.schema)
	}
	counted := got.Usage.InputTokens * mostBytesPerToken
	return len(c.turns) == 0 && len(got.calls) == 0 && counted >= words && counted < words+tools
}
