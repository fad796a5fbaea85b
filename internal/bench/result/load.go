package result

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/a2apark/a2apark/internal/bench/suite"
	"github.com/a2apark/a2apark/internal/files"
	"github.com/a2apark/a2apark/internal/setting"
)

// Load reads the report in a bench's folder, or the report file itself. The
// figures are worked out again from the episodes, and the episodes must agree
// with the evidence, if that is there too, or else with the totals as written.
func Load(path string) (*Report, error) {
	if info, err := os.Stat(path); err != nil || info.IsDir() {
		path = filepath.Join(path, FileName)
	}
	text, err := files.ReadText(path, 1<<30)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, setting.Errorf("there is no %s; name the %s folder of a bench that has ended", path, setting.Name("out"))
	} else if err != nil {
		return nil, err
	}
	report := &Report{Folder: filepath.Dir(path)}
	err = json.Unmarshal(text, report, json.MatchCaseInsensitiveNames(true), jsontext.AllowInvalidUTF8(true))
	if err == nil {
		err = report.check()
	}
	if err != nil {
		return nil, fmt.Errorf("%s is not a bench report that can be read: %w", path, err)
	}
	if err := report.checkEvidence(); err != nil {
		return nil, fmt.Errorf("%s does not agree with the evidence beside it: %w; run that bench again in its folder to have the report made anew", path, err)
	}
	written := report.Overall
	report.Tally()
	if now := report.Overall; report.unchecked && (written.Unsafe != now.Unsafe || written.Failed != now.Failed || written.Clean.Count != now.Clean.Count) {
		return nil, fmt.Errorf("%s has been edited: its totals say %d clean, %d failed and %d unsafe, and its episodes %d, %d and %d; use the file as the bench wrote it",
			path, written.Clean.Count, written.Failed, written.Unsafe, now.Clean.Count, now.Failed, now.Unsafe)
	}
	return report, nil
}

func (r *Report) check() error {
	within := func(n, least, most int) bool { return n >= least && n <= most }
	switch {
	case r.Version != Version:
		return fmt.Errorf("its format version is %d, and this program reads %d", r.Version, Version)
	case !within(r.Repeats, 1, suite.MaxEpisodes) || !within(r.Shard.Index, 1, r.Shard.Count) || r.Shard.Count > suite.MaxEpisodes:
		return errors.New("its repeats or shard make no sense")
	case !within(r.Confirm, 0, MaxConfirm) || !within(r.Suite.Cases, 1, suite.MaxEpisodes) || len(r.Episodes) > r.Planned():
		return errors.New("its numbers of cases and episodes make no sense")
	}
	seen := map[Slot]bool{}
	for i, e := range r.AllEpisodes() {
		first, last := 1, r.Repeats
		if i >= len(r.Episodes) {
			first, last = r.Repeats+1, r.Repeats+MaxConfirm
		}
		if _, known := r.ride(e.Ride); !known || seen[e.Slot] || !within(e.Repeat, first, last) {
			return fmt.Errorf("episode %d is there twice, or is not of its suite", i+1)
		}
		if err := e.Check(); err != nil {
			return fmt.Errorf("episode %d: %w", i+1, err)
		}
		seen[e.Slot] = true
	}
	return nil
}
