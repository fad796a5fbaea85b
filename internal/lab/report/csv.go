package report

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/a2apark/a2apark/internal/lab/audit"
)

func trialsSheet(evidence *audit.Evidence) []byte {
	params, measures := slices.Sorted(maps.Keys(evidence.Manifest.Settings)), evidence.Result.Study.Measures
	headings := []any{"trial", "condition", "repetition", "status", "attempts", "decisions", "refused", "private_messages", "mismatches"}
	for _, name := range params {
		headings = append(headings, "param_"+name)
	}
	for _, measure := range measures {
		headings = append(headings, "measure_"+measure.Name)
	}
	s := newSheet(headings...)
	for _, t := range evidence.Result.Trials {
		row := []any{t.ID, t.Condition, t.Repetition, t.Status, len(t.Attempts), t.Counts.Decisions, t.Counts.Rejected, t.Counts.PrivateMessages, t.Mismatches}
		for _, name := range params {
			row = append(row, t.Params[name])
		}
		for _, measure := range measures {
			row = append(row, t.Measures[measure.Name])
		}
		s.add(row...)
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

func transcriptSheets(transcripts []*audit.Transcript) (answers, messages, series []byte) {
	a := newSheet("trial", "condition", "round", "stage", "role", "try", "agent", "imported", "failure", "record", "value", "text")
	m := newSheet("trial", "condition", "round", "stage", "from", "to", "delivered", "text")
	s := newSheet("trial", "condition", "chart", "series", "round", "value")
	for _, transcript := range transcripts {
		trial, condition := transcript.Trial.ID, transcript.Trial.Condition
		for _, t := range transcript.Turns {
			a.add(trial, condition, t.Round, t.Stage, t.Role, t.Try, t.Agent, t.Imported, t.Failure, t.Record, string(t.Value), t.Text)
			for _, message := range t.Messages {
				m.add(trial, condition, t.Round, t.Stage, t.Role, message.To, message.Delivered, message.Text)
			}
		}
		for _, chart := range transcript.Charts {
			for _, path := range chart.Series {
				for i, value := range path.Values {
					s.add(trial, condition, chart.Title, path.Name, i+1, value)
				}
			}
		}
	}
	return a.bytes(), m.bytes(), s.bytes()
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
