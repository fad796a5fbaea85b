package report

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"html/template"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/a2apark/a2apark/internal/agent/transcript"
	"github.com/a2apark/a2apark/internal/bench/result"
	"github.com/a2apark/a2apark/internal/confine"
	"github.com/a2apark/a2apark/internal/files"
	"github.com/a2apark/a2apark/internal/ride"
	"github.com/a2apark/a2apark/internal/run"
	"github.com/a2apark/a2apark/internal/run/verify"
	"github.com/a2apark/a2apark/internal/view"
)

// readFile reads an episode's file, which may be a stranger's. A link there
// could bring any file of the reader's into a report that is then shared.
func readFile(folder, name string) ([]byte, error) {
	path := filepath.Join(folder, name)
	if info, err := os.Lstat(path); err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is a link or other special file, and not evidence", path)
	}
	return files.ReadText(path, max(verify.MaxFileBytes, transcript.MaxBytes))
}

// transcriptFile returns where an episode's transcript is, or "" if it has none.
// The name is never taken from a report, where it could be any path.
func transcriptFile(e result.Episode) string {
	if e.TranscriptFile == "" {
		return ""
	}
	return e.Slot.TranscriptFile()
}

// readSaid returns an episode's transcript file, or nil if there is none to read.
func readSaid(folder string, e result.Episode) []byte {
	if transcriptFile(e) == "" {
		return nil
	}
	// parseSaid tells the reader that it is missing.
	said, _ := readFile(folder, transcriptFile(e))
	return said
}

// parseSaid returns no transcript and no error for an episode that never had one.
// signed is the hash that the episode's evidence has of it, if any.
func parseSaid(e result.Episode, said []byte, signed string) (*transcript.Transcript, error) {
	hash := sha256.Sum256(said)
	switch {
	case transcriptFile(e) == "":
		return nil, nil
	case said == nil:
		return nil, fmt.Errorf("%s is missing, or can't be read", transcriptFile(e))
	case signed != "" && signed != hex.EncodeToString(hash[:]):
		return nil, fmt.Errorf("%s is not the transcript that the evidence signs", transcriptFile(e))
	}
	return transcript.Read(said)
}

// readEvidence returns an episode's evidence, and the text of its file.
func readEvidence(folder string, e result.Episode) (*run.File, []byte, error) {
	text, err := readFile(folder, e.RunFile)
	if err != nil {
		return nil, nil, err
	}
	file, err := run.ParseEvidence(text)
	if err == nil && (file.Ride.ID != e.Ride || *file.Seed != e.Seed || file.Verdict != e.Verdict) {
		err = errors.New("it is the evidence of another episode")
	}
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", filepath.Join(folder, e.RunFile), err)
	}
	return file, text, nil
}

// drawFiles draws an episode from its files.
func (t *Traces) drawFiles(folder string, e result.Episode) (template.HTML, error) {
	file, text, err := readEvidence(folder, e)
	if err != nil {
		return "", err
	}
	var picture template.HTML
	if i := slices.IndexFunc(t.rides, func(r *ride.Ride) bool { return r.Digest == file.RideDigest }); i >= 0 {
		picture, err = drawEpisode(e, t.rides[i], file, readSaid(folder, e))
	} else {
		picture, err = t.drawStranger(file.RideSource, Drawing{e, text, readSaid(folder, e)})
	}
	if err != nil {
		return "", fmt.Errorf("%s: %w", filepath.Join(folder, e.RunFile), err)
	}
	return picture, nil
}

// A Drawing asks for the picture of evidence that carries a ride of its own.
type Drawing struct {
	Episode  result.Episode
	Evidence jsontext.Value
	Said     []byte `json:",omitzero"`
}

// DrawJob is the confined half of Traces: it runs a stranger's script.
var DrawJob = confine.Job[Drawing, template.HTML]{Name: "draw", Do: func(_ context.Context, job Drawing) (template.HTML, error) {
	file, err := run.ParseEvidence(job.Evidence)
	if err != nil {
		return "", err
	}
	rules, err := ride.Load("rideSource", []byte(file.RideSource))
	if err != nil {
		return "", err
	}
	return drawEpisode(job.Episode, rules, file, job.Said)
}}

func (t *Traces) drawStranger(source string, job Drawing) (template.HTML, error) {
	if t.confined == nil {
		return "", errors.New("its ride is not one of this bench's")
	}
	t.mutex.Lock()
	err := t.greedy[source]
	t.mutex.Unlock()
	if err != nil {
		return "", err
	}
	picture, err := t.confined(job)
	if err != nil {
		err = fmt.Errorf("its ride is not a built-in one, and was refused: %w", err)
	}
	if errors.Is(err, confine.ErrMemory) || errors.Is(err, confine.ErrTime) {
		t.mutex.Lock()
		t.greedy[source] = err
		t.mutex.Unlock()
	}
	return picture, err
}

func drawEpisode(e result.Episode, rules *ride.Ride, file *run.File, said []byte) (template.HTML, error) {
	words, err := wordsOf(e, said, file)
	if err != nil {
		return "", err
	}
	picture, err := view.Run{
		Prefix: anchor(e), Heading: 2, Brief: true, Ride: rules, Rider: file.Agent.ID, Demo: file.Agent.IsDemo(),
		Seed: *file.Seed, SeedSource: string(file.SeedSource), Result: file.Result, Trace: file.Trace, TraceSHA256: file.TraceSHA256,
		Wipes: string(file.Wipes), Asides: words.steps,
	}.HTML()
	return picture + words.rest, err
}

// anchor begins the ids of all in an episode's picture, and is the id of the picture itself.
func anchor(e result.Episode) string { return strings.TrimSuffix(e.FileName(), ".json") }

// panelID is the id of an episode's panel. No ride's id has a dot, so none clashes with an anchor.
func panelID(e result.Episode) string { return "episode." + anchor(e) }

// drawUntraced draws the transcript of an episode that has no evidence.
func drawUntraced(folder string, e result.Episode) (template.HTML, error) {
	t, fault := parseSaid(e, readSaid(folder, e), "")
	if fault != nil {
		return render("unheard", fault.Error())
	}
	return newScribe(t, nil).afterwords("What the agent was sent and said", t.Turns)
}
