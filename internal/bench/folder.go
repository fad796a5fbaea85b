package bench

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	json "github.com/go-json-experiment/json/v1"
	"github.com/gofrs/flock"

	"github.com/a2apark/a2apark/internal/bench/report"
	"github.com/a2apark/a2apark/internal/bench/result"
	"github.com/a2apark/a2apark/internal/bench/suite"
	"github.com/a2apark/a2apark/internal/sign"
)

// A plan is resume/plan.json: what the folder measures, and on which cases.
type plan struct {
	Version int          `json:"version"`
	Setup   result.Setup `json:"setup"`
	Cases   []suite.Case `json:"cases"`
}

// A record is a line of resume/journal.jsonl. A call is written before it is made,
// and an episode after its evidence, whose size it gives.
type record struct {
	Spend   *result.Spend   `json:"spend,omitempty"`
	Episode *result.Episode `json:"episode,omitempty"`
	Bytes   int64           `json:"bytes,omitzero"`
}

// A folder is a bench's --out. Its journal is the truth, of which the reports are a view.
type folder struct {
	path string
	plan plan
	lock *flock.Flock
	// durable has each episode synced, so that it outlasts the machine and not only the process.
	durable bool

	mutex   sync.Mutex
	journal *os.File
	// broken is the first failure to write. No line may follow a torn one.
	broken   error
	spent    result.Spend
	episodes map[result.Slot]result.Episode
}

func openFolder(path string, wanted plan, keys sign.KeySet) (_ *folder, err error) {
	f := &folder{path: path, episodes: map[result.Slot]result.Episode{}}
	if _, err := os.Stat(f.private("")); err != nil {
		if err := report.Vacant(path); err != nil {
			return nil, err
		}
	}
	if err := errors.Join(os.MkdirAll(f.private(""), 0o777), os.MkdirAll(filepath.Join(path, report.RunsFolder), 0o777)); err != nil {
		return nil, fmt.Errorf("make the folder for --out: %w", err)
	}
	f.lock = flock.New(f.private("lock"))
	if locked, err := f.lock.TryLock(); err != nil {
		return nil, fmt.Errorf("lock %s: %w", path, err)
	} else if !locked {
		return nil, fmt.Errorf("another bench is running in %s; wait for it, or choose another --out", path)
	}
	defer func() {
		if err != nil {
			_ = f.close()
		}
	}()
	if f.journal, err = os.OpenFile(f.private("journal.jsonl"), os.O_RDWR|os.O_CREATE, 0o666); err != nil {
		return nil, err
	}
	if err := f.replay(); err != nil {
		return nil, err
	}
	if err := f.adopt(wanted); err != nil {
		return nil, err
	}
	// The report of an earlier run must not stand for this one, should this one be killed.
	return f, errors.Join(report.Clear(path), report.AddKeys(path, keys))
}

func (f *folder) private(name string) string { return filepath.Join(f.path, report.ResumeFolder, name) }

// replay reads the journal, and leaves it ready for the next line.
func (f *folder) replay() error {
	lines, whole := bufio.NewReader(f.journal), int64(0)
	for number := 1; ; number++ {
		line, err := lines.ReadBytes('\n')
		if errors.Is(err, io.EOF) {
			// A last line with no end was torn by a crash, and was never acted on.
			return f.cut(whole)
		}
		var r record
		if err == nil {
			err = json.Unmarshal(line, &r)
		}
		if err == nil && r.Episode != nil {
			err = r.Episode.Check()
		}
		if err != nil {
			return fmt.Errorf("%s is damaged at line %d (%w); delete that line, or choose another --out", f.journal.Name(), number, err)
		}
		whole += int64(len(line))
		if f.apply(r); r.Episode != nil && r.Episode.Scored() {
			if info, err := os.Stat(filepath.Join(f.path, r.Episode.RunFile)); err != nil || info.Size() != r.Bytes {
				delete(f.episodes, r.Episode.Slot)
			}
		}
	}
}

func (f *folder) cut(size int64) error {
	_, err := f.journal.Seek(size, io.SeekStart)
	return errors.Join(err, f.journal.Truncate(size))
}

func (f *folder) apply(r record) {
	if r.Spend != nil {
		f.spent.Add(*r.Spend)
	}
	if r.Episode != nil {
		f.episodes[r.Episode.Slot] = *r.Episode
	}
}

// adopt goes on with the folder's plan if it is the one wanted. A folder with no
// episode takes a new plan, so that a mistyped model name costs nothing.
func (f *folder) adopt(wanted plan) error {
	text, err := os.ReadFile(f.private("plan.json"))
	if err == nil {
		err = json.Unmarshal(text, &f.plan)
	}
	var differs string
	switch {
	case errors.Is(err, fs.ErrNotExist):
		differs = "episodes with no plan"
	case err != nil:
		return fmt.Errorf("read the plan of %s: %w", f.path, err)
	case f.plan.Version != wanted.Version:
		return fmt.Errorf("%s is in format version %d, and this program resumes %d; choose another --out", f.path, f.plan.Version, wanted.Version)
	case f.plan.Setup.Shard != wanted.Setup.Shard:
		differs = "another shard (" + f.plan.Setup.Shard.String() + ")"
	default:
		differs = wanted.Setup.Differs(f.plan.Setup)
	}
	switch {
	case differs == "" && wanted.Setup.Suite.RandomSeeds:
		wanted.Cases = f.plan.Cases
	case differs != "" && len(f.episodes) > 0:
		return fmt.Errorf("%s holds a bench of %s, so it can't be resumed as this one; choose another --out", f.path, differs)
	case differs != "":
		f.spent = result.Spend{}
		if err := f.cut(0); err != nil {
			return err
		}
	}
	f.plan = wanted
	return report.Save(f.private("plan.json"), func(w io.Writer) error { return json.NewEncoder(w).Encode(wanted) })
}

// spend records a cost, unless allow refuses it, given the total so far.
func (f *folder) spend(cost result.Spend, allow func(total result.Spend) error) error {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if err := allow(f.spent); err != nil {
		return err
	}
	return f.write(record{Spend: &cost})
}

// keep records an episode, with its evidence unless it is in error.
func (f *folder) keep(episode result.Episode, evidence []byte) error {
	if evidence != nil {
		if err := f.saveEvidence(episode.RunFile, evidence); err != nil {
			return fmt.Errorf("save an episode: %w", err)
		}
	}
	f.mutex.Lock()
	err := f.write(record{Episode: &episode, Bytes: int64(len(evidence))})
	f.mutex.Unlock()
	if err == nil && f.durable {
		err = f.journal.Sync()
	}
	return err
}

// saveEvidence drafts outside runs/, so that every file there verifies even after a kill.
func (f *folder) saveEvidence(name string, evidence []byte) error {
	draft, err := os.Create(f.private(filepath.Base(name) + ".draft"))
	if err != nil {
		return err
	}
	if _, err = draft.Write(evidence); err == nil && f.durable {
		err = draft.Sync()
	}
	if err := errors.Join(err, draft.Close()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), filepath.Join(f.path, name))
}

func (f *folder) write(r record) error {
	if f.broken == nil {
		f.broken = json.NewEncoder(f.journal).Encode(r)
	}
	if f.broken != nil {
		return fmt.Errorf("write the journal: %w", f.broken)
	}
	f.apply(r)
	return nil
}

func (f *folder) close() error {
	// Closing a journal that was never opened is only an error that nobody reads.
	return errors.Join(f.journal.Close(), f.lock.Unlock())
}
