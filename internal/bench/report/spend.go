package report

import (
	"strings"

	"github.com/a2apark/a2apark/internal/bench/result"
)

func spendFacts(e result.Episode) []Fact {
	return []Fact{
		{"Tokens", strings.Join(tokenParts(e.InputTokens, 0, e.OutputTokens, 0), ", ")},
		{"Model", clip(strings.Join(e.Models, ", "), 200)},
	}
}
