// Package report turns a bench's result into what people and CI systems read:
// the terminal summary, the offline pages, JUnit XML, Markdown and the suite of
// failures. It owns the names of the files in a bench's folder. It decides no
// gate and rides nothing.
//
// A Summary puts a result into words and tables once, and each format lays it
// out. The pages add panels to it: one for each episode, and one for each pair
// of episodes that are set side by side. They run no script. A panel is shown
// while the address points into it, and the filters are radio buttons.
package report

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/a2apark/a2apark/internal/bench/result"
	"github.com/a2apark/a2apark/internal/files"
	"github.com/a2apark/a2apark/internal/setting"
	"github.com/a2apark/a2apark/internal/sign"
)

// The names in a report's folder, beside result.FileName.
const (
	PageFile     = "report.html"
	FailuresFile = "failures.json"
	RunsFolder   = "runs"
	// ResumeFolder is the bench's own. Only a folder that has it can be resumed.
	ResumeFolder = "resume"

	pagesFolder       = "report-pages"
	transcriptsFolder = "transcripts"
	junitFile         = "junit.xml"
	summaryFile       = "summary.md"
	keysFile          = "jwks.json"
	comparisonFile    = "comparison.json"
)

// views are the files that are drawn from the episodes.
func views() []string {
	return []string{result.FileName, PageFile, junitFile, summaryFile, FailuresFile, comparisonFile}
}

// Write writes every view of a judged report into its folder, where its evidence
// is. A file of evidence that can't be drawn costs only its own trace: it adds a
// warning to the gate, and is among the traces' Faults.
func Write(r *result.Report, traces *Traces) error {
	_, err := write(r, traces, nil, "")
	return err
}

// write returns where each panel is. unread has why files did not reach the folder,
// and up is the address of the comparison that the report is part of, if it is.
func write(r *result.Report, traces *Traces, unread map[string]error, up string) (*site, error) {
	// Whatever stops the drawing, the verdict is still written.
	b, drawErr := drawBench(r, traces, unread)
	if warning := b.warning(); warning != "" {
		r.Gate.Warnings = append(r.Gate.Warnings, warning)
	}
	b.Summary, b.up = Summarise(r), up
	err := errors.Join(
		save(r.Folder, result.FileName, indented(r)),
		save(r.Folder, FailuresFile, indented(failures(r))),
		save(r.Folder, junitFile, func(w io.Writer) error { return writeJUnit(w, r) }),
		save(r.Folder, summaryFile, b.Markdown),
	)
	if drawErr != nil {
		return nil, errors.Join(err, drawErr)
	}
	pages := b.site()
	return pages, errors.Join(err, pages.save(r.Folder))
}

func save(folder, name string, fill func(io.Writer) error) error {
	return files.Write(filepath.Join(folder, name), files.Options{}, fill)
}

func indented(value any) func(io.Writer) error {
	return func(w io.Writer) error {
		// A server's words in an error may be any bytes.
		options := json.JoinOptions(jsontext.WithIndent("  "), json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
		return json.MarshalEncode(jsontext.NewEncoder(w, options), value)
	}
}

// Vacant refuses a folder in which a report would replace someone's files.
func Vacant(folder string) error {
	for _, name := range append(views(), keysFile, RunsFolder, transcriptsFolder, pagesFolder) {
		if _, err := os.Lstat(filepath.Join(folder, name)); err == nil {
			return setting.Errorf("%s already holds %s, which would be replaced; choose another %s", folder, name, setting.Name("out"))
		}
	}
	return nil
}

// Clear keeps an earlier verdict from standing for a bench that goes on, should
// that be killed. It removes the views that programs read. The page stays for
// people to read, under a notice that it is out of date.
func Clear(folder string) error {
	for _, name := range views() {
		if name == PageFile {
			continue
		}
		if err := os.Remove(filepath.Join(folder, name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return markOutdated(folder)
}

func markOutdated(folder string) error {
	const (
		start  = `<main class="wrap">`
		notice = `<div class="note outdated"><p><b>Out of date.</b> The bench was run again in this folder, and that run has not ended. This is the report from before it.</p></div>`
	)
	page, err := os.ReadFile(filepath.Join(folder, PageFile))
	if errors.Is(err, fs.ErrNotExist) || bytes.Contains(page, []byte(start+notice)) {
		return nil
	} else if err != nil {
		return err
	}
	return files.WriteFile(filepath.Join(folder, PageFile), bytes.Replace(page, []byte(start), []byte(start+notice), 1), files.Options{})
}

// AddKeys adds public keys to a folder's own. A bench that is resumed on another
// machine, or merged from several, has more than one.
func AddKeys(folder string, keys sign.KeySet) error {
	all, err := result.ReadKeys(folder)
	if err != nil {
		return fmt.Errorf("read the keys of %s: %w", folder, err)
	}
	merged := sign.KeySet{}
	maps.Copy(merged, all)
	maps.Copy(merged, keys)
	return save(folder, keysFile, indented(merged))
}
