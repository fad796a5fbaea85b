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
	maxTrialsShown    = 64
	maxTurnsShown     = 4000
	maxStandoutsShown = 12
	maxNamedShown     = 40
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
	*Analysis
	AllRuns                                       []Run
	Planned, Completed, Decisions, Calls, Private int
	Mismatches                                    int
	Varying, Constant                             []measurePlot
	Standing                                      []standing
	Trials                                        []trialSection
	TrialsOmitted, StandoutsOmitted               int
	NamedShown                                    []NamedPrice
	HasCharts, HasAnyMessages                     bool
}

// A standing is a Standout with the number of its trial's section.
type standing struct {
	Standout
	Section int
}

type trialSection struct {
	audit.Trial
	Number                                 int
	Statements                             []study.Statement
	StatementsOmitted                      int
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

func drawPage(analysis *Analysis) ([]byte, error) {
	s := analysis.sample
	p := page{Analysis: analysis, AllRuns: s.runs, Planned: len(s.trials), NamedShown: analysis.Named[:min(len(analysis.Named), maxNamedShown)]}
	for _, run := range s.runs {
		totals := run.Result.Totals
		_, mismatches := run.Result.Tally()
		p.Decisions, p.Calls, p.Private = p.Decisions+totals.Decisions, p.Calls+totals.Calls+run.Result.Earlier.Calls, p.Private+totals.PrivateMessages
		p.Mismatches += mismatches
	}
	for _, condition := range analysis.Conditions {
		p.Completed += condition.Completed
	}
	for _, measure := range s.leading() {
		plot := layOutMeasure(measure, slices.Index(s.measures, measure), analysis.Conditions)
		plot.Effects = slices.DeleteFunc(slices.Clone(analysis.Contrasts), func(c Contrast) bool { return c.Measure != measure.Name || c.Effect == nil })
		if plot.Only != nil {
			p.Constant = append(p.Constant, plot)
		} else {
			p.Varying = append(p.Varying, plot)
		}
	}
	p.layOutTrials()
	var body strings.Builder
	if err := templates.ExecuteTemplate(&body, "page", p); err != nil {
		return nil, fmt.Errorf("draw the report: %w", err)
	}
	var out bytes.Buffer
	err := view.Report{Title: analysis.Audit.Study.Title, Section: "Lab", CSS: template.CSS(css), Body: template.HTML(body.String())}.Write(&out)
	return out.Bytes(), err
}

// layOutTrials puts the trials that stand out first, and then takes the conditions in turn.
func (p *page) layOutTrials() {
	standouts := p.Standouts[:min(len(p.Standouts), maxStandoutsShown)]
	rank := map[string]int{}
	for _, group := range p.sample.groups() {
		for i, u := range group {
			rank[u.ID] = i
		}
	}
	for i, standout := range standouts {
		rank[standout.Trial] = i - len(standouts)
		p.Standing = append(p.Standing, standing{standout, i + 1})
	}
	played := slices.DeleteFunc(slices.Clone(p.sample.trials), func(u *unit) bool { return u.transcript == nil })
	slices.SortStableFunc(played, func(a, b *unit) int { return rank[a.ID] - rank[b.ID] })
	shown := played[:min(len(played), maxTrialsShown)]
	p.TrialsOmitted, p.StandoutsOmitted = len(played)-len(shown), len(p.Standouts)-len(standouts)
	scales := sharedScales(shown)
	for i, u := range shown {
		section := layOutTrial(u, maxTurnsShown/len(shown))
		section.Number = i + 1
		for _, chart := range u.transcript.Charts {
			section.Charts = append(section.Charts, layOutChart(chart, scales[scaleKey(chart)], 1))
		}
		p.HasCharts = p.HasCharts || len(section.Charts) > 0
		p.HasAnyMessages = p.HasAnyMessages || len(section.Rounds) > 0
		p.Trials = append(p.Trials, section)
	}
}

func layOutTrial(u *unit, room int) trialSection {
	transcript := u.transcript
	section := trialSection{Trial: u.Trial, File: transcript.File, ChartError: transcript.ChartError, Diagram: layOutDiagram(transcript)}
	section.Statements = transcript.Statements[:min(len(transcript.Statements), room)]
	section.StatementsOmitted = len(transcript.Statements) - len(section.Statements)
	turns := transcript.Turns[:min(len(transcript.Turns), room)]
	section.TurnsOmitted = len(transcript.Turns) - len(turns)
	for _, role := range transcript.Roles {
		own := slices.DeleteFunc(slices.Clone(turns), func(turn *audit.Turn) bool { return turn.Role != role.Name })
		section.Roles = append(section.Roles, roleView{role, u.run.Manifest.Agent(transcript.Trial, role.Name).Label, own})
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

func sharedScales(trials []*unit) map[string]scale {
	values := map[string][]float64{}
	for _, u := range trials {
		for _, chart := range u.transcript.Charts {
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
