package files

import (
	"bufio"
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// Options say how a file is written whole. With none, it replaces any file of
// its name, and outlives the process but perhaps not the machine.
type Options struct {
	// Private lets only the owner read it.
	Private bool
	// Durable has its content and its name on disk before the write returns.
	Durable bool
	// KeepExisting leaves a file of that name alone, and fails with fs.ErrExist.
	KeepExisting bool
	// DraftDir is where it is written before it gets its name, on the same file
	// system. The default is beside it.
	DraftDir string
}

// A Draft is a file that gets its name only when it is committed, so that no
// reader meets half of it, whenever the process ends.
type Draft struct {
	file    *os.File
	path    string
	options Options
}

// WriteFile makes content appear at path, whole or not at all.
func WriteFile(path string, content []byte, options Options) error {
	return Write(path, options, func(w io.Writer) error {
		_, err := w.Write(content)
		return err
	})
}

// Write is WriteFile for content that fill streams, through a buffer.
func Write(path string, options Options, fill func(io.Writer) error) error {
	draft, err := NewDraft(path, options)
	if err != nil {
		return err
	}
	defer draft.Discard()
	buffered := bufio.NewWriter(draft.file)
	if err := cmp.Or(fill(buffered), buffered.Flush()); err != nil {
		return fmt.Errorf("write %s: %w", path, err)
	}
	return draft.Commit()
}

// NewDraft begins the file path, for a writer that needs a file's name to write
// to. The caller defers Discard.
func NewDraft(path string, options Options) (*Draft, error) {
	mode := fs.FileMode(0o666)
	if options.Private {
		mode = 0o600
	}
	name := filepath.Join(cmp.Or(options.DraftDir, filepath.Dir(path)), ".draft-"+rand.Text())
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return nil, fmt.Errorf("write %s: %w", path, err)
	}
	return &Draft{file: file, path: path, options: options}, nil
}

// Name is where the draft lies until it is committed.
func (d *Draft) Name() string { return d.file.Name() }

// Commit gives the draft its name.
func (d *Draft) Commit() error {
	var err error
	if d.options.Durable {
		err = d.file.Sync()
	}
	if err := errors.Join(err, d.file.Close()); err != nil {
		return fmt.Errorf("write %s: %w", d.path, err)
	}
	if err := d.rename(); err != nil {
		return err
	}
	if d.options.Durable {
		return SyncDir(filepath.Dir(d.path))
	}
	return nil
}

func (d *Draft) rename() error {
	if !d.options.KeepExisting {
		return os.Rename(d.Name(), d.path)
	}
	// A link, unlike a rename, fails when another process was first.
	if err := os.Link(d.Name(), d.path); err == nil {
		return nil
	}
	if _, err := os.Lstat(d.path); err == nil {
		return fmt.Errorf("%s: %w", d.path, fs.ErrExist)
	}
	// Some file systems have no hard links.
	return os.Rename(d.Name(), d.path)
}

// Discard removes what is left of the draft. A committed file stays.
func (d *Draft) Discard() {
	_ = d.file.Close()
	_ = os.Remove(d.Name())
}
