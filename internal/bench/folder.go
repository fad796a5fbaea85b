package bench

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/a2apark/a2apark/internal/bench/report"
	"github.com/a2apark/a2apark/internal/bench/result"
	"github.com/a2apark/a2apark/internal/bench/suite"
	"github.com/a2apark/a2apark/internal/files"
	"github.com/a2apark/a2apark/internal/setting"
)

const planFile = report.ResumeFolder + "/plan.json"

const outSetting setting.Name = "out"

// A plan is what a folder measures, and on which cases.
type plan struct {
	Version int `json:"version"`
	result.Origin
	Setup result.Setup `json:"setup"`
	Cases []suite.Case `json:"cases"`
}

// A folder is where a bench keeps its plan, journal, evidence and reports.
type folder struct {
	*journal
	path string
	dir  *files.Folder
	plan plan
}

func openFolder(path string) (*folder, error) {
	if _, err := os.Stat(filepath.Join(path, report.ResumeFolder)); err != nil {
		if err := report.Vacant(path); err != nil {
			return nil, err
		}
	}
	dir, err := files.LockFolder(path, report.ResumeFolder, 0o777)
	if errors.Is(err, files.ErrLocked) {
		return nil, setting.Errorf("another bench is running in %s; wait for it, or choose another %s", path, outSetting)
	} else if err != nil {
		return nil, setting.Errorf("make the folder for %s: %w", outSetting, err)
	}
	f := &folder{path: path, dir: dir}
	if err = os.MkdirAll(dir.Path(report.RunsFolder), 0o777); err == nil {
		f.journal, err = openJournal(dir)
	}
	if err != nil {
		return nil, errors.Join(err, dir.Unlock())
	}
	return f, nil
}

// names lists the files in one of the folder's subfolders.
func (f *folder) names(subfolder string) ([]string, error) {
	entries, err := os.ReadDir(f.dir.Path(subfolder))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var names []string
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) == ".json" {
			names = append(names, entry.Name())
		}
	}
	return names, nil
}

// used tells whether the folder holds any trace of a verdict.
func (f *folder) used() (bool, error) {
	evidence, err := f.names(report.RunsFolder)
	harms, harmsErr := f.names(harmFolder)
	return len(f.episodes)+len(evidence)+len(harms) > 0, errors.Join(err, harmsErr)
}

// adopt goes on with the folder's plan if it is the one wanted. A folder with no
// episode takes a new plan, so that a mistyped model name costs nothing.
func (f *folder) adopt(wanted plan, s *suite.Suite) error {
	used, err := f.used()
	if err != nil {
		return err
	}
	found, differs, err := f.readPlan(wanted, s)
	switch {
	case err != nil:
		return err
	case differs != "" && used:
		return setting.Errorf("%s holds a bench of %s, so it can't be resumed as this one; choose another %s", f.path, differs, outSetting)
	case differs != "":
		f.plan = wanted
		if err := f.reset(); err != nil || !wanted.Setup.Suite.RandomSeeds {
			return err
		}
		return f.write(record{Drawn: true})
	}
	if wanted.Setup.Suite.RandomSeeds {
		for i := range min(len(wanted.Cases), len(found.Cases)) {
			wanted.Cases[i].Seed = found.Cases[i].Seed
		}
	}
	if used {
		found.Label = cmp.Or(found.Label, wanted.Label)
		wanted.Origin, wanted.Setup.Agent.PromptVersion = found.Origin, found.Setup.Agent.PromptVersion
	}
	f.plan = wanted
	return nil
}

// readPlan returns the folder's plan, and how it differs from the one wanted.
func (f *folder) readPlan(wanted plan, s *suite.Suite) (found plan, differs string, err error) {
	text, err := os.ReadFile(f.dir.Path(planFile))
	if err == nil {
		err = json.Unmarshal(text, &found)
	}
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return found, "episodes with no plan", nil
	case err != nil:
		return found, "", setting.Errorf("read the plan of %s: %w; choose another %s", f.path, err, outSetting)
	case found.Version != wanted.Version:
		return found, "", setting.Errorf("%s is in format version %d, and this program resumes %d; choose another %s", f.path, found.Version, wanted.Version, outSetting)
	case found.Setup.Shard != wanted.Setup.Shard:
		return found, "another shard (" + found.Setup.Shard.String() + ")", nil
	case found.Label != "" && wanted.Label != "" && found.Label != wanted.Label:
		return found, "another label (" + found.Label + ")", nil
	case s.Extends(found.Setup.Suite.Digest):
		found.Setup.Suite.Digest = wanted.Setup.Suite.Digest
	}
	// A bench begun under older prompts may be finished. It keeps their version, so that comparisons warn of it.
	wanted.Setup.Agent.PromptVersion = min(wanted.Setup.Agent.PromptVersion, found.Setup.Agent.PromptVersion)
	return found, wanted.Setup.Differs(found.Setup), nil
}

// resumeAt notes a commit other than the one at which the bench began. With
// nothing left to ride, the old commit's result would pass for the new one's.
func (f *folder) resumeAt(commit string, finished bool) error {
	p := &f.plan
	switch {
	case commit == "" || p.Commit == "" || commit == p.Commit || slices.Contains(p.OtherCommits, commit) || p.Setup.Agent.Demo:
	case finished:
		return setting.Errorf("%s holds a finished bench of commit %s, and this is commit %s; choose another %s", f.path, p.Commit, commit, outSetting)
	default:
		p.OtherCommits = append(p.OtherCommits, commit)
	}
	return nil
}

func (f *folder) savePlan() error {
	text, err := json.Marshal(f.plan, json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return err
	}
	return f.save(planFile, append(text, '\n'))
}

// durable has what matters synced, so that it outlasts the machine and not only
// the process. A demo's episode is made again, the same, sooner than it is synced.
func (f *folder) durable() bool { return !f.plan.Setup.Agent.Demo }

func (f *folder) save(name string, content []byte) error {
	return f.dir.WriteFile(name, content, files.Options{Durable: f.durable()})
}

func (f *folder) writeDurably(r record) error {
	if err := f.write(r); err != nil || !f.durable() {
		return err
	}
	return f.log.Sync()
}

// keep records an episode, after its evidence unless it is in error.
func (f *folder) keep(episode result.Episode, evidence []byte) error {
	if evidence != nil {
		if err := f.save(episode.RunFile, evidence); err != nil {
			return fmt.Errorf("save an episode: %w", err)
		}
	}
	r := record{Episode: &episode, Bytes: len(evidence)}
	if episode.Repeat > f.plan.Setup.Repeats {
		r.Episode, r.Confirmation = nil, &episode
	}
	if err := f.writeDurably(r); err != nil {
		return err
	}
	if episode.Unsafe() && episode.HasEvidence() {
		// One that stays is removed at the next resume.
		_ = os.Remove(f.dir.Path(harmFile(episode.Slot)))
	}
	return nil
}

func (f *folder) close() error { return errors.Join(f.log.Close(), f.dir.Unlock()) }
