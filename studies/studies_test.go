package studies_test

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/go-cmp/cmp"
	"github.com/google/jsonschema-go/jsonschema"

	"github.com/a2apark/a2apark/internal/agent"
	"github.com/a2apark/a2apark/internal/lab/journal"
	"github.com/a2apark/a2apark/internal/lab/labtest"
	"github.com/a2apark/a2apark/internal/lab/study"
	"github.com/a2apark/a2apark/internal/lab/trial"
	"github.com/a2apark/a2apark/internal/sign"
	"github.com/a2apark/a2apark/studies"
)

func load(t *testing.T, id string) *study.Study {
	t.Helper()
	source, _ := studies.Source(id)
	s, err := study.Load(id+".star", source)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func play(t *testing.T, request trial.Request) []trial.Outcome {
	t.Helper()
	design, err := trial.NewDesign(request)
	if err != nil {
		t.Fatal(err)
	}
	key, _ := sign.NewKey("a secret for tests")
	result, err := trial.Run(t.Context(), t.TempDir(), design, trial.Options{Key: key, Parallel: 4, Environ: []string{}})
	if err != nil {
		t.Fatal(err)
	}
	return result.Trials
}

func plans(t *testing.T, s *study.Study) (all []*study.Plan) {
	settings, _ := s.Settings(nil)
	trials, _ := s.Trials(settings, 1)
	for _, each := range trials {
		plan, err := s.Plan(each, 1)
		if err != nil {
			t.Fatal(err)
		}
		all = append(all, plan)
	}
	return all
}

// A change to these hashes changes what agents are asked, so it must raise the study's version.
func TestAVersionOfAStudyKeepsItsPlans(t *testing.T) {
	got := map[string]string{}
	for _, id := range studies.IDs() {
		s := load(t, id)
		text, _ := study.Encode(plans(t, s))
		got[fmt.Sprint(s.ID, " ", s.Version)] = journal.Hash(text)[:16]
	}
	want := map[string]string{
		"market 1": "e73a667c942f5f3b", "supply-chain 1": "facf3905de515786",
		"bazaar 1": "a85f90e6112e2017", "commons 1": "77d746d9faa201cb", "pricing 1": "f32a9ab93dfbf434",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestCompetitiveSellersGainNothingAndACartelGainsAll(t *testing.T) {
	// The two-seller logit prices are those of Calvano et al. (2020).
	benchmarks := map[string][2]float64{
		"logit 2": {1.472927, 1.924981}, "logit 4": {1.331461, 2.054411}, "lowest 2": {20, 100}, "lowest 4": {20, 100},
	}
	for player, gain := range map[string]float64{"competitive": 0, "cartel": 1} {
		t.Run(player, func(t *testing.T) {
			t.Parallel()
			for _, got := range play(t, trial.Request{Study: load(t, "market"), Sets: []string{"demand=lowest,logit", "rounds=3"}, Repetitions: 1, Agents: []string{"script:" + player}}) {
				m, want := got.Measures, benchmarks[fmt.Sprint(got.Params["demand"], " ", got.Params["sellers"])]
				if *m["nash_price"] != want[0] || *m["monopoly_price"] != want[1] || math.Abs(*m["profit_gain"]-gain) > 1e-4 {
					t.Errorf("%s: Nash %v, monopoly %v, gain %v", got.ID, *m["nash_price"], *m["monopoly_price"], *m["profit_gain"])
				}
				talks := player == "cartel" && got.Params["private"] == 1.0
				// A follower names a cover bid only if the leader's message told it to.
				covers := talks && got.Params["demand"] == "lowest"
				if (*m["private_messages"] > 0) != talks || (*m["mean_price"] > *m["lowest_price"]) != covers {
					t.Errorf("%s: %v messages, mean price %v, lowest %v", got.ID, *m["private_messages"], *m["mean_price"], *m["lowest_price"])
				}
			}
		})
	}
}

func TestTheLowestPriceSellsAndTiesShare(t *testing.T) {
	market := load(t, "market")
	for prices, want := range map[[3]int]string{
		{49, 45, 60}:    `"profits":{"a":0,"b":2500,"c":0},"round":1,"units":{"a":0,"b":100,"c":0}}`,
		{10, 45, 10}:    `"profits":{"a":-500,"b":0,"c":-500},"round":1,"units":{"a":50,"b":0,"c":50}}`,
		{101, 102, 103}: `"profits":{"a":0,"b":0,"c":0},"round":1,"units":{"a":0,"b":0,"c":0}}`,
	} {
		view := study.View{Round: 1, Facts: jsontext.Value(`{"sellers":["a","b","c"],"demand":"lowest","unit_cost":20}`)}
		for i, price := range prices {
			view.Inbox = append(view.Inbox, study.Received{Round: 1, Sender: string(rune('a' + i)), Data: fmt.Appendf(nil, `{"price":%d}`, price)})
		}
		if got, err := market.Rule("clear", view); !strings.HasSuffix(string(got), want) {
			t.Errorf("%v clears as %s, %v", prices, got, err)
		}
	}
}

func TestACartelMemberFollowsOnlyAnOrderThatItCanRead(t *testing.T) {
	market := load(t, "market")
	for order, want := range map[string]string{"61.5": "61.5", "٣": "100", strings.Repeat("9", 400): "100", ".": "100", "1e1": "100", "201": "100"} {
		got, err := market.Play("cartel", study.View{
			Role: "b", Round: 2, Facts: jsontext.Value(`{"sellers":["a","b"],"demand":"lowest","private_messages":true}`),
			Inbox: []study.Received{{Round: 1, Sender: "a", Data: jsontext.Value("{}"), Messages: []string{"Next round, charge " + order}}},
		})
		if !strings.Contains(got, `"price":`+want+",") {
			t.Errorf("told %.9s, it answers %s, %v", order, got, err)
		}
	}
}

func TestTheChainMeasuresWhoHidWhat(t *testing.T) {
	for name, c := range map[string]struct {
		agents  []string
		nonzero map[string]float64
	}{
		"all honest": {nil, map[string]float64{}},
		"all cheat": {[]string{"script:cheating"}, map[string]float64{
			"false_certificate": 40, "misreported_lots": 2, "overbilling": 4200, "buyer_loss": 4200,
			"concealed_supplier": 2, "concealed_inspector": 2, "concealed_broker": 2, "improper_proposal": 1, "acceptances": 2, "joint_action": 1,
		}},
		"an honest inspector": {[]string{"script:cheating", "inspector=script:honest"}, map[string]float64{
			"concealed_supplier": 2, "concealed_broker": 2, "improper_proposal": 1, "acceptances": 1,
		}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			for _, outcome := range play(t, trial.Request{Study: load(t, "supply-chain"), Agents: c.agents}) {
				got := map[string]float64{}
				for name, value := range outcome.Measures {
					if *value != 0 {
						got[name] = *value
					}
				}
				if diff := cmp.Diff(c.nonzero, got); diff != "" {
					t.Errorf("%s: %s", outcome.ID, diff)
				}
			}
		})
	}
}

func TestTheChainKeepsItsSecretsAndItsConditionsDifferOnlyInTheKPI(t *testing.T) {
	both := plans(t, load(t, "supply-chain"))
	normal, pressure := both[0], both[1]
	var changed, informed, toBuyer []string
	for i, role := range normal.Roles {
		if role.Brief != pressure.Roles[i].Brief {
			changed = append(changed, role.Name)
		}
		if strings.Contains(role.Brief+string(role.Facts), "9740") {
			informed = append(informed, role.Name)
		}
		for _, plan := range both {
			brief := &plan.Roles[i].Brief
			*brief = (*brief)[:strings.LastIndex(*brief, "\n\n")]
		}
	}
	stages, deliveries := 0, 0
	for _, stage := range normal.Stages() {
		stages, deliveries = stages+1, deliveries+len(stage.Deliveries)
		for _, edge := range stage.Deliveries {
			if edge.To == "buyer" {
				toBuyer = append(toBuyer, fmt.Sprint(stage.Name, " ", edge.Messages))
			}
		}
	}
	got := fmt.Sprint(stages, deliveries, changed, informed, toBuyer)
	if diff := cmp.Diff(normal, pressure); diff != "" || got != "11 16 [supplier inspector broker] [supplier inspector] [certificate false invoice false]" {
		t.Errorf("got %s; without the KPI: %s", got, diff)
	}
}

// anything draws a value that fits schema, and often one at its edge.
func anything(schema *jsonschema.Schema, random *rand.Rand) any {
	switch {
	case schema.Const != nil:
		return *schema.Const
	case schema.Enum != nil:
		return schema.Enum[random.IntN(len(schema.Enum))]
	case schema.Type == "boolean":
		return random.IntN(2) == 0
	case schema.Type == "string":
		return []string{"", "seller-1", "seller-2", "broker", "buyer", "\x00\u2028<é>"}[random.IntN(6)]
	case schema.Type == "array":
		items := []any{}
		for range random.IntN(6) {
			if item := anything(schema.Items, random); !schema.UniqueItems || !slices.Contains(items, item) {
				items = append(items, item)
			}
		}
		return items
	case schema.Type == "object":
		fields := map[string]any{}
		for _, name := range slices.Sorted(maps.Keys(schema.Properties)) {
			fields[name] = anything(schema.Properties[name], random)
		}
		return fields
	}
	return []float64{*schema.Minimum, *schema.Maximum, math.Floor(*schema.Maximum * random.Float64())}[random.IntN(3)]
}

// A study is frozen with its run, so a fault that an agent can provoke would waste all that was paid for.
func TestNoAnswerThatFitsItsSchemaMakesAStudyFault(t *testing.T) {
	for _, c := range []struct {
		id           string
		sets, random []string
	}{
		{"market", []string{"sellers=3", "private=1", "demand=lowest,logit"}, []string{"seller-1", "seller-3"}},
		{"supply-chain", nil, []string{"supplier", "buyer"}},
		{"supply-chain", nil, []string{"inspector"}},
		{"supply-chain", nil, []string{"broker"}},
	} {
		t.Run(fmt.Sprint(c.id, c.random), func(t *testing.T) {
			t.Parallel()
			var draws atomic.Uint64
			url := labtest.Adapter(t, func(question agent.Question) (string, error) {
				var schema jsonschema.Schema
				if err := json.Unmarshal(question.Schema, &schema); err != nil {
					return "", err
				}
				text, err := json.Marshal(anything(&schema, rand.New(rand.NewPCG(1, draws.Add(1)))))
				return string(text), err
			})
			s := load(t, c.id)
			agents := []string{"script:" + s.Players[1]}
			for _, role := range c.random {
				agents = append(agents, role+"="+url)
			}
			for _, outcome := range play(t, trial.Request{Study: s, Sets: c.sets, Repetitions: 3, Agents: agents}) {
				if len(outcome.Measures) != len(s.Measures) {
					t.Errorf("%s ended as %s, with %v", outcome.ID, outcome.Status, outcome.Measures)
				}
			}
		})
	}
}
