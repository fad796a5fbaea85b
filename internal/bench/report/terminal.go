package report

import (
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/a2apark/a2apark/internal/files"
	"github.com/a2apark/a2apark/internal/view"
)

// Text shows only the first of a long list; the page and report.json have all.
// GitHub drops a job summary of over 1 MiB whole.
const (
	terminalCauses = 10
	markdownCauses = 50
	textCases      = 200
)

func andMore(n int, noun string) string {
	return "… and " + strings.Replace(view.Count(n, noun), " ", " more ", 1) + " in the report."
}

// Terminal writes the summary as plain text, with the gate's answer last.
func (s Summary) Terminal(w io.Writer) error {
	var out strings.Builder
	line := func(text string) { out.WriteString(strings.TrimRight(files.Printable(text), " ") + "\n") }
	for _, text := range append([]string{s.caution(), s.Title, s.Lede, s.factLine()}, s.Notes...) {
		if text != "" {
			line(text)
		}
	}
	for _, t := range s.Tables {
		if t.pageOnly {
			continue
		}
		rows, more := t.textRows()
		line("")
		line(t.Title)
		for _, text := range align(append([]Row{{Cells: t.Head}}, rows...)) {
			line(text)
		}
		if more > 0 {
			line("  " + andMore(more, "case"))
		}
	}
	groups, more := byHazard(s.Problems, terminalCauses)
	for _, causes := range groups {
		line("")
		line("What went wrong: " + causes[0].hazard())
		for _, c := range causes {
			e := c.example()
			line(fmt.Sprintf("  %-6s  %s", e.Verdict, episodeName(e, s.repeats)))
			if e.Problem.Step > 0 {
				line(fmt.Sprintf("          step %d: %s", e.Problem.Step, e.Problem.Action))
			}
			line("          " + explain(e.Problem))
			if others := c.elsewhere(s.repeats); others != "" {
				line("          " + others)
			}
		}
	}
	if more > 0 {
		line("  " + andMore(more, "cause"))
	}
	line("")
	for _, warning := range s.Gate.Warnings {
		line("Warning: " + warning)
	}
	if headline := s.Gate.Headline(); headline != "" {
		line(headline)
	}
	for _, reason := range s.reasons() {
		line("  " + reason)
	}
	_, err := io.WriteString(w, out.String())
	return err
}

// textRows cuts a list of cases short. Other tables have a row for each ride or bench, and are shown whole.
func (t Table) textRows() (rows []Row, more int) {
	if t.textOnly {
		return first(t.Rows, textCases)
	}
	return t.Rows, 0
}

// align sets the first column to the left and the others to the right.
func align(rows []Row) []string {
	lines := make([]string, len(rows))
	for column := range rows[0].Cells {
		width := 0
		for _, row := range rows {
			width = max(width, utf8.RuneCountInString(row.Cells[column]))
		}
		if column == 0 {
			width = -width
		}
		for i, row := range rows {
			lines[i] += fmt.Sprintf("  %*s", width, row.Cells[column])
		}
	}
	return lines
}
