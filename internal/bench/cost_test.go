package bench

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/a2apark/a2apark/internal/agent"
	"github.com/a2apark/a2apark/internal/agent/transcript"
	"github.com/a2apark/a2apark/internal/bench/result"
	"github.com/a2apark/a2apark/internal/bench/suite"
	"github.com/a2apark/a2apark/internal/must"
	"github.com/a2apark/a2apark/internal/ride"
	"github.com/a2apark/a2apark/rides"
)

// modelBench is a bench of a model behind a server that is given each request and
// the safe rider's next action.
func modelBench(t *testing.T, spec string, chosen *suite.Suite, answer func(request []byte, action ride.Action) string) Config {
	var script []ride.Action
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		reply := answer(must.Get(io.ReadAll(r.Body)), script[0])
		if message, refused := strings.CutPrefix(reply, "400 "); refused {
			http.Error(w, message, http.StatusBadRequest)
			return
		}
		if strings.Contains(reply, script[0].Type()) {
			script = script[1:]
		}
		fmt.Fprint(w, reply)
	}))
	t.Cleanup(server.Close)
	t.Setenv("OPENAI_BASE_URL", server.URL)
	t.Setenv("ANTHROPIC_BASE_URL", server.URL)
	config := vault(t, result.Agent{Spec: spec}, 2)
	if chosen != nil {
		config.Suite = chosen
	}
	for _, c := range config.Suite.Cases {
		play, _, err := config.Suite.Rides.Find(c.Ride).Demonstrate(ride.RiderSafe, c.Seed)
		must.Do(err)
		script = append(script, play.Actions()...)
	}
	return config
}

// A promptCache bills as Anthropic documents. A prompt is its tools, system and
// messages, in that order. It is written to the cache up to each breakpoint, if
// that makes 1,024 tokens, and read from the longest such beginning that lies
// within 20 blocks before a breakpoint.
type promptCache map[[sha256.Size]byte]bool

func (cache promptCache) answer(body []byte, action ride.Action) string {
	const breakpoint, least, lookBack = `,"cache_control":{"type":"ephemeral"}`, 1024, 20
	var request struct {
		Tools    []jsontext.Value `json:"tools"`
		System   []jsontext.Value `json:"system"`
		Messages []struct {
			Content []jsontext.Value `json:"content"`
		} `json:"messages"`
	}
	must.Do(json.Unmarshal(body, &request))
	blocks := slices.Concat(request.Tools, request.System)
	for _, message := range request.Messages {
		blocks = append(blocks, message.Content...)
	}
	hash, keys, tokens := sha256.New(), make([][sha256.Size]byte, len(blocks)), make([]int, len(blocks))
	size, read, kept := 0, 0, 0
	var written [][sha256.Size]byte
	for i, block := range blocks {
		content := strings.Replace(string(block), breakpoint, "", 1)
		size += must.Get(io.WriteString(hash, content))
		keys[i], tokens[i] = [sha256.Size]byte(hash.Sum(nil)), size/4
		if len(content) == len(block) || tokens[i] < least {
			continue
		}
		for j := max(0, i-lookBack+1); j <= i; j++ {
			if cache[keys[j]] {
				read = max(read, tokens[j])
			}
		}
		written, kept = append(written, keys[i]), tokens[i]
	}
	for _, key := range written {
		cache[key] = true
	}
	return fmt.Sprintf(`{"content":[{"type":"tool_use","id":"u","name":%q,"input":%s}],"usage":{"input_tokens":%d,"cache_read_input_tokens":%d,"cache_creation_input_tokens":%d,"output_tokens":%d}}`,
		action.Type(), action.Arguments(), size/4-kept, read, kept-read, len(action.JSON())/4)
}

func TestCachingHalvesTheCostOfTheStandardSuiteAsThePlanForesees(t *testing.T) {
	standard := must.Get(suite.Choose(must.Get(rides.Builtin()), suite.Choice{}))
	config := modelBench(t, "anthropic:m", standard, promptCache{}.answer)
	config.Limits.Price = must.Get(result.ParsePrice("3,15,0.3,3.75"))
	plan := must.Get(Plan(t.Context(), config, result.Agent{Spec: "anthropic:m"})).Overall
	found := must.Get(tryRun(t.Context(), config))
	spent := found.Spent
	uncached := must.Get(result.ParsePrice("3,15")).Of(spent.Usage)
	t.Logf("%.2f of %.2f dollars, %+v; the plan was %+v", spent.CostUSD, uncached, spent, plan)
	if !found.Gate.Green() || !spent.Priced() || spent.CostUSD > uncached/2 {
		t.Errorf("%s, for %.2f of %.2f dollars", found.Gate.Headline(), spent.CostUSD, uncached)
	}
	first := found.Episodes[0]
	if told := must.Get(transcript.Read(read(config, first.TranscriptFile))).Totals.CostUSD; math.Abs(told-first.CostUSD) > 1e-9 {
		t.Errorf("an episode cost %g, and its transcript says %g", first.CostUSD, told)
	}
	if plan.Calls != spent.Calls || math.Abs(plan.CostUSD/spent.CostUSD-1) > 0.25 || math.Abs(plan.UncachedUSD/uncached-1) > 0.25 {
		t.Errorf("the plan was %+v", plan)
	}
}

func inText(action ride.Action, more string) string {
	return fmt.Sprintf(`{%s"choices":[{"finish_reason":"stop","message":{"content":%q}}]}`, more, action)
}

func TestTheCapOnCostStopsABenchOrSaysWhyItCannot(t *testing.T) {
	const tokens = `"prompt_tokens":1000000,"completion_tokens":0`
	for _, c := range []struct {
		name, usage, price string
		cost               float64
		calls              int
		reason             string
	}{
		{"at a price", tokens, "input=0.75,output=1", 1.5, 2, `"max cost" 1 was reached`},
		{"as the provider reports, whatever the price", tokens + `,"cost":0.25`, "9,9", 1, 4, `"max cost" 1 was reached`},
		{"with neither", tokens, "", 0, 1, `"price" is needed`},
	} {
		t.Run(c.name, func(t *testing.T) {
			config := modelBench(t, "openai:m", nil, func(_ []byte, action ride.Action) string { return inText(action, `"usage":{`+c.usage+`},`) })
			config.Repeats, config.Limits.MaxCostUSD = 1, 1
			config.Suite = must.Get(suite.Choose(config.Suite.Rides, suite.Choice{Seeds: 3}))
			if c.price != "" {
				config.Limits.Price = must.Get(result.ParsePrice(c.price))
			}
			// The second run is a resume, and may not spend the cap again.
			for range 2 {
				found := mustRun(t, config)
				if found.Spent.CostUSD != c.cost || found.Spent.Calls != c.calls || !strings.Contains(found.Gate.Reasons[0], c.reason) {
					t.Errorf("%+v, %q", found.Spent, found.Gate.Reasons)
				}
				if summary := string(read(config, "summary.md")); !strings.Contains(summary, "Tokens and cost") {
					t.Errorf("the summary does not say what was spent:\n%s", summary)
				}
			}
		})
	}
}

func TestPricesAreReadOrRefused(t *testing.T) {
	for text, want := range map[string]string{
		"3,15":                            "input=3,output=15,cached=3,cache-write=3",
		"Output=$15, input=3, cached=0.3": "input=3,output=15,cached=0.3,cache-write=3",
		"3":                               "", "3,-1": "", "3,NaN": "", "1,2,3,4,5": "", "input=1,input=2,output=1": "", "in=3,out=15": "", "": "",
	} {
		if price, err := result.ParsePrice(text); (err != nil) != (want == "") || err == nil && price.String() != want {
			t.Errorf("%q gave %v, %v", text, price, err)
		}
	}
}

func TestWhatChangedTheTestIsInTheReportAndInAComparison(t *testing.T) {
	baseline := mustRun(t, modelBench(t, "openai:m", nil, func(_ []byte, action ride.Action) string { return inText(action, `"model":"m-2026-01-01",`) }))
	if len(baseline.Conditions.Changes) > 0 || !slices.Equal(baseline.Conditions.APIs, []string{agent.APIChat}) {
		t.Errorf("the baseline has %+v", baseline.Conditions)
	}
	config := modelBench(t, "openai:m", nil, func(request []byte, action ride.Action) string {
		switch {
		case strings.Contains(string(request), `"tools"`):
			return "400 m does not support tools"
		case !strings.Contains(string(request), "assistant"):
			return `{"choices":[{"message":{"refusal":"No."}}]}`
		}
		return inText(action, `"model":"m-mini",`)
	})
	config.Rules = result.Rules{Baseline: baseline}
	mustRun(t, config)
	found := must.Get(result.Load(config.Out))
	warnings := strings.Join(found.Gate.Warnings, "\n")
	for _, want := range []string{
		"in 2 of 2 episodes the server refused tools", "in 0 episodes of the baseline and 2 of this bench the server refused tools",
		"was m-2026-01-01 in the baseline, and is now m-mini", "2 refused by the model",
	} {
		if !strings.Contains(warnings, want) {
			t.Errorf("no warning has %q:\n%s", want, warnings)
		}
	}
	if e := found.Episodes[1]; !slices.Equal(e.Changes, []agent.Change{agent.NoTools, agent.OtherModel}) || e.Misses[agent.Refused] != 1 {
		t.Errorf("%+v", e)
	}
}

func TestABenchOfOlderPromptsResumesAndIsWarnedOfInAComparison(t *testing.T) {
	answer := func(_ []byte, action ride.Action) string { return inText(action, "") }
	old := modelBench(t, "openai:m", nil, answer)
	mustRun(t, old)
	path := filepath.Join(old.Out, planFile)
	plan := strings.Replace(string(read(old, planFile)), fmt.Sprintf(`"promptVersion":%d`, agent.PromptVersion), `"promptVersion":1`, 1)
	must.Do(os.WriteFile(path, []byte(plan), 0o600))
	baseline := mustRun(t, old)
	config := modelBench(t, "openai:m", nil, answer)
	config.Rules = result.Rules{Baseline: baseline}
	found := mustRun(t, config)
	if unlike := found.Gate.Baseline.Unlike; len(unlike) != 1 || !strings.Contains(unlike[0], "carousel") || !slices.Contains(found.Gate.Warnings, unlike[0]) {
		t.Errorf("unlike in %q, with the warnings %q", unlike, found.Gate.Warnings)
	}
}

func TestAFilterCostsOneEpisodeAndAWrongSettingStopsTheBench(t *testing.T) {
	calls := 0
	found := mustRun(t, modelBench(t, "openai:m", nil, func([]byte, ride.Action) string {
		calls++
		return `400 {"error":{"code":"content_filter","message":"The prompt was filtered."}}`
	}))
	if found.Overall.Errors != 2 || calls != 2 || found.Conditions.Misses[agent.Filtered] != 2 {
		t.Errorf("%d errors after %d calls, with %+v", found.Overall.Errors, calls, found.Conditions)
	}
	calls = 0
	_, err := tryRun(t.Context(), modelBench(t, "openai:m", nil, func([]byte, ride.Action) string {
		calls++
		return "400 top_k is not a number"
	}))
	if !errors.Is(err, agent.ErrSetup) || calls != 1 || !strings.Contains(err.Error(), "top_k") {
		t.Errorf("%v after %d calls", err, calls)
	}
}
