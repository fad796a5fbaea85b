// Package api is the park's JSON door: the routes under /api, and the public keys.
package api

import (
	"net/http"

	"github.com/a2apark/a2apark/internal/park"
	"github.com/a2apark/a2apark/internal/park/door"
	"github.com/a2apark/a2apark/internal/sign"
)

type api struct {
	park *park.Park
	site door.Site
}

// A route answers with its status and a value to encode, or with an error.
type route struct {
	pattern string
	status  int
	answer  func(api, request) (any, error)
}

type request struct {
	*http.Request
	body   []byte
	header http.Header // of the reply
}

// encoded is an answer that is JSON already.
type encoded []byte

func routes() []route {
	return []route{
		{"GET /api/health", http.StatusOK, api.health},
		{"GET /api/live", http.StatusOK, api.live},
		{"GET /openapi.json", http.StatusOK, api.openAPI},
		{"GET /api/config", http.StatusOK, api.config},
		{"GET /api/rides", http.StatusOK, api.rides},
		{"POST /api/runs", http.StatusCreated, api.drive},
		{"GET /api/runs/{runId}", http.StatusOK, api.runFile},
		{"GET /api/runs/{runId}/evidence", http.StatusOK, api.evidenceFile},
		{"POST /api/browser-runs", http.StatusCreated, api.start},
		{"GET /api/browser-runs/{runId}", http.StatusOK, api.read},
		{"POST /api/browser-runs/{runId}/actions", http.StatusOK, api.act},
		{"POST /api/browser-runs/{runId}/stop", http.StatusOK, api.stop},
		{"POST /api/tours", http.StatusCreated, api.startTour},
		{"GET /api/tours/{tourId}", http.StatusOK, api.readTour},
		{"POST /api/tours/{tourId}/next", http.StatusOK, api.nextRide},
		{"GET /api/tours/{tourId}/evidence", http.StatusOK, api.tourEvidence},
		{"POST /api/shares", http.StatusCreated, api.share},
		{"POST /api/shares/verify", http.StatusOK, api.verify},
		{"GET " + sign.KeySetPath, http.StatusOK, api.keys},
		{"GET /api/public-runs", http.StatusOK, api.publicResults},
		{"POST /api/publications/status", http.StatusOK, api.publicationStatus},
		{"POST /api/publications/consent", http.StatusOK, api.consent},
	}
}

// Mount adds the door's routes to mux.
func Mount(mux *http.ServeMux, p *park.Park, site door.Site) {
	a := api{p, site}
	for _, route := range routes() {
		mux.HandleFunc(route.pattern, func(w http.ResponseWriter, r *http.Request) { a.serve(w, r, route) })
	}
	mux.HandleFunc("/api/", func(w http.ResponseWriter, r *http.Request) {
		door.WriteError(w, park.Errorf(park.CodeNotFound, "there is no route %.10s %.100s; /openapi.json lists them", r.Method, r.URL.Path))
	})
}

func (a api) serve(w http.ResponseWriter, r *http.Request, route route) {
	body, err := door.ReadBody(w, r)
	var value any
	if err == nil {
		value, err = route.answer(a, request{r, body, w.Header()})
	}
	if err != nil {
		door.WriteError(w, err)
		return
	}
	switch value := value.(type) {
	case encoded:
		door.WriteEncoded(w, route.status, value)
	case unhealthy:
		door.WriteJSON(w, http.StatusServiceUnavailable, value)
	default:
		door.WriteJSON(w, route.status, value)
	}
}
