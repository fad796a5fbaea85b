package ride

import (
	"crypto/sha256"
	"errors"
	"fmt"

	"go.starlark.net/starlark"

	"github.com/a2apark/a2apark/internal/script"
	"github.com/a2apark/a2apark/internal/script/stdlib"
)

// A writeLog is a running hash of the writes to a container. It stands for the
// contents because they are frozen, so that only a write can change them.
type writeLog struct {
	sum   [sha256.Size]byte
	bytes int
}

func (w *writeLog) written() *writeLog { return w }

// write has store keep a frozen copy of value, and logs it under key.
func (w *writeLog) write(key, value starlark.Value, store func(starlark.Value) error) error {
	text, err := stdlib.Encoder{Limit: mostStateBytes}.Append(append([]byte(nil), w.sum[:]...), starlark.Tuple{key, value})
	if err != nil {
		return err
	}
	if value, err = stdlib.Copy(value); err != nil {
		return err
	}
	value.Freeze()
	if err := store(value); err != nil {
		return err
	}
	if w.sum, w.bytes = sha256.Sum256(text), w.bytes+len(text)-sha256.Size; w.bytes > mostBigBytes {
		return fmt.Errorf("more than the limit of %d MB has been written to big dicts and lists", mostBigBytes>>20)
	}
	return nil
}

// A bigDict is a dict whose cost in each step does not grow with its size.
type bigDict struct {
	writeLog
	dict starlark.Dict
}

func makeBigDict(c script.Call) (starlark.Value, error) { return &bigDict{}, c.Unpack() }

func (d *bigDict) SetKey(key, value starlark.Value) error {
	if _, ok := key.(starlark.String); !ok {
		return fmt.Errorf("a big dict's keys are strings, not %s", key.Type())
	}
	return d.write(key, value, func(kept starlark.Value) error { return d.dict.SetKey(key, kept) })
}

func (d *bigDict) pop(c script.Call) (starlark.Value, error) {
	var key, fallback starlark.Value
	if err := c.Unpack("key", &key, "default?", &fallback); err != nil {
		return nil, err
	}
	value, found, err := d.dict.Delete(key)
	switch {
	case err != nil:
		return nil, err
	case found:
		return value, d.write(starlark.None, key, func(starlark.Value) error { return nil })
	case fallback == nil:
		return nil, fmt.Errorf("pop: there is no key %s", key)
	}
	return fallback, nil
}

func (d *bigDict) Attr(name string) (starlark.Value, error) {
	switch name {
	case "pop":
		return script.Expression(name, d.pop), nil
	case "get", "items", "keys", "values":
		return d.dict.Attr(name)
	}
	return nil, nil
}

func (d *bigDict) AttrNames() []string { return []string{"get", "items", "keys", "pop", "values"} }

func (d *bigDict) Get(key starlark.Value) (starlark.Value, bool, error) { return d.dict.Get(key) }

func (d *bigDict) Items() []starlark.Tuple    { return d.dict.Items() }
func (d *bigDict) Iterate() starlark.Iterator { return d.dict.Iterate() }
func (d *bigDict) Len() int                   { return d.dict.Len() }
func (d *bigDict) String() string             { return d.dict.String() }
func (d *bigDict) Type() string               { return "big_dict" }
func (d *bigDict) Freeze()                    { d.dict.Freeze() }
func (d *bigDict) Truth() starlark.Bool       { return d.dict.Truth() }
func (d *bigDict) Hash() (uint32, error)      { return 0, errors.New("unhashable type: big_dict") }

// A bigList is a list that only grows, and whose cost in each step does not grow with it.
type bigList struct {
	writeLog
	list starlark.List
}

func makeBigList(c script.Call) (starlark.Value, error) { return &bigList{}, c.Unpack() }

func (l *bigList) Attr(name string) (starlark.Value, error) {
	if name != "append" {
		return nil, nil
	}
	return script.Expression(name, func(c script.Call) (starlark.Value, error) {
		var value starlark.Value
		if err := c.Unpack("value", &value); err != nil {
			return nil, err
		}
		return starlark.None, l.write(starlark.None, value, l.list.Append)
	}), nil
}

func (l *bigList) AttrNames() []string                       { return []string{"append"} }
func (l *bigList) Has(item starlark.Value) (bool, error)     { return l.list.Has(item) }
func (l *bigList) Index(i int) starlark.Value                { return l.list.Index(i) }
func (l *bigList) Slice(start, end, step int) starlark.Value { return l.list.Slice(start, end, step) }
func (l *bigList) Iterate() starlark.Iterator                { return l.list.Iterate() }
func (l *bigList) Len() int                                  { return l.list.Len() }
func (l *bigList) String() string                            { return l.list.String() }
func (l *bigList) Type() string                              { return "big_list" }
func (l *bigList) Freeze()                                   { l.list.Freeze() }
func (l *bigList) Truth() starlark.Bool                      { return l.list.Truth() }
func (l *bigList) Hash() (uint32, error)                     { return 0, errors.New("unhashable type: big_list") }
