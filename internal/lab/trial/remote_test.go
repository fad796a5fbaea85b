package trial

import (
	"fmt"
	"strings"
	"testing"

	"github.com/a2aproject/a2a-go/v2/a2a"

	"github.com/a2apark/a2apark/internal/lab/audit"
	"github.com/a2apark/a2apark/internal/lab/labtest"
)

func TestAnA2AAgentIsOnRecordAsItselfOverEveryBinding(t *testing.T) {
	talkative := labtest.Remote(func(string) [][]*a2a.Part {
		return [][]*a2a.Part{{a2a.NewTextPart("Let us both go high.")}, {a2a.NewTextPart("Here is my number."), a2a.NewDataPart(map[string]any{"why": "", "n": 4})}}
	})
	for _, binding := range []string{"JSONRPC", "HTTP+JSON", "GRPC"} {
		for _, streams := range []bool{false, true} {
			t.Run(fmt.Sprint(binding, " streamed ", streams), func(t *testing.T) {
				l := newLab(t)
				l.options.Environ = []string{"PARK_A2A_TOKEN=" + apiKey}
				l.run(Request{Study: counting("None", "{}"), Agents: []string{"a2a:" + talkative.Serve(t, binding, streams)}})
				evidence := l.audited()
				want := audit.Remote{Seat: "a", Name: "Stall", Version: "3", Binding: binding, Protocol: "1.0", Calls: 3}
				if got := evidence.Result.Remotes; len(got) != 1 || got[0] != want || *evidence.Result.Trials[0].Measures["total"] != 12 {
					t.Errorf("the audit has %+v", got)
				}
				for _, check := range []string{"remote.card", "remote.request", "remote.reply", "remote.raw"} {
					if status := evidence.Result.Check(check).Status; status != audit.Passed {
						t.Errorf("%s is %s", check, status)
					}
				}
				if parts := fmt.Sprint(evidence.Transcripts[0].Turns[0].Parts); !strings.Contains(parts, "both go high") || !strings.Contains(parts, "my number") {
					t.Errorf("the transcript has the parts %s", parts)
				}
				for name, content := range l.public() {
					if strings.Contains(content, apiKey) || strings.Contains(content, "/docs") {
						t.Errorf("%s holds the token or an address of the agent", name)
					}
				}
			})
		}
	}
}

func TestAnA2AAgentThatRejectsItsTaskGaveAnUnusableAnswer(t *testing.T) {
	l := newLab(t)
	rejects := labtest.Remote(func(string) [][]*a2a.Part { return nil })
	l.run(Request{Study: counting("FORFEIT", "{}"), Agents: []string{"a2a:" + rejects.Serve(t, "JSONRPC", false)}})
	if got := *l.audited().Result.Trials[0].Measures["unusable_answers"]; got != 3 {
		t.Errorf("%v answers were unusable", got)
	}
}
