// Package stdlib is the general words of the second engines: JSON, regular
// expressions, dates, number formats and copying. It knows nothing of rides or
// studies. What a word returns never changes, since stored runs must replay.
package stdlib

import (
	"errors"
	"fmt"
	"math"
	"path"
	"strings"

	"go.starlark.net/starlark"
	"go.starlark.net/starlarkstruct"

	"github.com/a2apark/a2apark/internal/script"
)

// BytesPerStep is how much text a word may handle for the price of one interpreter step.
const BytesPerStep = 4

type word = func(script.Call) (starlark.Value, error)

// Words returns a fresh vocabulary. Its data() works only under script.Source.Link.
func Words() starlark.StringDict {
	words := vocabulary("", map[string]word{
		"copy": copyValue, "data": readData, "format_number": formatNumber, "money": money, "pad": pad, "round": round, "sum": sum,
	})
	for name, members := range map[string]map[string]word{
		"json": {"encode": encodeJSON, "decode": decodeJSON},
		"re":   newPatterns().words(),
		"date": {"add": addToDate, "days": between(24 * 60 * 60), "seconds": between(1), "weekday": weekday, "format": formatDate, "parse": parseDate},
	} {
		words[name] = &starlarkstruct.Module{Name: name, Members: vocabulary(name+".", members)}
	}
	for _, name := range strings.Fields("all any dict enumerate list max min reversed set sorted tuple zip") {
		words[name] = charged(name)
	}
	return words
}

// charged is one of Starlark's own functions, which the interpreter counts as
// one step however long a sequence it goes through.
func charged(name string) *starlark.Builtin {
	return script.Expression(name, func(c script.Call) (starlark.Value, error) {
		const stepsPerRow = 20
		for _, value := range c.Args {
			steps := max(0, starlark.Len(value))
			if value.Type() == "table" { // each row has to be made
				steps *= stepsPerRow
			}
			c.Charge(min(steps, math.MaxInt32))
		}
		own, _ := starlark.Universe[name].(*starlark.Builtin)
		return own.CallInternal(c.Thread, c.Args, c.Kwargs)
	})
}

func vocabulary(prefix string, words map[string]word) starlark.StringDict {
	made := starlark.StringDict{}
	for name, build := range words {
		made[name] = script.Expression(prefix+name, build)
	}
	return made
}

func readData(c script.Call) (starlark.Value, error) {
	var name string
	if err := c.Unpack("path", &name); err != nil {
		return nil, err
	}
	file, err := script.Include(c, script.KindData, name, nil)
	if err != nil || !strings.EqualFold(path.Ext(name), ".json") {
		return starlark.String(file.Text), err
	}
	value, err := Decode([]byte(file.Text))
	if err != nil {
		return nil, JSONFault(file.File, []byte(file.Text), err)
	}
	return value, nil
}

// mostCopied stops a value that holds one list many times over from filling memory.
const mostCopied = 2_000_000

func copyValue(c script.Call) (starlark.Value, error) {
	var value starlark.Value
	if err := c.Unpack("value", &value); err != nil {
		return nil, err
	}
	var copier copier
	made, err := copier.copy(value, 0)
	c.Charge(2 * copier.count)
	return made, err
}

// Copy returns a deep copy that is not frozen. Any mapping but a record becomes
// a dict, and any sequence a list.
func Copy(value starlark.Value) (starlark.Value, error) { return new(copier).copy(value, 0) }

type copier struct{ count int }

func (c *copier) copy(value starlark.Value, depth int) (starlark.Value, error) {
	if c.count++; c.count > mostCopied {
		return nil, fmt.Errorf("a value of more than %d parts is too large to copy", mostCopied)
	}
	if depth > maxDepth {
		return nil, errTooDeep
	}
	switch value := value.(type) {
	case starlark.String, starlark.Bytes:
	case *script.Record:
		names := value.AttrNames()
		values := make([]starlark.Value, len(names))
		for i, field := range value.Items() {
			var err error
			if values[i], err = c.copy(field[1], depth+1); err != nil {
				return nil, err
			}
		}
		return script.NewRecord(names, values), nil
	case starlark.IterableMapping:
		dict := new(starlark.Dict)
		for key, item := range starlark.Entries(value) {
			made, err := c.copy(item, depth+1)
			if err != nil {
				return nil, err
			}
			if err := dict.SetKey(key, made); err != nil {
				return nil, err
			}
		}
		return dict, nil
	case starlark.Indexable:
		var items []starlark.Value
		for i := range value.Len() {
			made, err := c.copy(value.Index(i), depth+1)
			if err != nil {
				return nil, err
			}
			items = append(items, made)
		}
		return starlark.NewList(items), nil
	case *starlark.Set:
		return nil, errors.New("a set is copied by set(...)")
	}
	return value, nil
}
