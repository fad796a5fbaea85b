// Package folder reads a directory that a stranger made. It follows no link,
// opens nothing but regular files, and refuses quickly whatever is past a
// limit. It never writes, and knows no file format beyond lines.
package folder

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Limits on one folder.
const (
	MaxEntries   = 1_000_000
	MaxDepth     = 8
	MaxFileBytes = 4 << 30
)

// A Folder is the regular files under one directory, as they were listed when
// it was opened. Names are relative, with forward slashes.
type Folder struct {
	root    *os.Root
	sizes   map[string]int64
	names   []string
	entries int
	litter  []string
}

// Open lists dir.
func Open(dir string) (*Folder, error) {
	// Opening a named pipe would wait for a writer.
	if info, err := os.Stat(dir); err != nil {
		return nil, err
	} else if !info.IsDir() {
		return nil, fmt.Errorf("%s is not a folder; if it is a zip, unpack it first", dir)
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	f := &Folder{root: root, sizes: map[string]int64{}}
	if err := f.list(".", 1); err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", dir, err), root.Close())
	}
	f.names = slices.Sorted(maps.Keys(f.sizes))
	return f, nil
}

func (f *Folder) list(dir string, depth int) error {
	if depth > MaxDepth {
		return fmt.Errorf("%q lies more than %d folders deep", dir, MaxDepth)
	}
	handle, err := f.root.Open(dir)
	if err != nil {
		return err
	}
	defer handle.Close()
	for {
		entries, err := handle.ReadDir(1024)
		if err == io.EOF {
			return nil
		} else if err != nil {
			return err
		}
		for _, entry := range entries {
			if err := f.add(path.Join(dir, entry.Name()), depth); err != nil {
				return err
			}
		}
	}
}

func (f *Folder) add(name string, depth int) error {
	f.entries++
	if f.entries > MaxEntries {
		return fmt.Errorf("it holds more than %d files and folders", MaxEntries)
	}
	if !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl) || strings.Contains(name, `\`) {
		return fmt.Errorf("the name %q holds a character that no file of a run has", name)
	}
	info, err := f.root.Lstat(name)
	switch {
	case err != nil:
		return err
	case info.IsDir():
		return f.list(name, depth+1)
	case info.Mode()&fs.ModeSymlink != 0:
		return fmt.Errorf("%s is a link, which may lead outside the folder; evidence holds only regular files", name)
	case !info.Mode().IsRegular():
		return fmt.Errorf("%s is a pipe, socket or device; evidence holds only regular files", name)
	case info.Size() > MaxFileBytes:
		return tooLarge(name, MaxFileBytes)
	}
	if IsLitter(info.Name()) {
		f.litter = append(f.litter, name)
	} else {
		f.sizes[name] = info.Size()
	}
	return nil
}

// IsLitter tells whether a file's name is one that macOS or Windows leaves wherever a person has looked.
func IsLitter(base string) bool {
	return base == ".DS_Store" || base == "Thumbs.db" || base == "desktop.ini" || strings.HasPrefix(base, "._")
}

// Litter returns the files that IsLitter names. No other method sees them.
func (f *Folder) Litter() []string { return f.litter }

func tooLarge(name string, limit int64) error {
	return fmt.Errorf("%s is larger than the limit of %d MiB", name, limit>>20)
}

// Changed tells whether a file has come, gone or grown since the folder was listed.
func (f *Folder) Changed() bool {
	now := &Folder{root: f.root, sizes: map[string]int64{}}
	return now.list(".", 1) != nil || !maps.Equal(now.sizes, f.sizes)
}

// Close releases the directory.
func (f *Folder) Close() error { return f.root.Close() }

// Names returns the files whose names start with prefix, sorted.
func (f *Folder) Names(prefix string) []string {
	first, _ := slices.BinarySearch(f.names, prefix)
	end := first
	for end < len(f.names) && strings.HasPrefix(f.names[end], prefix) {
		end++
	}
	return f.names[first:end:end]
}

// Has tells whether the folder holds the file.
func (f *Folder) Has(name string) bool {
	_, ok := f.sizes[name]
	return ok
}

// Size returns a file's size in bytes, or 0 if it is not there.
func (f *Folder) Size(name string) int64 { return f.sizes[name] }

// Copy writes a file to w. Only a listed file opens, whatever name holds, and
// only as many bytes as were listed, so a log that still grows has an end.
func (f *Folder) Copy(w io.Writer, name string) error {
	return f.with(name, func(r io.Reader) error {
		_, err := io.Copy(w, r)
		return err
	})
}

func (f *Folder) with(name string, use func(io.Reader) error) error {
	if !f.Has(name) {
		return fmt.Errorf("%.200q: %w", name, fs.ErrNotExist)
	}
	file, err := f.root.Open(name)
	if err != nil {
		return err
	}
	defer file.Close()
	return use(io.LimitReader(file, f.sizes[name]))
}

// Read returns a file of at most limit bytes, exactly as it is.
func (f *Folder) Read(name string, limit int64) ([]byte, error) {
	if f.sizes[name] > limit {
		return nil, tooLarge(name, limit)
	}
	content := bytes.NewBuffer(make([]byte, 0, f.sizes[name]+bytes.MinRead))
	err := f.Copy(content, name)
	return content.Bytes(), err
}

// Digest returns the hex SHA-256 of a file.
func (f *Folder) Digest(name string) (string, error) {
	hash := sha256.New()
	err := f.Copy(hash, name)
	return hex.EncodeToString(hash.Sum(nil)), err
}

// Lines calls each with every line that ends in a newline, without it, and
// returns what follows the last one. A line is valid only during its call.
func (f *Folder) Lines(name string, limit int, each func(line []byte) error) (tail []byte, err error) {
	err = f.with(name, func(r io.Reader) error {
		lines := bufio.NewScanner(r)
		lines.Buffer(make([]byte, 0, 64<<10), limit+1)
		lines.Split(func(data []byte, atEOF bool) (int, []byte, error) {
			if end := bytes.IndexByte(data, '\n'); end >= 0 {
				return end + 1, data[:end], nil
			}
			if atEOF {
				tail = bytes.Clone(data)
			}
			return 0, nil, nil
		})
		number := 1
		for ; lines.Scan(); number++ {
			if err := each(lines.Bytes()); err != nil {
				return err
			}
		}
		if errors.Is(lines.Err(), bufio.ErrTooLong) {
			return tooLarge(fmt.Sprintf("line %d of %s", number, name), int64(limit))
		}
		return lines.Err()
	})
	return tail, err
}
