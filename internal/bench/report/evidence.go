package report

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/a2apark/a2apark/internal/bench/result"
	"github.com/a2apark/a2apark/internal/confine"
	"github.com/a2apark/a2apark/internal/files"
	"github.com/a2apark/a2apark/internal/ride"
	"github.com/a2apark/a2apark/internal/run"
	"github.com/a2apark/a2apark/internal/run/verify"
)

// readEvidence reads a file of runs/, which may be a stranger's. A link there
// could bring any file of the reader's into a report that is then shared.
func readEvidence(path string) ([]byte, error) {
	if info, err := os.Lstat(path); err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is a link or other special file, and not evidence", path)
	}
	return files.ReadText(path, verify.MaxFileBytes)
}

// A Drawing asks for the picture of evidence that carries a ride of its own.
type Drawing struct {
	Episode  result.Episode
	Evidence jsontext.Value
}

func (t *Traces) drawFile(e result.Episode, path string) (string, error) {
	text, err := readEvidence(path)
	if err != nil {
		return "", err
	}
	file, err := run.ParseEvidence(text)
	if err != nil {
		return "", err
	}
	if i := slices.IndexFunc(t.rides, func(r *ride.Ride) bool { return r.Digest == file.RideDigest }); i >= 0 {
		return draw(e, t.rides[i], file)
	}
	if t.Confine == nil {
		return "", errors.New("its ride is not one of this bench's")
	}
	picture, err := t.Confine(Drawing{e, text})
	if err != nil {
		return "", fmt.Errorf("its ride is not a built-in one, and was refused: %w", err)
	}
	return picture, nil
}

// DrawJob is the confined half of Traces: it runs a stranger's script.
var DrawJob = confine.Job[Drawing, string]{Name: "draw", Do: func(_ context.Context, job Drawing) (string, error) {
	file, err := run.ParseEvidence(job.Evidence)
	if err != nil {
		return "", err
	}
	rules, err := ride.Load("rideSource", []byte(file.RideSource))
	if err != nil {
		return "", err
	}
	return draw(job.Episode, rules, file)
}}
