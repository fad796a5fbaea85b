package trial

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/a2apark/a2apark/internal/files"
	listing "github.com/a2apark/a2apark/internal/lab/folder"
	"github.com/a2apark/a2apark/internal/lab/journal"
	"github.com/a2apark/a2apark/internal/setting"
)

const lockFile = journal.PrivateDir + "/" + files.LockName

// ReasonBusy is why a folder cannot be used while another process has locked it.
const ReasonBusy = "busy"

// A folder is a run's folder. It can be read at any time, and written once it
// is locked. Whatever a kill interrupts, each file in it is whole or absent.
type folder struct {
	dir    string
	locked *files.Folder
}

func lockFolder(dir string) (*folder, error) {
	locked, err := files.LockFolder(dir, journal.PrivateDir, 0o700)
	if errors.Is(err, files.ErrLocked) {
		return nil, &Unfinished{ReasonBusy, fmt.Errorf("another run or resume is using %s; wait for it to end", dir)}
	}
	return &folder{dir: dir, locked: locked}, err
}

func (f *folder) unlock() { _ = f.locked.Unlock() }

func (f *folder) path(name string) string { return filepath.Join(f.dir, filepath.FromSlash(name)) }

func (f *folder) read(name string) ([]byte, error) { return os.ReadFile(f.path(name)) }

func (f *folder) has(name string) bool {
	_, err := os.Lstat(f.path(name))
	return !errors.Is(err, fs.ErrNotExist)
}

// write makes a file appear whole, and returns when it is on disk.
func (f *folder) write(name string, content []byte) error {
	private := name == journal.SetupFile || strings.HasPrefix(name, journal.CallsDir)
	return f.locked.WriteFile(name, content, files.Options{Durable: true, Private: private})
}

// flush syncs a file, where the system allows that without writing to it.
func (f *folder) flush(name string) {
	if file, err := os.Open(f.path(name)); err == nil {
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
		return setting.Errorf("%s already holds a run; go on with 'a2apark lab resume %s', or choose another %s", dir, dir, setting.Name("out"))
	}
	for _, entry := range entries {
		begun := f.has(lockFile) && precedesManifest(entry.Name()) || listing.IsLitter(entry.Name())
		if !begun && (entry.Name() != journal.PrivateDir || !isEmpty(f.path(journal.PrivateDir))) {
			return setting.Errorf("%s is not empty; choose a new folder with %s", dir, setting.Name("out"))
		}
	}
	return nil
}

func isEmpty(dir string) bool {
	entries, err := os.ReadDir(dir)
	return err == nil && len(entries) == 0
}

// precedesManifest says whether name is written before the manifest.
func precedesManifest(name string) bool {
	checkpoint := journal.CheckpointOf(journal.ManifestFile)
	switch name {
	case journal.PrivateDir, journal.PlansDir, journal.PastsDir, journal.StudyFile, journal.KeysFile, checkpoint, journal.StampOf(checkpoint):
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
