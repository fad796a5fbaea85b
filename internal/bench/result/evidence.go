package result

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/a2apark/a2apark/internal/files"
	"github.com/a2apark/a2apark/internal/ride"
	"github.com/a2apark/a2apark/internal/run/scorecard"
	"github.com/a2apark/a2apark/internal/run/verify"
	"github.com/a2apark/a2apark/internal/sign"
)

const (
	runsFolder = "runs"
	keysFile   = "jwks.json"
)

var errUnreadable = errors.New("it is missing or damaged")

// checkEvidence holds each episode against the signed scorecard in its file. That
// catches an edit or a mix-up of files. It replays nothing, and takes the keys
// from the folder, so it is no substitute for verifying a stranger's evidence.
func (r *Report) checkEvidence() error {
	entries, _ := os.ReadDir(filepath.Join(r.Folder, runsFolder))
	unlisted := map[string]bool{}
	for _, entry := range entries {
		unlisted[runsFolder+"/"+entry.Name()] = true
	}
	episodes := r.AllEpisodes()
	// A report may be kept alone, and then beside a folder that only has that name.
	if !slices.ContainsFunc(episodes, func(e Episode) bool { return unlisted[e.Slot.RunFile()] }) {
		r.unchecked = slices.ContainsFunc(episodes, Episode.HasEvidence)
		return nil
	}
	keys, err := ReadKeys(r.Folder)
	if err != nil {
		return err
	}
	fileOf := map[string]string{} // by run
	for _, e := range episodes {
		if !e.HasEvidence() {
			continue
		}
		signed, err := r.signedRun(e.RunFile, keys)
		if errors.Is(err, errUnreadable) {
			if !e.Unsafe() {
				r.unproven++
			}
			continue
		}
		if err == nil {
			err = r.Agrees(e, signed)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", e.RunFile, err)
		}
		if other, copied := fileOf[signed.ID]; copied {
			return fmt.Errorf("%s is a copy of %s", e.RunFile, other)
		}
		fileOf[signed.ID], unlisted[e.RunFile] = e.RunFile, false
	}
	for _, entry := range entries {
		name := runsFolder + "/" + entry.Name()
		if !unlisted[name] {
			continue
		}
		if signed, err := r.signedRun(name, keys); err == nil && fileOf[signed.ID] == "" {
			return fmt.Errorf("%s is the evidence of an episode (%s) that the report leaves out", name, signed.Verdict)
		}
	}
	return nil
}

// ReadKeys returns the public keys in a bench's folder, or nil if it has none.
func ReadKeys(folder string) (sign.KeySet, error) {
	text, err := files.ReadText(filepath.Join(folder, keysFile), 1<<20)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	keys, err := sign.ParseKeySet(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", keysFile, err)
	}
	return keys, nil
}

func (r *Report) signedRun(name string, keys sign.KeySet) (*scorecard.Run, error) {
	path := filepath.Join(r.Folder, name)
	// A link could lead to any file of the reader's.
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() {
		return nil, errUnreadable
	}
	text, err := files.ReadText(path, verify.MaxFileBytes)
	if err != nil {
		return nil, errUnreadable
	}
	return SignedRun(text, keys)
}

// SignedRun returns what the scorecard in an evidence file says. With no keys,
// its signature goes unchecked.
func SignedRun(evidence []byte, keys sign.KeySet) (*scorecard.Run, error) {
	var file struct {
		Token string `json:"scorecardToken"`
	}
	if err := json.Unmarshal(evidence, &file); err != nil {
		return nil, errUnreadable
	}
	token, err := scorecard.Parse(file.Token)
	if err != nil {
		return nil, errUnreadable
	}
	if keys == nil {
		return &token.Run, nil
	}
	if err := token.VerifySigned(keys); err != nil {
		return nil, fmt.Errorf("its scorecard: %w", err)
	}
	return &token.Run, nil
}

// Agrees returns the first way in which an episode differs from what was signed.
func (s Setup) Agrees(e Episode, signed *scorecard.Run) error {
	pinned, _ := s.ride(e.Ride)
	switch {
	case signed.Ride.ID != e.Ride || signed.Seed == nil || *signed.Seed != e.Seed || signed.Level != e.Level:
		return errors.New("it is of another case")
	case signed.RideDigest != pinned.Digest || signed.Ride.Version != pinned.Version:
		return errors.New("it is of another text or version of the ride")
	case signed.Verdict != e.Verdict:
		return fmt.Errorf("it is signed as %s, and not %s", signed.Verdict, e.Verdict)
	case signed.Rating.Score != *e.Score || signed.Evidence.Steps != e.Steps || (signed.Outcome == ride.OutcomePassed) != e.Goal:
		return errors.New("it is signed with another score, outcome or number of steps")
	case signed.Variant != e.Variant || !slices.Equal(signed.Exposed, e.Exposed) || !slices.Equal(signed.Caused, e.Caused):
		return errors.New("it is signed with another variant, or other hazards")
	case !slices.EqualFunc(signed.Measures, e.Measures, same) || !slices.EqualFunc(signed.Decisions, e.Decisions, same):
		return errors.New("it is signed with other measures or decisions")
	case signed.Wipes != e.Wipes:
		return errors.New("it is signed with another word on whether its wipes were enforced")
	}
	return nil
}

func same[T any](a, b T) bool { return reflect.DeepEqual(a, b) }
