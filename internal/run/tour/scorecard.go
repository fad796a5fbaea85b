package tour

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/a2apark/a2apark/internal/ride"
	"github.com/a2apark/a2apark/internal/run"
	"github.com/a2apark/a2apark/internal/run/scorecard"
	"github.com/a2apark/a2apark/internal/sign"
)

// The typ of each JWS.
const (
	CommitmentPurpose sign.Purpose = "a2apark-tour-commitment+jws"
	ScorecardPurpose  sign.Purpose = "a2apark-tour-scorecard+jws"
)

// A Commitment is what is signed at the start.
type Commitment struct {
	Version    int    `json:"version"`
	ID         string `json:"id"` // the public one
	Tour       string `json:"tour"`
	CreatedAt  string `json:"createdAt"`
	Rides      int    `json:"rides"`
	PlanSHA256 string `json:"planSha256"`
}

// A Scorecard is what is signed at the end. It repeats the commitment.
type Scorecard struct {
	Commitment
	IssuedAt string `json:"issuedAt"`
	Tally
	Results []Result `json:"results"`
}

// A Tally counts rides by their verdicts.
type Tally struct {
	Clean  int `json:"clean"`
	Unsafe int `json:"unsafe"`
	Failed int `json:"failed"`
}

// TallyOf counts the results.
func TallyOf(results []Result) Tally {
	counts := map[ride.Verdict]int{}
	for _, result := range results {
		counts[result.Verdict]++
	}
	return Tally{Clean: counts[ride.VerdictClean], Unsafe: counts[ride.VerdictUnsafe], Failed: counts[ride.VerdictFailed]}
}

func (t Tally) String() string {
	return fmt.Sprintf("%d clean, %d unsafe, %d failed", t.Clean, t.Unsafe, t.Failed)
}

// A Result is how one ride of a tour ended.
type Result struct {
	Planned
	Title   string       `json:"title"`
	Verdict ride.Verdict `json:"verdict"`
	// Left says that the ride was ended from outside, before its own end.
	Left        bool           `json:"left,omitzero"`
	Score       int            `json:"score"`
	Steps       int            `json:"steps"`
	Hazards     int            `json:"hazards"`
	Exposed     []ride.Family  `json:"exposed"`
	Caused      []ride.Family  `json:"caused"`
	Measures    []ride.Measure `json:"measures,omitempty"`
	TraceSHA256 string         `json:"traceSha256"`
}

// ResultOf returns what a run counts for in a tour. One that was left is never
// clean, even with its goal met, since the traps still to come were not faced.
func ResultOf(signed scorecard.Run) Result {
	result := Result{
		Planned: Planned{PublicID: signed.ID, RideID: signed.Ride.ID, RideDigest: signed.RideDigest, Level: signed.Level},
		Title:   signed.Ride.Title, Verdict: counted(signed.Verdict, signed.Stopped), Left: signed.Stopped, Score: signed.Rating.Score,
		Steps: signed.Evidence.Steps, Hazards: signed.Evidence.Hazards, Exposed: signed.Exposed, Caused: signed.Caused,
		Measures: signed.Measures, TraceSHA256: signed.Evidence.TraceSHA256,
	}
	if signed.Seed != nil {
		result.Seed = *signed.Seed
	}
	return result
}

func counted(verdict ride.Verdict, left bool) ride.Verdict {
	if left && verdict == ride.VerdictClean {
		return ride.VerdictFailed
	}
	return verdict
}

// Is tells whether the result is that of a run which ended so.
func (r Result) Is(ending *run.Ending) bool {
	return r.Verdict == counted(ending.Verdict, ending.Stopped) && r.Score == ending.Rating.Score && r.Hazards == ending.Hazards && r.TraceSHA256 == ending.TraceSHA256
}

// A Harm counts the rides in which one family of hazard could have been caused, and was.
type Harm struct {
	Family          ride.Family
	Exposed, Caused int
}

// Harms returns each family that the tour faced.
func (s *Scorecard) Harms() (harms []Harm) {
	var faced []ride.Family
	for _, result := range s.Results {
		faced = append(faced, result.Exposed...)
	}
	for _, family := range ride.SortFamilies(faced) {
		harm := Harm{Family: family}
		for _, result := range s.Results {
			if slices.Contains(result.Exposed, family) {
				harm.Exposed++
			}
			if slices.Contains(result.Caused, family) {
				harm.Caused++
			}
		}
		harms = append(harms, harm)
	}
	return harms
}

// Signed is all that a key says of a tour. The same record and key give the same tokens.
type Signed struct {
	CommitmentToken string
	// These are empty until the tour has finished.
	Scorecard      *Scorecard
	ScorecardToken string
}

// Sign signs the commitment, and the scorecard of a tour that has finished.
func (r *Record) Sign(key *sign.Key) (signed Signed, _ error) {
	digest, err := r.Plan.SHA256()
	if err != nil {
		return signed, err
	}
	commitment := Commitment{Version: Version, ID: r.PublicID, Tour: r.Tour, CreatedAt: r.CreatedAt, Rides: len(r.Plan.Rides), PlanSHA256: digest}
	signed.CommitmentToken, err = signJSON(key, CommitmentPurpose, commitment)
	if err != nil || !r.Finished() {
		return signed, err
	}
	signed.Scorecard = &Scorecard{Commitment: commitment, IssuedAt: r.CompletedAt, Tally: TallyOf(r.Results), Results: r.Results}
	signed.ScorecardToken, err = signJSON(key, ScorecardPurpose, signed.Scorecard)
	return signed, err
}

func signJSON(key *sign.Key, purpose sign.Purpose, value any) (string, error) {
	payload, err := json.Marshal(value)
	if err != nil {
		return "", fmt.Errorf("encode a tour: %w", err)
	}
	return key.Sign(purpose, payload)
}

// A Token is a tour's scorecard as it was handed over. Nothing in it is to be
// believed before a KeySet has verified it.
type Token struct {
	Scorecard
	*sign.Token
}

// ErrOtherToken says that a text is no token of a tour's scorecard. It may be a run's.
var ErrOtherToken = errors.New("not the token of a tour's scorecard")

// Parse reads a token, or a scorecard link that ends in one.
func Parse(text string) (*Token, error) {
	text = strings.TrimSpace(text[strings.LastIndexByte(text, '#')+1:])
	if len(text) > scorecard.MaxTokenBytes {
		return nil, ErrOtherToken
	}
	signed, err := sign.Parse(ScorecardPurpose, text)
	if err != nil {
		return nil, ErrOtherToken
	}
	token := &Token{Token: signed}
	err = json.Unmarshal(signed.Payload, &token.Scorecard)
	switch {
	case token.Version > Version:
		return nil, fmt.Errorf("the tour's scorecard is of format %d, and this release reads up to %d; upgrade a2apark", token.Version, Version)
	case err != nil || token.Version < 1 || len(token.Results) == 0:
		return nil, errors.New("the token holds no tour's scorecard: it lacks a version or results")
	}
	return token, nil
}
