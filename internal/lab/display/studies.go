package display

import (
	"fmt"
	"io"
	"strings"

	"github.com/a2apark/a2apark/internal/files"
	"github.com/a2apark/a2apark/internal/lab/study"
)

// Studies shows each study with its parameters, players and measures.
func Studies(to io.Writer, all []*study.Study) error {
	out := newTable(to)
	for i, s := range all {
		if i > 0 {
			fmt.Fprintln(out)
		}
		fmt.Fprintf(out, "%s: %s\n%s\n", s.ID, files.Printable(s.Title), files.Printable(s.Summary))
		for _, p := range s.Params {
			help := p.Help
			if len(p.Choices) > 0 {
				help += " (" + study.Show(p.Choices) + ")"
			}
			fmt.Fprintf(out, "  --set %s=%s\t%s\n", p.Name, files.Printable(study.Show(p.Default)), files.Printable(help))
		}
		fmt.Fprintf(out, "  --reps %d\thow often each condition runs\n", s.Repetitions)
		fmt.Fprintf(out, "  --agent script:%s\tthe scripted player (%s)\n", s.Players[0], strings.Join(s.Players, ","))
		for _, measure := range s.Measures {
			fmt.Fprintf(out, "  %s\t%s\n", measure.Name, files.Printable(measure.Meaning))
		}
	}
	return out.Flush()
}
