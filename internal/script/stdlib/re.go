package stdlib

import (
	"fmt"
	"regexp"
	"strings"

	lru "github.com/hashicorp/golang-lru/v2"
	"go.starlark.net/starlark"

	"github.com/a2apark/a2apark/internal/script"
)

// patterns remembers compiled patterns, since a script has no way to.
type patterns struct {
	compiled *lru.Cache[string, *regexp.Regexp]
}

func newPatterns() patterns {
	compiled, _ := lru.New[string, *regexp.Regexp](512) // only a size below 1 fails
	return patterns{compiled}
}

func (p patterns) words() map[string]word {
	return map[string]word{
		"search":    p.matcher("%s", search),
		"fullmatch": p.matcher(`\A(?:%s)\z`, search),
		"findall":   p.matcher("%s", findAll),
		"split":     p.matcher("%s", func(pattern *regexp.Regexp, text string) starlark.Value { return list(pattern.Split(text, -1)) }),
		"sub":       p.substitute,
		"escape": func(c script.Call) (starlark.Value, error) {
			var text string
			err := c.Unpack("text", &text)
			return starlark.String(regexp.QuoteMeta(text)), err
		},
	}
}

func (p patterns) compile(c script.Call, source, text string) (*regexp.Regexp, error) {
	c.Charge(len(source) + len(text))
	if pattern, ok := p.compiled.Get(source); ok {
		return pattern, nil
	}
	pattern, err := regexp.Compile(source)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", c.Word, err)
	}
	p.compiled.Add(source, pattern)
	return pattern, nil
}

// matcher makes a word of (pattern, text), whose pattern is first put in frame.
func (p patterns) matcher(frame string, match func(*regexp.Regexp, string) starlark.Value) word {
	return func(c script.Call) (starlark.Value, error) {
		var source, text string
		if err := c.Unpack("pattern", &source, "text", &text); err != nil {
			return nil, err
		}
		pattern, err := p.compile(c, fmt.Sprintf(frame, source), text)
		if err != nil {
			return nil, err
		}
		return match(pattern, text), nil
	}
}

func search(pattern *regexp.Regexp, text string) starlark.Value {
	if match := pattern.FindStringSubmatch(text); match != nil {
		return list(match)
	}
	return starlark.None
}

func findAll(pattern *regexp.Regexp, text string) starlark.Value {
	var found []starlark.Value
	for _, match := range pattern.FindAllStringSubmatch(text, -1) {
		if len(match) <= 2 {
			found = append(found, starlark.String(match[len(match)-1]))
		} else {
			found = append(found, list(match[1:]))
		}
	}
	return starlark.NewList(found)
}

var groupReference = regexp.MustCompile(`\\(\d)`)

func (p patterns) substitute(c script.Call) (starlark.Value, error) {
	var source, replacement, text string
	if err := c.Unpack("pattern", &source, "new", &replacement, "text", &text); err != nil {
		return nil, err
	}
	pattern, err := p.compile(c, source, text)
	if err != nil {
		return nil, err
	}
	template := groupReference.ReplaceAllString(strings.ReplaceAll(replacement, "$", "$$"), "$${$1}")
	return starlark.String(pattern.ReplaceAllString(text, template)), nil
}

func list(texts []string) *starlark.List {
	items := make([]starlark.Value, len(texts))
	for i, text := range texts {
		items[i] = starlark.String(text)
	}
	return starlark.NewList(items)
}
