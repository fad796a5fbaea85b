package report

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/a2apark/a2apark/internal/bench/result"
	"github.com/a2apark/a2apark/internal/files"
)

// Gather makes a folder that stands alone of a merged report: the evidence,
// transcripts and keys of its shards, and every view. It replaces nothing.
func Gather(merged *result.Report, shards []*result.Report, folder string, traces *Traces) error {
	_, err := gather(merged, shards, folder, traces, "")
	return err
}

func gather(merged *result.Report, shards []*result.Report, folder string, traces *Traces, up string) (*site, error) {
	if err := Vacant(folder); err != nil {
		return nil, err
	}
	if err := os.MkdirAll(filepath.Join(folder, RunsFolder), 0o777); err != nil {
		return nil, err
	}
	unread := map[string]error{}
	for _, shard := range shards {
		if err := copyShard(shard, folder, unread); err != nil {
			return nil, fmt.Errorf("gather the evidence of %s: %w", shard.Folder, err)
		}
	}
	for i, r := range merged.Rides {
		if r.File != "" && !filepath.IsAbs(r.File) {
			merged.Rides[i].File = result.PathFrom(folder, filepath.Join(merged.Folder, r.File))
		}
	}
	merged.Folder = folder
	return write(merged, traces, unread, up)
}

// copyShard notes in unread each file of the shard's that can't be read, and goes on.
func copyShard(shard *result.Report, folder string, unread map[string]error) error {
	keys, err := result.ReadKeys(shard.Folder)
	if keys != nil {
		err = AddKeys(folder, keys)
	}
	if err != nil {
		return err
	}
	whole := hasRuns(shard)
	for _, e := range shard.AllEpisodes() {
		var names []string
		if e.HasEvidence() && whole {
			names = append(names, e.RunFile)
		}
		if name := transcriptFile(e); name != "" {
			names = append(names, name)
		}
		for _, name := range names {
			text, err := readFile(shard.Folder, name)
			if err != nil {
				unread[name] = err
				continue
			}
			path := filepath.Join(folder, name)
			if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), files.WriteFile(path, text, files.Options{})); err != nil {
				return err
			}
		}
	}
	return nil
}
