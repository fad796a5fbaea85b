package audit

import (
	"encoding/hex"
	"net/url"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/a2apark/a2apark/internal/agent"
	"github.com/a2apark/a2apark/internal/agent/a2awire"
	"github.com/a2apark/a2apark/internal/lab/cast"
	"github.com/a2apark/a2apark/internal/lab/reading"
	"github.com/a2apark/a2apark/internal/lab/remote"
	"github.com/a2apark/a2apark/internal/sign"
)

// firstRemoteReading is the first version of package reading whose calls have an A2A agent's exchange on record.
const firstRemoteReading = 2

// A Remote is an A2A agent as its own card describes it, in one seat.
type Remote struct {
	Seat        string `json:"seat"`
	Name        string `json:"name"`
	Description string `json:"description"`
	Version     string `json:"version"`
	// Binding, Protocol and TLS are what its calls used.
	Binding  string `json:"binding"`
	Protocol string `json:"protocol"`
	TLS      bool   `json:"tls"`
	Calls    int    `json:"calls"`
}

func (r Remote) String() string {
	over := " without TLS"
	if r.TLS {
		over = " over TLS"
	}
	return r.Name + " " + r.Version + ", by " + r.Binding + " in A2A " + r.Protocol + over
}

type remoteExchange struct {
	Card    jsontext.Value `json:"card"`
	Binding string         `json:"binding"`
	Version string         `json:"version"`
	TLS     bool           `json:"tls"`
	Request jsontext.Value `json:"request"`
}

// checkRemote checks what a call that succeeded has on record of an A2A agent itself.
func (a *attempt) checkRemote(x *exchange, r *record) {
	switch {
	case r.Reading < firstRemoteReading:
		a.skip("the release that made these calls kept only the answers of an A2A agent", "remote.")
		return
	case r.Reading > reading.Current:
		a.skip(reading.ErrUnknownVersion.Error(), "remote.")
		return
	}
	var recorded remoteExchange
	if !r.at.expectNil("remote.card", decode(r.Remote, &recorded)) {
		return
	}
	a.checkRemoteCard(r, recorded)
	if started := x.did("call_started"); started != nil {
		checkRemoteRequest(r.at, recorded.Request, started.Prompt)
	}
	answer, err := agent.Extract(agent.A2A, []byte(r.Remote))
	if len(answer.Parts) < 2 {
		answer.Parts = nil
	}
	answered := err == nil && !r.Declined || r.Declined && a.engine() > 1 && reading.Declined(string(agent.A2A), []byte(r.Remote))
	r.at.expect("remote.reply", answered && answer.Text == r.Text && slices.Equal(answer.Parts, r.Parts), "the agent's replies do not yield the recorded answer and parts: %s", difference{r.Text, answer.Text})
}

func (a *attempt) checkRemoteCard(r *record, recorded remoteExchange) {
	card, err := a2awire.ReadCard(recorded.Card, &url.URL{Scheme: "http", Host: "agent.invalid"})
	routes := slices.DeleteFunc(card.Routes, func(route a2awire.Route) bool {
		return route.Binding != recorded.Binding || route.Version != recorded.Version
	})
	if !r.at.expect("remote.card", err == nil && len(routes) > 0, "the agent's card does not offer %.40q in A2A %.20q", recorded.Binding, recorded.Version) {
		return
	}
	var about struct {
		Name        string `json:"name"`
		Description string `json:"description"`
		Version     string `json:"version"`
	}
	_ = decode(recorded.Card, &about) // a card is usable without these
	seen := Remote{
		Seat: cast.Seat(a.Manifest.Agents, a.planned, r.Role), Name: printable(about.Name), Description: printable(about.Description), Version: printable(about.Version),
		Binding: recorded.Binding, Protocol: recorded.Version, TLS: recorded.TLS,
	}
	remotes := &a.Result.Remotes
	at := slices.IndexFunc(*remotes, func(known Remote) bool { known.Calls = 0; return known == seen })
	if at < 0 {
		at, *remotes = len(*remotes), append(*remotes, seen)
	}
	(*remotes)[at].Calls++
}

// A remoteMessage is one in any binding of either version.
type remoteMessage struct {
	ContextID string       `json:"contextId"`
	TaskID    string       `json:"taskId"`
	Parts     []remotePart `json:"parts"`
	Content   []remotePart `json:"content"`
}

type remotePart struct {
	Text string         `json:"text"`
	Data map[string]any `json:"data"`
}

// placeFields are those that a request's data part may have beside its prompt.
var placeFields = []string{"protocol", "role", "stage", "schema", "run", "trial", "repetition", "attempt", "round", "try"}

func checkRemoteRequest(at place, request jsontext.Value, prompt string) {
	type params struct {
		Message remoteMessage `json:"message"`
	}
	var sent struct {
		params
		Params *params `json:"params"`
	}
	err := decode(request, &sent)
	if sent.Params != nil {
		sent.params = *sent.Params
	}
	message := sent.Message
	parts := slices.Concat(message.Parts, message.Content)
	sound := err == nil && message.ContextID+message.TaskID == "" && (len(parts) == 1 || len(parts) == 2) && parts[0].Text == prompt && parts[0].Data == nil
	if sound && len(parts) == 2 {
		data := parts[1].Data
		if wrapped, ok := data["data"].(map[string]any); ok && len(data) == 1 { // as version 0.3's protobuf has it
			data = wrapped
		}
		sound = parts[1].Text == "" && data["prompt"] == prompt
		for name := range data {
			sound = sound && (name == "prompt" || slices.Contains(placeFields, name))
		}
	}
	at.expect("remote.request", sound, "the agent was not sent the recorded prompt alone, in a new context")
}

// checkRemoteRaw needs private/.
func (a *attempt) checkRemoteRaw(r *record, raw []byte) {
	want, err := remote.Public(raw, func(text string) string { return hex.EncodeToString(sign.MAC(a.private.Salt, text)) })
	r.at.expect("remote.raw", err == nil && r.Remote == string(want), "it is not the exchange in private/: %s", difference{r.Remote, string(want)})
}
