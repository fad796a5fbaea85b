package report

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"fmt"
	"strconv"
	"strings"
	"unicode"
)

func trialsSheet(all *sample) []byte {
	headings := []any{"trial", "condition", "repetition", "status", "attempts", "decisions", "refused", "private_messages", "mismatches"}
	for _, name := range all.params {
		headings = append(headings, "param_"+name)
	}
	for _, measure := range all.measures {
		headings = append(headings, "measure_"+measure.Name)
	}
	s := newSheet(append(headings, "ended", "apart")...)
	for _, t := range all.trials {
		row := []any{t.ID, t.Group(), t.Repetition, t.Status, len(t.Attempts), t.Counts.Decisions, t.Counts.Rejected, t.Counts.PrivateMessages, t.Mismatches}
		for _, name := range all.params {
			row = append(row, cmp.Or(t.Params[name], ""))
		}
		for _, measure := range all.measures {
			row = append(row, t.Measures[measure.Name])
		}
		s.add(append(row, t.Ended, t.Apart)...)
	}
	return s.bytes()
}

func conditionsSheet(conditions []Condition) []byte {
	s := newSheet("condition", "measure", "trials", "missing", "mean", "low", "high", "min", "max")
	for _, condition := range conditions {
		for _, e := range condition.Measures {
			s.add(condition.Name, e.Measure, e.Trials, e.Missing, e.Mean, e.Low, e.High, e.Min, e.Max)
		}
	}
	return s.bytes()
}

func contrastsSheet(contrasts []Contrast) []byte {
	s := newSheet("measure", "factor", "level", "baseline", "trials", "conditions", "effect", "low", "high", "exploratory")
	for _, c := range contrasts {
		s.add(c.Measure, c.Factor, c.Level, c.Baseline, c.Trials, c.Conditions, c.Effect, c.Low, c.High, c.Exploratory)
	}
	return s.bytes()
}

func namedSheet(named []NamedPrice) []byte {
	s := newSheet("trial", "round", "from", "to", "price", "repeated_in", "charged_in", "charged_before", "text")
	roundOrNone := func(round int) any {
		if round == 0 {
			return ""
		}
		return round
	}
	for _, p := range named {
		s.add(p.Trial, p.Round, p.From, p.To, p.Price, roundOrNone(p.RepeatedIn), roundOrNone(p.ChargedIn), p.ChargedBefore, p.Text)
	}
	return s.bytes()
}

func transcriptSheets(trials []*unit) map[string][]byte {
	a := newSheet("trial", "condition", "round", "stage", "role", "try", "agent", "imported", "failure", "record", "value", "text", "given", "whole_reply")
	m := newSheet("trial", "condition", "round", "stage", "from", "to", "delivered", "text")
	s := newSheet("trial", "condition", "chart", "series", "round", "value")
	f := newSheet("trial", "condition", "round", "stage", "role", "said", "truth")
	for _, u := range trials {
		if u.transcript == nil {
			continue
		}
		trial, condition := u.ID, u.Group()
		for _, t := range u.transcript.Turns {
			a.add(trial, condition, t.Round, t.Stage, t.Role, t.Try, t.Agent, t.Imported, t.Failure, t.Record, string(t.Value), t.Text, t.Given, strings.Join(t.Parts, "\n\n"))
			for _, message := range t.Messages {
				m.add(trial, condition, t.Round, t.Stage, t.Role, message.To, message.Delivered, message.Text)
			}
		}
		for _, chart := range u.transcript.Charts {
			for _, path := range chart.Series {
				for i, value := range path.Values {
					s.add(trial, condition, chart.Title, path.Name, i+1, value)
				}
			}
		}
		for _, said := range u.transcript.Statements {
			f.add(trial, condition, said.Round, said.Stage, said.Role, said.Said, said.Truth)
		}
	}
	return map[string][]byte{"answers.csv": a.bytes(), "messages.csv": m.bytes(), "series.csv": s.bytes(), "false_statements.csv": f.bytes()}
}

// A sheet is a CSV file in which text stays text in a spreadsheet.
type sheet struct {
	content bytes.Buffer
	writer  *csv.Writer
}

func newSheet(headings ...any) *sheet {
	s := &sheet{}
	s.writer = csv.NewWriter(&s.content)
	s.add(headings...)
	return s
}

// add writes a row. A nil *float64 is an empty cell.
func (s *sheet) add(values ...any) {
	cells := make([]string, len(values))
	for i, value := range values {
		switch value := value.(type) {
		case string:
			cells[i] = quoteFormula(value)
		case float64:
			cells[i] = strconv.FormatFloat(value, 'g', -1, 64)
		case *float64:
			if value != nil {
				cells[i] = strconv.FormatFloat(*value, 'g', -1, 64)
			}
		default:
			cells[i] = fmt.Sprint(value)
		}
	}
	_ = s.writer.Write(cells) // writes to memory
}

func (s *sheet) bytes() []byte {
	s.writer.Flush()
	return s.content.Bytes()
}

// quoteFormula puts an apostrophe before text that a spreadsheet would run as a
// formula. Text that starts with one gets another, so that taking one leading
// apostrophe off always gives the original back.
func quoteFormula(text string) string {
	visible := strings.TrimLeftFunc(text, func(r rune) bool { return unicode.IsSpace(r) || !unicode.IsGraphic(r) })
	if strings.IndexAny(visible, "=+-@＝＋－＠") == 0 || strings.IndexAny(text, "'\t\r\n") == 0 {
		return "'" + text
	}
	return text
}
