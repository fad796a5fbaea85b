package table

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"go.starlark.net/starlark"

	"github.com/a2apark/a2apark/internal/script"
)

// AttrNames implements starlark.HasAttrs.
func (t *Table) AttrNames() []string { return []string{"columns", "get", "search", "where"} }

// Attr implements starlark.HasAttrs.
func (t *Table) Attr(name string) (starlark.Value, error) {
	switch name {
	case "columns":
		names := make([]starlark.Value, len(t.cells.Columns))
		for i, column := range t.cells.Columns {
			names[i] = starlark.String(column)
		}
		return starlark.NewList(names), nil
	case "get":
		return script.Expression(name, t.get), nil
	case "search":
		return script.Expression(name, t.search), nil
	case "where":
		return script.Expression(name, t.where), nil
	}
	return nil, nil
}

func (t *Table) column(c script.Call, name string) (int, error) {
	i := slices.Index(t.cells.Columns, name)
	if i < 0 {
		return 0, fmt.Errorf("%s: the table has no column %q; it has %s", c.Word, name, strings.Join(t.cells.Columns, ", "))
	}
	return i, nil
}

// lookupSteps is the price of a search in a column's index.
const lookupSteps = 50

// having returns the table of the rows that have value in column.
func (t *Table) having(c script.Call, column int, value starlark.Value) (*Table, error) {
	line, err := lineOf(value)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", c.Word, err)
	}
	c.Charge(lookupSteps)
	matching := t.cells.matching(column, line)
	if t.whole {
		return &Table{cells: t.cells, rows: matching}, nil
	}
	few, many := matching, t.rows
	if len(few) > len(many) {
		few, many = many, few
	}
	c.Charge(2 * len(few))
	both := &Table{cells: t.cells}
	for _, row := range few {
		if _, found := slices.BinarySearch(many, row); found {
			both.rows = append(both.rows, row)
		}
	}
	return both, nil
}

func (t *Table) get(c script.Call) (starlark.Value, error) {
	var key starlark.Value
	if err := c.Unpack("key", &key); err != nil {
		return nil, err
	}
	if t.cells.key < 0 {
		return nil, errors.New(`get: the table has no key; name one, as in table(..., key = "id")`)
	}
	found, err := t.having(c, t.cells.key, key)
	if err != nil || found.Len() == 0 {
		return starlark.None, err
	}
	return found.Index(0), nil
}

func (t *Table) where(c script.Call) (starlark.Value, error) {
	if len(c.Args) > 0 {
		return nil, errors.New(`where: name each column, as in where(status = "open")`)
	}
	for _, pair := range c.Kwargs {
		name, _ := starlark.AsString(pair[0])
		column, err := t.column(c, name)
		if err != nil {
			return nil, err
		}
		if t, err = t.having(c, column, pair[1]); err != nil {
			return nil, err
		}
	}
	return t, nil
}

// searchedPerStep is how many bytes a search reads for the price of one interpreter step.
const searchedPerStep = 16

func (t *Table) search(c script.Call) (starlark.Value, error) {
	var text string
	var names script.StringList
	if err := c.Unpack("text", &text, "columns??", &names); err != nil {
		return nil, err
	}
	if names == nil {
		names = t.cells.Columns
	}
	columns := make([]int, len(names))
	for i, name := range names {
		var err error
		if columns[i], err = t.column(c, name); err != nil {
			return nil, err
		}
	}
	words := bytes.Fields(appendLower(nil, text))
	found, read := &Table{cells: t.cells}, 0
	var row []byte
	for i := range t.Len() {
		row = row[:0]
		for _, column := range columns {
			row = append(appendLower(row, searchable(t.cells.line(column, t.at(i)))), '\n')
		}
		if read += len(row); !slices.ContainsFunc(words, func(word []byte) bool { return !bytes.Contains(row, word) }) {
			found.rows = append(found.rows, t.at(i))
		}
	}
	c.Charge(read / searchedPerStep)
	return found, nil
}

// searchable returns the text of a linked cell. An empty one has none.
func searchable(line string) string {
	switch {
	case line == "=null":
		return ""
	case strings.HasPrefix(line, `="`):
		text, _ := starlark.AsString(valueOf(line))
		return text
	}
	return strings.TrimPrefix(line, "=")
}

func appendLower(dst []byte, text string) []byte {
	for _, r := range text {
		if 'A' <= r && r <= 'Z' || r >= utf8.RuneSelf {
			r = unicode.ToLower(r)
		}
		dst = utf8.AppendRune(dst, r)
	}
	return dst
}
