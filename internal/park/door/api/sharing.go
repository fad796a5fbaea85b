package api

import (
	"cmp"
	"errors"

	"github.com/a2apark/a2apark/internal/park"
	"github.com/a2apark/a2apark/internal/park/door"
	"github.com/a2apark/a2apark/internal/run/tour"
)

type share struct {
	Token string `json:"token"`
	Path  string `json:"path"`
	URL   string `json:"url"`
}

func (a api) share(r request) (any, error) {
	runID, err := park.ParseRunID(r.body)
	if err != nil {
		return nil, err
	}
	run, err := a.park.Finished(r.Context(), runID)
	if err != nil {
		return nil, err
	}
	return share{Token: run.ScorecardToken, Path: door.SharePath + run.ScorecardToken, URL: door.LinksOf(r.Context(), run).ScorecardURL}, nil
}

type tokenRequest struct {
	Token   string `json:"token"`
	Publish *bool  `json:"publish"`
}

func (a api) verify(r request) (any, error) {
	var fields tokenRequest
	if err := park.Decode(r.body, &fields); err != nil {
		return nil, err
	}
	ofTour, err := a.park.VerifyTour(r.Context(), fields.Token)
	if err == nil {
		return encoded(ofTour.Payload), nil
	} else if !errors.Is(err, tour.ErrOtherToken) {
		return nil, err
	}
	token, err := a.park.Verify(r.Context(), fields.Token)
	if err != nil {
		return nil, err
	}
	return encoded(token.Payload), nil
}

func (a api) keys(r request) (any, error) {
	keys, err := a.park.Keys(r.Context())
	if err == nil {
		r.header.Set("Cache-Control", "public, max-age=300")
	}
	return keys, err
}

func (a api) publicResults(r request) (any, error) {
	query := r.URL.Query()
	if id := query.Get("id"); id != "" {
		return a.park.PublicResult(r.Context(), id)
	}
	// A client that names no kind may know only the fields of a run.
	return a.park.PublicResults(r.Context(), cmp.Or(park.Kind(query.Get("kind")), park.KindRuns), query.Get("cursor"))
}

func (a api) publicationStatus(r request) (any, error) {
	fields, err := r.publicationRequest()
	if err != nil {
		return nil, err
	}
	return a.park.PublicationStatus(r.Context(), fields.Token)
}

func (a api) consent(r request) (any, error) {
	fields, err := r.publicationRequest()
	if err != nil {
		return nil, err
	}
	if fields.Publish == nil {
		return nil, park.Errorf(park.CodeBadRequest, `"publish" must be true or false`)
	}
	return a.park.SetConsent(r.Context(), fields.Token, *fields.Publish)
}

// publicationRequest insists on a content type that no form of another site can send.
func (r request) publicationRequest() (fields tokenRequest, err error) {
	if door.MediaType(r.Request) != "application/json" {
		return fields, door.NotJSON(r.Request)
	}
	return fields, park.Decode(r.body, &fields)
}
