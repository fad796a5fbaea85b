package agent

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

func openCodex(a *Agent) (backend, error) { return a.newCLI("codex", codexArguments) }

// codexFeatures give the model a tool, or text from the user's own files. The
// list is that with which Codex itself isolates a turn on untrusted text, and
// the browser, computer and skill features.
const codexFeatures = `apps plugins remote_plugin multi_agent multi_agent_v2 enable_fanout image_generation view_image
	unified_exec shell_snapshot code_mode code_mode_only deferred_executor request_permissions_tool standalone_web_search
	tool_suggest goals hooks memories browser_use browser_use_external in_app_browser computer_use
	skill_search skill_mcp_dependency_install`

func codexArguments(c *cli, scratch, system, prompt string) (invocation, error) {
	arguments := []string{
		"exec", "--json", "--model", c.model, "--sandbox", "read-only", "--ephemeral", "--skip-git-repo-check",
		"--ignore-user-config", "--ignore-rules", "--disable", "shell_tool", "--config", `web_search="disabled"`,
		"--config", "project_doc_max_bytes=0", "--config", "skills.include_instructions=false",
		"--config", "orchestrator.skills.enabled=false", "--config", "tools.update_plan.enabled=false",
		"--config", "tools.experimental_request_user_input.enabled=false",
	}
	for feature := range strings.FieldsSeq(codexFeatures) {
		// --disable would refuse a name that the installed version does not know.
		arguments = append(arguments, "--config", "features."+feature+"=false")
	}
	environ, err := codexHome(Options{Environ: c.environ}, scratch)
	return invocation{append(arguments, "-"), environ, strings.Join(present(system, prompt), "\n\n")}, err
}

// codexHome keeps the user's standing instructions out of the prompt. No setting
// stops Codex from reading those in its home, so if there are any, it gets a new
// home that holds only a link to its login.
func codexHome(inherited Options, scratch string) (environ []string, err error) {
	home := inherited.getenv("CODEX_HOME")
	if user := cmp.Or(inherited.getenv("HOME"), inherited.getenv("USERPROFILE")); home == "" && user != "" {
		home = filepath.Join(user, ".codex")
	}
	inHome := func(name string) bool {
		_, err := os.Stat(filepath.Join(home, name))
		return err == nil
	}
	if home == "" || !inHome("AGENTS.md") && !inHome("AGENTS.override.md") {
		return nil, nil
	}
	bare := filepath.Join(scratch, "home")
	login, err := filepath.Abs(filepath.Join(home, "auth.json"))
	if err = cmp.Or(err, os.Mkdir(bare, 0o700), os.Symlink(login, filepath.Join(bare, "auth.json"))); err != nil {
		return nil, fmt.Errorf("codex would read the AGENTS.md in %s; set CODEX_HOME to a folder without one: %w", home, err)
	}
	return []string{"CODEX_HOME=" + bare}, nil
}

type codexEvent struct {
	Type     string
	ThreadID string `json:"thread_id"`
	Message  string
	Error    struct{ Message string }
	Item     struct{ ID, Type, Text string }
	Usage    struct{ InputTokens, OutputTokens, CachedInputTokens, ReasoningOutputTokens int }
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
			answer.Usage = answer.Usage.Plus(Usage{
				InputTokens: event.Usage.InputTokens, OutputTokens: event.Usage.OutputTokens,
				CachedTokens: event.Usage.CachedInputTokens, ReasoningTokens: event.Usage.ReasoningOutputTokens,
			})
		case "turn.failed":
			failure = cmp.Or(event.Error.Message, "its turn failed")
		case "error":
			// This may be only a notice of a retry, so it explains a failure but is none.
			notice = event.Message
		}
		switch event.Item.Type {
		case "", "todo_list", "error":
		case "reasoning":
			if event.Type == "item.completed" {
				answer.Reasoning = strings.Join(present(answer.Reasoning, event.Item.Text), "\n")
			}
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
