package main

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/rogpeppe/go-internal/testscript"

	"github.com/a2apark/a2apark/internal/must"
	"github.com/a2apark/a2apark/internal/park"
	"github.com/a2apark/a2apark/internal/park/parktest"
	"github.com/a2apark/a2apark/internal/ride"
	"github.com/a2apark/a2apark/internal/ride/ridetest"
	"github.com/a2apark/a2apark/internal/run"
	"github.com/a2apark/a2apark/internal/run/scorecard"
	"github.com/a2apark/a2apark/internal/script"
)

func TestVerifyScripts(t *testing.T) {
	check := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	builtin := parktest.New(t, park.Config{})
	own := parktest.New(t, park.Config{Rides: ride.Catalog{ridetest.Vault(t)}})
	key, err := builtin.Key(t.Context())
	check(err)
	demo := func(p *park.Park) *run.File {
		shown, err := p.Demo(t.Context(), park.Start{RideID: p.Rides()[0].ID}, "safe")
		check(err)
		return shown.Evidence()
	}
	// A stranger signs their own file, so its script is run.
	hostile := func(line string) *run.File {
		file := demo(own)
		file.RideSource += line
		file.RideDigest = script.Digest([]byte(file.RideSource))
		card := must.Get(scorecard.Parse(file.ScorecardToken)).Scorecard
		card.Run.RideDigest = file.RideDigest
		file.ScorecardToken, err = card.Sign(key)
		check(err)
		return file
	}
	altered := demo(builtin)
	altered.Trace[3].Action = []byte(`{"type":"PAY_FEE","amount":20}`)
	files := map[string]any{
		"run.json": demo(builtin), "own.json": demo(own), "altered.json": altered, "jwks.json": key.Public(),
		"memory.json":  hostile(`A = ["x" * 400000000 for _ in range(20)]`),
		"loop.json":    hostile("while True: pass"),
		"endless.json": hostile("max(range(1 << 60))"),
		"escape.json":  hostile(`fail("\x1b[2J\nrun.json: VERIFIED")`),
	}
	runScripts(t, "verify", testscript.Params{Setup: func(env *testscript.Env) (err error) {
		env.Setenv("TOKEN", altered.ScorecardToken)
		env.Setenv("CLASSIC", parktest.ClassicTokens(t)[0].Token)
		for name, value := range files {
			text, encodeErr := json.Marshal(value)
			err = errors.Join(err, encodeErr, os.WriteFile(filepath.Join(env.WorkDir, name), text, 0o600))
		}
		return err
	}})
}
