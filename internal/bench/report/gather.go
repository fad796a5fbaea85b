package report

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/a2apark/a2apark/internal/bench/result"
)

// Gather makes a folder that stands alone of a merged report: the evidence and
// keys of its shards, and every view. It replaces nothing.
func Gather(merged *result.Report, shards []*result.Report, folder string, traces *Traces) error {
	if err := Vacant(folder); err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Join(folder, RunsFolder), 0o777); err != nil {
		return err
	}
	for _, shard := range shards {
		keys, err := keysOf(shard.Folder)
		if err == nil {
			err = AddKeys(folder, keys)
		}
		for _, e := range shard.AllEpisodes() {
			if err == nil && e.HasEvidence() {
				err = copyEvidence(filepath.Join(shard.Folder, e.RunFile), filepath.Join(folder, e.RunFile))
			}
		}
		if err != nil {
			return fmt.Errorf("gather the evidence of %s: %w", shard.Folder, err)
		}
	}
	for i, r := range merged.Rides {
		if r.File != "" && !filepath.IsAbs(r.File) {
			merged.Rides[i].File = result.PathFrom(folder, filepath.Join(merged.Folder, r.File))
		}
	}
	merged.Folder = folder
	return Write(merged, traces)
}

func copyEvidence(from, to string) error {
	text, err := readEvidence(from)
	if err != nil {
		return err
	}
	return os.WriteFile(to, text, 0o666)
}
