package tour

import (
	"errors"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/a2apark/a2apark/internal/run"
	"github.com/a2apark/a2apark/internal/sign"
)

// A File is a finished tour with all that a stranger needs to check it. It has no private id.
type File struct {
	FormatVersion int    `json:"formatVersion"`
	PublicID      string `json:"publicId"`
	Tour          string `json:"tour"`
	Tally
	Results        []Result    `json:"results"`
	Commitment     string      `json:"commitment"`
	Plan           Plan        `json:"plan"`
	ScorecardToken string      `json:"scorecardToken"`
	IssuerKeys     sign.KeySet `json:"issuerKeys"`
	// Runs are the evidence files of the rides, in order.
	Runs []jsontext.Value `json:"runs"`

	size int
}

// ErrTooLarge says that a tour's runs do not fit in a file that can be verified.
var ErrTooLarge = errors.New("the tour's runs are too long for one file; each ride's own evidence file can still be had")

// headRoom is more than a File needs beside its runs.
const headRoom = 1 << 20

// File returns the file of a finished tour, still without its runs.
func (r *Record) File(key *sign.Key) (*File, error) {
	signed, err := r.Sign(key)
	return &File{
		FormatVersion: Version, PublicID: r.PublicID, Tour: r.Tour, Tally: TallyOf(r.Results), Results: r.Results,
		Commitment: signed.CommitmentToken, Plan: r.Plan, ScorecardToken: signed.ScorecardToken, IssuerKeys: key.Public(),
	}, err
}

// Add appends the evidence of the next ride.
func (f *File) Add(evidence *run.File) error {
	text, err := json.Marshal(evidence)
	if err != nil {
		return err
	}
	f.size += len(text)
	if f.size > run.MaxFileBytes-headRoom {
		return ErrTooLarge
	}
	f.Runs = append(f.Runs, text)
	return nil
}

// Encode returns the file as it is saved.
func (f *File) Encode() ([]byte, error) {
	text, err := json.Marshal(f)
	return append(text, '\n'), err
}
