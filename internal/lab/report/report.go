// Package report turns what an audit read into files for people and for
// analysis: one HTML page that opens from disk, CSV tables and JSON. Every figure
// is the audit's own, and none is copied from a log. The same evidence gives the
// same bytes, and it does no I/O.
//
// A report gives evidence and no verdict.
package report

import (
	"bytes"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/a2apark/a2apark/internal/lab/audit"
)

// Format is the version of report.json and of the tables' columns.
const Format = "a2apark-lab-report/1"

// PageFile is the file for people, and DataFile holds the Analysis.
const (
	PageFile = "report.html"
	DataFile = "report.json"
)

// An Analysis is the content of report.json.
type Analysis struct {
	Format string `json:"format"`
	// Cautions say what the figures cannot show.
	Cautions   []string               `json:"cautions"`
	Agents     map[string]audit.Agent `json:"agents"`
	Conditions []Condition            `json:"conditions"`
	Audit      *audit.Result          `json:"audit"`
}

// IsAnalysis tells whether text is a DataFile, or what a kill left of one.
func IsAnalysis(text []byte) bool {
	return len(text) == 0 || bytes.Contains(text[:min(len(text), 64)], []byte(Format))
}

// Analyse sums up the measures by condition.
func Analyse(evidence *audit.Evidence) Analysis {
	conditions := conditionsOf(evidence.Result)
	return Analysis{Format, cautions(evidence, conditions), evidence.Manifest.Agents, conditions, evidence.Result}
}

// Files returns a report's files by name. The audit must have kept its transcripts.
func Files(evidence *audit.Evidence) (map[string][]byte, error) {
	analysis := Analyse(evidence)
	data, err := JSON(analysis)
	if err != nil {
		return nil, err
	}
	page, err := drawPage(evidence, analysis)
	if err != nil {
		return nil, err
	}
	answers, messages, series := transcriptSheets(evidence.Transcripts)
	return map[string][]byte{
		PageFile: page, DataFile: data,
		"trials.csv": trialsSheet(evidence), "conditions.csv": conditionsSheet(analysis.Conditions),
		"answers.csv": answers, "messages.csv": messages, "series.csv": series,
	}, nil
}

// JSON returns the content of a JSON file of a report or a package. A package
// signs these bytes, so each option here is part of its format.
func JSON(value any) ([]byte, error) {
	text, err := json.Marshal(value, jsontext.WithIndent("  "), json.Deterministic(true), json.FormatNilSliceAsNull(true), json.FormatNilMapAsNull(true),
		jsontext.AllowInvalidUTF8(true), jsontext.EscapeForHTML(true), jsontext.EscapeForJS(true))
	return append(text, '\n'), err
}
