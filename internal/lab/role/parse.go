package role

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/a2apark/a2apark/internal/lab/journal"
	"github.com/a2apark/a2apark/internal/sign"
)

// maxDepth leaves room for the wrappers that a value gets on its way into a script.
const maxDepth = 32

// The letters are spelt out because (?i) would take U+017F for an s.
var fence = regexp.MustCompile("(?s)^```(?:[jJ][sS][oO][nN])?[ \t\r]*\n(.*)```$")

// ErrFenced is why a fenced answer is refused under the strict rule.
var ErrFenced = errors.New("it is inside a code fence, and the parse rule is strict")

// Fits returns an error if a value does not fit a schema, as a study's Fits does.
type Fits func(schema, value jsontext.Value) error

// Parse returns the canonical value of an answer's text. Any error is a *Failure.
func Parse(text, rule string, schema jsontext.Value, fits Fits) (jsontext.Value, error) {
	text = strings.Trim(text, " \t\r\n")
	if inside := fence.FindStringSubmatch(text); inside != nil {
		if rule != journal.ParseFence {
			return nil, &Failure{journal.RejectedNotJSON, ErrFenced}
		}
		text = inside[1]
	}
	if err := checkLimits(text); err != nil {
		return nil, &Failure{journal.RejectedNotJSON, err}
	}
	value, err := sign.Canonical([]byte(text))
	if err != nil {
		return nil, &Failure{journal.RejectedNotJSON, errors.New("more text follows the JSON value")}
	}
	if err := fits(schema, value); err != nil {
		return nil, &Failure{journal.RejectedSchema, fmt.Errorf("it does not fit the schema: %s", clip(err.Error(), 300))}
	}
	return value, nil
}

// checkLimits reads the first value of text. The canonical form would quietly
// turn a number that is too large into another.
func checkLimits(text string) error {
	decoder := jsontext.NewDecoder(strings.NewReader(text))
	for {
		token, err := decoder.ReadToken()
		switch {
		case errors.Is(err, io.EOF):
			return errors.New("it is empty")
		case err != nil:
			return fmt.Errorf("it is not JSON: %s", clip(strings.TrimPrefix(err.Error(), "jsontext: "), 300))
		case decoder.StackDepth() > maxDepth:
			return fmt.Errorf("it is nested more than %d levels deep", maxDepth)
		case token.Kind() == '0':
			if _, err := strconv.ParseFloat(token.String(), 64); err != nil {
				return errors.New("it holds a number that is too large")
			}
		}
		if decoder.StackDepth() == 0 {
			return nil
		}
	}
}
