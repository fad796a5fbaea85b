package agent

import (
	"fmt"
	"net/url"
	"slices"
	"strings"
)

// A Spec is the name of an agent, such as openai:MODEL, parsed.
type Spec struct {
	Kind Kind
	// Target is the name, URL, command or model.
	Target string
}

// ParseSpec reads a spec. It contacts nothing.
func ParseSpec(text string) (Spec, error) {
	text = strings.TrimSpace(text)
	prefix, target, _ := strings.Cut(text, ":")
	spec := Spec{Kind(strings.ToLower(prefix)), strings.TrimSpace(target)}
	if spec.Kind == "http" || spec.Kind == "https" {
		spec = Spec{Adapter, text}
	} else if spec.Kind == Adapter || !slices.Contains(Kinds(), spec.Kind) {
		return Spec{}, fmt.Errorf("unknown kind of agent %q; use %s", prefix, specForms())
	}
	if spec.Target == "" {
		return Spec{}, fmt.Errorf("agent %q has nothing after the colon; use %s", text, specForms())
	}
	var err error
	switch spec.Kind.row().target {
	case targetURL:
		_, err = parseURL(spec.Target)
	case targetCommand:
		_, err = splitCommand(spec.Target)
	case targetName:
		spec.Target = strings.ToLower(spec.Target)
	}
	if err != nil {
		return Spec{}, fmt.Errorf("%s agent: %w", spec.Kind, err)
	}
	return spec, nil
}

func specForms() string {
	var forms []string
	for _, kind := range Kinds() {
		forms = append(forms, kind.Form())
	}
	last := len(forms) - 1
	return strings.Join(forms[:last], ", ") + " or " + forms[last]
}

// Model returns the model that the spec asks for, or "" if it names none.
func (s Spec) Model() string {
	if s.Kind.row().target == targetModel {
		return publicModel(s.Target)
	}
	return ""
}

// Label names the agent in a way that is safe to publish: it holds no URL,
// command or path.
func (s Spec) Label() string {
	switch s.Kind.row().target {
	case targetURL, targetCommand:
		return string(s.Kind)
	}
	return string(s.Kind) + ":" + publicModel(s.Target)
}

// String returns the spec without the parts of a URL that can hold a secret.
// It still shows hosts and commands, which Label does not.
func (s Spec) String() string {
	switch {
	case s.Kind == Adapter:
		return bareURL(s.Target)
	case s.Kind.row().target == targetURL:
		return string(s.Kind) + ":" + bareURL(s.Target)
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
