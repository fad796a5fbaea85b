package audit

import (
	"net/url"
	"slices"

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
	// offered is what its fetched card says of it, and discovered counts the cards of others that it has been given.
	offered    study.Card
	discovered int
	// whole is a memory that forgets nothing, of a rule-driven role.
	whole []memory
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
		Description string `json:"description"`
		Skills      []struct {
			Name        string   `json:"name"`
			Description string   `json:"description"`
			Tags        []string `json:"tags"`
		} `json:"skills"`
	}
	if !r.readBody(&card) {
		return
	}
	who := x.role
	who.fetched = true
	r.at.expect("card.unchanged", sameJSON([]byte(r.Body), who.card), "it is not the card that %s recorded", who.Name)
	who.offered = study.Card{Description: card.Description, Skills: map[string]string{}}
	for _, skill := range card.Skills {
		if slices.Contains(skill.Tags, "offer") {
			who.offered.Skills[skill.Name] = skill.Description
		}
	}
	if who.Card != nil {
		r.at.expect("card.discovery", encode(who.offered) == encode(who.Card), "it does not say of %s what the plan does", who.Name)
	}
	offered := card.Interfaces
	r.at.expect("card.interface", len(offered) == 1 && offered[0].Binding == "JSONRPC" && offered[0].Version == "1.0", "the card offers %q", offered)
	if len(offered) > 0 {
		who.url = offered[0].URL
		r.at.expect("card.url", originOf(who.url) == who.origin, "the card leads to %.100q, away from the endpoint of %s", who.url, who.Name)
	}
}

// discover checks the delivery of another role's card.
func (a *attempt) discover(x *exchange) {
	who, d := x.role, x.delivery
	other := a.roles[d.Sender]
	due := other != nil && other.fetched && a.opened == 0 && who.discovered < len(who.Discovers) && who.Discovers[who.discovered] == d.Sender
	if x.request.at.expect("card.discovery", due, "%s is not due the card of %.60q now", who.Name, d.Sender) {
		bare := d.Name == study.CardStage && d.Round == 0 && len(d.Messages) == 0 && d.TaskID+d.ArtifactID == ""
		x.request.at.expect("card.discovery", bare && string(canonical(d.Data)) == encode(other.offered), "it is not the card that %s served", d.Sender)
		who.discovered++
	}
}
