// Package report turns what an audit read into files for people and for
// analysis: one HTML page that opens from disk, CSV tables and JSON. Every figure
// is the audit's own, and none is copied from a log. The same evidence gives the
// same bytes, and it does no I/O.
//
// A report gives evidence and no verdict.
package report

import (
	"bytes"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/a2apark/a2apark/internal/lab/audit"
	"github.com/a2apark/a2apark/internal/lab/study"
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
	Cautions []string `json:"cautions"`
	// Agents and Audit are those of the first run. Runs has them for each, if there are several.
	Agents     map[string]audit.Agent `json:"agents"`
	Conditions []Condition            `json:"conditions"`
	Contrasts  []Contrast             `json:"contrasts"`
	Standouts  []Standout             `json:"standouts"`
	Prices     []PriceEvidence        `json:"prices,omitempty"`
	Named      []NamedPrice           `json:"namedPrices,omitempty"`
	Audit      *audit.Result          `json:"audit"`
	Runs       []RunAudit             `json:"runs,omitempty"`
	// StrayFork names a trial of a fork whose past is not its parent's.
	StrayFork string `json:"strayFork,omitempty"`

	sample *sample
}

// A RunAudit is one run of several.
type RunAudit struct {
	Name   string                 `json:"name"`
	Agents map[string]audit.Agent `json:"agents"`
	Audit  *audit.Result          `json:"audit"`
}

// IsAnalysis tells whether text is a DataFile, or what a kill left of one.
func IsAnalysis(text []byte) bool {
	return len(text) == 0 || bytes.Contains(text[:min(len(text), 64)], []byte(Format))
}

// Analyse is AnalyseAll for one run.
func Analyse(evidence *audit.Evidence) *Analysis {
	analysis, _ := AnalyseAll([]Run{{Evidence: evidence}}, false) // only runs that do not go together fail
	return analysis
}

// AnalyseAll sums up runs of one study, whose audits must have kept their
// transcripts. It pools those that are alike, or all with pool, and compares the rest.
func AnalyseAll(runs []Run, pool bool) (*Analysis, error) {
	s, err := newSample(runs, pool)
	if err != nil {
		return nil, err
	}
	a := &Analysis{
		Format: Format, Agents: runs[0].Manifest.Agents, Audit: runs[0].Result, sample: s,
		Conditions: s.conditions(), Contrasts: s.contrasts(), Standouts: s.standouts(), StrayFork: s.strayFork(),
	}
	a.Prices, a.Named = s.priceEvidence()
	for i := 0; len(runs) > 1 && i < len(runs); i++ {
		a.Runs = append(a.Runs, RunAudit{runs[i].Name, runs[i].Manifest.Agents, runs[i].Result})
	}
	a.Cautions = a.cautions()
	return a, nil
}

// Headline returns the effects on the measures that answer the study's question, or on its first if it names none.
func (a *Analysis) Headline() []Contrast {
	leading := a.sample.leading()
	leading = leading[:min(len(leading), max(1, len(a.sample.primary)))]
	return slices.DeleteFunc(slices.Clone(a.Contrasts), func(c Contrast) bool {
		return c.Effect == nil || !slices.ContainsFunc(leading, func(m study.Measure) bool { return m.Name == c.Measure })
	})
}

// Lines is the report in brief, for a terminal.
func (a *Analysis) Lines() (lines []string) {
	for _, contrast := range a.Headline() {
		lines = append(lines, "Effect on "+contrast.String())
	}
	for _, prices := range a.Prices {
		if prices.Response != nil {
			lines = append(lines, prices.Condition+": "+prices.Response.String())
		}
	}
	for _, standout := range a.Standouts[:min(len(a.Standouts), 3)] {
		lines = append(lines, "Stands out: "+standout.Trial+": "+strings.Join(standout.Reasons, "; "))
	}
	lines = append(lines, a.Cautions...)
	if a.Runs == nil {
		return append(lines, "Audit: "+a.Audit.Summary())
	}
	for _, run := range a.Runs {
		lines = append(lines, "Audit of "+run.Name+": "+run.Audit.Summary())
	}
	return lines
}

// Files returns the report's files by name.
func (a *Analysis) Files() (map[string][]byte, error) {
	data, err := JSON(a)
	if err != nil {
		return nil, err
	}
	page, err := drawPage(a)
	if err != nil {
		return nil, err
	}
	files := transcriptSheets(a.sample.trials)
	files[PageFile], files[DataFile] = page, data
	files["trials.csv"], files["conditions.csv"], files["contrasts.csv"] = trialsSheet(a.sample), conditionsSheet(a.Conditions), contrastsSheet(a.Contrasts)
	if a.Prices != nil {
		files["named_prices.csv"] = namedSheet(a.Named)
	}
	return files, nil
}

// JSON returns the content of a JSON file of a report or a package. A package
// signs these bytes, so each option here is part of its format.
func JSON(value any) ([]byte, error) {
	text, err := json.Marshal(value, jsontext.WithIndent("  "), json.Deterministic(true), json.FormatNilSliceAsNull(true), json.FormatNilMapAsNull(true),
		jsontext.AllowInvalidUTF8(true), jsontext.EscapeForHTML(true), jsontext.EscapeForJS(true))
	return append(text, '\n'), err
}
