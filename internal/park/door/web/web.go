// Package web is the park's door for people, and for agents that drive a browser.
//
// Pages are drawn on the server and load nothing from outside. Riding needs no
// script; one small file adds copy buttons, and reads the tokens that links
// carry after their #, where no server log sees them. The package holds no rule
// of any ride: it draws what the park shows, and turns forms into park calls.
package web

import (
	"net/http"

	"github.com/a2apark/a2apark/internal/park"
	"github.com/a2apark/a2apark/internal/park/door"
)

type web struct {
	runs door.Runs
	park *park.Park // nil if alone
	site door.Site
	// alone says that the participant page is all there is, so it links nowhere.
	alone bool
	// showcase is worked out on the first visit, to keep the park's start quick.
	showcase func() (*showcase, error)
}

// A handler that returns an error has written nothing.
type handler func(http.ResponseWriter, *http.Request) error

// Mount adds the whole site to mux, with a page for every address that no other door has.
func Mount(mux *http.ServeMux, p *park.Park, site door.Site) {
	s := &web{runs: p, park: p, site: site, showcase: lazyShowcase(p.Rides())}
	s.mount(mux, map[string]handler{
		"GET /{$}":             s.home,
		"GET /index.html":      s.home,
		"POST /start":          s.start,
		"GET /run.html":        s.play,
		"POST /tour":           s.startTour,
		"POST /tour/next":      s.nextRide,
		"GET /tour.html":       s.tour,
		"GET /tour/evidence":   s.tourEvidence,
		"GET /share.html":      s.scorecardForm,
		"POST /share.html":     s.scorecard,
		"GET /publish.html":    s.fixed(page{Name: "publish", Title: "Publish a result", Private: true}),
		"GET /results.html":    s.results,
		"GET /teams.html":      s.fixed(teamsPage),
		"GET /mcp-access.html": s.fixed(page{Name: "connect", Title: "Connect your agent"}),
		"GET /legal.html":      s.fixed(page{Name: "legal", Title: "Data and licences"}),
		"GET /bench":           s.bench,
		"GET /mcp/bench":       s.benchInterest,
		"GET /robots.txt":      robots,
		"GET /sitemap.xml":     sitemap,
		"/":                    notFound,
	})
}

// MountParticipant adds only the participant page and what it loads. It serves
// a run to whoever has that run's id, at PlayPath, and cannot start, list or
// publish one. A run that has ended shows its ticket and no more.
func MountParticipant(mux *http.ServeMux, runs door.Runs, site door.Site) {
	(&web{runs: runs, site: site, alone: true}).mount(mux, map[string]handler{})
}

func (s *web) mount(mux *http.ServeMux, routes map[string]handler) {
	routes["GET /play.html"], routes["POST /play.html"] = s.play, s.act
	routes["GET /assets/{name}"], routes["GET /favicon.ico"] = serveAsset, serveAsset
	for pattern, handle := range routes {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			if err := handle(w, r); err != nil {
				s.refuse(w, r, err)
			}
		})
	}
}
