package trial

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/a2apark/a2apark/internal/agent"
	"github.com/a2apark/a2apark/internal/lab/journal"
	"github.com/a2apark/a2apark/internal/must"
)

func TestABadRequestIsRefusedWithItsCause(t *testing.T) {
	market := builtIn("market")
	for want, request := range map[string]Request{
		`setting "order" is seeded or listed`:          {Order: "random"},
		`setting "retries" must be from 0 to 20`:       {Rules: journal.Rules{Retries: 21}},
		`setting "max calls" cannot be negative`:       {Rules: journal.Rules{MaxCalls: -1}},
		`setting "tsa" must be an http`:                {TSA: "tsa.example"},
		`"temperature" must be from 0 to 2`:            {Sampling: agent.Settings{Temperature: new(3.0)}},
		`"temperature" means nothing to codex, script`: {Sampling: agent.Settings{Temperature: new(0.0)}, Agents: []string{"seller-1=codex:m"}},
		`"constrain" means nothing to anthropic`:       {Sampling: agent.Settings{Constrain: true}, Agents: []string{"anthropic:m"}},
		`"header" means nothing to script`:             {Headers: []string{"seller-2:X-Key=KEY"}, Agents: []string{"seller-1=openai:m"}},
		"more than 10000 trials":                       {Repetitions: 1 << 40},
		"demo: agents only ride":                       {Agents: []string{"demo:safe"}},
		"mcp: agents only ride":                        {Agents: []string{"mcp:driver"}},
		`no scripted player "honest"`:                  {Agents: []string{"script:honest"}},
		`"buyer" is not a role that an`:                {Agents: []string{"buyer=script:cartel"}},
		"seller-1 is given two agents":                 {Agents: []string{"script:cartel", "openai:m"}},
		"the name of a variable":                       {Headers: []string{"Authorization=Bearer sk-1"}},
	} {
		t.Run(want, func(t *testing.T) {
			request.Study = market
			_, err := NewDesign(request)
			wantRefusal(t, err, want)
		})
	}
}

func TestTheNarrowestAgentFlagWinsInAnyOrder(t *testing.T) {
	agents := []string{"Buyer=Script:Honest", "b*=openai:b", "http://127.0.0.1:1/?key=a"}
	for range 2 {
		slices.Reverse(agents)
		forecast := must.Get(must.Get(NewDesign(Request{Study: builtIn("supply-chain"), Agents: agents})).Forecast())
		want := map[string]string{"buyer": "script:honest", "broker": "openai:b", "supplier": "adapter", "inspector": "adapter"}
		if diff := cmp.Diff(want, forecast.Agents); diff != "" || forecast.PaidCalls != 2*9 {
			t.Errorf("%d paid calls; %s", forecast.PaidCalls, diff)
		}
	}
}

func TestASeedGivesOneOrderForGood(t *testing.T) {
	for want, request := range map[string]Request{
		"01 02 03 04 05 06 07 08": {Seed: 1, Order: "Listed"},
		"02 05 01 03 06 04 08 07": {Seed: 1},
		"01 02 03 08 06 07 04 05": {Seed: 2},
	} {
		request.Study = builtIn("market")
		var got []string
		for _, trial := range must.Get(NewDesign(request)).trials {
			got = append(got, trial.ID[:2])
		}
		if strings.Join(got, " ") != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestTheTokenEstimateGoesByThePromptsOfTheRun(t *testing.T) {
	t.Parallel()
	l, request := newLab(t), Request{Study: builtIn("supply-chain")}
	l.run(request)
	want := 0
	for _, call := range events[*journal.CallStarted](l, "*") {
		want += len(call.Prompt) / bytesPerToken
	}
	if got := must.Get(must.Get(NewDesign(request)).Forecast()); got.Tokens.InputTokens != want || got.PaidTokens.InputTokens != 0 {
		t.Errorf("estimated %+v, of which %+v paid; the prompts give %d", got.Tokens, got.PaidTokens, want)
	}
}
