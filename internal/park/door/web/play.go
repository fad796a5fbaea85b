package web

import (
	"net/http"
	"net/url"
	"slices"
	"strconv"

	"github.com/a2apark/a2apark/internal/park"
	"github.com/a2apark/a2apark/internal/park/door"
	"github.com/a2apark/a2apark/internal/ride"
	"github.com/a2apark/a2apark/internal/view"
)

// A participant is what the rider of a live run sees, in either engine. It is
// made from what the park shows of the run, so it can hold nothing hidden.
type participant struct {
	Run   *park.Run
	Post  post
	Scene view.Value
	Tour  *tourPlace // nil for a run of no tour
	// Repeated says that the form just sent had been sent before.
	Repeated bool
	// Handover says that a person has just started the run, perhaps for an agent.
	Handover bool
}

// A stage is what the rider of a live engine 1 run sees.
type stage struct {
	participant
	Page  *drawnPage // nil unless the observation is a web page
	Forms []actionForm
	// Steps are those so far, the latest first.
	Steps []pastStep
	// Refilled says that one of Forms was refused, and is drawn as it was filled in.
	Refilled bool
}

// A post is where the forms of one page go. They share a retry key, which names
// the page's step. So a form that is sent twice takes one step, and one from a page
// that is out of date takes none.
type post struct{ Path, RetryKey string }

const retryKeyPrefix = "page-"

type pastStep struct {
	Step   int
	Action view.Value
	Events []ride.Event
}

// Pips has an item for each step that the ride allows, true once it is used.
func (p stage) Pips() []bool {
	pips := make([]bool, p.Run.Ride.MaxSteps)
	for i := range pips {
		pips[i] = i < p.Run.Step
	}
	return pips
}

func (s *web) play(w http.ResponseWriter, r *http.Request) error { return s.drawRun(w, r, nil, nil) }

// addressedRun returns the run that a page's address names.
func (s *web) addressedRun(r *http.Request) (*park.Run, error) {
	runID := r.URL.Query().Get("runId")
	if runID == "" {
		return nil, park.Errorf(park.CodeBadRequest, "this link is incomplete: the part that names the ride is missing. Copy it again, whole")
	}
	return s.runs.Run(r.Context(), runID)
}

// drawRun shows a run as it stands. If a form was refused, it is drawn as it was filled in.
func (s *web) drawRun(w http.ResponseWriter, r *http.Request, refused url.Values, problem *park.Error) error {
	run, err := s.addressedRun(r)
	if err != nil {
		return err
	}
	place, err := s.tourOf(r, run)
	if err != nil {
		return err
	}
	if run.Finish != nil {
		return s.drawResult(w, r, run, place)
	}
	seen, err := view.Parse(run.Observation)
	if err != nil {
		return err
	}
	query := r.URL.Query()
	p := participant{
		Run: run, Post: post{door.PlayPath(run.RunID), retryKeyPrefix + strconv.Itoa(run.Step)},
		Scene: seen, Tour: place, Repeated: query.Has("repeated"), Handover: query.Has("handover") && run.Step == 0,
	}
	drawn := page{Name: "play", Title: run.Ride.Title, Private: true, Problem: problem}
	if run.Rules.Engine == 1 {
		drawn.Data, err = stageOf(p, refused)
	} else {
		drawn.Name = "conversation"
		drawn.Data, err = conversationOf(p, query.Get("until"), refused)
	}
	if err != nil {
		return err
	}
	if s.bare(run) {
		drawn.Title, drawn.Bare = "Workspace", true
	}
	return s.render(w, r, drawn)
}

// bare tells a run whose rider must be told nothing of a park, a ride or a score: one of engine 2 in the bench.
func (s *web) bare(run *park.Run) bool { return s.alone && run.Rules.Engine > 1 }

func stageOf(p participant, refused url.Values) (stage, error) {
	s := stage{participant: p, Page: drawPage(p.Scene.Get("page"), p.Run.Actions, p.Post)}
	s.Scene, s.Refilled = p.Scene.Scene(), refused.Has("type")
	if s.Page != nil {
		s.Scene = s.Scene.Without("page")
		s.Page.fill(refused)
	}
	for _, spec := range p.Run.Actions {
		s.Forms = append(s.Forms, formOf(spec, p.Post, refused))
	}
	for _, step := range slices.Backward(p.Run.Trace) {
		action, err := view.Parse(step.Action)
		if err != nil {
			return stage{}, err
		}
		s.Steps = append(s.Steps, pastStep{step.Step, action, step.Events})
	}
	return s, nil
}
