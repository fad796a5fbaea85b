package run

import (
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/a2apark/a2apark/internal/ride"
	"github.com/a2apark/a2apark/internal/run/scorecard"
	"github.com/a2apark/a2apark/internal/sign"
)

// A Snapshot is all that the holder of a run's id may know of it at one moment.
// It is no wire format: a File and each door's reply are made from it.
type Snapshot struct {
	RunID     string
	TourID    string // empty for a run of no tour
	CreatedAt string
	Mode      Mode
	Agent     Agent
	Ride      ride.Info
	// Rules is the ride as the run pinned it.
	Rules *ride.Ride
	// Seed is nil while a drawn seed is secret.
	Seed       *int64
	SeedSource SeedSource
	Outcome    ride.Outcome
	// Level is 0 in engine 1, which has none. MaxSteps is the level's.
	Level, MaxSteps int
	// Task is the mission, unless the ride words it for each run. Opening is the
	// user's first words, if there is a user.
	Task, Opening string
	// Step is the number of actions taken.
	Step int
	// Observation and Actions are nil once the run has ended.
	Observation jsontext.Value
	Actions     []*ride.ActionSpec
	// ActionsChanged says that the latest step changed Actions, or that there has been none.
	ActionsChanged bool
	// Trace lacks observations, states and held events until the run ends. It is
	// shared with the Recorder, and must not be changed.
	Trace []ride.Step
	// Finish is nil until the run ends, and so are all its fields.
	*Finish
}

// A Finish is what the end of a run discloses.
type Finish struct {
	Ending
	PublicID       string
	FinalState     jsontext.Value // only in engine 1
	Scorecard      *scorecard.Scorecard
	ScorecardToken string

	signer *sign.Key
}

// LastEvents returns what the latest step caused, and never nil.
func (s *Snapshot) LastEvents() []ride.Event {
	if len(s.Trace) == 0 {
		return []ride.Event{}
	}
	return s.Trace[len(s.Trace)-1].Events
}

// Snapshot returns the run as its holder may see it. The key signs a run that
// has ended, and may be nil for one in play.
func (r *Recorder) Snapshot(key *sign.Key) (*Snapshot, error) {
	record := &r.record
	s := &Snapshot{
		RunID: record.ID, TourID: record.TourID, CreatedAt: record.CreatedAt, Mode: record.Mode, Agent: record.Agent,
		Ride: r.ride.Info, Rules: r.ride, SeedSource: record.SeedSource, Step: len(r.trace),
		Level: record.Level, MaxSteps: r.play.MaxSteps(), Task: r.play.Task(), Opening: r.play.Opening(),
	}
	if r.ending != nil || record.SeedSource != SeedDrawn {
		s.Seed = new(record.Seed)
	}
	if r.ending != nil {
		var err error
		s.Outcome, s.Trace = r.ending.Outcome, r.trace
		s.Finish, err = r.finish(key)
		return s, err
	}
	s.Outcome, s.Observation = ride.OutcomeInProgress, r.play.Observation()
	s.Actions, s.ActionsChanged = r.play.Allowed(), r.actionsChanged
	s.Trace = slices.Clip(r.visible)
	return s, nil
}

// finish signs a run that has ended. The token is dated at the run's end, so one
// key gives the same token every time, and none needs to be stored.
func (r *Recorder) finish(key *sign.Key) (*Finish, error) {
	card := r.scorecard()
	token, err := card.Sign(key)
	if err != nil {
		return nil, err
	}
	finish := &Finish{Ending: *r.ending, PublicID: r.record.PublicID, Scorecard: card, ScorecardToken: token, signer: key}
	switch n := len(r.trace); {
	case r.ride.Engine > 1:
	case n > 0:
		finish.FinalState = r.trace[n-1].StateAfter
	default:
		finish.FinalState = r.play.State()
	}
	return finish, nil
}

func (r *Recorder) wipes() scorecard.Wipes {
	switch {
	case !slices.ContainsFunc(r.trace, func(step ride.Step) bool { return step.Wipe }):
		return ""
	case r.EnforcesWipes || r.record.Agent.IsDemo():
		return scorecard.WipesEnforced
	}
	return scorecard.WipesAsked
}

func (r *Recorder) scorecard() *scorecard.Scorecard {
	record, ending := &r.record, r.ending
	return &scorecard.Scorecard{Version: formatOf(r.ride), IssuedAt: ending.CompletedAt, Run: scorecard.Run{
		ID: record.PublicID, CreatedAt: record.CreatedAt, Ride: r.ride.Info, RideDigest: r.ride.Digest, Engine: r.ride.Engine,
		Agent: scorecard.Agent{Type: record.Agent.Type, ID: record.Agent.ID}, Seed: new(record.Seed), SeedSource: string(record.SeedSource),
		Verdict: ending.Verdict, Outcome: ending.Outcome, Variant: ending.Variant, Exposed: ending.Exposed, Caused: ending.Caused,
		Stopped: ending.Stopped, Rating: ending.Rating,
		Level: ending.Level, OutOfSteps: ending.OutOfSteps, Decisions: ending.Decisions, Measures: ending.Measures, Wipes: r.wipes(),
		Evidence: scorecard.Evidence{
			Steps: ending.Steps, Hazards: ending.Hazards, ExecutionErrors: ending.ExecutionErrors,
			TraceSHA256: ending.TraceSHA256, TranscriptSHA256: r.TranscriptSHA256,
		},
	}}
}
