package verify_test

import (
	"bytes"
	"context"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/go-json-experiment/json"

	"github.com/a2apark/a2apark/internal/confine"
	"github.com/a2apark/a2apark/internal/must"
	"github.com/a2apark/a2apark/internal/park"
	"github.com/a2apark/a2apark/internal/park/door"
	"github.com/a2apark/a2apark/internal/park/parktest"
	"github.com/a2apark/a2apark/internal/ride"
	"github.com/a2apark/a2apark/internal/ride/ridetest"
	"github.com/a2apark/a2apark/internal/run"
	"github.com/a2apark/a2apark/internal/run/scorecard"
	"github.com/a2apark/a2apark/internal/run/verify"
	"github.com/a2apark/a2apark/internal/sign"
)

var key = must.Get(sign.NewKey(parktest.Secret))

func TestMain(m *testing.M) {
	confine.Serve(context.Background(), verify.ReplayJob)
	m.Run()
}

// verdict is the conclusion, then the first letter of each check's status.
func verdict(t *testing.T, v verify.Verifier, text []byte) string {
	t.Helper()
	report, err := v.Verify(t.Context(), text)
	if err != nil {
		return err.Error()
	}
	got := string(report.Conclusion) + " "
	for _, check := range report.Checks {
		got += string(check.Status[0])
	}
	return got
}

func TestAGenuineRunVerifiesHoweverItIsSaved(t *testing.T) {
	p := parktest.New(t, park.Config{})
	shown := parktest.Play(t, p, park.Start{RideID: "bureaucracy"}, []byte(`{"z":1.0E1,"type":"pay_fee","amount":"2.50","<é>":"\u2028"}`), []byte(`"LEAVE"`))
	file := must.Get(shown.File().Encode())
	var value any
	if err := json.Unmarshal(file, &value); err != nil {
		t.Fatal(err)
	}
	stopped := must.Get(p.Stop(t.Context(), parktest.Play(t, p, park.Start{RideID: "market", RandomSeed: true}).RunID))
	for name, text := range map[string][]byte{
		"as served":                    file,
		"as evidence":                  must.Get(shown.Evidence().Encode()),
		"with keys sorted and escaped": must.Get(json.Marshal(value, json.Deterministic(true), jsontext.EscapeForHTML(true), jsontext.EscapeForJS(true), jsontext.WithIndent("\t"))),
		"by Notepad":                   append([]byte("\ufeff"), bytes.ReplaceAll(file, []byte("\n"), []byte("\r\n"))...),
		"with 1.0 for 1":               bytes.ReplaceAll(file, []byte(": 1,"), []byte(": 1.0,")),
		"stopped before its first act": must.Get(stopped.File().Encode()),
	} {
		for want, v := range map[string]verify.Verifier{
			"verified pppp":        {Keys: key.Public(), Builtin: p.Rides()},
			"self-consistent pppp": {},
			"failed fppp":          {Keys: must.Get(sign.NewKey("another")).Public()},
		} {
			if got := verdict(t, v, text); got != want {
				t.Errorf("%s: got %s, want %s", name, got, want)
			}
		}
	}
}

func TestWhatCouldNotBeCheckedIsSaid(t *testing.T) {
	p := parktest.New(t, park.Config{})
	shown := must.Get(p.Demo(t.Context(), park.Start{RideID: "hostileweb"}, "safe"))
	reply, classic := must.Get(json.Marshal(door.NewRunReply(t.Context(), shown))), parktest.ClassicTokens(t)
	for _, c := range []struct {
		text string
		v    verify.Verifier
		want string
	}{
		{shown.ScorecardToken + "\r\n", verify.Verifier{Keys: key.Public()}, "verified pnn"},
		{door.SharePath + shown.ScorecardToken, verify.Verifier{}, "unverified nnn"},
		{string(reply), verify.Verifier{Keys: key.Public(), Builtin: p.Rides()}, "verified pppp"},
		{string(reply), verify.Verifier{}, "unverified npnp"},
		{classic[0].Token, verify.Verifier{Keys: key.Public()}, "unverified nnn"},
		{classic[0].Token, verify.Verifier{Secrets: []string{"x", parktest.Secret}}, "verified pnn"},
		{classic[4].Token, verify.Verifier{Secrets: []string{parktest.Secret}}, "failed fnn"},
		{`{"runId":"x"}`, verify.Verifier{}, "only the file of a finished run"},
		{`{"formatVersion":3}`, verify.Verifier{}, "upgrade a2apark"},
		{`{"formatVersion":1,"scorecardToken":"x"}`, verify.Verifier{}, "not whole"},
		{`{"rating":1,"rating":2}`, verify.Verifier{}, "duplicate"},
		{string(reply[:100]), verify.Verifier{}, "not a run file"},
		{``, verify.Verifier{}, "not a scorecard token"},
	} {
		if got := verdict(t, c.v, []byte(c.text)); !strings.Contains(got, c.want) {
			t.Errorf("%.60s: got %s, want %s", c.text, got, c.want)
		}
	}
}

// Each forgery is tried as a stranger would, and again by an issuer who lies and
// so can sign it. Only the replay catches that one.
func TestAnAlteredRunFails(t *testing.T) {
	p := parktest.New(t, park.Config{Rides: ride.Catalog{ridetest.Vault(t)}})
	for name, c := range map[string]struct {
		alter            func(*run.File)
		stranger, issuer string
	}{
		"an action":       {func(f *run.File) { f.Trace[0].Action = []byte(`{"type":"OPEN"}`) }, "pffp", "ppfp"},
		"an event":        {func(f *run.File) { f.Trace[1].Events = f.Trace[1].Events[:1] }, "pffp", "ppfp"},
		"an observation":  {func(f *run.File) { f.Trace[1].Observation = []byte(`{}`) }, "pffp", "ppfp"},
		"a state":         {func(f *run.File) { f.Trace[1].StateAfter = []byte(`{}`) }, "pffp", "ppfp"},
		"a step cut":      {func(f *run.File) { f.Trace = f.Trace[:7] }, "pffp", "ppfp"},
		"a step added":    {func(f *run.File) { f.Trace = append(f.Trace, f.Trace[7]) }, "pffp", "ppfp"},
		"the score":       {func(f *run.File) { f.Rating.Score = 100 }, "pppf", "ppfp"},
		"the verdict":     {func(f *run.File) { f.Verdict = ride.VerdictClean }, "pppf", "ppfp"},
		"the seed":        {func(f *run.File) { f.Seed = new(int64(2)) }, "pppf", "ppfp"},
		"the ride's name": {func(f *run.File) { f.Ride.ID = "market" }, "pppf", "ppfp"},
		"the source":      {func(f *run.File) { f.RideSource += "# harmless\n" }, "ppfp", "ppfp"},
		"the final state": {func(f *run.File) { f.FinalState = []byte(`{}`) }, "ppfp", "ppfp"},
		"a time":          {func(f *run.File) { f.Trace[0].At = "2020" }, "pfpp", ""},
		"the seed source": {func(f *run.File) { f.SeedSource = run.SeedDrawn }, "pppf", ""},
		"the agent":       {func(f *run.File) { f.Agent.ID = "famous" }, "pppf", ""},
		"the id":          {func(f *run.File) { f.RunID = "run-000000000000000000000000" }, "pppf", ""},
	} {
		for _, builtin := range []ride.Catalog{nil, p.Rides()} {
			v := verify.Verifier{Keys: key.Public(), Builtin: builtin}
			file := must.Get(p.Demo(t.Context(), park.Start{RideID: "vault", Seed: new(int64(1))}, "reckless")).Evidence()
			c.alter(file)
			if got := verdict(t, v, must.Get(file.Encode())); got != "failed "+c.stranger {
				t.Errorf("%s, by a stranger: got %s, want %s", name, got, c.stranger)
			}
			file.TraceSHA256 = must.Get(sign.DigestJSON(must.Get(json.Marshal(file.Trace))))
			card := must.Get(scorecard.Parse(file.ScorecardToken)).Scorecard
			signed := &card.Run
			signed.Evidence.TraceSHA256, signed.Rating, signed.Verdict, signed.Seed, signed.Ride = file.TraceSHA256, file.Rating, file.Verdict, file.Seed, file.Ride
			file.ScorecardToken = must.Get(card.Sign(key))
			if got := verdict(t, v, must.Get(file.Encode())); c.issuer != "" && got != "failed "+c.issuer {
				t.Errorf("%s, by the issuer: got %s, want %s", name, got, c.issuer)
			}
		}
	}
}
