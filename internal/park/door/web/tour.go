package web

import (
	"errors"
	"fmt"
	"html/template"
	"net/http"
	"net/url"
	"strconv"

	"github.com/a2apark/a2apark/internal/park"
	"github.com/a2apark/a2apark/internal/park/door"
	"github.com/a2apark/a2apark/internal/run"
	"github.com/a2apark/a2apark/internal/run/tour"
	"github.com/a2apark/a2apark/internal/view"
)

// A tourCard is a finished tour's page.
type tourCard struct {
	*tour.Scorecard
	Stops []tourStop
	// PageKey is empty where the page is drawn from a token alone.
	PageKey string
	// Whole says that the park still has every run.
	Whole bool
	// Ending is only for the holder of the tour's private id.
	Ending *door.TourEnding
}

type tourStop struct {
	tour.Result
	Number   int
	Measures template.HTML
	Kept     bool
}

// newTourCard takes, for each ride, whether its run can still be shown.
func newTourCard(scorecard *tour.Scorecard, kept []bool) (card tourCard, _ error) {
	card.Scorecard, card.Whole = scorecard, true
	for i, result := range scorecard.Results {
		measures, err := view.Measures(result.Measures)
		if err != nil {
			return card, err
		}
		card.Stops = append(card.Stops, tourStop{result, i + 1, measures, kept[i]})
		card.Whole = card.Whole && kept[i]
	}
	return card, nil
}

func tourPage(card tourCard) page {
	return page{Name: "tour", Title: fmt.Sprint("A tour: ", card.Tally), Private: true, Data: card}
}

func (s *web) startTour(w http.ResponseWriter, r *http.Request) error {
	form, err := readForm(w, r)
	if err != nil {
		return err
	}
	shown, err := s.park.StartTour(r.Context(), form.Get("tour"), run.ModeBrowser)
	if err != nil {
		return err
	}
	http.Redirect(w, r, door.PlayPath(shown.Run.RunID)+"&handover", http.StatusSeeOther)
	return nil
}

// nextRide's form names its run, so a double click or a stale tab moves the tour on once.
func (s *web) nextRide(w http.ResponseWriter, r *http.Request) error {
	form, err := readForm(w, r)
	if err != nil {
		return err
	}
	shown, err := s.park.NextRide(r.Context(), park.Next{TourID: form.Get("tourId"), RunID: form.Get("runId")})
	if err != nil {
		return err
	}
	http.Redirect(w, r, whereTourStands(shown), http.StatusSeeOther)
	return nil
}

func whereTourStands(shown *park.Tour) string {
	if shown.Run != nil {
		return door.PlayPath(shown.Run.RunID)
	}
	return "/tour.html?tourId=" + shown.ID
}

func (s *web) tour(w http.ResponseWriter, r *http.Request) error {
	query := r.URL.Query()
	key := query.Get("page")
	var ending *door.TourEnding
	if query.Has("tourId") {
		own, err := s.park.Tour(r.Context(), query.Get("tourId"))
		if err != nil {
			return err
		}
		if own.Run != nil {
			http.Redirect(w, r, whereTourStands(own), http.StatusSeeOther)
			return nil
		}
		key, ending = own.PageKey, door.EndingOf(r.Context(), own)
	}
	shared, err := s.park.SharedTour(r.Context(), key)
	if err != nil {
		return err
	}
	if query.Has("ride") {
		return s.drawTourRide(w, r, shared)
	}
	kept, err := shared.Kept(r.Context())
	if err != nil {
		return err
	}
	card, err := newTourCard(shared.Scorecard, kept)
	if err != nil {
		return err
	}
	card.PageKey, card.Ending = key, ending
	return s.render(w, r, tourPage(card))
}

func rideNumber(query url.Values) int {
	n, _ := strconv.Atoi(query.Get("ride")) // the park refuses 0
	return n
}

func (s *web) drawTourRide(w http.ResponseWriter, r *http.Request, shared *park.SharedTour) error {
	n := rideNumber(r.URL.Query())
	shown, err := shared.Ride(r.Context(), n)
	if err != nil {
		return err
	}
	viewer := viewerOf(shown)
	viewer.EvidenceURL = "/tour/evidence?page=" + shared.PageKey + "&ride=" + strconv.Itoa(n)
	return s.render(w, r, page{Name: "tour-ride", Title: shown.Ride.Title, Private: true, Data: struct {
		Tour   *park.SharedTour
		Number int
		Left   bool
		Viewer view.Run
	}{shared, n, shown.Stopped, viewer}})
}

func (s *web) tourEvidence(w http.ResponseWriter, r *http.Request) error {
	query := r.URL.Query()
	shared, err := s.park.SharedTour(r.Context(), query.Get("page"))
	if err != nil {
		return err
	}
	name := shared.Scorecard.ID
	var text []byte
	if query.Has("ride") {
		var shown *run.Snapshot
		if shown, err = shared.Ride(r.Context(), rideNumber(query)); err != nil {
			return err
		}
		name = shown.PublicID
		text, err = shown.Evidence().Encode()
	} else {
		text, err = shared.Evidence(r.Context())
	}
	if err != nil {
		return err
	}
	door.NameDownload(w.Header(), name)
	door.WriteEncoded(w, http.StatusOK, text)
	return nil
}

// tourScorecard draws a pasted token, and tells whether it was a tour's.
func (s *web) tourScorecard(w http.ResponseWriter, r *http.Request, pasted string) (isTour bool, _ error) {
	token, err := s.park.VerifyTour(r.Context(), pasted)
	if errors.Is(err, tour.ErrOtherToken) {
		return false, nil
	} else if err != nil {
		return true, s.render(w, r, scorecardPage(card{Pasted: pasted}, park.AsError(err)))
	}
	shown, err := newTourCard(&token.Scorecard, make([]bool, len(token.Results)))
	if err != nil {
		return true, err
	}
	return true, s.render(w, r, tourPage(shown))
}

// tourOf returns nil for a run of no tour, and for one whose tour is gone.
func (s *web) tourOf(r *http.Request, shown *park.Run) (*tourPlace, error) {
	if shown.TourID == "" {
		return nil, nil
	}
	whole, err := s.park.Tour(r.Context(), shown.TourID)
	if err != nil && park.AsError(err).Code == park.CodeUnknownTour {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return &tourPlace{whole, whole.Run != nil && whole.Run.RunID == shown.RunID}, nil
}

// A tourPlace is the tour of the run that a page shows.
type tourPlace struct {
	*park.Tour
	// Present says that the tour has not moved on from that run.
	Present bool
}
