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
}

// A post is where the forms of one page go. They share a retry key, so one that
// is sent twice, by a double click or a reload, takes one step.
type post struct{ Path, RetryKey string }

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

// drawRun shows a run as it stands. If a form was refused, it is drawn as it was filled in.
func (s *web) drawRun(w http.ResponseWriter, r *http.Request, refused url.Values, problem *park.Error) error {
	run, err := s.runs.Run(r.Context(), r.URL.Query().Get("runId"))
	if err != nil {
		return err
	}
	if run.Finish != nil {
		return s.drawResult(w, r, run)
	}
	seen, err := view.Parse(run.Observation)
	if err != nil {
		return err
	}
	query := r.URL.Query()
	p := participant{
		Run: run, Post: post{door.PlayPath(run.RunID), "page-" + strconv.Itoa(run.Step)},
		Scene: seen, Repeated: query.Has("repeated"), Handover: query.Has("handover") && run.Step == 0,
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
	s.Scene = p.Scene.Scene()
	if s.Page != nil {
		s.Scene = s.Scene.Without("page")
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

// act answers with a redirect, so that a reload only reads.
func (s *web) act(w http.ResponseWriter, r *http.Request) error {
	form, err := readForm(w, r)
	if err != nil {
		return err
	}
	run, err := s.runs.Run(r.Context(), r.URL.Query().Get("runId"))
	if err != nil {
		return err
	}
	target := door.PlayPath(run.RunID)
	action, err := actionIn(form, run.Rules)
	if err == nil {
		run, err = s.runs.Act(r.Context(), park.Act{RunID: run.RunID, Action: action, RetryKey: form.Get("requestId")})
	}
	if err != nil && park.AsError(err).Code != park.CodeFinished {
		return s.drawRun(w, r, form, park.AsError(err))
	}
	if err == nil && run.Replayed {
		target += "&repeated"
	}
	if err == nil {
		target += landing(run)
	}
	http.Redirect(w, r, target, http.StatusSeeOther)
	return nil
}
