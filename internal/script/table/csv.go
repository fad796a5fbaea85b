package table

import (
	"bytes"
	"encoding/csv"
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"
)

// headerRows is how far down a file the header may stand.
const headerRows = 20

// Excel reads such a first line as the name of the separator.
var separatorLine = regexp.MustCompile(`^"?(?i:sep)=([,;\t|])"?\n`)

var sumsLabel = regexp.MustCompile(`(?i)^(?:(?:grand )?totals?|sum):?$`)

// A layout is one way to read a file.
type layout struct {
	separator rune
	header    []string
	line      int // of the header
	declared  int // how many of the declared columns it has
	agreeing  int // how many of the first rows are as wide as the header
}

func newCSVReader(text []byte, separator rune) *csv.Reader {
	reader := csv.NewReader(bytes.NewReader(text))
	reader.Comma, reader.FieldsPerRecord, reader.TrimLeadingSpace = separator, -1, separator != '\t'
	return reader
}

// trim takes the spaces from a row's cells, and returns how many are filled.
func trim(row []string) (filled int) {
	for i, cell := range row {
		if row[i] = strings.TrimSpace(cell); row[i] != "" {
			filled++
		}
	}
	return filled
}

// layoutWith finds the header: the first row with most of the declared columns
// that is no title. A title fills one cell, or under half as many as the widest row.
func layoutWith(text []byte, separator rune, declared []string) layout {
	reader := newCSVReader(text, separator)
	var rows []layout
	var filled []int
	for len(rows) < headerRows {
		row, err := reader.Read()
		if err != nil {
			break
		}
		if n := trim(row); n > 0 {
			line, _ := reader.FieldPos(0)
			lacking := slices.DeleteFunc(slices.Clone(declared), func(name string) bool { return find(row, name) >= 0 })
			rows, filled = append(rows, layout{separator: separator, header: row, line: line, declared: len(declared) - len(lacking)}), append(filled, n)
		}
	}
	best := layout{separator: separator, declared: -1}
	for i, row := range rows {
		widest := slices.Max(filled)
		isTitle := row.declared == 0 && (filled[i] == 1 && widest > 1 || 2*filled[i] < widest)
		if !isTitle && row.declared > best.declared {
			best = row
		}
	}
	for _, row := range rows {
		if row.line >= best.line && len(row.header) == len(best.header) && len(row.header) > 1 {
			best.agreeing++
		}
	}
	return best
}

// findLayout prefers the separator that shows the declared columns, then the
// one under which the header stands highest among rows of its own width.
func findLayout(text []byte, declared []string) layout {
	separators := ",;\t|"
	if named := separatorLine.FindSubmatch(text); named != nil {
		separators = string(named[1])
	}
	var layouts []layout
	for _, separator := range separators {
		layouts = append(layouts, layoutWith(withoutSeparatorLine(text), separator, declared))
	}
	return slices.MaxFunc(layouts, func(a, b layout) int {
		return slices.Compare([]int{a.declared, a.agreeing, len(a.header)}, []int{b.declared, b.agreeing, len(b.header)})
	})
}

// withoutSeparatorLine keeps the line break, so that lines keep their numbers.
func withoutSeparatorLine(text []byte) []byte {
	if named := separatorLine.Find(text); named != nil {
		return text[len(named)-1:]
	}
	return text
}

func (s *sheet) readCSV(text []byte, declared []string) error {
	found := findLayout(text, declared)
	s.separator = found.separator
	if err := s.fits(found.line, 0, len(found.header)); err != nil {
		return err
	}
	for _, name := range found.header {
		name = strings.Join(strings.Fields(name), " ")
		if name != "" && slices.Contains(s.names, name) {
			return s.fault(found.line, "the header names two columns %.40q", name)
		}
		s.addColumn(name, "")
	}
	reader := newCSVReader(withoutSeparatorLine(text), found.separator)
	reader.ReuseRecord = true
	sums := 0 // the line of the last row, if it looks like the sums of the others
	for {
		row, err := reader.Read()
		if errors.Is(err, io.EOF) {
			break
		}
		if malformed, ok := errors.AsType[*csv.ParseError](err); ok {
			return s.fault(malformed.StartLine, `the row's quotes do not pair up; put a cell that holds a " in quotes, and double the "`)
		}
		if line, _ := reader.FieldPos(0); line > found.line && trim(row) > 0 {
			if err := s.addRow(line, row); err != nil {
				return err
			}
			if sums = 0; sumsLabel.MatchString(row[0]) && slices.Contains(row, "") {
				sums = line
			}
		}
	}
	if sums != 0 {
		return s.fault(sums, "the last row looks like the totals of the others, and would be read as data; delete it")
	}
	if found.header == nil {
		return s.fault(0, "the file is empty, and needs at least a header")
	}
	for i := len(s.names) - 1; i >= 0; i-- {
		if s.names[i] == "" {
			s.names, s.columns = slices.Delete(s.names, i, i+1), slices.Delete(s.columns, i, i+1)
		}
	}
	return nil
}

func (s *sheet) addRow(line int, row []string) error {
	if err := s.fits(line, len(s.lines)+1, len(s.names)); err != nil {
		return err
	}
	for i, cell := range row {
		if cell != "" && (i >= len(s.names) || s.names[i] == "") {
			return s.fault(line, "cell %d of the row, %.40q, has no name in the header; put a cell that holds %q in quotes", i+1, cell, s.separator)
		}
	}
	// A row that is short may have lost a cell anywhere, which would shift the rest.
	if missing := slices.IndexFunc(s.names[min(len(row), len(s.names)):], func(name string) bool { return name != "" }); missing >= 0 {
		return s.fault(line, "the row has %d cells, and ends before the column %s", len(row), s.names[len(row)+missing])
	}
	for i := range min(len(row), len(s.names)) {
		s.columns[i] = append(append(s.columns[i], lineOfText(row[i])...), '\n')
	}
	s.lines = append(s.lines, int32(line))
	return nil
}
