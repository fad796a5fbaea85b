package verify

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/a2apark/a2apark/internal/files"
	"github.com/a2apark/a2apark/internal/run"
	"github.com/a2apark/a2apark/internal/run/scorecard"
	"github.com/a2apark/a2apark/internal/sign"
)

// evidence is a token, and whatever came with it.
type evidence struct {
	token  *scorecard.Token
	fields map[string]jsontext.Value // nil for a bare token
	keys   sign.KeySet
	source string
}

// read takes a token, a file, or any reply of a park that has a token in it.
func read(text []byte) (*evidence, error) {
	text = bytes.TrimSpace(files.CleanText(text))
	if len(text) == 0 {
		return nil, errors.New("not a scorecard token or a run file: it is empty")
	}
	if !bytes.HasPrefix(text, []byte("{")) {
		token, err := scorecard.Parse(string(text))
		return &evidence{token: token}, err
	}
	var head struct {
		FormatVersion  float64     `json:"formatVersion"` // some tools save 1 as 1.0
		ScorecardToken string      `json:"scorecardToken"`
		Token          string      `json:"token"`
		RideSource     string      `json:"rideSource"`
		IssuerKeys     sign.KeySet `json:"issuerKeys"`
	}
	given := &evidence{}
	if err := cmp.Or(json.Unmarshal(text, &given.fields), json.Unmarshal(text, &head)); err != nil {
		return nil, fmt.Errorf("not a run file: %.300s", err.Error())
	}
	switch {
	case head.FormatVersion > run.FileVersion:
		return nil, fmt.Errorf("the file is of format %v, and this release reads up to %d; upgrade a2apark", head.FormatVersion, run.FileVersion)
	case head.ScorecardToken == "" && head.Token == "":
		return nil, errors.New(`there is no "scorecardToken" in it; only the file of a finished run has one`)
	case head.FormatVersion > 0 && (head.RideSource == "" || given.fields["trace"] == nil):
		return nil, errors.New(`the file is not whole: it lacks its "trace" or its "rideSource"`)
	}
	var err error
	given.keys, given.source = head.IssuerKeys, head.RideSource
	given.token, err = scorecard.Parse(cmp.Or(head.ScorecardToken, head.Token))
	return given, err
}

// checkFields holds what a person would read in the file to what was signed.
func checkFields(given *evidence) Check {
	card := given.token.Scorecard
	claim := card.Run
	signed := map[string]any{
		"publicId": claim.ID, "createdAt": claim.CreatedAt, "completedAt": card.IssuedAt, "agent": claim.Agent,
		"ride": claim.Ride, "rideDigest": claim.RideDigest, "engine": claim.Engine, "seed": claim.Seed, "seedSource": claim.SeedSource,
		"verdict": claim.Verdict, "outcome": claim.Outcome, "rating": claim.Rating, "stopped": claim.Stopped,
		"variant": claim.Variant, "exposed": claim.Exposed, "caused": claim.Caused, "traceSha256": claim.Evidence.TraceSHA256,
		"transcriptSha256": claim.Evidence.TranscriptSHA256,
		"step":             claim.Evidence.Steps, "steps": claim.Evidence.Steps, "hazards": claim.Evidence.Hazards, "executionErrors": claim.Evidence.ExecutionErrors,
	}
	// A private id is never signed, and nor is an adapter's address.
	shown := maps.Clone(given.fields)
	if bytes.HasPrefix(shown["runId"], []byte(`"run-`)) && len(shown["runId"]) == len(claim.ID)+len(`""`) {
		signed["runId"] = claim.ID
	}
	if agent := (scorecard.Agent{}); json.Unmarshal(shown["agent"], &agent) == nil {
		shown["agent"], _ = json.Marshal(agent)
	}
	var differing []string
	for _, name := range slices.Sorted(maps.Keys(signed)) {
		if shown[name] != nil && !sameJSON(shown[name], signed[name]) {
			differing = append(differing, name)
		}
	}
	var err error
	if differing != nil {
		err = fmt.Errorf("the file was altered: it differs from the signed scorecard in %s", strings.Join(differing, ", "))
	}
	return outcome("fields", err, "the file says what the scorecard says")
}

// sameJSON tells whether two values encode to the same JSON value.
func sameJSON(a, b any) bool {
	var forms [2]jsontext.Value
	for i, value := range []any{a, b} {
		text, err := json.Marshal(value)
		if forms[i] = text; err != nil || forms[i].Canonicalize() != nil {
			return false
		}
	}
	return bytes.Equal(forms[0], forms[1])
}
