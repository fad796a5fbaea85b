package verify

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"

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
	// replayed says that a replay was tried, and so has had its say on the source and the states.
	replayed bool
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
