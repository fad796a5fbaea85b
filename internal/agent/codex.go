package agent

import (
	"bytes"
	"cmp"
	"strings"
)

func openCodex(a *Agent) (backend, error) { return a.newCLI("codex", codexArguments) }

func codexArguments(model, system, prompt string) ([]string, string) {
	return []string{
		"exec", "--json", "--model", model, "--sandbox", "read-only", "--ephemeral", "--skip-git-repo-check",
		"--ignore-user-config", "--ignore-rules", "--disable", "shell_tool", "--config", `web_search="disabled"`, "-",
	}, strings.Join(present(system, prompt), "\n\n")
}

type codexEvent struct {
	Type     string
	ThreadID string `json:"thread_id"`
	Message  string
	Error    struct{ Message string }
	Item     struct{ ID, Type, Text string }
	Usage    struct {
		InputTokens  int `json:"input_tokens"`
		OutputTokens int `json:"output_tokens"`
	}
}

func readCodex(raw []byte) (Answer, error) {
	var answer Answer
	var completed bool
	var failure, notice string
	toolItems := map[string]bool{}
	for line := range bytes.Lines(raw) {
		var event codexEvent
		if decode(line, &event) != nil {
			continue
		}
		switch event.Type {
		case "thread.started":
			answer.NativeIDs = present(event.ThreadID)
		case "turn.completed":
			completed = true
			answer.Usage = answer.Usage.Plus(Usage{InputTokens: event.Usage.InputTokens, OutputTokens: event.Usage.OutputTokens})
		case "turn.failed":
			failure = cmp.Or(event.Error.Message, "its turn failed")
		case "error":
			// This may be only a notice of a retry, so it explains a failure but is none.
			notice = event.Message
		}
		switch event.Item.Type {
		case "", "reasoning", "todo_list", "error":
		case "agent_message":
			if event.Type == "item.completed" {
				answer.Text = event.Item.Text
			}
		default:
			if key := event.Item.Type + " " + event.Item.ID; !toolItems[key] {
				toolItems[key] = true
				answer.ToolUse = append(answer.ToolUse, event.Item.Type)
			}
		}
	}
	if failure != "" || !completed {
		answer.Text = ""
		return answer, cliFailure(cmp.Or(failure, notice, "its turn never completed"))
	}
	return answer, nil
}
