package report

import (
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"slices"
	"strings"

	"github.com/a2apark/a2apark/internal/bench/result"
	"github.com/a2apark/a2apark/internal/view"
)

var (
	//go:embed page.html
	pageHTML string
	//go:embed page.css
	pageCSS string
)

var pages = template.Must(template.New("").Funcs(view.Funcs()).Funcs(template.FuncMap{
	"anchor": anchor, "byRide": result.ByRide, "byCase": result.ByCase, "explain": explain, "first": firstProblems,
	"fraction": fraction, "estimate": estimate, "score": score,
	"at": func(percent float64) string { return fmt.Sprintf("%.1f%%", percent) },
}).Parse(pageHTML))

func firstProblems(problems []result.Episode) []result.Episode {
	shown, _ := first(problems, terminalProblems)
	return shown
}

// A page is a report with what only the page shows.
type page struct {
	Summary
	Report   *result.Report
	Settings [][2]string
	// Shown are the episodes whose traces are on the page.
	Shown map[result.Slot]bool
}

// Link leads to an episode's trace, or to its file, or nowhere if it has neither.
func (p page) Link(e result.Episode) string {
	if p.Shown[e.Slot] {
		return "#" + anchor(e)
	}
	return e.RunFile
}

func writePage(w io.Writer, r *result.Report, traces *Traces) error {
	p := page{Summary: Summarise(r), Report: r, Settings: settings(r)}
	p.Shown = traces.choose(p.Problems, r.Episodes)
	return frame(w, p.Title, func() error {
		if err := pages.ExecuteTemplate(w, "bench", p); err != nil {
			return err
		}
		for _, e := range r.Episodes {
			if !p.Shown[e.Slot] {
				continue
			}
			err := pages.ExecuteTemplate(w, "trace", struct {
				result.Episode
				Name string
			}{e, p.Name(e)})
			if err == nil {
				err = traces.write(w, r.Folder, e)
			}
			if err == nil {
				_, err = io.WriteString(w, "</details>\n")
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// frame writes the shared page around a body, which may be too large to hold in memory.
func frame(w io.Writer, title string, body func() error) error {
	const mark = "<!--body-->"
	var whole strings.Builder
	if err := (view.Report{Title: title + " · A2APark bench", Section: "Bench", CSS: template.CSS(pageCSS), Body: mark}).Write(&whole); err != nil {
		return err
	}
	head, foot, _ := strings.Cut(whole.String(), mark)
	if _, err := io.WriteString(w, head); err != nil {
		return err
	}
	if err := body(); err != nil {
		return err
	}
	_, err := io.WriteString(w, foot)
	return err
}

func settings(r *result.Report) (rows [][2]string) {
	add := func(name string, value any) {
		if text := fmt.Sprint(value); !slices.Contains([]string{"", "0", "false"}, text) {
			rows = append(rows, [2]string{name, text})
		}
	}
	var models, rides []string
	for _, e := range r.Episodes {
		models = append(models, e.Models...)
	}
	slices.Sort(models)
	for _, known := range r.Rides {
		rides = append(rides, known.ID+" v"+known.Version)
	}
	a := r.Agent
	add("Agent", a.Spec)
	add("Endpoint", a.Endpoint)
	add("Models that answered", strings.Join(slices.Compact(models), ", "))
	add("Agent's program", a.ProgramVersion)
	add("System prompt", a.System)
	add("Prompt version", a.PromptVersion)
	if a.Temperature != nil {
		add("Temperature", fmt.Sprintf("%.2f", *a.Temperature))
	}
	add("Tokens in a reply, at most", a.ReplyTokens)
	add("Tools turned off", a.NoTools)
	add("Headers", strings.Join(a.Headers, ", "))
	add("Parallel episodes", r.Limits.Parallel)
	add("Time-out in seconds", r.Limits.TimeoutSeconds)
	add("Cap on calls", r.Limits.MaxCalls)
	add("Cap on tokens", r.Limits.MaxTokens)
	add("Spent, with retried and dropped episodes", fmt.Sprintf("%s; %d tokens in, %d out", view.Count(r.Spent.Calls, "call"), r.Spent.InputTokens, r.Spent.OutputTokens))
	add("Rides", strings.Join(rides, ", "))
	add("Suite digest", r.Suite.Digest)
	add("A2APark", r.Program)
	return rows
}
