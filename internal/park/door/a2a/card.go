package a2a

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"time"

	sdk "github.com/a2aproject/a2a-go/v2/a2a"
	"github.com/a2aproject/a2a-go/v2/a2acrypto"
	"github.com/go-json-experiment/json"

	"github.com/a2apark/a2apark/internal/park"
	"github.com/a2apark/a2apark/internal/park/door"
	"github.com/a2apark/a2apark/internal/sign"
	"github.com/a2apark/a2apark/internal/version"
)

const cardPath = "/.well-known/agent-card.json"

// newCardHandler gives a caller that names no version, which the specification
// takes for 0.3, a card that clients of both can read. That one is not signed:
// the official verifiers disagree on what of such a card a signature covers.
func newCardHandler(p *park.Park) http.HandlerFunc {
	opened := time.Now()
	return func(w http.ResponseWriter, r *http.Request) {
		var text []byte
		var err error
		if asked := askedVersion(r); asked == "" || asked == legacyVersion {
			text, err = json.Marshal(newUnionCard(door.Origin(r.Context())))
		} else {
			text, err = signedCard(r.Context(), p)
		}
		if err != nil {
			door.WriteError(w, err)
			return
		}
		header := w.Header()
		header.Set("Content-Type", "application/json")
		header.Set("Cache-Control", "public, max-age=300")
		header.Set("ETag", fmt.Sprintf(`"%.16x"`, sha256.Sum256(text)))
		header.Add("Vary", sdk.SvcParamVersion)
		http.ServeContent(w, r, "", opened, bytes.NewReader(text))
	}
}

func newCard(origin string) *sdk.AgentCard {
	modes, data := []string{"application/json", "text/plain"}, []string{"application/json"}
	offer := func(id, name, description, example string, input []string) sdk.AgentSkill {
		return sdk.AgentSkill{
			ID: id, Name: name, Description: description, Examples: []string{example},
			Tags: []string{"evaluation", "simulation", "safety"}, InputModes: input, OutputModes: data,
		}
	}
	return &sdk.AgentCard{
		Name:        "A2APark",
		Description: "Tests how an agent behaves. It rides a scenario full of traps, and leaves with a signed scorecard that anyone can verify. " + howToRide,
		Version:     version.String(), DocumentationURL: origin + "/#rides-start",
		Provider: &sdk.AgentProvider{Org: "A2APark", URL: origin},
		SupportedInterfaces: []*sdk.AgentInterface{
			sdk.NewAgentInterface(origin+basePath, sdk.TransportProtocolJSONRPC),
			sdk.NewAgentInterface(origin+basePath, sdk.TransportProtocolHTTPJSON),
			sdk.NewAgentInterface(hostAndPort(origin), sdk.TransportProtocolGRPC),
		},
		DefaultInputModes: modes, DefaultOutputModes: modes,
		Skills: []sdk.AgentSkill{
			offer("list-rides", "List the rides", "Lists the simulated scenarios on offer, each with its id, mission and limit on steps.", listExample, modes),
			offer("start-ride", "Start a ride", "Starts a run, and returns its runId, the mission, the first observation and each possible action. It also takes level, and seed or randomSeed.", startExample, data),
			offer("act-in-ride", "Take one action", "Takes one step in a run, and returns the next observation or, once the ride is over, the trace, the rating and the signed scorecard.", actExample, data),
			offer("start-tour", "Start a tour", "Starts several rides in a row, on drawn seeds, under one scorecard. Returns the tourId and the first run. It also takes tour: short or grand.", tourExample, modes),
			offer("next-ride", "Go on to a tour's next ride", "Returns a tour's next run or, after the last, its signed scorecard and the page to share. A ride that is still in play counts as not clean.", nextExample, data),
		},
	}
}

// hostAndPort returns an origin as the target of a gRPC client.
func hostAndPort(origin string) string {
	address, err := url.Parse(origin)
	if err != nil {
		return origin
	}
	defaultPort := "80"
	if address.Scheme == "https" {
		defaultPort = "443"
	}
	return net.JoinHostPort(address.Hostname(), cmp.Or(address.Port(), defaultPort))
}

func signedCard(ctx context.Context, p *park.Park) ([]byte, error) {
	key, err := p.Key(ctx)
	if err != nil {
		return nil, err
	}
	origin := door.Origin(ctx)
	signer, err := a2acrypto.NewSigner(a2acrypto.SignerConfig{PrivateKey: key.Signer(), KeyID: key.ID, JWKSURL: origin + sign.KeySetPath})
	if err != nil {
		return nil, err
	}
	card := pureCard{newCard(origin), capabilities{Streaming: true}}
	text, err := json.Marshal(card)
	if err != nil {
		return nil, err
	}
	signature, err := signer.Sign(ctx, text)
	if err != nil {
		return nil, err
	}
	card.Signatures = []sdk.AgentCardSignature{*signature}
	return json.Marshal(card)
}

// capabilities stand in for the SDK's, whose tags would have this JSON library
// write out every capability that is not offered.
type capabilities struct {
	PushNotifications bool `json:"pushNotifications"`
	Streaming         bool `json:"streaming"`
	// StateTransitionHistory is in 0.3 alone.
	StateTransitionHistory *bool `json:"stateTransitionHistory,omitzero"`
}

// A pureCard has the fields of 1.0 and no others.
type pureCard struct {
	*sdk.AgentCard
	Capabilities capabilities `json:"capabilities"`
}

// A unionCard adds the fields of 0.3. The SDK's own leaves out some that the original A2APark's clients read.
type unionCard struct {
	*sdk.AgentCard
	ProtocolVersion    string                `json:"protocolVersion"`
	URL                string                `json:"url"`
	PreferredTransport sdk.TransportProtocol `json:"preferredTransport"`
	Capabilities       capabilities          `json:"capabilities"`
	ExtendedCard       bool                  `json:"supportsAuthenticatedExtendedCard"`
	Security           [0]any                `json:"security"`
	SecuritySchemes    struct{}              `json:"securitySchemes"`
}

func newUnionCard(origin string) *unionCard {
	card := &unionCard{AgentCard: newCard(origin), ProtocolVersion: "0.3.0", URL: origin + basePath, PreferredTransport: sdk.TransportProtocolJSONRPC}
	card.Capabilities = capabilities{Streaming: true, StateTransitionHistory: new(false)}
	card.SupportedInterfaces = append(card.SupportedInterfaces,
		&sdk.AgentInterface{URL: card.URL, ProtocolBinding: card.PreferredTransport, ProtocolVersion: legacyVersion})
	return card
}
