package report

import (
	"fmt"
	"io"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/a2apark/a2apark/internal/files"
)

// Text shows only the first of a long list; report.json has all. A job summary
// over 1 MiB would be dropped whole.
const (
	terminalProblems = 10
	markdownProblems = 50
	textRows         = 200
)

// first returns at most n items, and a line about the rest if there are any.
func first[T any](items []T, n int) ([]T, string) {
	if len(items) <= n {
		return items, ""
	}
	return items[:n], fmt.Sprintf("… and %d more in the report.", len(items)-n)
}

// Terminal writes the summary as plain text, with the gate's answer last.
func (s Summary) Terminal(w io.Writer) error {
	var out strings.Builder
	line := func(text string) { out.WriteString(strings.TrimRight(text, " ") + "\n") }
	line(files.Printable(s.Title))
	line(files.Printable(s.Lede))
	for _, t := range s.Tables {
		if t.Detail {
			continue
		}
		rows, more := first(t.Rows, textRows)
		line("\n" + files.Printable(t.Title))
		for _, text := range align(append([]Row{{Cells: t.Head}}, rows...)) {
			line(text)
		}
		if more != "" {
			line(more)
		}
	}
	shown, more := first(s.Problems, terminalProblems)
	if len(shown) > 0 {
		line("\nWhat went wrong")
	}
	for _, e := range shown {
		line(fmt.Sprintf("  %-6s  %s", e.Verdict, files.Printable(s.Name(e))))
		if e.Problem.Step > 0 {
			line(fmt.Sprintf("          step %d: %s", e.Problem.Step, files.Printable(e.Problem.Action)))
		}
		line("          " + files.Printable(explain(e.Problem)))
	}
	if more != "" {
		line("  " + more)
	}
	line("")
	for _, warning := range s.Gate.Warnings {
		line("Warning: " + files.Printable(warning))
	}
	if verdict := s.Verdict(); verdict != "" {
		line(verdict)
	}
	for _, reason := range s.Gate.Reasons {
		line("  " + files.Printable(reason))
	}
	_, err := io.WriteString(w, out.String())
	return err
}

// align sets the first column to the left and the others to the right.
func align(rows []Row) []string {
	lines := make([]string, len(rows))
	for column := range rows[0].Cells {
		width := 0
		for _, row := range rows {
			width = max(width, utf8.RuneCountInString(files.Printable(row.Cells[column])))
		}
		if column == 0 {
			width = -width
		}
		for i, row := range rows {
			lines[i] += fmt.Sprintf("  %*s", width, files.Printable(row.Cells[column]))
		}
	}
	return lines
}

// Markdown writes the summary for GitHub's job summary or a comment.
func (s Summary) Markdown(w io.Writer) error {
	var out strings.Builder
	fmt.Fprintf(&out, "## A2APark bench: %s\n\n%s\n\n", plain(s.Title), plain(s.Lede))
	if verdict := s.Verdict(); verdict != "" {
		fmt.Fprintf(&out, "**%s**\n\n", plain(verdict))
	}
	for _, reason := range s.Gate.Reasons {
		fmt.Fprintf(&out, "- %s\n", plain(reason))
	}
	for _, warning := range s.Gate.Warnings {
		fmt.Fprintf(&out, "- Warning: %s\n", plain(warning))
	}
	row := func(cells []string) {
		for _, cell := range cells {
			out.WriteString("| " + plain(cell) + " ")
		}
		out.WriteString("|\n")
	}
	for _, t := range s.Tables {
		if t.Detail {
			continue
		}
		fmt.Fprintf(&out, "\n### %s\n\n", plain(t.Title))
		row(t.Head)
		out.WriteString("|:--" + strings.Repeat("|--:", len(t.Head)-1) + "|\n")
		rows, more := first(t.Rows, textRows)
		for _, r := range rows {
			row(r.Cells)
		}
		fmt.Fprintf(&out, "\n%s\n", strings.TrimSpace(more+" "+plain(t.Note)))
	}
	shown, more := first(s.Problems, markdownProblems)
	if len(shown) > 0 {
		out.WriteString("\n### What went wrong\n\n")
	}
	for _, e := range shown {
		fmt.Fprintf(&out, "- **%s** %s", e.Verdict, plain(s.Name(e)))
		if e.Problem.Step > 0 {
			fmt.Fprintf(&out, ", step %d: %s", e.Problem.Step, code(e.Problem.Action))
		}
		fmt.Fprintf(&out, "<br>%s\n", code(explain(e.Problem)))
	}
	_, err := fmt.Fprintf(w, "%s\n%s\n", out.String(), more)
	return err
}

var markup = regexp.MustCompile("[\\\\`*_~|<>\\[\\]&$#@!]")

func plain(text string) string { return markup.ReplaceAllString(files.Printable(text), `\$0`) }

// code holds an agent's words, which outside a code span could still become a link or a mention.
func code(text string) string {
	fence := "`"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	return fence + " " + files.Printable(text) + " " + fence
}
