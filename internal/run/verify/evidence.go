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
	"github.com/a2apark/a2apark/internal/run/tour"
	"github.com/a2apark/a2apark/internal/sign"
)

// evidence is a token, and whatever came with it.
type evidence struct {
	token  *scorecard.Token          // nil for a tour
	tour   *tour.Token               // nil for a run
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
		given := &evidence{}
		return given, given.readToken(string(text))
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
	given.keys, given.source = head.IssuerKeys, head.RideSource
	err := given.readToken(cmp.Or(head.ScorecardToken, head.Token))
	newest := run.FileVersion
	if given.tour != nil {
		newest = tour.Version
	}
	switch {
	case head.FormatVersion > float64(newest):
		return nil, fmt.Errorf("the file is of format %v, and this release reads up to %d; upgrade a2apark", head.FormatVersion, newest)
	case head.ScorecardToken == "" && head.Token == "":
		return nil, errors.New(`there is no "scorecardToken" in it; only the file of a finished run or tour has one`)
	case given.tour == nil && head.FormatVersion > 0 && (head.RideSource == "" || given.fields["trace"] == nil):
		return nil, errors.New(`the file is not whole: it lacks its "trace" or its "rideSource"`)
	}
	return given, err
}

func (e *evidence) readToken(text string) (err error) {
	if e.tour, err = tour.Parse(text); errors.Is(err, tour.ErrOtherToken) {
		e.token, err = scorecard.Parse(text)
	}
	return err
}

// signed returns nil for a classic token.
func (e *evidence) signed() *sign.Token {
	if e.tour != nil {
		return e.tour.Token
	}
	return e.token.JWS()
}
