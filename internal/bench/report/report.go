// Package report turns a bench's result into what people and CI systems read:
// the terminal summary, the offline page, JUnit XML, Markdown and the suite of
// failures. It owns the names of the files in --out. It works out no figure and
// rides nothing.
package report

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"

	json "github.com/go-json-experiment/json/v1"

	"github.com/a2apark/a2apark/internal/bench/result"
	"github.com/a2apark/a2apark/internal/bench/suite"
	"github.com/a2apark/a2apark/internal/sign"
)

// The names in a report's folder, beside result.FileName.
const (
	PageFile     = "report.html"
	FailuresFile = "failures.json"
	RunsFolder   = "runs"
	// ResumeFolder is the bench's own. Only a folder that has it can be resumed.
	ResumeFolder = "resume"

	junitFile      = "junit.xml"
	summaryFile    = "summary.md"
	keysFile       = "jwks.json"
	comparisonFile = "comparison.json"
)

// views are the files that are drawn from the episodes.
func views() []string {
	return []string{result.FileName, PageFile, junitFile, summaryFile, FailuresFile, comparisonFile}
}

// Write writes every view of a judged report into its folder, where its evidence is.
func Write(r *result.Report, traces *Traces) error {
	in := func(name string) string { return filepath.Join(r.Folder, name) }
	return errors.Join(
		Save(in(result.FileName), indented(r)),
		Save(in(FailuresFile), indented(failures(r))),
		Save(in(junitFile), func(w io.Writer) error { return writeJUnit(w, r) }),
		Save(in(summaryFile), func(w io.Writer) error { return Summarise(r).Markdown(w) }),
		Save(in(PageFile), func(w io.Writer) error { return writePage(w, r, traces) }),
	)
}

// Save replaces a file at once, so that no reader meets half of it.
func Save(path string, write func(io.Writer) error) error {
	draft, err := os.Create(path + ".draft")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	buffered := bufio.NewWriterSize(draft, 64<<10)
	if err := errors.Join(write(buffered), buffered.Flush(), draft.Close()); err != nil {
		return fmt.Errorf("write %s: %w", path, err)
	}
	return os.Rename(draft.Name(), path)
}

func indented(value any) func(io.Writer) error {
	return func(w io.Writer) error {
		encoder := json.NewEncoder(w)
		encoder.SetIndent("", "  ")
		encoder.SetEscapeHTML(false)
		return encoder.Encode(value)
	}
}

// Vacant refuses a folder in which a report would replace someone's files.
func Vacant(folder string) error {
	for _, name := range append(views(), keysFile, RunsFolder) {
		if _, err := os.Lstat(filepath.Join(folder, name)); err == nil {
			return fmt.Errorf("%s already holds %s, which would be replaced; choose another --out", folder, name)
		}
	}
	return nil
}

// Clear removes a folder's views, and leaves its evidence.
func Clear(folder string) error {
	for _, name := range views() {
		if err := os.Remove(filepath.Join(folder, name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

// AddKeys adds public keys to a folder's own. A bench that is resumed on another
// machine, or merged from several, has more than one.
func AddKeys(folder string, keys sign.KeySet) error {
	all, err := keysOf(folder)
	if errors.Is(err, fs.ErrNotExist) {
		all = sign.KeySet{}
	} else if err != nil {
		return err
	}
	maps.Copy(all, keys)
	return Save(filepath.Join(folder, keysFile), indented(all))
}

func keysOf(folder string) (sign.KeySet, error) {
	path := filepath.Join(folder, keysFile)
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	keys, err := sign.ParseKeySet(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return keys, nil
}

// failures is the suite of the cases that have an episode that is not clean.
func failures(r *result.Report) suite.File {
	names := map[string]string{}
	for _, known := range r.Rides {
		if names[known.ID] = known.ID; known.File != "" {
			names[known.ID] = known.File
		}
	}
	file := suite.File{Version: suite.FileVersion, Name: "failures", Cases: []suite.Entry{}}
	for _, tries := range result.ByCase(r.Episodes) {
		for _, e := range tries {
			if !e.Clean() {
				file.Cases = append(file.Cases, e.Entry(names[e.Ride], string(e.Verdict)+": "+e.Problem.Message))
				break
			}
		}
	}
	return file
}
