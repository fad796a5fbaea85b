package agent

import (
	"bytes"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

const mask = "[redacted]"

// Local servers take any key, and people give them a word. Masking a short
// one would mangle answers and protect nothing.
const (
	shortestKey        = 8
	shortestAmbientKey = 16
)

var secretName = regexp.MustCompile(`(?i)(KEY|TOKEN|SECRETS?|PASSWORD)$`)

// secrets are the texts that may not leave this package, longest first.
// Servers echo a wrong key, and a crashing program may print its environment.
type secrets []string

func findSecrets(spec Spec, options Options, headers http.Header) secrets {
	var found secrets
	addresses := []string{spec.Target}
	for _, row := range kinds() {
		for _, name := range row.variables {
			if secretName.MatchString(name) {
				found = append(found, options.getenv(name))
			} else {
				addresses = append(addresses, options.getenv(name))
			}
		}
	}
	for _, values := range headers {
		for _, value := range values {
			_, credential, _ := strings.Cut(value, " ")
			found = append(found, value, credential)
		}
	}
	for _, text := range addresses {
		if address, err := parseURL(text); err == nil {
			password, _ := address.User.Password()
			found = append(found, password, address.RawQuery)
			for name, values := range address.Query() {
				if secretName.MatchString(name) {
					found = append(found, values[0])
				}
			}
		}
	}
	found = slices.AppendSeq(found, maps.Values(AmbientSecrets(options.Environ)))
	found = slices.DeleteFunc(found, func(secret string) bool { return len(secret) < shortestKey })
	// An agent that drives a browser sends its words in a form.
	for _, secret := range found {
		if escaped := url.QueryEscape(secret); escaped != secret {
			found = append(found, escaped)
		}
	}
	slices.SortFunc(found, func(a, b string) int { return len(b) - len(a) })
	return found
}

// AmbientSecrets returns, by name, the variables of environ that look like secrets.
func AmbientSecrets(environ []string) map[string]string {
	found := map[string]string{}
	for _, entry := range environ {
		if name, value, _ := strings.Cut(entry, "="); len(value) >= shortestAmbientKey && secretName.MatchString(name) {
			found[name] = value
		}
	}
	return found
}

func (s secrets) hideBytes(text []byte) []byte {
	for _, secret := range s {
		if bytes.Contains(text, []byte(secret)) {
			text = bytes.ReplaceAll(text, []byte(secret), []byte(mask))
		}
	}
	return text
}

func (s secrets) hide(text string) string { return string(s.hideBytes([]byte(text))) }

func (s secrets) hideIn(err error) error {
	if err == nil {
		return nil
	}
	return maskedError{s.hide(err.Error()), err}
}

type maskedError struct {
	text  string
	cause error
}

func (e maskedError) Error() string { return e.text }
func (e maskedError) Unwrap() error { return e.cause }

// excerpt shortens an agent's output for an error message. Hide secrets
// first, since half of one would no longer be recognised.
func excerpt(text string) string {
	const limit = 300
	runes := []rune(strings.Join(strings.Fields(text), " "))
	if len(runes) > limit {
		return string(runes[:limit]) + "…"
	}
	return string(runes)
}
