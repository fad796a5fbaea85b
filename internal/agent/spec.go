package agent

import (
	"fmt"
	"net/url"
	"strings"
)

// A Kind is a way to reach an agent.
type Kind string

// The kinds. Each but Adapter is also the prefix of its specs.
const (
	Demo       Kind = "demo"
	Script     Kind = "script"
	Adapter    Kind = "adapter"
	Exec       Kind = "exec"
	MCP        Kind = "mcp"
	A2A        Kind = "a2a"
	OpenAI     Kind = "openai"
	Anthropic  Kind = "anthropic"
	ClaudeCode Kind = "claude-code"
	Codex      Kind = "codex"
)

const specForms = "demo:NAME, http(s)://URL, exec:COMMAND, mcp:COMMAND, a2a:URL, " +
	"openai:MODEL, anthropic:MODEL, claude-code:MODEL, codex:MODEL or script:NAME"

// A Spec is a parsed --agent value.
type Spec struct {
	Kind Kind
	// Target is the name, URL, command or model.
	Target string
}

// ParseSpec reads an --agent value. It contacts nothing.
func ParseSpec(text string) (Spec, error) {
	text = strings.TrimSpace(text)
	prefix, target, _ := strings.Cut(text, ":")
	spec := Spec{Kind(strings.ToLower(prefix)), strings.TrimSpace(target)}
	switch spec.Kind {
	case "http", "https":
		spec = Spec{Adapter, text}
	case Demo, Script, Exec, MCP, A2A, OpenAI, Anthropic, ClaudeCode, Codex:
	default:
		return Spec{}, fmt.Errorf("unknown kind of agent %q; use %s", prefix, specForms)
	}
	if spec.Target == "" {
		return Spec{}, fmt.Errorf("agent %q has nothing after the colon; use %s", text, specForms)
	}
	var err error
	switch spec.Kind {
	case Adapter, A2A:
		_, err = parseURL(spec.Target)
	case Exec, MCP:
		_, err = splitCommand(spec.Target)
	case Demo:
		spec.Target = strings.ToLower(spec.Target)
	}
	if err != nil {
		return Spec{}, fmt.Errorf("%s agent: %w", spec.Kind, err)
	}
	return spec, nil
}

// Model returns the model that the spec asks for, or "" if it names none.
func (s Spec) Model() string {
	switch s.Kind {
	case OpenAI, Anthropic, ClaudeCode, Codex:
		return publicModel(s.Target)
	}
	return ""
}

// Label names the agent in a way that is safe to publish: it holds no URL,
// command or path.
func (s Spec) Label() string {
	switch s.Kind {
	case Adapter, Exec, MCP, A2A:
		return string(s.Kind)
	}
	return string(s.Kind) + ":" + publicModel(s.Target)
}

// String returns the spec without the parts of a URL that can hold a secret.
// It still shows hosts and commands, which Label does not.
func (s Spec) String() string {
	switch s.Kind {
	case Adapter:
		return bareURL(s.Target)
	case A2A:
		return "a2a:" + bareURL(s.Target)
	}
	return string(s.Kind) + ":" + s.Target
}

// publicModel drops the folders from a model's name, since local servers name
// a model by its file, and the account from an AWS resource name. A name like
// "org/model" is no path and stays whole.
func publicModel(name string) string {
	if strings.IndexAny(name, "/.~") == 0 || strings.Contains(name, `\`) || strings.Contains(name, ":/") ||
		strings.HasSuffix(name, ".gguf") || strings.HasPrefix(name, "arn:") {
		return name[strings.LastIndexAny(name, `/\`)+1:]
	}
	return name
}

func parseURL(text string) (*url.URL, error) {
	address, err := url.Parse(text)
	if err != nil || address.Hostname() == "" || address.Scheme != "http" && address.Scheme != "https" {
		// The text is not quoted: a malformed URL can still hold a password.
		return nil, fmt.Errorf("the address is not an http:// or https:// URL with a host")
	}
	return address, nil
}

func bareURL(text string) string {
	address, err := url.Parse(text)
	if err != nil {
		return "(malformed URL)"
	}
	return (&url.URL{Scheme: address.Scheme, Host: address.Host, Path: address.Path}).String()
}
