package parktest

import (
	_ "embed"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/go-json-experiment/json"
)

//go:embed testdata/tokens.json
var tokens []byte

// A ClassicToken is a scorecard token in the original A2APark's form, under Secret.
type ClassicToken struct {
	Name, Token, PrivateRunID, PublicationToken string
	Valid, Published                            bool
	Expected                                    struct {
		ID, RideID, AgentID, Grade, TraceSHA256 string
		Score, Steps, Hazards                   int
	}
}

// ClassicTokens returns three tokens that the original issued, one in its older
// shape, and one whose score was altered.
func ClassicTokens(t testing.TB) []ClassicToken {
	t.Helper()
	var file struct{ Tokens []ClassicToken }
	if err := json.Unmarshal(tokens, &file, jsontext.AllowInvalidUTF8(true), json.MatchCaseInsensitiveNames(true)); err != nil {
		t.Fatal(err)
	}
	return file.Tokens
}
