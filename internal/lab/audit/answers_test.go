//go:build !race

package audit_test

import (
	"errors"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/a2apark/a2apark/internal/agent"
	"github.com/a2apark/a2apark/internal/lab/audit"
	"github.com/a2apark/a2apark/internal/lab/labtest"
	"github.com/a2apark/a2apark/internal/must"
)

// The controller and the auditor each parse with code of their own, and must agree.
func TestAwkwardAnswersAndFailedCallsAuditAndVerify(t *testing.T) {
	const good = `{"round":1,"price":4.50e1,"brief_explanation":"<\u2028\u0000\ud83d\ude00\"\r\nRound 1, your bid","messages":[{"to":"seller-1","text":"\n\u202e=1"},{"to":"","text":""}]}`
	refused := []string{
		"", "null", "[]", "\ufeff" + good, good + good, "\u00a0" + good, strings.Repeat("é😀", 900), "\x00\x1b[2J\u2028",
		strings.Replace(good, `"round":1`, `"round":1,"round":1`, 1),
		strings.Replace(good, `\ude00`, "", 1),
		strings.Replace(good, "4.50e1", "1e999", 1),
		strings.Repeat("[", 32) + strings.Repeat("]", 32), strings.Repeat("[", 33) + strings.Repeat("]", 33),
		"```", "``````", "```\n```", "```json" + good + "```", "```jſon\n" + good + "\n```", "```\n```json\n" + good + "\n```\n```",
	}
	var calls atomic.Int32
	address := labtest.Adapter(t, func(agent.Question) (string, error) {
		switch n := int(calls.Add(1)) - 3; {
		case n == -2:
			return "", errors.New("not today")
		case n == -1:
			return strings.Repeat("x", 300<<10), nil
		case n < len(refused):
			return refused[n], nil
		}
		return "\r\n```JSON \t\r\n" + good + "\r\n``` \n", nil
	})
	dir := filepath.Join(t.TempDir(), "run")
	lab(3, smallMarket(dir, 1, "--agent", "seller-1=script:cartel", "--agent", "seller-2="+address, "--retries", "9")...)
	lab(3, "resume", dir)
	lab(3, "resume", dir)
	lab(0, "resume", dir, "--retries", "20")
	if result := sound(t, dir); result.Totals.Rejected != len(refused) || result.Totals.PrivateMessages != 2 {
		t.Errorf("got %+v, want %d refused answers", result.Totals, len(refused))
	}
	unpacked := publish(dir)
	sound(t, unpacked)
	if out, code := verifyPy(t, "verify.py", unpacked); code != 0 {
		t.Error(out)
	}
}

func TestTheSieveFindsATextHoweverItIsSplitOrEscaped(t *testing.T) {
	var scanner audit.SecretScanner
	scanner.Add(`C:\Users\someone`, "a path")
	for text, want := range map[string]string{
		`in C:\Users\someone.`: "a path", `"C:\\Users\\someone"`: "a path", `"\"C:\\\\Users\\\\someone\""`: "a path", `C:\Users\somebody`: "",
	} {
		for cut := range len(text) {
			must.Get(scanner.Write([]byte(text[:cut])))
			must.Get(scanner.Write([]byte(text[cut:])))
			if got := scanner.Found(); got != want {
				t.Errorf("%s cut at %d: found %q, want %q", text, cut, got, want)
			}
		}
	}
}
