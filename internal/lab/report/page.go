package report

import (
	"bytes"
	"embed"
	"fmt"
	"html/template"
	"slices"
	"strings"

	"github.com/a2apark/a2apark/internal/lab/audit"
	"github.com/a2apark/a2apark/internal/lab/study"
	"github.com/a2apark/a2apark/internal/view"
)

// What one page holds, so that a browser can open it. The tables hold everything.
const (
	maxTrialsShown = 64
	maxTurnsShown  = 4000
)

var (
	//go:embed *.html
	templateFiles embed.FS
	//go:embed report.css
	css string
)

var templates = template.Must(template.New("").Funcs(view.Funcs()).Funcs(template.FuncMap{
	"number": number, "show": study.Show, "join": strings.Join, "tone": statusColour, "failure": failure,
}).ParseFS(templateFiles, "*.html"))

type page struct {
	Analysis
	Manifest                  *audit.Manifest
	Completed, Calls          int
	Mismatches                int
	Varying, Constant         []measurePlot
	Trials                    []trialSection
	TrialsOmitted             int
	HasCharts, HasAnyMessages bool
}

type trialSection struct {
	audit.Trial
	File, ChartError                       string
	Charts                                 []lineChart
	Diagram                                diagram
	Rounds                                 []messageRound
	Roles                                  []roleView
	TurnsOmitted, TurnsWithMessagesOmitted int
}

type messageRound struct {
	Round int
	Turns []*audit.Turn
}

type roleView struct {
	study.Role
	Agent string
	Turns []*audit.Turn
}

func drawPage(evidence *audit.Evidence, analysis Analysis) ([]byte, error) {
	result := evidence.Result
	p := page{Analysis: analysis, Manifest: evidence.Manifest, Calls: result.Totals.Calls + result.Earlier.Calls}
	_, p.Mismatches = result.Tally()
	for _, condition := range analysis.Conditions {
		p.Completed += condition.Completed
	}
	for i, measure := range result.Study.Measures {
		if plot := layOutMeasure(measure, i, analysis.Conditions); plot.Only != nil {
			p.Constant = append(p.Constant, plot)
		} else {
			p.Varying = append(p.Varying, plot)
		}
	}
	shown := evidence.Transcripts[:min(len(evidence.Transcripts), maxTrialsShown)]
	p.TrialsOmitted = len(evidence.Transcripts) - len(shown)
	scales := sharedScales(shown)
	for _, transcript := range shown {
		section := layOutTrial(evidence, transcript, maxTurnsShown/len(shown))
		for _, chart := range transcript.Charts {
			section.Charts = append(section.Charts, layOutChart(chart, scales[scaleKey(chart)]))
		}
		p.HasCharts = p.HasCharts || len(section.Charts) > 0
		p.HasAnyMessages = p.HasAnyMessages || len(section.Rounds) > 0
		p.Trials = append(p.Trials, section)
	}
	var body strings.Builder
	if err := templates.ExecuteTemplate(&body, "page", p); err != nil {
		return nil, fmt.Errorf("draw the report: %w", err)
	}
	var out bytes.Buffer
	err := view.Report{Title: result.Study.Title, Section: "Lab", CSS: template.CSS(css), Body: template.HTML(body.String())}.Write(&out)
	return out.Bytes(), err
}

func layOutTrial(evidence *audit.Evidence, transcript *audit.Transcript, room int) trialSection {
	trials := evidence.Result.Trials
	section := trialSection{
		Trial: trials[slices.IndexFunc(trials, func(t audit.Trial) bool { return t.ID == transcript.Trial.ID })],
		File:  transcript.File, ChartError: transcript.ChartError, Diagram: layOutDiagram(transcript),
	}
	turns := transcript.Turns[:min(len(transcript.Turns), room)]
	section.TurnsOmitted = len(transcript.Turns) - len(turns)
	for _, role := range transcript.Roles {
		own := slices.DeleteFunc(slices.Clone(turns), func(turn *audit.Turn) bool { return turn.Role != role.Name })
		section.Roles = append(section.Roles, roleView{role, evidence.Manifest.Agent(transcript.Trial, role.Name).Label, own})
	}
	// Messages have room of their own: one late in a long trial matters as much as any.
	for _, turn := range transcript.Turns {
		if len(turn.Messages) == 0 {
			continue
		}
		room--
		if room < 0 {
			section.TurnsWithMessagesOmitted++
			continue
		}
		if n := len(section.Rounds); n == 0 || section.Rounds[n-1].Round != turn.Round {
			section.Rounds = append(section.Rounds, messageRound{Round: turn.Round})
		}
		last := &section.Rounds[len(section.Rounds)-1]
		last.Turns = append(last.Turns, turn)
	}
	return section
}

// scaleKey is the same for charts that a reader will compare.
func scaleKey(chart study.Chart) string { return fmt.Sprint(chart.Title, chart.Lines) }

func sharedScales(transcripts []*audit.Transcript) map[string]scale {
	values := map[string][]float64{}
	for _, transcript := range transcripts {
		for _, chart := range transcript.Charts {
			values[scaleKey(chart)] = append(values[scaleKey(chart)], chartValues(chart)...)
		}
	}
	scales := map[string]scale{}
	for key, all := range values {
		scales[key] = newScale(all, chartBottom, chartTop)
	}
	return scales
}

// statusColour gives the colour of a check's or a trial's status.
func statusColour(status any) string {
	switch fmt.Sprint(status) {
	case string(audit.Passed), audit.Completed:
		return "good"
	case string(audit.Failed):
		return "bad"
	case string(audit.NotApplicable):
		return ""
	}
	return "warn"
}

func failure(reason string) string {
	switch reason {
	case "not_json":
		return "refused: not one JSON value"
	case "schema":
		return "refused: does not fit the schema"
	case "agent":
		return "the call failed"
	case "cap":
		return "not asked"
	case "study":
		return "the study faulted"
	}
	return "no accepted answer"
}
