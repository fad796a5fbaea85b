package files

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)

// Names in the subfolder that holds a Folder's lock.
const (
	LockName   = "lock"
	draftsName = "drafts"
)

// ErrLocked means that another process is working in the folder.
var ErrLocked = errors.New("another process is working in it")

// A Folder is a directory that this process alone writes. The system frees its
// lock when the process ends, however it ends. Names in it are relative to it,
// with forward slashes.
type Folder struct {
	dir    string
	drafts string
	lock   *flock.Flock
}

// LockFolder makes dir if need be and locks it, or fails at once with ErrLocked.
// The lock and the drafts go in its subfolder own, which is made with mode.
// Drafts that a killed process left there are removed.
func LockFolder(dir, own string, mode fs.FileMode) (*Folder, error) {
	own = filepath.Join(dir, own)
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	if err := os.MkdirAll(own, mode); err != nil {
		return nil, err
	}
	f := &Folder{dir: dir, drafts: filepath.Join(own, draftsName), lock: flock.New(filepath.Join(own, LockName))}
	locked, err := f.lock.TryLock()
	if err == nil && !locked {
		err = ErrLocked
	}
	if err != nil {
		return nil, fmt.Errorf("lock %s: %w", dir, err)
	}
	if err := errors.Join(os.RemoveAll(f.drafts), os.Mkdir(f.drafts, mode)); err != nil {
		return nil, errors.Join(err, f.lock.Unlock())
	}
	return f, nil
}

// Unlock ends the work in the folder.
func (f *Folder) Unlock() error { return errors.Join(os.RemoveAll(f.drafts), f.lock.Unlock()) }

// Path returns where name lies.
func (f *Folder) Path(name string) string { return filepath.Join(f.dir, filepath.FromSlash(name)) }

// WriteFile is the package's WriteFile, and makes the subfolders that name needs.
// The draft is kept apart, so a kill leaves nothing beside name.
func (f *Folder) WriteFile(name string, content []byte, options Options) error {
	if err := makeDir(filepath.Dir(f.Path(name)), options.Durable); err != nil {
		return err
	}
	options.DraftDir = f.drafts
	return WriteFile(f.Path(name), content, options)
}

// WriteDir makes the new subfolder name appear on disk with all its files, or
// not at all. Fill writes them with WriteFile, under the name draft.
func (f *Folder) WriteDir(name string, fill func(draft string) error) error {
	scratch, err := os.MkdirTemp(f.drafts, "")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	// One level down, it gets the usual mode and not that of a temporary folder.
	draft, err := filepath.Rel(f.dir, filepath.Join(scratch, "draft"))
	if err != nil {
		return err
	}
	if err := fill(filepath.ToSlash(draft)); err != nil {
		return err
	}
	parent := filepath.Dir(f.Path(name))
	if err := makeDir(parent, true); err != nil {
		return err
	}
	if err := os.Rename(f.Path(draft), f.Path(name)); err != nil {
		return err
	}
	return SyncDir(parent)
}

// makeDir is os.MkdirAll, whose new folders outlive a loss of power if durable.
func makeDir(dir string, durable bool) error {
	if !durable {
		return os.MkdirAll(dir, 0o777)
	}
	if _, err := os.Stat(dir); err == nil {
		return nil
	}
	if err := makeDir(filepath.Dir(dir), durable); err != nil {
		return err
	}
	if err := os.Mkdir(dir, 0o777); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	return SyncDir(filepath.Dir(dir))
}
