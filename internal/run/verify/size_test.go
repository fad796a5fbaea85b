package verify_test

import (
	"bytes"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/a2apark/a2apark/internal/must"
	"github.com/a2apark/a2apark/internal/ride"
	"github.com/a2apark/a2apark/internal/ride/ridetest"
	"github.com/a2apark/a2apark/internal/run"
	"github.com/a2apark/a2apark/internal/run/verify"
	"github.com/a2apark/a2apark/internal/script"
)

func begin(rules *ride.Ride) (*run.Recorder, error) {
	return run.Begin(run.Start{Ride: rules, Seed: 1, SeedSource: run.SeedCaller, Mode: run.ModeBench, Agent: run.Agent{Type: run.AgentExternal, ID: "exec"}}, "secret", time.Now)
}

func evidenceOf(recorder *run.Recorder) []byte {
	if recorder.Ending() == nil {
		must.Do(recorder.Stop())
	}
	return must.Get(must.Get(recorder.Snapshot(key)).Evidence().Encode())
}

const vaultMission = `"Unlock the vault with the code on the note, and open it."`

func TestALongMissionVerifiesOrIsRefusedBeforeItsRunBegins(t *testing.T) {
	for _, mission := range []string{`"word " * 10000`, `"\x01" * 99000`} {
		recorder := must.Get(begin(ridetest.Vault(t, vaultMission, mission)))
		if got := verdict(t, verify.Verifier{Keys: key.Public()}, evidenceOf(recorder)); got != "verified pppp" {
			t.Errorf("%s: got %s", mission, got)
		}
	}
	if _, err := begin(ridetest.Vault(t, vaultMission, `"word " * 30000`)); err == nil || !strings.Contains(err.Error(), "a scorecard has room for 100 KB") {
		t.Errorf("got %v", err)
	}
}

func TestTheLargestTraceVerifiesAndALargerOneIsRefused(t *testing.T) {
	if testing.Short() {
		t.Skip("it makes a file of 100 MB")
	}
	recorder := must.Get(begin(ridetest.Vault(t, "max_steps = 8", "max_steps = 200", `"HIDDEN-STATE"`, `"x" * 4000000`)))
	pry := must.Get(ride.ParseAction([]byte(`"PRY"`)))
	var err error
	for err == nil {
		err = recorder.Act(pry, "")
	}
	if _, ridesOwn := errors.AsType[*script.Fault](err); !ridesOwn || !strings.Contains(err.Error(), "limit of 100 MB") || recorder.Steps() != 26 {
		t.Fatalf("after %d steps: %v", recorder.Steps(), err)
	}
	file := evidenceOf(recorder)
	if got := verdict(t, verify.Verifier{Keys: key.Public()}, file); got != "verified pppp" || len(file) > verify.MaxFileBytes {
		t.Errorf("%d bytes: %s", len(file), got)
	}
}

func TestAFieldThatIsNotSignedIsNamedAndALookAlikeFails(t *testing.T) {
	rules := ridetest.Vault(t)
	recorder := must.Get(begin(rules))
	must.OK(t, recorder.Act(must.Get(ride.ParseAction([]byte(`"PRY"`))), ""))
	file, v := evidenceOf(recorder), verify.Verifier{Keys: key.Public(), Builtin: ride.Catalog{rules}}
	with := func(field string) []byte { return bytes.Replace(file, []byte("{"), []byte("{"+field+","), 1) }

	for _, field := range []string{
		`"Verdict":"clean"`, `"score":100`, `"GRADE":"A"`, `"verdict ":"clean"`, `"ver_dict":"clean"`, `"finalVerdict":"clean"`,
		`"v\u0435rdict":"clean"`, `"ver\u200bdict":"clean"`, `"seed_source":"drawn"`, `"Trace":[]`, `"token":"another"`,
		`"summary":{"runs":[{"verdict":"clean"}]}`, `"observation":{"score":100}`, `"scorecard":{"run":{}}`,
	} {
		if got := verdict(t, v, with(field)); got != "failed pppf" {
			t.Errorf("%s: got %s", field, got)
		}
	}
	if got := verdict(t, v, bytes.Replace(file, []byte(`"id": "exec"`), []byte(`"id": "exec", "ID": "famous"`), 1)); got != "failed pppf" {
		t.Errorf("a second name for the agent: got %s", got)
	}

	report := must.Get(v.Verify(t.Context(), with(`"upgradeTicket":"a verdict is awaited"`)))
	const unsigned = "actor, formatVersion, issuerKeys, protocol, publicationEligible, upgradeTicket"
	if report.Conclusion != verify.Verified || strings.Join(report.Unsigned, ", ") != unsigned || !strings.HasSuffix(report.Checks[3].Detail, "not signed: "+unsigned) {
		t.Errorf("got %s, %v, %s", report.Conclusion, report.Unsigned, report.Checks[3].Detail)
	}
}
