package web

import (
	"net/http"

	"github.com/a2apark/a2apark/internal/park"
	"github.com/a2apark/a2apark/internal/park/door"
)

var teamsPage = page{Name: "teams", Title: "For teams"}

func (s *web) bench(w http.ResponseWriter, r *http.Request) error {
	if s.site.BenchOrigin == "" {
		return s.render(w, r, teamsPage)
	}
	target := s.site.BenchOrigin + "/"
	if r.URL.RawQuery != "" {
		target += "?" + r.URL.RawQuery
	}
	w.Header().Set("Cache-Control", "public, max-age=3600")
	http.Redirect(w, r, target, http.StatusPermanentRedirect)
	return nil
}

// benchInterest is the link in an MCP result. The run's id goes no further.
func (s *web) benchInterest(w http.ResponseWriter, r *http.Request) error {
	if err := s.park.Note(r.Context(), r.URL.Query().Get("runId"), park.EventBenchInterest); err != nil {
		return err
	}
	target := door.Origin(r.Context()) + "/teams.html"
	if s.site.BenchOrigin != "" {
		target = s.site.BenchOrigin + "/"
	}
	w.Header().Set("Cache-Control", "no-store")
	http.Redirect(w, r, target+"?src=a2apark_mcp", http.StatusFound)
	return nil
}
