// Package table gives a script large tables that cost little memory. It reads
// CSV and JSON files as people save them, and holds each as the text that is
// linked into the script's source, with an offset for each cell. A row becomes
// a value only when it is asked for.
//
// Only the linked form is ever replayed, so the readers may be mended. What a
// table answers may not change.
package table

import (
	"errors"
	"fmt"
	"slices"
	"sort"
	"strconv"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"
	"go.starlark.net/starlark"

	"github.com/a2apark/a2apark/internal/script"
	"github.com/a2apark/a2apark/internal/script/stdlib"
)

// MaxCells is how many cells a script's tables may have between them.
const MaxCells = 12_000_000

// Word returns table(), for one run of script.Source.Link.
func Word() *starlark.Builtin {
	room := MaxCells
	return script.Expression("table", func(c script.Call) (starlark.Value, error) {
		var path string
		var declared declaration
		if err := c.Unpack("path", &path, "key??", &declared.key, "columns??", &declared.columns); err != nil {
			return nil, err
		}
		file, err := script.Include(c, script.KindTable, path, func(file string, text []byte) (string, error) {
			return convert(file, text, declared, room)
		})
		if err != nil {
			return nil, err
		}
		cells, err := open(file.Text, declared.key, room)
		if err != nil {
			return nil, &script.Fault{File: file.File, Message: "the linked table is damaged: " + err.Error()}
		}
		room -= len(cells.starts) - 1
		return &Table{cells: cells, whole: true}, nil
	})
}

// A heading is the first line of a linked table.
type heading struct {
	Columns []string `json:"columns"`
	Rows    int      `json:"rows"`
}

// cells are a linked table. They never change, and may be shared by goroutines.
type cells struct {
	heading
	text   string
	starts []uint32 // of each cell's line, column after column, and then the end
	key    int      // a column, or -1
	// sorted gives, for each column, the rows in the order of their cells. It is made when first needed.
	sorted []func() []int32
}

func open(linked, key string, room int) (*cells, error) {
	first, text, _ := strings.Cut(linked, "\n")
	c := &cells{text: text, key: -1}
	if err := json.Unmarshal([]byte(first), &c.heading); err != nil {
		return nil, err
	}
	count := strings.Count(text, "\n")
	if c.Rows < 0 || c.Rows > count || count != c.Rows*len(c.Columns) || count > room || len(c.Columns) > maxColumns {
		return nil, fmt.Errorf("it has %d cells, which its first line or the limits do not allow", count)
	}
	if key != "" {
		if c.key = slices.Index(c.Columns, key); c.key < 0 {
			return nil, fmt.Errorf("it has no column %q", key)
		}
	}
	c.starts = make([]uint32, 1, count+1)
	for range count {
		start := c.starts[len(c.starts)-1]
		c.starts = append(c.starts, start+uint32(strings.IndexByte(text[start:], '\n'))+1)
	}
	for column := range c.Columns {
		c.sorted = append(c.sorted, sync.OnceValue(func() []int32 { return c.sort(column) }))
	}
	return c, nil
}

// line returns a cell as it is linked.
func (c *cells) line(column int, row int32) string {
	i := column*c.Rows + int(row)
	return c.text[c.starts[i] : c.starts[i+1]-1]
}

func (c *cells) sort(column int) []int32 {
	rows := make([]int32, c.Rows)
	for i := range rows {
		rows[i] = int32(i)
	}
	slices.SortFunc(rows, func(a, b int32) int {
		if order := strings.Compare(c.line(column, a), c.line(column, b)); order != 0 {
			return order
		}
		return int(a - b)
	})
	return rows
}

// matching returns the rows whose cell is line, in order. The caller must not change them.
func (c *cells) matching(column int, line string) []int32 {
	rows := c.sorted[column]()
	start := sort.Search(len(rows), func(i int) bool { return c.line(column, rows[i]) >= line })
	end := sort.Search(len(rows), func(i int) bool { return c.line(column, rows[i]) > line })
	return rows[start:end]
}

func (c *cells) row(row int32) *script.Record {
	values := make([]starlark.Value, len(c.Columns))
	for column := range values {
		values[column] = valueOf(c.line(column, row))
	}
	record := script.NewRecord(c.Columns, values)
	record.Freeze()
	return record
}

// valueOf reads a linked cell. Only a text made by hand has one that is not JSON after its =, and that is text.
func valueOf(line string) starlark.Value {
	if encoded, isJSON := strings.CutPrefix(line, "="); isJSON {
		// Most are short numbers, which need no decoder and lose nothing as floats.
		if len(encoded) < 16 && strings.Trim(encoded, "-.0123456789") == "" {
			if n, err := strconv.ParseFloat(encoded, 64); err == nil {
				return script.Number(n)
			}
		}
		if value, err := stdlib.Decode([]byte(encoded)); err == nil {
			return value
		}
	}
	return starlark.String(line)
}

// lineOf returns the one way in which a value is linked, so that equal cells have equal lines.
func lineOf(value starlark.Value) (string, error) {
	if text, isText := value.(starlark.String); isText {
		return lineOfText(string(text)), nil
	}
	encoded, err := stdlib.Encoder{Limit: script.MaxTextBytes}.Append([]byte("="), value)
	return string(encoded), err
}

func lineOfText(text string) string {
	if strings.HasPrefix(text, "=") || strings.ContainsAny(text, "\n\r\x00") {
		return string(script.AppendString([]byte("="), text))
	}
	return text
}

// A Table is a script's table: all the rows of a file, or some of them.
type Table struct {
	cells *cells
	whole bool
	rows  []int32 // in order, unless whole
}

func (t *Table) at(i int) int32 {
	if t.whole {
		return int32(i)
	}
	return t.rows[i]
}

// Len implements starlark.Indexable.
func (t *Table) Len() int {
	if t.whole {
		return t.cells.Rows
	}
	return len(t.rows)
}

// Index implements starlark.Indexable.
func (t *Table) Index(i int) starlark.Value { return t.cells.row(t.at(i)) }

// Slice implements starlark.Sliceable. It gives a list.
func (t *Table) Slice(start, end, step int) starlark.Value {
	var rows []starlark.Value
	for i := start; step > 0 && i < end || step < 0 && i > end; i += step {
		rows = append(rows, t.Index(i))
	}
	return starlark.NewList(rows)
}

// Iterate implements starlark.Iterable.
func (t *Table) Iterate() starlark.Iterator { return &iterator{table: t} }

type iterator struct {
	table *Table
	next  int
}

func (i *iterator) Next(into *starlark.Value) bool {
	if i.next == i.table.Len() {
		return false
	}
	*into = i.table.Index(i.next)
	i.next++
	return true
}

func (*iterator) Done() {}

func (t *Table) String() string { return fmt.Sprintf("<table of %d rows>", t.Len()) }

// Type implements starlark.Value.
func (t *Table) Type() string { return "table" }

// Freeze implements starlark.Value. A table never changes.
func (t *Table) Freeze() {}

// Truth implements starlark.Value.
func (t *Table) Truth() starlark.Bool { return t.Len() > 0 }

// Hash implements starlark.Value.
func (t *Table) Hash() (uint32, error) { return 0, errors.New("unhashable type: table") }
