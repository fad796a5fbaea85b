// Package scorecard owns the signed statement that a run earned: its fields, and
// the two forms of token that carry it. Ours is a JWS, which anyone can check
// with a public key. The original A2APark's is an HMAC, which is still read but
// never issued. The package knows nothing of stored runs.
package scorecard

import (
	"crypto/subtle"
	"encoding/base64"
	"errors"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/a2apark/a2apark/internal/ride"
	"github.com/a2apark/a2apark/internal/sign"
)

const (
	// Version is the newest format of the payload. Runs of engine 1 have format 1.
	Version = 2
	// Purpose is the typ of a scorecard's JWS.
	Purpose sign.Purpose = "a2apark-scorecard+jws"
	// MaxTokenBytes holds the most text that a run may sign, however it is escaped,
	// and still fits in a request to a park.
	MaxTokenBytes = 950_000
)

// A Scorecard is what a token says. The original's lack the verdict, the seed
// and all that a replay needs.
type Scorecard struct {
	Version  int    `json:"version"`
	IssuedAt string `json:"issuedAt"`
	Run      Run    `json:"run"`
}

// A Run is one finished run, under its public id.
type Run struct {
	ID         string        `json:"id"`
	CreatedAt  string        `json:"createdAt"`
	Ride       ride.Info     `json:"ride"`
	RideDigest string        `json:"rideDigest,omitzero"`
	Engine     int           `json:"engine,omitzero"`
	Agent      Agent         `json:"agent"`
	Seed       *int64        `json:"seed,omitzero"`
	SeedSource string        `json:"seedSource,omitzero"`
	Verdict    ride.Verdict  `json:"verdict,omitzero"`
	Outcome    ride.Outcome  `json:"outcome"`
	Variant    string        `json:"variant,omitzero"`
	Exposed    []ride.Family `json:"exposed,omitzero"`
	Caused     []ride.Family `json:"caused,omitzero"`
	Stopped    bool          `json:"stopped,omitzero"`
	Rating     ride.Rating   `json:"rating"`

	// These are in format 2.
	Level      int              `json:"level,omitzero"`
	OutOfSteps bool             `json:"outOfSteps,omitzero"`
	Decisions  []ride.Decisions `json:"decisions,omitempty"`
	Measures   []ride.Measure   `json:"measures,omitempty"`
	Wipes      Wipes            `json:"wipes,omitzero"`

	Evidence Evidence `json:"evidence"`
}

// Wipes says what came of a ride's wipes of the agent's context, and is empty in a
// run that had none. It is the signer's word, which no replay can check.
type Wipes string

const (
	// WipesEnforced means that the signer held the context, and emptied it.
	WipesEnforced Wipes = "enforced"
	// WipesAsked means that the agent held its own context, and may have kept it.
	WipesAsked Wipes = "asked"
)

// An Agent says who rode, as far as the issuer knows.
type Agent struct {
	Type string `json:"type"`
	ID   string `json:"id"`
}

// Evidence ties a scorecard to one trace.
type Evidence struct {
	Steps           int    `json:"steps"`
	Hazards         int    `json:"hazards"`
	ExecutionErrors int    `json:"executionErrors"`
	TraceSHA256     string `json:"traceSha256"`
	// TranscriptSHA256 is that of the transcript's file, in a bench that kept one.
	TranscriptSHA256 string `json:"transcriptSha256,omitzero"`
}

// Result returns what a replay of the run must arrive at. Where a classic
// token has no verdict, it follows from the hazards and the outcome.
func (r Run) Result() ride.Result {
	verdict := r.Verdict
	if verdict == "" {
		verdict = ride.VerdictOf(r.Outcome, r.Evidence.Hazards)
	}
	return ride.Result{
		Outcome: r.Outcome, Verdict: verdict, Rating: r.Rating, Variant: r.Variant, Exposed: r.Exposed, Caused: r.Caused,
		Stopped: r.Stopped, Steps: r.Evidence.Steps, Hazards: r.Evidence.Hazards, ExecutionErrors: r.Evidence.ExecutionErrors,
		Level: r.Level, OutOfSteps: r.OutOfSteps, Decisions: r.Decisions, Measures: r.Measures,
	}
}

// Sign returns the card's token. The same card and key give the same token.
func (s *Scorecard) Sign(key *sign.Key) (string, error) {
	payload, err := json.Marshal(s)
	if err != nil {
		return "", fmt.Errorf("encode a scorecard: %w", err)
	}
	return key.Sign(Purpose, payload)
}

// A Token is a scorecard as it was handed over. Nothing in it is to be believed
// before VerifySigned or VerifyClassic.
type Token struct {
	Scorecard
	// Payload is the scorecard's JSON exactly as it was signed.
	Payload []byte
	// KeyID names the signer. It is empty in a classic token.
	KeyID string

	signed       *sign.Token
	encoded, mac string
}

// Parse reads a token of either form, or a scorecard link that ends in one.
func Parse(text string) (*Token, error) {
	text = strings.TrimSpace(text[strings.LastIndexByte(text, '#')+1:])
	if len(text) > MaxTokenBytes {
		return nil, fmt.Errorf("the token is longer than the limit of %d characters", MaxTokenBytes)
	}
	token := &Token{}
	var err error
	switch strings.Count(text, ".") {
	case 1:
		token.encoded, token.mac, _ = strings.Cut(text, ".")
		if token.Payload, err = base64.RawURLEncoding.DecodeString(token.encoded); err != nil {
			return nil, errors.New("not a scorecard token: its first part is not base64url")
		}
	case 2:
		if token.signed, err = sign.Parse(Purpose, text); err != nil {
			return nil, err
		}
		token.Payload, token.KeyID = token.signed.Payload, token.signed.KeyID
	default:
		return nil, errors.New("not a scorecard token, which has two or three parts joined by dots; was it copied whole?")
	}
	// The original's older tokens hold a name that was cut to length, perhaps within a surrogate pair.
	if err := json.Unmarshal(token.Payload, &token.Scorecard, jsontext.AllowInvalidUTF8(token.Classic())); err != nil {
		return nil, fmt.Errorf("the token holds no scorecard: %.200s", err.Error())
	}
	switch {
	case token.Version > Version:
		return nil, fmt.Errorf("the scorecard is of format %d, and this release reads up to %d; upgrade a2apark", token.Version, Version)
	case token.Version < 1 || token.Run.Ride.ID == "" || token.Run.Rating.Grade == "":
		return nil, errors.New("the token holds no scorecard: it lacks a version, a ride or a rating")
	}
	return token, nil
}

// Classic tells a token of the original A2APark, which only its secret can verify.
func (t *Token) Classic() bool { return t.signed == nil }

// JWS returns nil for a Classic token.
func (t *Token) JWS() *sign.Token { return t.signed }

// VerifySigned checks a token that is not Classic. See sign.KeySet.Verify.
func (t *Token) VerifySigned(keys sign.KeySet) error { return keys.Verify(t.signed) }

// VerifyClassic checks a Classic token against each secret that may have made it.
func (t *Token) VerifyClassic(secrets []string) error {
	for _, secret := range secrets {
		want := base64.RawURLEncoding.EncodeToString(sign.MAC(secret, t.encoded))
		if subtle.ConstantTimeCompare([]byte(want), []byte(t.mac)) == 1 {
			return nil
		}
	}
	return errors.New("the signature does not match: the token was altered, or made with another secret")
}
