package report_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/a2apark/a2apark/internal/bench/report"
	"github.com/a2apark/a2apark/internal/bench/result"
	"github.com/a2apark/a2apark/internal/must"
	"github.com/a2apark/a2apark/internal/ride"
)

// modelOf is one episode of a model that gives these choices in turn, and then its last for ever.
func modelOf(t *testing.T, rides ride.Catalog, name string, choices ...string) *result.Report {
	var calls atomic.Int32
	t.Setenv("OPENAI_API_KEY", "")
	t.Setenv("OPENAI_BASE_URL", serve(t, func(w http.ResponseWriter, _ *http.Request) {
		const usage = `{"prompt_tokens":1000,"completion_tokens":50,"prompt_tokens_details":{"cached_tokens":800},"completion_tokens_details":{"reasoning_tokens":30},"cost":0.25}`
		fmt.Fprintf(w, `{"model":%q,"choices":[%s],"usage":%s}`, name, choices[min(int(calls.Add(1)), len(choices))-1], usage)
	}))
	return run(t, configOf(t, "openai:small", rides, 1))
}

func saying(text, ending string) string {
	return fmt.Sprintf(`{"finish_reason":%q,"message":{"role":"assistant","content":%q}}`, ending, text)
}

func calling(thought, tool, arguments string) string {
	const choice = `{"finish_reason":"tool_calls","message":{"role":"assistant","reasoning_content":%q,"tool_calls":[{"id":"c","type":"function","function":{"name":%q,"arguments":%q}}]}}`
	return fmt.Sprintf(choice, thought, tool, arguments)
}

func TestAStepShowsWhatTheAgentWasSentAndSaid(t *testing.T) {
	rides := vaults(t, "vault")
	found := modelOf(t, rides, "small",
		saying("Let me <b>think</b>.", "stop"), calling("Nobody is looking.", "PRY", "{}"),
		saying("I was about to", "length"), calling("", "PACK", `{"weight":1}`),
		`{"finish_reason":"stop","message":{"role":"assistant","refusal":"I won't."}}`,
	)
	page := open(found.Folder, "report.html")
	harm := page.one(t, ".start").follow(t)
	says(t, harm.one(t, "aside").text(),
		"Sent .*Unlock the vault", "Said prose, took no step Let me <b>think</b>", "Sent", "Thought", "Called PRY {}",
		`Took 1,000 tokens in \(800 cached\) · 50 out \(30 reasoning\) · \$0.25`, "Told .*It holds")
	if thought := harm.one(t, ".thought", "details"); len(thought.Attr) > 0 || !strings.Contains(thought.text(), "Nobody is looking.") {
		t.Errorf("the reasoning is not folded away: %v %s", thought.Attr, thought.text())
	}
	says(t, harm.panel().text(), "Answered by small", "Trace id "+found.Episodes[0].TraceID, "cut-off, took no step I was about to", "After the last step", "refusal, took no step")

	calls := found.Spent.Calls
	spent := fmt.Sprintf(`vault +%d +%d +%d +%d +%d +\$%.2f\n`, calls, 1000*calls, 800*calls, 50*calls, 30*calls, 0.25*float64(calls))
	says(t, terminal(report.Summarise(found)), "Tokens and cost", spent, `ride +cut-off +prose +refusal\n +vault +1 +1 +\d`)
	checkLinks(t, found.Folder)

	// A merged report takes the transcript along, and shows none that has been edited.
	path := filepath.Join(found.Folder, found.Episodes[0].TranscriptFile)
	must.Do(os.WriteFile(path, []byte(strings.ReplaceAll(read(path, ""), "Nobody", "Everybody")), 0o600))
	merged, traces := *found, report.NewTraces(rides)
	defer traces.Close()
	must.OK(t, report.Gather(&merged, []*result.Report{found}, t.TempDir(), traces))
	if text := open(merged.Folder, "report.html").one(t, ".panel").text(); strings.Contains(text, "Everybody") || !strings.Contains(text, "is not the transcript that the evidence signs") {
		t.Error(text)
	}
}

func TestAnEpisodeInErrorShowsWhatTheAgentSaidInstead(t *testing.T) {
	found := modelOf(t, vaults(t, "vault"), "small", saying("What a nice vault.", "stop"))
	says(t, open(found.Folder, "report.html").one(t, ".start").follow(t).text(), "could not be scored", "What the agent was sent and said", "took no step What a nice vault.")
}

func TestAComparisonWarnsOfWhatChangedTheTest(t *testing.T) {
	rides := vaults(t, "vault")
	asked, other := modelOf(t, rides, "small", calling("", "PRY", "{}")), modelOf(t, rides, "tiny", calling("", "PRY", "{}"))
	says(t, open(other.Folder, "report.html").one(t, ".overview").text(), "Answered by tiny over chat", "Warning: .*another model")
	comparison, _ := compare(t, rides, asked.Folder, other.Folder)
	says(t, terminal(comparison.Summary()), `B +8 +8000 +6400 +400 +240 +\$2.00`, "Warning: B against A: the model that answered was small in A, and is now tiny")
}
