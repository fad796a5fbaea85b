package web

import (
	"net/http"
	"strings"

	"github.com/a2apark/a2apark/internal/park"
	"github.com/a2apark/a2apark/internal/park/door"
)

// Refuse explains an error as a page to a browser, and as JSON to any other client.
func Refuse(w http.ResponseWriter, r *http.Request, site door.Site, err error) {
	(&web{site: site}).refuse(w, r, err)
}

func (s *web) refuse(w http.ResponseWriter, r *http.Request, err error) {
	problem := park.AsError(err)
	if problem.Code == park.CodeInternal && s.site.Log != nil {
		s.site.Log.Error("a page failed", "route", r.Pattern, "cause", err)
	}
	if !strings.Contains(r.Header.Get("Accept"), "text/html") ||
		s.render(w, r, page{Name: "refusal", Title: explain(problem).Title, Private: true, Problem: problem}) != nil {
		door.WriteError(w, problem)
	}
}

// An explanation is a refusal in words for a person. The park's own are for programs.
type explanation struct{ Title, Text string }

func explain(problem *park.Error) explanation {
	switch problem.Code {
	case park.CodeUnknownRun:
		return explanation{"Nothing here", "This link leads to no ride. It may have been cut short when it was copied, or the ride may be so old that it was cleared away."}
	case park.CodeUnknownTour:
		return explanation{"Nothing here", "This link leads to no tour. It may have been cut short when it was copied, or the tour may have lain idle so long that it was cleared away."}
	case park.CodeNotFound:
		return explanation{"Nothing here", "There is no page at this address. The link may be mistyped, or what it led to may have been withdrawn."}
	case park.CodeMovedOn:
		return explanation{"The ride has moved on", "The ride has moved on since that page was drawn, so no step was used. Here it is as it stands now."}
	case park.CodeUnavailable:
		return explanation{"Closed for a moment", "The park cannot save anything just now. Try again in a minute: sending the same form again takes no second step."}
	case door.CodeOverloaded:
		return explanation{"Closed for a moment", "The park is very busy. Try again in a moment."}
	case door.CodeRateLimited:
		return explanation{"Wait your turn", "The park is shared, and each visitor gets a part of it: " + problem.Message + "."}
	case park.CodeInternal:
		return explanation{"Something broke", "That was the park’s fault, not yours. Please try again."}
	}
	return explanation{"That did not work", strings.TrimSuffix(problem.Message, ".") + "."}
}

func notFound(_ http.ResponseWriter, r *http.Request) error {
	return park.Errorf(park.CodeNotFound, "the park has nothing at %.10s %.100s", r.Method, r.URL.Path)
}
