package table

import (
	"bytes"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/go-json-experiment/json"
	"go.starlark.net/starlark"

	"github.com/a2apark/a2apark/internal/script"
)

const maxColumns = 1000

// A declaration is what the script says of a table.
type declaration struct {
	key     string
	columns columnTypes
}

// columnTypes unpacks table(columns = {name: type}).
type columnTypes []struct{ name, kind string }

func (c *columnTypes) Unpack(value starlark.Value) error {
	dict, ok := value.(*starlark.Dict)
	if !ok {
		return fmt.Errorf(`got %s, want a dict such as {"total": "number"}`, value.Type())
	}
	for key, item := range dict.Entries() {
		name, _ := starlark.AsString(key)
		kind, _ := starlark.AsString(item)
		if name == "" || kind != "text" && newReader(kind, 0) == nil {
			return fmt.Errorf(`the column %s is %s, and must be "text", "number", "integer", "boolean" or "date"`, key, item)
		}
		*c = append(*c, struct{ name, kind string }{name, kind})
	}
	return nil
}

// names lists the columns that the file must have.
func (d declaration) names() []string {
	var names []string
	for _, column := range d.columns {
		names = append(names, column.name)
	}
	if d.key != "" && !slices.Contains(names, d.key) {
		names = append(names, d.key)
	}
	return names
}

// find returns the place of a declared name among a file's, or -1. The exact spelling comes first.
func find(names []string, wanted string) int {
	if i := slices.Index(names, wanted); i >= 0 {
		return i
	}
	loose := func(name string) string {
		return strings.Map(func(r rune) rune {
			if unicode.IsSpace(r) || r == '-' || r == '_' {
				return -1
			}
			return unicode.ToLower(r)
		}, name)
	}
	return slices.IndexFunc(names, func(name string) bool { return loose(name) == loose(wanted) })
}

// A sheet is a file that has been read, before its columns get their types.
type sheet struct {
	file      string
	separator rune // 0 for JSON
	room      int  // in cells
	names     []string
	columns   [][]byte // each the lines of its cells
	lines     []int32  // of each row in the file
}

func (s *sheet) fault(line int, format string, args ...any) error {
	return &script.Fault{File: s.file, Line: line, Message: fmt.Sprintf(format, args...)}
}

// fits is asked before the sheet grows to so many rows and columns.
func (s *sheet) fits(line, rows, columns int) error {
	switch {
	case columns > maxColumns:
		return s.fault(line, "the table has more than the limit of %d columns", maxColumns)
	case rows*columns > s.room:
		return s.fault(line, "the tables have more than the limit of %d million cells", MaxCells/1_000_000)
	}
	return nil
}

// convert returns the linked form of a file.
func convert(file string, text []byte, declared declaration, room int) (string, error) {
	s := &sheet{file: file, room: room}
	var err error
	switch strings.ToLower(filepath.Ext(file)) {
	case ".csv", ".tsv", ".txt":
		err = s.readCSV(text, declared.names())
	case ".json", ".jsonl", ".ndjson":
		err = s.readJSON(text, declared.names())
	default:
		err = s.fault(0, "a table is a .csv, .tsv, .json or .jsonl file; save a spreadsheet as CSV UTF-8")
	}
	if err != nil {
		return "", err
	}
	for _, name := range declared.names() {
		i := find(s.names, name)
		if i < 0 {
			return "", s.fault(0, "there is no column %q; the columns are %.300s", name, strings.Join(s.names, ", "))
		}
		s.names[i] = name
	}
	for _, column := range declared.columns {
		if err := s.retype(find(s.names, column.name), column.kind); err != nil {
			return "", err
		}
	}
	if declared.key != "" {
		if err := s.checkKeys(find(s.names, declared.key)); err != nil {
			return "", err
		}
	}
	return s.link()
}

// eachCell calls do with each row's line in the file and its cell as linked.
func (s *sheet) eachCell(column int, do func(line int, cell string) error) error {
	row := 0
	for cell := range strings.Lines(string(s.columns[column])) {
		if err := do(int(s.lines[row]), cell[:len(cell)-1]); err != nil {
			return err
		}
		row++
	}
	return nil
}

// retype reads a column twice: first for how it spells its values, and then for the values.
func (s *sheet) retype(column int, kind string) error {
	reader := newReader(kind, s.separator)
	if reader == nil {
		return nil
	}
	_ = s.eachCell(column, func(_ int, cell string) error {
		reader.learn(cell)
		return nil
	})
	typed := make([]byte, 0, len(s.columns[column])+len(s.lines))
	err := s.eachCell(column, func(line int, cell string) (err error) {
		read := "=null"
		if cell != "" && cell != read {
			if read, err = reader.read(cell); err != nil {
				return s.fault(line, "the column %s has %.40q, %v", s.names[column], searchable(cell), err)
			}
		}
		typed = append(append(typed, read...), '\n')
		return nil
	})
	s.columns[column] = typed
	return err
}

func (s *sheet) checkKeys(column int) error {
	seen := make(map[string]int32, len(s.lines))
	return s.eachCell(column, func(line int, cell string) error {
		if cell == "" || cell == "=null" {
			return s.fault(line, "the row has no %s, which is the table's key", s.names[column])
		}
		if earlier, taken := seen[cell]; taken {
			return s.fault(line, "the key %.40q is on line %d too", searchable(cell), earlier)
		}
		seen[cell] = int32(line)
		return nil
	})
}

func (s *sheet) link() (string, error) {
	first, err := json.Marshal(heading{s.names, len(s.lines)})
	if err != nil {
		return "", err
	}
	size := len(first) + 1
	for _, column := range s.columns {
		size += len(column)
	}
	var linked strings.Builder
	linked.Grow(size)
	linked.Write(append(first, '\n'))
	for _, column := range s.columns {
		linked.Write(column)
	}
	return linked.String(), nil
}

// addColumn adds one that is empty in the rows so far.
func (s *sheet) addColumn(name, empty string) {
	s.names = append(s.names, name)
	s.columns = append(s.columns, bytes.Repeat([]byte(empty+"\n"), len(s.lines)))
}
