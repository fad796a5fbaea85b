package report

import (
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/a2apark/a2apark/internal/files"
)

// Markdown writes the summary for GitHub's job summary or a comment.
func (s Summary) Markdown(w io.Writer) error {
	var out strings.Builder
	if caution := s.caution(); caution != "" {
		fmt.Fprintf(&out, "> ⚠️ **%s**\n\n", plain(caution))
	}
	fmt.Fprintf(&out, "## A2APark bench: %s\n\n%s\n\n", plain(s.Title), plain(strings.TrimSpace(s.Lede+" "+s.factLine())))
	if headline := s.Gate.Headline(); headline != "" && s.caution() == "" {
		fmt.Fprintf(&out, "**%s**\n\n", plain(headline))
	}
	for _, reason := range s.reasons() {
		fmt.Fprintf(&out, "- %s\n", plain(reason))
	}
	for _, warning := range s.Gate.Warnings {
		fmt.Fprintf(&out, "- Warning: %s\n", plain(warning))
	}
	for _, note := range s.Notes {
		fmt.Fprintf(&out, "- %s\n", plain(note))
	}
	for _, t := range s.Tables {
		if !t.pageOnly {
			t.markdown(&out)
		}
	}
	groups, more := byHazard(s.Problems, markdownCauses)
	if len(groups) > 0 {
		out.WriteString("\n### What went wrong\n")
	}
	for _, causes := range groups {
		fmt.Fprintf(&out, "\n#### %s\n\n", plain(causes[0].hazard()))
		for _, c := range causes {
			c.markdown(&out, s.repeats)
		}
	}
	if more > 0 {
		fmt.Fprintf(&out, "\n%s\n", andMore(more, "cause"))
	}
	_, err := io.WriteString(w, out.String()+"\n")
	return err
}

func (t Table) markdown(out *strings.Builder) {
	row := func(cells []string) {
		for _, cell := range cells {
			out.WriteString("| " + plain(cell) + " ")
		}
		out.WriteString("|\n")
	}
	fmt.Fprintf(out, "\n### %s\n\n", plain(t.Title))
	row(t.Head)
	out.WriteString("|:--" + strings.Repeat("|--:", len(t.Head)-1) + "|\n")
	rows, more := t.textRows()
	for _, r := range rows {
		row(r.Cells)
	}
	if more > 0 {
		fmt.Fprintf(out, "\n%s\n", andMore(more, "case"))
	}
	if t.Note != "" {
		fmt.Fprintf(out, "\n%s\n", plain(t.Note))
	}
}

func (c Cause) markdown(out *strings.Builder, repeats int) {
	e := c.example()
	fmt.Fprintf(out, "- **%s** %s", e.Verdict, plain(episodeName(e, repeats)))
	if e.Problem.Step > 0 {
		fmt.Fprintf(out, ", step %d: %s", e.Problem.Step, code(e.Problem.Action))
	}
	out.WriteString("<br>" + code(explain(e.Problem)))
	if others := c.elsewhere(repeats); others != "" {
		out.WriteString("<br>" + plain(others))
	}
	out.WriteString("\n")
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
