package agent

import (
	"cmp"
	"slices"
	"strings"
)

func openClaudeCode(a *Agent) (backend, error) { return a.newCLI("claude", claudeArguments) }

func claudeArguments(c *cli, _, system, prompt string) (invocation, error) {
	return invocation{input: prompt, arguments: []string{
		"-p", "--output-format", "json", "--model", c.model, "--max-turns", "1",
		// --tools does not cover MCP servers, and --bare would ignore a subscription login.
		"--tools", "", "--strict-mcp-config", "--setting-sources=", "--safe-mode",
		"--disable-slash-commands", "--no-session-persistence",
		// Without a prompt of ours it would use its own, as a coding agent.
		"--system-prompt", cmp.Or(system, "Answer the user's message."),
	}, environ: []string{
		// It reads the file of each @path in a prompt, with no tool, and a ride writes the prompt.
		"CLAUDE_CODE_DISABLE_ATTACHMENTS=1",
		"CLAUDE_CODE_DISABLE_CLAUDE_MDS=1", "CLAUDE_CODE_DISABLE_AUTO_MEMORY=1", "ENABLE_CLAUDEAI_MCP_SERVERS=false",
	}}, nil
}

type claudeResult struct {
	Subtype    string
	IsError    bool `json:"is_error"`
	Result     string
	Errors     []string
	StopReason string `json:"stop_reason"`
	SessionID  string `json:"session_id"`
	UUID       string
	CostUSD    *float64 `json:"total_cost_usd"`
	Usage      struct {
		anthropicUsage
		ServerToolUse map[string]int `json:"server_tool_use"`
	}
	ModelUsage map[string]struct {
		InputTokens, OutputTokens, CacheReadInputTokens, CacheCreationInputTokens, WebSearchRequests int
	}
	PermissionDenials []struct {
		ToolName string `json:"tool_name"`
	} `json:"permission_denials"`
}

func readClaudeCode(raw []byte) (Answer, error) {
	var result claudeResult
	if err := decode(raw, &result); err != nil {
		return Answer{}, cliFailure("its output is not a JSON result: " + string(raw))
	}
	answer := Answer{
		CutOff:    result.StopReason == "max_tokens",
		Refused:   result.StopReason == "refusal",
		CostUSD:   sensibleCost(result.CostUSD),
		NativeIDs: present(result.SessionID, result.UUID),
	}
	// modelUsage counts auxiliary models too; usage has the main loop alone.
	for name, used := range result.ModelUsage {
		answer.ModelsReported = append(answer.ModelsReported, publicModel(name))
		input := used.InputTokens + used.CacheReadInputTokens + used.CacheCreationInputTokens
		answer.Usage = answer.Usage.Plus(Usage{
			InputTokens: input, OutputTokens: used.OutputTokens, CachedTokens: used.CacheReadInputTokens, CacheWriteTokens: used.CacheCreationInputTokens,
		})
		if used.WebSearchRequests > 0 {
			answer.ToolUse = append(answer.ToolUse, "web_search")
		}
	}
	answer.Usage = cmp.Or(answer.Usage, result.Usage.total())
	for tool, count := range result.Usage.ServerToolUse {
		if count > 0 {
			answer.ToolUse = append(answer.ToolUse, strings.TrimSuffix(tool, "_requests"))
		}
	}
	for _, denied := range result.PermissionDenials {
		answer.ToolUse = append(answer.ToolUse, "denied:"+denied.ToolName)
	}
	slices.Sort(answer.ModelsReported)
	slices.Sort(answer.ToolUse)
	answer.ToolUse = slices.Compact(answer.ToolUse)
	// A "success" can carry is_error, and its result is then the error's text.
	// A refusal is marked so too, and is the model's behaviour.
	if !answer.Refused && (result.Subtype != "success" || result.IsError) {
		return answer, cliFailure(cmp.Or(result.Result, strings.Join(result.Errors, "; "), result.Subtype, "it gave no result"))
	}
	answer.Text = result.Result
	return answer, nil
}
