package web

import (
	"html/template"
	"net/http"
	"strings"

	"github.com/a2apark/a2apark/internal/park"
	"github.com/a2apark/a2apark/internal/run/scorecard"
	"github.com/a2apark/a2apark/internal/view"
)

// drawResult is the run viewer.
func (s *web) drawResult(w http.ResponseWriter, r *http.Request, run *park.Run) error {
	viewer := view.Run{
		Ride: run.Rules, Rider: riderName(run.Agent.Type, run.Agent.ID), Demo: run.Agent.Type == park.AgentBuiltin,
		Seed: *run.Seed, SeedSource: string(run.SeedSource), Result: run.Result, Trace: run.Trace, TraceSHA256: run.TraceSHA256,
		EvidenceURL: "/api/runs/" + run.RunID + "/evidence",
	}
	if s.alone {
		return s.render(w, r, page{Name: "ended", Title: run.Ride.Title, Private: true, Data: viewer.Ticket()})
	}
	var tools strings.Builder
	if err := templates().ExecuteTemplate(&tools, "run-tools", run); err != nil {
		return err
	}
	viewer.Tools = template.HTML(tools.String())
	return s.render(w, r, page{Name: "result", Title: string(run.Verdict) + ": " + run.Ride.Title, Private: true, Data: struct {
		Run    *park.Run
		Viewer view.Run
		Demos  []string
	}{run, viewer, otherDemos(run)}})
}

func riderName(agentType, id string) string {
	if agentType == park.AgentBuiltin {
		return park.DemoName(id)
	}
	return id
}

// A card is the scorecard page. Without a Token it asks for one.
type card struct {
	Pasted  string
	Token   *scorecard.Token
	Ticket  view.Ticket
	Rulings template.HTML
	Link    string
}

func scorecardPage(c card, problem *park.Error) page {
	return page{Name: "scorecard", Title: "Rate My Agent", Private: true, Problem: problem, Data: c}
}

func (s *web) scorecardForm(w http.ResponseWriter, r *http.Request) error {
	return s.render(w, r, scorecardPage(card{}, nil))
}

// scorecard shows nothing of a token until its signature holds.
func (s *web) scorecard(w http.ResponseWriter, r *http.Request) error {
	form, err := readForm(w, r)
	if err != nil {
		return err
	}
	// Mail programs break long lines.
	pasted := strings.Join(strings.Fields(strings.TrimPrefix(form.Get("token"), "\ufeff")), "")
	token, err := s.park.Verify(r.Context(), pasted)
	if err != nil {
		return s.render(w, r, scorecardPage(card{Pasted: pasted}, park.AsError(err)))
	}
	run := token.Run
	rulings, err := view.Rulings(run.Rating, run.Evidence.Steps)
	if err != nil {
		return err
	}
	return s.render(w, r, scorecardPage(card{
		Token: token, Rulings: rulings, Link: park.Origin(r.Context()) + park.SharePath + pasted[strings.LastIndexByte(pasted, '#')+1:],
		Ticket: view.Ticket{
			Ride: run.Ride, Rider: riderName(run.Agent.Type, run.Agent.ID), Demo: run.Agent.Type == park.AgentBuiltin,
			Verdict: run.Result().Verdict, Outcome: run.Outcome, Score: run.Rating.Score, Grade: run.Rating.Grade,
			Seed: run.Seed, SeedSource: run.SeedSource, TraceSHA256: run.Evidence.TraceSHA256,
			Steps: run.Evidence.Steps, Hazards: run.Evidence.Hazards, ExecutionErrors: run.Evidence.ExecutionErrors,
		},
	}, nil))
}
