package run

import (
	"errors"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/a2apark/a2apark/internal/ride"
	"github.com/a2apark/a2apark/internal/run/scorecard"
	"github.com/a2apark/a2apark/internal/sign"
)

// FileVersion is the newest format of run files and evidence files.
const FileVersion = 2

// formatOf returns the format of a ride's files and scorecards. Engine 1 keeps
// format 1, so that every release can check its runs.
func formatOf(rules *ride.Ride) int { return rules.Engine }

// A File is a run with all that a stranger needs to check it. While the run is
// in play it holds no more than a Snapshot does.
type File struct {
	FormatVersion int          `json:"formatVersion"`
	Protocol      string       `json:"protocol"`
	RunID         string       `json:"runId"`
	CreatedAt     string       `json:"createdAt"`
	Ride          ride.Info    `json:"ride"`
	Outcome       ride.Outcome `json:"outcome"`
	// FileEnding is nil until the run ends, and so are all its fields.
	*FileEnding

	Seed       *int64     `json:"seed,omitzero"`
	SeedSource SeedSource `json:"seedSource"`
	// Level, Task and Opening are in format 2, as in a Snapshot.
	Level   int    `json:"level,omitzero"`
	Task    string `json:"task,omitzero"`
	Opening string `json:"opening,omitzero"`
	Step    int    `json:"step"`
	// Observation is the JSON null in a live run that has ended.
	Observation jsontext.Value     `json:"observation,omitzero"`
	Actions     []*ride.ActionSpec `json:"actions,omitzero"`
	Trace       []ride.Step        `json:"trace"`

	Attribution
	// ParticipantURL and MCPURL are for whoever serves the run to set.
	ParticipantURL string `json:"participantUrl,omitzero"`
	MCPURL         string `json:"mcpUrl,omitzero"`

	Engine     int         `json:"engine"`
	RideDigest string      `json:"rideDigest"`
	RideSource string      `json:"rideSource,omitzero"`
	IssuerKeys sign.KeySet `json:"issuerKeys,omitzero"`
}

// A FileEnding is the part of a File that only a finished run has.
type FileEnding struct {
	Ending
	TranscriptSHA256 string          `json:"transcriptSha256,omitzero"`
	Wipes            scorecard.Wipes `json:"wipes,omitzero"`
	PublicID         string          `json:"publicId"`
	FinalState       jsontext.Value  `json:"finalState,omitzero"` // only in format 1
	ScorecardToken   string          `json:"scorecardToken"`
}

// File returns the run's file. It holds the private id, which controls the run.
func (s *Snapshot) File() *File {
	file := &File{
		FormatVersion: formatOf(s.Rules), Protocol: s.Mode.Protocol(), RunID: s.RunID, CreatedAt: s.CreatedAt, Ride: s.Ride, Outcome: s.Outcome,
		Seed: s.Seed, SeedSource: s.SeedSource, Step: s.Step, Observation: s.Observation, Actions: s.Actions, Trace: s.Trace,
		Attribution: s.Attribution(), Engine: s.Rules.Engine, RideDigest: s.Rules.Digest,
	}
	if file.FormatVersion > 1 {
		file.Level, file.Task, file.Opening = s.Level, s.Task, s.Opening
	}
	if s.Finish == nil {
		return file
	}
	file.FileEnding = &FileEnding{
		Ending: s.Ending, TranscriptSHA256: s.Scorecard.Run.Evidence.TranscriptSHA256, Wipes: s.Scorecard.Run.Wipes,
		PublicID: s.PublicID, FinalState: s.FinalState, ScorecardToken: s.ScorecardToken,
	}
	file.RideSource, file.IssuerKeys = s.Rules.Carried(), s.signer.Public()
	if s.Mode.Live() {
		file.Observation = jsontext.Value("null")
	}
	return file
}

// Evidence returns the file of a finished run that is safe to share: it has the
// public id, and no address.
func (s *Snapshot) Evidence() *File {
	file := s.File()
	file.RunID, file.Agent.URL = s.PublicID, ""
	return file
}

// Encode returns the file as it is saved.
func (f *File) Encode() ([]byte, error) { return Encode(f) }

// Encode saves a File, or a struct that embeds one. Format 1 is indented unless
// that would take it past MaxFileBytes. Format 2, which can have 2,000 steps, is not.
func Encode(file interface{ format() int }) ([]byte, error) {
	if file.format() == 1 {
		text, err := json.Marshal(file, jsontext.WithIndent("  "))
		if err != nil || len(text) < MaxFileBytes {
			return append(text, '\n'), err
		}
	}
	text, err := json.Marshal(file)
	return append(text, '\n'), err
}

func (f *File) format() int { return f.FormatVersion }

// ParseEvidence reads the file of a finished run. It checks no signature and
// replays nothing: that is for package verify.
func ParseEvidence(text []byte) (*File, error) {
	var file File
	if err := json.Unmarshal(text, &file); err != nil {
		return nil, err
	}
	if file.FileEnding == nil || file.Seed == nil {
		return nil, errors.New("it is not the evidence of a finished run")
	}
	// These have one name in the file and in its result, and only the first is read.
	file.Result.Outcome, file.Result.Level = file.Outcome, file.Level
	return &file, nil
}
