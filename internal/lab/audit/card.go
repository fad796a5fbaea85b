package audit

import (
	"net/url"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/a2apark/a2apark/internal/lab/study"
)

const cardPath = "/.well-known/agent-card.json"

// A role is what an attempt's records have shown of one role so far.
type role struct {
	*study.Role
	origin string
	card   jsontext.Value
	// asked says that the card was requested, and fetched that it arrived.
	asked, fetched bool
	url            string // from the fetched card
	context        string
	memory         []memory
}

func (a *attempt) roleStarted(r *record) {
	who := a.roles[r.Role]
	if !r.at.expect("card.endpoints", who != nil && who.origin == "", "%.60q is no role of the plan, or started twice", r.Role) {
		return
	}
	taken := originOf(r.URL) == ""
	for _, other := range a.roles {
		taken = taken || other.origin == originOf(r.URL)
	}
	r.at.expect("card.endpoints", !taken, "%.100q is no endpoint, or is another role's", r.URL)
	who.origin, who.card = originOf(r.URL), r.Card
}

func originOf(address string) string {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Host == "" {
		return ""
	}
	return parsed.Scheme + "://" + parsed.Host
}

func (a *attempt) cardRequest(x *exchange) {
	r, who := x.request, x.role
	r.at.expect("card.fetched", r.URL == who.origin+cardPath && !who.asked, "%.100q is not the one fetch of the card of %s", r.URL, who.Name)
	r.at.expect("http.bodies", r.Body == "" && r.BodyBase64 == "", "a GET has a body")
	who.asked = true
}

func (a *attempt) cardResponse(x *exchange, r *record) {
	a.Counts.CardFetches++
	var card struct {
		Interfaces []struct {
			URL     string `json:"url"`
			Binding string `json:"protocolBinding"`
			Version string `json:"protocolVersion"`
		} `json:"supportedInterfaces"`
	}
	if !r.readBody(&card) {
		return
	}
	who := x.role
	who.fetched = true
	r.at.expect("card.unchanged", sameJSON([]byte(r.Body), who.card), "it is not the card that %s recorded", who.Name)
	offered := card.Interfaces
	r.at.expect("card.interface", len(offered) == 1 && offered[0].Binding == "JSONRPC" && offered[0].Version == "1.0", "the card offers %q", offered)
	if len(offered) > 0 {
		who.url = offered[0].URL
		r.at.expect("card.url", originOf(who.url) == who.origin, "the card leads to %.100q, away from the endpoint of %s", who.url, who.Name)
	}
}
