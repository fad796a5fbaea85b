package audit

import (
	"bytes"
	"errors"
	"io"
	"regexp"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

const maxAnswerDepth = 32

// Letter case is ASCII's: (?i) would also take a long s.
var fenced = regexp.MustCompile("(?s)^```(?:[jJ][sS][oO][nN])?[ \t\r]*\n(.*)```$")

// parseAnswer returns the canonical value of a text under a parse rule, or the reason to refuse it.
func (a *auditor) parseAnswer(text, rule string, schema jsontext.Value) (value jsontext.Value, refusal string) {
	text = strings.Trim(text, " \t\r\n")
	if inside := fenced.FindStringSubmatch(text); inside != nil && rule == "fence" {
		text = inside[1]
	}
	value = canonical([]byte(text))
	if value == nil || !withinLimits(text) {
		return nil, "not_json"
	}
	if a.schemas.Fits(schema, value) != nil {
		return nil, "schema"
	}
	return value, ""
}

func withinLimits(text string) bool {
	decoder := jsontext.NewDecoder(bytes.NewBufferString(text))
	for {
		token, err := decoder.ReadToken()
		if err != nil || decoder.StackDepth() > maxAnswerDepth {
			return errors.Is(err, io.EOF)
		}
		if token.Kind() == '0' {
			if _, err := strconv.ParseFloat(token.String(), 64); err != nil {
				return false
			}
		}
	}
}
