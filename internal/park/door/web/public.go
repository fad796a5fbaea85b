package web

import (
	"cmp"
	"net/http"

	"github.com/a2apark/a2apark/internal/park"
	"github.com/a2apark/a2apark/internal/ride"
	"github.com/a2apark/a2apark/internal/run"
	"github.com/a2apark/a2apark/internal/view"
)

// A listed is one public result.
type listed struct {
	park.Summary
	Ticket view.Ticket
}

func listedOf(summary park.Summary) listed {
	ticket := view.Ticket{
		Ride:    ride.Info{Title: summary.Ride.Title, Version: summary.Ride.Version},
		Rider:   map[run.Mode]string{run.ModeMCP: "Over MCP", run.ModeA2A: "Over A2A", run.ModeBrowser: "By browser or JSON"}[summary.Mode],
		Verdict: summary.Verdict, Outcome: summary.Outcome, Score: summary.Score, Grade: summary.Grade, SeedSource: string(summary.SeedSource),
		Level: summary.Level, Steps: summary.Steps, Hazards: summary.Hazards, ExecutionErrors: summary.ExecutionErrors,
	}
	if summary.DemoProfile != nil {
		ticket.Rider, ticket.Demo = demoName(*summary.DemoProfile), true
	}
	return listed{summary, ticket}
}

func (s *web) results(w http.ResponseWriter, r *http.Request) error {
	query := r.URL.Query()
	if id := query.Get("run"); id != "" {
		found, err := s.park.PublicResult(r.Context(), id)
		if err != nil {
			return err
		}
		// A result that is withdrawn must not live on in a search engine.
		name := "public-result"
		if found.Results[0].Tour != nil {
			name = "public-tour"
		}
		return s.render(w, r, page{Name: name, Title: "A public result", Private: true, Data: listedOf(found.Results[0])})
	}
	kind := cmp.Or(park.Kind(query.Get("kind")), park.KindAll)
	found, err := s.park.PublicResults(r.Context(), kind, query.Get("cursor"))
	if err != nil {
		return err
	}
	data := struct {
		Results []listed
		Next    *string
		Paged   bool
		Kind    park.Kind
		Kinds   []park.Kind
	}{Kind: kind, Kinds: park.Kinds(), Next: found.NextCursor, Paged: query.Get("cursor") != ""}
	for _, summary := range found.Results {
		data.Results = append(data.Results, listedOf(summary))
	}
	return s.render(w, r, page{Name: "public-results", Title: "Public results", Data: data})
}
