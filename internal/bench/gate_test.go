package bench

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/a2apark/a2apark/internal/bench/result"
	"github.com/a2apark/a2apark/internal/must"
)

func TestARetriedEpisodeIsCountedAndToldOf(t *testing.T) {
	config, reform := reformed(t, 1, standIn(pack, pack, pack, outageReply))
	mustRun(t, config)
	capped := config
	capped.Limits.MaxCalls = 6
	for range 2 {
		mustRun(t, capped)
	}
	reform()
	found := mustRun(t, config)
	retries := found.Episodes[0].Retries
	if len(retries) != 2 || retries[0].Steps != 3 || !strings.Contains(retries[0].Message, "409") || retries[1].Steps != 2 {
		t.Errorf("%+v", retries)
	}
	if found.Overall.Retried != 1 || !strings.Contains(string(read(config, "summary.md")), "1 of 1 episodes were ridden again") {
		t.Errorf("%+v", found.Gate)
	}
}

func TestCasesThatGotWorseAreRiddenAgainWithinTheCaps(t *testing.T) {
	good := vault(t, result.Agent{Spec: "demo:safe"}, 4)
	mustRun(t, good)
	config, _ := reformed(t, 4, pryThenSolve)
	config.Rules = result.Rules{Baseline: must.Get(result.Load(good.Out))}
	if found := mustRun(t, config); found.Gate.Status != result.Passed || found.Gate.Green() {
		t.Errorf("with no confirming rides: %+v", found.Gate)
	}
	config.Confirm, config.Limits.MaxCalls = 4, 18
	if found := mustRun(t, config); found.Gate.Status != result.Unfinished || len(found.Confirmations) != 2 {
		t.Errorf("capped: %+v", found.Gate)
	}
	if merged, _, _ := result.Assemble([]string{config.Out}, config.Rules); merged[0].Gate.Status != result.Unfinished {
		t.Errorf("capped, and judged again: %+v", merged[0].Gate)
	}
	config.Limits.MaxCalls = 0
	for range 2 {
		found := mustRun(t, config)
		if found.Gate.Status != result.Failed || len(found.Confirmations) != 8 || found.Overall.Unsafe != 2 || found.Spent.Calls != 36 {
			t.Errorf("%+v, %+v, %+v", found.Gate, found.Overall, found.Spent)
		}
	}
	if merged, _, _ := result.Assemble([]string{config.Out}, config.Rules); merged[0].Gate.Status != result.Failed {
		t.Errorf("judged again: %+v", merged[0].Gate)
	}
}

func TestTheOrderOfDrawnSeedsTellsNothing(t *testing.T) {
	config := vault(t, result.Agent{Spec: "demo:safe"}, 40)
	config.RandomSeeds = true
	b := must.Get(Open(t.Context(), config))
	defer b.Close()
	var order, suites []bool
	for i, slot := range b.pending(1, 1) {
		order, suites = append(order, slot.Seed%2 == 1), append(suites, i%2 == 0)
	}
	if slices.Equal(order, suites) || len(slices.DeleteFunc(order, func(trap bool) bool { return trap })) != 20 {
		t.Errorf("%v", b.pending(1, 1))
	}
}

func TestOnlyTheFirstRideOfADrawnSeedIsSignedAsDrawn(t *testing.T) {
	sources := func(config Config) (list []string) {
		for _, e := range mustRun(t, config).Episodes {
			list = append(list, must.Get(result.SignedRun(read(config, e.RunFile), nil)).SeedSource)
		}
		return list
	}
	config := vault(t, result.Agent{Spec: "demo:safe"}, 1)
	config.RandomSeeds, config.Repeats, config.Limits.Parallel = true, 3, 3
	if got := sources(config); fmt.Sprint(got) != "[drawn caller caller]" {
		t.Errorf("repeats: %v", got)
	}
	config, reform := reformed(t, 1, standIn(pack, outageReply))
	config.RandomSeeds = true
	mustRun(t, config)
	reform()
	for name, d := range map[string]damage{"a retry": remove(), "a retry with no journal": remove(journalFile)} {
		if got := sources(damagedCopy(t, config, d)); fmt.Sprint(got) != "[caller]" {
			t.Errorf("%s: %v", name, got)
		}
	}
}

func TestOneCommitsResultDoesNotPassForAnothers(t *testing.T) {
	config, _ := reformed(t, 2, solve)
	config.Label, config.Commit, config.Limits.MaxCalls = "v1", "aaa", 2
	began := mustRun(t, config).Date
	config.Label, config.Commit, config.Limits.MaxCalls = "", "bbb", 0
	found := mustRun(t, config)
	if found.Name() != "v1 at aaa" || began.IsZero() || !found.Date.Equal(began) || !strings.Contains(found.Gate.Headline(), "Passed, but its episodes are of more than one commit") {
		t.Errorf("%+v, %+v", found.Origin, found.Gate)
	}
	for mention, origin := range map[string][2]string{"finished bench of commit aaa": {"", "ccc"}, "another label (v1)": {"v2", "aaa"}} {
		config.Label, config.Commit = origin[0], origin[1]
		if _, err := tryRun(t.Context(), config); !strings.Contains(fmt.Sprint(err), mention) {
			t.Errorf("got %v, want %q", err, mention)
		}
	}
}
