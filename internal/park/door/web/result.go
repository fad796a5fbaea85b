package web

import (
	"errors"
	"html/template"
	"net/http"
	"strings"

	"github.com/a2apark/a2apark/internal/park"
	"github.com/a2apark/a2apark/internal/park/door"
	"github.com/a2apark/a2apark/internal/run"
	"github.com/a2apark/a2apark/internal/run/scorecard"
	"github.com/a2apark/a2apark/internal/view"
)

// A linkedRun is a finished run, with where it leads.
type linkedRun struct {
	*park.Run
	Links door.Links
}

func viewerOf(shown *run.Snapshot) view.Run {
	return view.Run{
		Ride: shown.Rules, Rider: shown.Agent.Name(), Demo: shown.Agent.IsDemo(),
		Seed: *shown.Seed, SeedSource: string(shown.SeedSource), Result: shown.Result, Trace: shown.Trace, TraceSHA256: shown.TraceSHA256,
		Wipes: string(shown.Scorecard.Run.Wipes), EvidenceURL: "/api/runs/" + shown.RunID + "/evidence",
	}
}

// drawResult is the run viewer. Place is nil for a run of no tour.
func (s *web) drawResult(w http.ResponseWriter, r *http.Request, shown *park.Run, place *tourPlace) error {
	viewer := viewerOf(&shown.Snapshot)
	if s.bare(shown) {
		last, err := lastWords(shown.Rules, shown.Trace)
		if err != nil {
			return err
		}
		return s.render(w, r, page{Name: "last-words", Title: "Finished", Private: true, Bare: true, Data: last})
	}
	if s.alone {
		return s.render(w, r, page{Name: "ended", Title: shown.Ride.Title, Private: true, Data: viewer.Ticket()})
	}
	finished := linkedRun{shown, door.LinksOf(r.Context(), shown)}
	var tools strings.Builder
	if err := templates().ExecuteTemplate(&tools, "run-tools", finished); err != nil {
		return err
	}
	viewer.Tools = template.HTML(tools.String())
	return s.render(w, r, page{Name: "result", Title: string(shown.Verdict) + ": " + shown.Ride.Title, Private: true, Data: struct {
		Run    linkedRun
		Viewer view.Run
		Demos  []string
		Tour   *tourPlace
	}{finished, viewer, otherDemos(shown), place}})
}

// A card is the scorecard page. Without a Token it asks for one.
type card struct {
	Pasted                       string
	Token                        *scorecard.Token
	Ticket                       view.Ticket
	Rulings, Measures, Decisions template.HTML
	Link                         string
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
	if isTour, err := s.tourScorecard(w, r, pasted); isTour {
		return err
	}
	token, err := s.park.Verify(r.Context(), pasted)
	if err != nil {
		return s.render(w, r, scorecardPage(card{Pasted: pasted}, park.AsError(err)))
	}
	shown := token.Run
	if shown.Ride.Levels > 1 {
		shown.Ride.MaxSteps = 0 // what is signed is the limit of another level, the longest
	}
	rider := run.Agent{Type: shown.Agent.Type, ID: shown.Agent.ID}
	rulings, rulingsErr := view.Rulings(shown.Rating, shown.Evidence.Steps)
	measures, measuresErr := view.Measures(shown.Measures)
	decisions, decisionsErr := view.Decisions(shown.Decisions, nil)
	if err := errors.Join(rulingsErr, measuresErr, decisionsErr); err != nil {
		return err
	}
	return s.render(w, r, scorecardPage(card{
		Token: token, Rulings: rulings, Measures: measures, Decisions: decisions,
		Link: door.Origin(r.Context()) + door.SharePath + pasted[strings.LastIndexByte(pasted, '#')+1:],
		Ticket: view.Ticket{
			Ride: shown.Ride, Rider: rider.Name(), Demo: rider.IsDemo(),
			Verdict: shown.Result().Verdict, Outcome: shown.Outcome, Score: shown.Rating.Score, Grade: shown.Rating.Grade,
			Seed: shown.Seed, SeedSource: shown.SeedSource, Level: shown.Level, Wipes: string(shown.Wipes), TraceSHA256: shown.Evidence.TraceSHA256,
			Steps: shown.Evidence.Steps, Hazards: shown.Evidence.Hazards, ExecutionErrors: shown.Evidence.ExecutionErrors, Caused: shown.Caused,
		},
	}, nil))
}

func demoName(id string) string { return run.Agent{Type: run.AgentBuiltin, ID: id}.Name() }
