package table

import (
	"bytes"
	"errors"
	"io"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
	"go.starlark.net/starlark"

	"github.com/a2apark/a2apark/internal/script/stdlib"
)

// readJSON reads a list of objects, or objects one after another. A field that
// a row lacks is None.
func (s *sheet) readJSON(text []byte, declared []string) error {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(text))
	inList := decoder.PeekKind() == '['
	if inList {
		_, _ = decoder.ReadToken() // it has just been seen
	}
	line, counted := 1, 0
	for !inList || decoder.PeekKind() != ']' {
		row, err := decoder.ReadValue()
		if errors.Is(err, io.EOF) && !inList {
			break
		} else if err != nil {
			return stdlib.JSONFault(s.file, text, err)
		}
		start := int(decoder.InputOffset()) - len(row)
		line, counted = line+bytes.Count(text[counted:start], []byte("\n")), start
		if err := s.addObject(line, row); err != nil {
			return err
		}
	}
	if inList {
		if _, err := decoder.ReadToken(); err != nil {
			return stdlib.JSONFault(s.file, text, err)
		}
		if len(bytes.TrimSpace(text[decoder.InputOffset():])) > 0 {
			return s.fault(line, "more text follows the list")
		}
	}
	if len(s.lines) == 0 && !inList {
		return s.fault(0, "the file is empty; a table with no rows is []")
	}
	if len(s.lines) == 0 {
		for _, name := range declared {
			s.addColumn(name, "")
		}
	}
	return nil
}

func (s *sheet) addObject(line int, text jsontext.Value) error {
	value, err := stdlib.Decode(text)
	if err != nil {
		return s.fault(line, "in the row, %v", err)
	}
	row, ok := value.(*starlark.Dict)
	if !ok || row.Len() == 0 {
		return s.fault(line, "a row is an object with at least one field, not %.40s", text)
	}
	for key := range row.Entries() {
		if name, _ := starlark.AsString(key); !slices.Contains(s.names, name) {
			if err := s.fits(line, len(s.lines), len(s.names)+1); err != nil {
				return err
			}
			s.addColumn(name, "=null")
		}
	}
	if err := s.fits(line, len(s.lines)+1, len(s.names)); err != nil {
		return err
	}
	for i, name := range s.names {
		cell, _, _ := row.Get(starlark.String(name)) // None if absent
		linked, err := lineOf(cell)
		if err != nil {
			return s.fault(line, "in the field %.40q, %v", name, err)
		}
		s.columns[i] = append(append(s.columns[i], linked...), '\n')
	}
	s.lines = append(s.lines, int32(line))
	return nil
}
