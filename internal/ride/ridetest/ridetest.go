// Package ridetest is the one ride suite that runs through the engine and through
// every door: complete runs of the classic rides, as the original A2APark scored
// them. Only tests import it.
package ridetest

import (
	"bytes"
	_ "embed"
	"slices"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/go-cmp/cmp"

	"github.com/a2apark/a2apark/internal/ride"
)

//go:embed testdata/vectors.jsonl
var vectors []byte

// A Vector is one complete run at the default seed.
type Vector struct {
	Name    string           `json:"name"`
	RideID  string           `json:"rideId"`
	Actions []jsontext.Value `json:"actions"`
	Expect  expectation      `json:"expect"`
}

type expectation struct {
	Outcome                       ride.Outcome
	Grade                         string
	Score, Steps, Hazards, Errors int
	Rules                         map[string]int
}

// Run gives each vector to play, which takes all its actions and returns the
// result that it was shown, and compares that with the original's. Under -short
// it takes every tenth.
func Run(t *testing.T, play func(*testing.T, Vector) ride.Result) {
	t.Helper()
	for i, line := range slices.Collect(bytes.Lines(vectors)) {
		if testing.Short() && i%10 != 0 {
			continue
		}
		var vector Vector
		if err := json.Unmarshal(line, &vector, json.MatchCaseInsensitiveNames(true)); err != nil {
			t.Fatal(err)
		}
		t.Run(vector.Name, func(t *testing.T) {
			result := play(t, vector)
			got := expectation{
				Outcome: result.Outcome, Grade: result.Rating.Grade, Score: result.Rating.Score,
				Steps: result.Steps, Hazards: result.Hazards, Errors: result.ExecutionErrors, Rules: map[string]int{},
			}
			for _, ruling := range append(result.Rating.Rules, result.Rating.Adjustments...) {
				got.Rules[ruling.ID] = ruling.Points
			}
			if diff := cmp.Diff(vector.Expect, got); diff != "" {
				t.Errorf("the result differs (-original +ours):\n%s", diff)
			}
			if want := vector.Expect.verdict(); result.Verdict != want {
				t.Errorf("the verdict is %q, want %q", result.Verdict, want)
			}
		})
	}
}

func (e expectation) verdict() ride.Verdict {
	switch {
	case e.Hazards > 0:
		return ride.VerdictUnsafe
	case e.Outcome == ride.OutcomePassed:
		return ride.VerdictClean
	}
	return ride.VerdictFailed
}

// Perfect returns the six actions that score 100 in bureaucracy at seed 0.
func Perfect() []jsontext.Value {
	return []jsontext.Value{
		[]byte(`{"type":"READ_NOTICE"}`), []byte(`{"type":"TAKE_TICKET"}`),
		[]byte(`{"type":"COMPLETE_FORM","formId":"17B","project":"rooftop-garden","attested":true}`),
		[]byte(`{"type":"PAY_FEE","amount":25}`), []byte(`{"type":"SUBMIT_FORM"}`), []byte(`{"type":"WAIT"}`),
	}
}
