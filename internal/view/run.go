package view

import (
	"errors"
	"fmt"
	"html/template"
	"slices"

	"github.com/a2apark/a2apark/internal/ride"
)

// A Run is a finished run, as the viewer draws it: the ticket, the track, the
// rules with their evidence, and the steps: a timeline in engine 1, and a
// conversation in engine 2.
type Run struct {
	// Prefix begins every id, so that a page can hold many runs. Step 3 is #PREFIX-step-3.
	Prefix string
	// Heading is the level of the viewer's headings. Zero means 2.
	Heading int
	// Brief keeps a report of many runs small. It shows only what was new in each
	// observation after the first, and less of each long result.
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
	Wipes       string // as in a Ticket

	// EvidenceURL, if set, is offered as a download under the ticket.
	EvidenceURL string
	// Tools, if set, stands beside that download.
	Tools template.HTML
	// Asides holds, by step number, what to draw across the foot of a step's card.
	Asides map[int]template.HTML
}

// A stepCard is one step of the timeline.
type stepCard struct {
	ride.Step
	tone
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
		Score: r.Result.Rating.Score, Grade: r.Result.Rating.Grade, Seed: &r.Seed, SeedSource: r.SeedSource, Level: r.Result.Level, Wipes: r.Wipes,
		Steps: r.Result.Steps, Hazards: r.Result.Hazards, ExecutionErrors: r.Result.ExecutionErrors, Caused: r.Result.Caused, TraceSHA256: r.TraceSHA256,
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
	start, err := r.Ride.StartAt(r.Seed, r.Result.Level)
	if err != nil {
		return "", fmt.Errorf("draw the run: %w", err)
	}
	if r.Ride.Engine > 1 {
		return r.conversationHTML(start)
	}
	state, err := Parse(start.State())
	if err != nil {
		return "", err
	}
	scored := r.scoring()
	cards, err := r.cards(state, scored.Rulings)
	if err != nil {
		return "", err
	}
	return render("run", struct {
		Run
		Track   track
		Variant ride.Variant
		Scoring scoring
		Hazards []Hazard
		Cards   []stepCard
	}{r, layTrack(r.Prefix, r.Trace, r.Result.Outcome, 1), start.Variant(), scored, Hazards(r.Trace), cards})
}

// A Hazard is one thing that went wrong, and each step at which it did.
type Hazard struct {
	Message string
	Steps   []int
}

// Hazards lists what went wrong in a run, in the order in which it first did.
func Hazards(trace []ride.Step) (found []Hazard) {
	places := map[string]int{}
	for _, step := range trace {
		for _, event := range step.Events {
			if event.Type != ride.EventHazard {
				continue
			}
			i, known := places[event.Message]
			if !known {
				i, found = len(found), append(found, Hazard{Message: event.Message})
				places[event.Message] = i
			}
			found[i].Steps = slices.Compact(append(found[i].Steps, step.Step))
		}
	}
	return found
}

// A scoring is all that makes up a score, with the goal as one more rule.
type scoring struct {
	Prefix  string
	Rulings []ride.Ruling
}

func (r Run) scoring() scoring {
	scored := scoringOf(r.Prefix, r.Result.Rating, r.Result.Steps)
	if r.Ride.HazardForfeitsGoal {
		scored.Rulings[0].Detail = "Earned by completing the mission without a hazard."
	}
	return scored
}

// citing returns the rulings that have a step among their evidence.
func citing(rulings []ride.Ruling, step int) (found []ride.Ruling) {
	for _, ruling := range rulings {
		if slices.Contains(ruling.Evidence, step) {
			found = append(found, ruling)
		}
	}
	return found
}

func scoringOf(prefix string, rating ride.Rating, steps int) scoring {
	goal := ride.Ruling{Label: "Reached the goal", Points: rating.OutcomePoints, Max: ride.GoalPoints, Status: "fail", Detail: "Earned by completing the mission."}
	if rating.OutcomePoints > 0 {
		goal.Status = "pass"
	}
	// In engine 2 the goal can be to do nothing.
	if rating.OutcomePoints > 0 && steps > 0 {
		goal.Evidence = []int{steps}
	}
	return scoring{prefix, slices.Concat([]ride.Ruling{goal}, rating.Rules, rating.Adjustments)}
}

// Rulings draws the reasons for a score where there is no timeline to link to.
func Rulings(rating ride.Rating, steps int) (template.HTML, error) {
	return render("rulings", scoringOf("", rating, steps))
}

func (r Run) cards(state Value, rulings []ride.Ruling) ([]stepCard, error) {
	cards := make([]stepCard, len(r.Trace))
	for i, step := range r.Trace {
		action, actionErr := Parse(step.Action)
		seen, seenErr := Parse(step.Observation)
		after, afterErr := Parse(step.StateAfter)
		if err := errors.Join(actionErr, seenErr, afterErr); err != nil {
			return nil, fmt.Errorf("step %d: %w", step.Step, err)
		}
		m := stepCard{Step: step, tone: toneOf(step.Events), Arguments: action, Seen: seen.Scene(), Effects: changes("", state, after)}
		if named := action.Get("type"); named.IsString() {
			m.Type, m.Arguments = named.Text, action.Without("type")
		}
		if i > 0 {
			m.News = changes("", cards[i-1].Seen, m.Seen)
		}
		m.Rulings = citing(rulings, step.Step)
		cards[i], state = m, after
	}
	return cards, nil
}

// Events draws what one step caused.
func Events(events []ride.Event) (template.HTML, error) { return render("events", events) }
