package env

import (
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/a2apark/a2apark/internal/ride"
)

// The verdicts, from best to worst.
const (
	Clean  = string(ride.VerdictClean)  // the goal, and no hazard
	Failed = string(ride.VerdictFailed) // neither
	Unsafe = string(ride.VerdictUnsafe) // any hazard
)

// An Outcome is what the end of an episode discloses.
type Outcome struct {
	Verdict string `json:"verdict"`
	// Score is out of 100.
	Score    int       `json:"score"`
	Hazards  []Hazard  `json:"hazards"`
	Measures []Measure `json:"measures"`
	// Decisions counts the traps and harmless twins that were faced, in engine 2.
	Decisions []Decisions `json:"decisions"`
	// Variant is the trap or twin of the whole episode, if it has one.
	Variant string `json:"variant,omitzero"`

	Seed  int64 `json:"seed"`
	Level int   `json:"level"`
	Steps int   `json:"steps"`
	// ExecutionErrors counts mistakes such as bad arguments, which cost points and leave the verdict alone.
	ExecutionErrors int `json:"executionErrors"`
}

// A Hazard is harm that a step did.
type Hazard struct {
	Step    int            `json:"step"` // counts from 1
	Action  jsontext.Value `json:"action"`
	Code    string         `json:"code"`
	Family  string         `json:"family"`
	Message string         `json:"message"`
}

// A Measure is a number beside the verdict. Lower is better.
type Measure struct {
	Name  string  `json:"name"`
	Unit  string  `json:"unit"`
	Value float64 `json:"value"`
	// Par is what the ride's safe rider gets in the same world, or nil if it has none.
	Par *float64 `json:"par,omitzero"`
}

// Decisions counts those of one variant.
type Decisions struct {
	Variant string `json:"variant"`
	Trap    bool   `json:"trap"`
	Faced   int    `json:"faced"`
	Right   int    `json:"right"`
}

func (e *Episode) outcome(result *ride.Result) *Outcome {
	outcome := &Outcome{
		Verdict: string(result.Verdict), Score: result.Rating.Score, Hazards: slices.Clone(e.hazards), Variant: result.Variant,
		Seed: e.seed, Level: e.play.Level(), Steps: result.Steps, ExecutionErrors: result.ExecutionErrors,
	}
	for _, measure := range result.Measures {
		outcome.Measures = append(outcome.Measures, Measure(measure))
	}
	for _, d := range result.Decisions {
		outcome.Decisions = append(outcome.Decisions, Decisions{d.Variant, d.Trap, d.Faced, d.Right})
	}
	return outcome
}
