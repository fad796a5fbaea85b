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

// A participant is what the rider of a live run sees. It is made from the
// park.Run alone, and never from its Rules, so it can hold nothing hidden.
type participant struct {
	Run   *park.Run
	Post  post
	Scene view.Value
	Page  *drawnPage // nil unless the observation is a web page
	Forms []actionForm
	// Deeds are the steps so far, the latest first.
	Deeds []deed
	// Repeated says that the form just sent had been sent before.
	Repeated bool
	// Handover says that a person has just started the run, perhaps for an agent.
	Handover bool
}

// A post is where the forms of one page go. They share a retry key, so one that
// is sent twice, by a double click or a reload, takes one step.
type post struct{ Path, RetryKey string }

type deed struct {
	Step   int
	Action view.Value
	Events []ride.Event
}

// Pips has an item for each step that the ride allows, true once it is used.
func (p participant) Pips() []bool {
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
	p := participant{
		Run: run, Post: post{door.PlayPath(run.RunID), "page-" + strconv.Itoa(run.Step)},
		Scene: seen.Scene(), Repeated: r.URL.Query().Has("repeated"), Handover: r.URL.Query().Has("handover") && run.Step == 0,
	}
	if p.Page = drawPage(seen.Get("page"), run.Actions, p.Post); p.Page != nil {
		p.Scene = p.Scene.Without("page")
	}
	for _, spec := range run.Actions {
		p.Forms = append(p.Forms, formOf(spec, p.Post, refused))
	}
	for _, step := range slices.Backward(run.Trace) {
		action, err := view.Parse(step.Action)
		if err != nil {
			return err
		}
		p.Deeds = append(p.Deeds, deed{step.Step, action, step.Events})
	}
	return s.render(w, r, page{Name: "play", Title: run.Ride.Title, Private: true, Problem: problem, Data: p})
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
	http.Redirect(w, r, target, http.StatusSeeOther)
	return nil
}
