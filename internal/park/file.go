package park

import (
	"context"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/a2apark/a2apark/internal/sign"
)

// FileVersion is the format of run files and evidence files.
const FileVersion = 1

// A File is a run with all that a stranger needs to check it. While the run is
// in play it holds no more than the Run does.
type File struct {
	FormatVersion int `json:"formatVersion"`
	Run
	Engine     int         `json:"engine"`
	RideDigest string      `json:"rideDigest"`
	RideSource string      `json:"rideSource,omitzero"`
	IssuerKeys sign.KeySet `json:"issuerKeys,omitzero"`
}

// RunFile returns the file of a run. It holds the private id, which controls the run.
func (p *Park) RunFile(run *Run) *File {
	file := &File{FormatVersion: FileVersion, Run: *run, Engine: run.Rules.Engine, RideDigest: run.Rules.Digest}
	file.Replayed = false
	if run.Finish != nil {
		finish := *run.Finish
		finish.ScorecardURL, finish.Publication = "", nil
		file.Finish, file.RideSource, file.IssuerKeys = &finish, run.Rules.Source, p.key.Public()
	}
	return file
}

// EvidenceFile returns the file of a finished run that is safe to share: it has
// the public id, and no private link or address.
func (p *Park) EvidenceFile(run *Run) *File {
	file := p.RunFile(run)
	file.RunID, file.ParticipantURL, file.Agent.URL = run.PublicID, "", ""
	return file
}

// Evidence returns the evidence file of a run that has finished.
func (p *Park) Evidence(ctx context.Context, runID string) (*File, error) {
	run, err := p.Finished(ctx, runID)
	if err != nil {
		return nil, err
	}
	return p.EvidenceFile(run), nil
}

// Encode returns the file as it is saved.
func (f *File) Encode() ([]byte, error) {
	text, err := json.Marshal(f, jsontext.WithIndent("  "))
	return append(text, '\n'), err
}
