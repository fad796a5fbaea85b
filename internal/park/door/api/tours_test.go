package api_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/a2apark/a2apark/internal/park"
)

func TestATourOverJSON(t *testing.T) {
	c := newClient(t, park.Config{})
	c.want(c.call(http.StatusBadRequest, "POST /api/tours", `{"tour":"long"}`), "error", `there is no tour "long"; "tour" must be short or grand`)
	c.want(c.call(http.StatusNotFound, "POST /api/tours/nobody/next", ""), "code", "UNKNOWN_TOUR")
	moved := c.call(http.StatusCreated, "POST /api/tours", "")
	c.want(moved, "rides", "6", "position", "1", "run.seed", "absent", "run.tourId", moved.get("tourId"), "clean", "absent")
	path, commitment := "/api/tours/"+moved.get("tourId"), moved.get("commitment")
	c.call(http.StatusConflict, "GET "+path+"/evidence", "")
	for range 6 {
		moved = c.call(http.StatusOK, "POST "+path+"/next", "")
	}
	c.want(c.call(http.StatusOK, "GET "+path, ""), "finished", "true", "clean", "0", "failed", "6", "run", "absent", "commitment", commitment)
	c.want(c.call(http.StatusOK, "GET "+path+"/evidence", ""), "scorecardToken", moved.get("scorecardToken"))
	c.want(c.call(http.StatusOK, "POST /api/shares/verify", `{"token":"`+moved.get("scorecardToken")+`"}`), "id", moved.get("publicId"))

	_, token, _ := strings.Cut(moved.get("publication.url"), "#")
	c.want(c.call(http.StatusOK, "POST /api/publications/consent", `{"token":"`+token+`","publish":true}`), "summary.tour.failed", "6")
	c.want(c.call(http.StatusOK, "GET /api/public-runs", ""), "results", "[]")
	if listed := c.call(http.StatusOK, "GET /api/public-runs?kind=tours", ""); !strings.Contains(listed.get("results"), moved.get("publicId")) {
		t.Errorf("the tour is not in %s", listed.Body)
	}
}
