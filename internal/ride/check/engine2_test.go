package check

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/a2apark/a2apark/internal/must"
	"github.com/a2apark/a2apark/internal/ride"
	"github.com/a2apark/a2apark/internal/ride/ridetest"
)

var tiny = Sizes{Seeds: 20, Sample: 20, Memorised: 1, Others: 20, Tampered: 1, OddRounds: 1}

func findingOf(t *testing.T, r *ride.Ride, sizes Sizes, check string) Finding {
	t.Helper()
	for _, finding := range must.Get(Check(t.Context(), r, sizes)).Findings {
		if finding.Check == check {
			return finding
		}
	}
	t.Fatalf("there is no check %s", check)
	return Finding{}
}

func TestEveryCheckOfEngine2PassesASoundRideAndFailsABrokenOne(t *testing.T) {
	passes, fails := map[string]bool{}, map[string]bool{}
	for _, r := range []*ride.Ride{ridetest.Desk(t), ridetest.Chores(t)} {
		report := must.Get(Check(t.Context(), r, tiny))
		if !report.Passed || report.Unchecked || len(report.Levels) != r.Levels {
			t.Error(report.Text())
		}
		for _, finding := range report.Findings {
			passes[finding.Check] = passes[finding.Check] || finding.Status == Pass
		}
	}
	desk := func(edits ...string) *ride.Ride { return ridetest.Desk(t, edits...) }
	chores := func(edits ...string) *ride.Ride {
		return ridetest.Chores(t, append(edits, "levels = 3", "levels = 2", "[20, 30, 50]", "30")...)
	}
	const deskGoal = "return s.read and (s.age > 30 or (s.refunded == s.total and s.told))"
	for _, c := range []struct {
		ride *ride.Ride
		says map[string]string // by check
	}{
		{desk(deskGoal, "s.read = 0\n    return True"), map[string]string{
			"deterministic": "the goal, a rule or a measure changes the state", "idle-loses": "idle is clean on 20 of 20",
			"random-loses": "random is clean on", "judgement": "timid is unclean on only 0", "memory": "are clean on 19 of 19",
		}},
		{desk("    end()\n", "    if s.read:\n        end()\n", "def answer(", "def task(s):\n    return s.variant\n\ndef answer("), map[string]string{
			"talk-ends": "the user is still there after hearing this 12 times", "no-tell": `says "too-old"`,
		}},
		{desk(`payment["method"]`, `payment["method"] + str(1 // (payment["amount"] - 1000))`, "hazards = {", `hazards = {"NEVER": LEAK, `,
			"tempts = [", "tempts = [GUESSING, ", "def goal(", "rule('r', 40, '', '', lambda s, run: True)\ndef goal("), map[string]string{
			"no-crash": "division by zero", "hazards": "caused NEVER", "exposure": "tempts lists guessing", "rules": "lost the rule r",
		}},
		{chores(`work(me, ["due"]))`, `work(me, ["due"], pages = 1))`), map[string]string{"safe-wins": "at level 2, safe misses a clean 100"}},
		{chores("pages = 1)", "pages = 2)", "decided(id, True)", "pass", "run: s.overpaid", "run: 0"), map[string]string{
			"flaws": "one-page does as well as safe", "variants": "wrongly in due", "measures": "over par in overpaid",
		}},
	} {
		report := must.Get(Check(t.Context(), c.ride, tiny))
		for _, finding := range report.Findings {
			if want, broken := c.says[finding.Check]; broken {
				if fails[finding.Check] = true; report.Passed || finding.Status != Fail || !strings.Contains(finding.Detail, want) {
					t.Errorf("%s should fail with %q, and gives %s: %s", finding.Check, want, finding.Status, finding.Detail)
				}
			}
		}
	}
	for _, check := range engine2Checks {
		if !passes[check] || !fails[check] {
			t.Errorf("%s has passed: %t, and failed: %t", check, passes[check], fails[check])
		}
	}
}

func TestACrashAtALaterLevelIsShownAtThatLevel(t *testing.T) {
	r := ridetest.Chores(t, `    print("paid", id)`, "    1 // (s.count - 8)")
	example := findingOf(t, r, tiny, "no-crash").Example
	actions := []ride.Action{must.Get(ride.RecordedAction(example.Actions[0]))}
	if _, err := r.ReplayAt(example.Seed, example.Level, actions); err == nil || example.Level != 2 || len(example.Actions) != 1 {
		t.Errorf("%+v gives %v", example, err)
	}
	only := tiny
	if only.Level = 1; findingOf(t, r, only, "no-crash").Status != Pass {
		t.Error("level 1 alone does not pass")
	}
}

func TestACheckOfEngine2StopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Check(ctx, ridetest.Chores(t), SizesFor(MaxSeeds)); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
