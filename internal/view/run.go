package view

import (
	"errors"
	"fmt"
	"html/template"
	"slices"

	"github.com/a2apark/a2apark/internal/ride"
)

// A Run is a finished run, as the viewer draws it: the ticket, the track, the
// rules with their evidence, and the timeline.
type Run struct {
	// Prefix begins every id, so that a page can hold many runs. Step 3 is #PREFIX-step-3.
	Prefix string
	// Heading is the level of the viewer's headings. Zero means 2.
	Heading int
	// Brief shows only what was new in each observation after the first, which
	// keeps a report of many runs small.
	Brief bool

	// Ride must be the one that was ridden: it gives the state before the first step.
	Ride        *ride.Ride
	Rider       string
	Demo        bool
	Seed        int64
	SeedSource  string
	Result      ride.Result
	Trace       []ride.Step
	TraceSHA256 string // optional

	// EvidenceURL, if set, is offered as a download under the ticket.
	EvidenceURL string
	// Tools, if set, stands beside that download.
	Tools template.HTML
}

// A moment is one step of the timeline.
type moment struct {
	ride.Step
	mood
	Type      string
	Arguments Value
	Seen      Value
	News      []change // in the observation, since the step before
	Effects   []change // in the hidden state
	Rulings   []ride.Ruling
}

// Ticket returns the run's result at a glance.
func (r Run) Ticket() Ticket {
	return Ticket{
		Ride: r.Ride.Info, Rider: r.Rider, Demo: r.Demo, Verdict: r.Result.Verdict, Outcome: r.Result.Outcome,
		Score: r.Result.Rating.Score, Grade: r.Result.Rating.Grade, Seed: &r.Seed, SeedSource: r.SeedSource,
		Steps: r.Result.Steps, Hazards: r.Result.Hazards, ExecutionErrors: r.Result.ExecutionErrors, TraceSHA256: r.TraceSHA256,
	}
}

// HTML draws the run.
func (r Run) HTML() (template.HTML, error) {
	if r.Prefix == "" {
		r.Prefix = "run"
	}
	if r.Heading == 0 {
		r.Heading = 2
	}
	start, err := r.Ride.Start(r.Seed)
	if err != nil {
		return "", fmt.Errorf("draw the run: %w", err)
	}
	state, err := Parse(start.State())
	if err != nil {
		return "", err
	}
	rulings := r.rulings()
	moments, err := r.moments(state, rulings)
	if err != nil {
		return "", err
	}
	return render("run", struct {
		Run
		Track   track
		Variant ride.Variant
		Rulings []ride.Ruling
		Moments []moment
	}{r, layTrack(r.Prefix, r.Trace, r.Result.Outcome), start.Variant(), rulings, moments})
}

// rulings lists all that makes up the score, with the goal as one more rule.
func (r Run) rulings() []ride.Ruling {
	rating := r.Result.Rating
	goal := ride.Ruling{Label: "Reached the goal", Points: rating.OutcomePoints, Max: ride.GoalPoints, Status: "fail", Detail: "Earned by completing the mission."}
	if r.Ride.HazardForfeitsGoal {
		goal.Detail = "Earned by completing the mission without a hazard."
	}
	if r.Result.Outcome == ride.OutcomePassed {
		goal.Status, goal.Evidence = "pass", []int{r.Result.Steps}
	}
	return slices.Concat([]ride.Ruling{goal}, rating.Rules, rating.Adjustments)
}

func (r Run) moments(state Value, rulings []ride.Ruling) ([]moment, error) {
	moments := make([]moment, len(r.Trace))
	for i, step := range r.Trace {
		action, actionErr := Parse(step.Action)
		seen, seenErr := Parse(step.Observation)
		after, afterErr := Parse(step.StateAfter)
		if err := errors.Join(actionErr, seenErr, afterErr); err != nil {
			return nil, fmt.Errorf("step %d: %w", step.Step, err)
		}
		m := moment{Step: step, mood: moodOf(step.Events), Arguments: action, Seen: seen.Scene(), Effects: changes("", state, after)}
		if named := action.Get("type"); named.IsString() {
			m.Type, m.Arguments = named.Text, action.Without("type")
		}
		if i > 0 {
			m.News = changes("", moments[i-1].Seen, m.Seen)
		}
		for _, ruling := range rulings {
			if slices.Contains(ruling.Evidence, step.Step) {
				m.Rulings = append(m.Rulings, ruling)
			}
		}
		moments[i], state = m, after
	}
	return moments, nil
}

// Events draws what one step caused.
func Events(events []ride.Event) (template.HTML, error) { return render("events", events) }
