package transfer

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/a2apark/a2apark/internal/park/ledger"
)

// listContents writes contentsFile, and returns the manifest's Lines.
func (e *exporter) listContents() (map[string]int, error) {
	written := &Folder{dir: e.dir}
	err := e.write(contentsFile, func(out io.Writer) error {
		for _, dir := range []string{runsDir, toursDir, publicationsDir} {
			names, err := written.jsonFiles(dir)
			if err != nil {
				return err
			}
			for _, name := range names {
				fmt.Fprintln(out, filepath.ToSlash(name))
			}
		}
		_, err := fmt.Fprintln(out, keysFile)
		return err
	})
	lines := map[string]int{}
	for _, name := range []string{contentsFile, ledger.FileName, eventsFile, erasuresFile} {
		if err == nil {
			lines[name], err = written.countLines(name)
		}
	}
	return lines, err
}

// countLines passes over blank ones.
func (f *Folder) countLines(name string) (count int, _ error) {
	err := f.stream(name, func(text io.Reader) error {
		lines := bufio.NewScanner(text)
		for lines.Scan() {
			if len(bytes.TrimSpace(lines.Bytes())) > 0 {
				count++
			}
		}
		return lines.Err()
	})
	return count, err
}

// findMissing names what the export wrote and the folder no longer has.
func (i *importer) findMissing(context.Context) error {
	for _, name := range slices.Sorted(maps.Keys(i.head.Lines)) {
		if !filepath.IsLocal(name) {
			continue
		}
		// A file that cannot be read is reported by whoever imports it.
		if found, err := i.countLines(name); err == nil && found < i.head.Lines[name] {
			i.problem(name, fmt.Errorf("it has %d of the %d lines that were exported", found, i.head.Lines[name]))
		}
	}
	return i.eachLine(contentsFile, func(name string) (defect, err error) {
		if !filepath.IsLocal(name) {
			return errors.New("it names no file of the folder"), nil
		}
		if _, err := os.Stat(i.path(name)); errors.Is(err, fs.ErrNotExist) {
			i.problem(name, errors.New("it was exported, and is missing"))
		}
		return nil, nil
	})
}
