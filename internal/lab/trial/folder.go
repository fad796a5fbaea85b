package trial

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"

	"github.com/a2apark/a2apark/internal/lab/journal"
)

const (
	lockFile  = journal.PrivateDir + "/lock"
	draftsDir = journal.PrivateDir + "/drafts"
)

// ReasonBusy is why a folder cannot be used while another process holds it.
const ReasonBusy = "busy"

// A folder is a run's folder, held by this process alone. Whatever a kill
// interrupts, each file in it is whole or absent.
type folder struct {
	dir  string
	lock *flock.Flock
}

// hold locks dir. The system frees the lock when the process ends, however it ends.
func hold(dir string) (*folder, error) {
	f := &folder{dir: dir}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	if err := os.MkdirAll(f.path(journal.PrivateDir), 0o700); err != nil {
		return nil, err
	}
	f.lock = flock.New(f.path(lockFile))
	if held, err := f.lock.TryLock(); err != nil {
		return nil, fmt.Errorf("lock %s: %w", dir, err)
	} else if !held {
		return nil, &Unfinished{ReasonBusy, fmt.Errorf("another run or resume is using %s; wait for it to end", dir)}
	}
	if err := errors.Join(os.RemoveAll(f.path(draftsDir)), os.Mkdir(f.path(draftsDir), 0o700)); err != nil {
		f.release()
		return nil, err
	}
	return f, nil
}

func (f *folder) release() { _ = f.lock.Unlock() }

func (f *folder) path(name string) string { return filepath.Join(f.dir, filepath.FromSlash(name)) }

func (f *folder) read(name string) ([]byte, error) { return os.ReadFile(f.path(name)) }

func (f *folder) has(name string) bool {
	_, err := os.Lstat(f.path(name))
	return !errors.Is(err, fs.ErrNotExist)
}

func draftName() string { return draftsDir + "/" + rand.Text() }

// place makes a file appear whole, and returns when it is on disk.
func (f *folder) place(name string, content []byte) error {
	mode := fs.FileMode(0o666)
	if strings.HasPrefix(name, journal.PrivateDir+"/") && !strings.HasPrefix(name, draftsDir) {
		mode = 0o600
	}
	draft := draftName()
	file, err := os.OpenFile(f.path(draft), os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
		return err
	}
	return f.move(draft, name)
}

func (f *folder) move(draft, name string) error {
	parent := filepath.Dir(f.path(name))
	if err := makeDir(parent); err != nil {
		return err
	}
	if err := os.Rename(f.path(draft), f.path(name)); err != nil {
		return err
	}
	flush(parent)
	return nil
}

// makeDir is os.MkdirAll whose new folders outlive a loss of power.
func makeDir(dir string) error {
	if _, err := os.Stat(dir); err == nil {
		return nil
	}
	if err := makeDir(filepath.Dir(dir)); err != nil {
		return err
	}
	if err := os.Mkdir(dir, 0o777); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	flush(filepath.Dir(dir))
	return nil
}

// flush syncs a folder or a file, where the system allows that without writing to it.
func flush(path string) {
	if file, err := os.Open(path); err == nil {
		_ = file.Sync()
		file.Close()
	}
}

// checkFresh refuses a folder that holds anything but the remains of a run
// that ended before its manifest was in place.
func checkFresh(dir string) error {
	entries, err := os.ReadDir(dir)
	f := &folder{dir: dir}
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return err
	case f.has(journal.ManifestFile):
		return fmt.Errorf("%s already holds a run; go on with 'a2apark lab resume %s', or choose another --out", dir, dir)
	}
	for _, entry := range entries {
		begun := f.has(lockFile) && frozenEarly(entry.Name())
		if !begun && (entry.Name() != journal.PrivateDir || !isEmpty(f.path(journal.PrivateDir))) {
			return fmt.Errorf("%s is not empty; choose a new folder with --out", dir)
		}
	}
	return nil
}

func isEmpty(dir string) bool {
	entries, err := os.ReadDir(dir)
	return err == nil && len(entries) == 0
}

// frozenEarly says whether name is written before the manifest.
func frozenEarly(name string) bool {
	checkpoint := journal.CheckpointOf(journal.ManifestFile)
	switch name {
	case journal.PrivateDir, journal.PlansDir, journal.StudyFile, journal.KeysFile, checkpoint, journal.StampOf(checkpoint):
		return true
	}
	return strings.TrimSuffix(name, filepath.Ext(name)) == "preregistration"
}

// clear removes what checkFresh lets pass.
func (f *folder) clear() error {
	if err := checkFresh(f.dir); err != nil {
		return err
	}
	entries, err := os.ReadDir(f.dir)
	for _, entry := range entries {
		if entry.Name() != journal.PrivateDir {
			err = errors.Join(err, os.RemoveAll(f.path(entry.Name())))
		}
	}
	return err
}
