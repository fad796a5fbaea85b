package script

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"
	"go.starlark.net/starlark"
)

// MaxExactInt is the largest integer that every JSON parser keeps exact.
const MaxExactInt = 1<<53 - 1

// maxDepth also stops a value that holds itself.
const maxDepth = 100

var errTooDeep = fmt.Errorf("a value is nested more than %d levels deep, or holds itself", maxDepth)

// AppendJSON appends value as compact JSON, with keys in the script's order.
// Bytes that are not UTF-8, which slicing a string can leave, become U+FFFD.
func AppendJSON(dst []byte, value starlark.Value) ([]byte, error) {
	return appendValue(dst, value, 0)
}

func appendValue(dst []byte, value starlark.Value, depth int) (_ []byte, err error) {
	if depth > maxDepth {
		return nil, errTooDeep
	}
	switch value := value.(type) {
	case starlark.NoneType:
		return append(dst, "null"...), nil
	case starlark.Bool:
		return strconv.AppendBool(dst, bool(value)), nil
	case starlark.String:
		return AppendString(dst, string(value)), nil
	case starlark.Int:
		if n, ok := value.Int64(); ok && -MaxExactInt <= n && n <= MaxExactInt {
			return strconv.AppendInt(dst, n, 10), nil
		}
		return appendFloat(dst, float64(value.Float()))
	case starlark.Float:
		return appendFloat(dst, float64(value))
	case *Record:
		dst = append(dst, '{')
		for i, name := range value.names {
			if dst, err = appendValue(appendKey(dst, i, name), value.values[i], depth+1); err != nil {
				return nil, err
			}
		}
		return append(dst, '}'), nil
	case *starlark.Dict:
		dst = append(dst, '{')
		for i, item := range value.Items() {
			name, ok := starlark.AsString(item[0])
			if !ok {
				return nil, fmt.Errorf("a dict has the key %s, but JSON keys are strings", item[0])
			}
			if dst, err = appendValue(appendKey(dst, i, name), item[1], depth+1); err != nil {
				return nil, err
			}
		}
		return append(dst, '}'), nil
	case *starlark.List, starlark.Tuple:
		items, _ := value.(starlark.Indexable)
		dst = append(dst, '[')
		for i := range items.Len() {
			if i > 0 {
				dst = append(dst, ',')
			}
			if dst, err = appendValue(dst, items.Index(i), depth+1); err != nil {
				return nil, err
			}
		}
		return append(dst, ']'), nil
	}
	return nil, fmt.Errorf("a %s has no JSON form; use None, bools, numbers, strings, lists, dicts and records", value.Type())
}

func appendKey(dst []byte, index int, name string) []byte {
	if index > 0 {
		dst = append(dst, ',')
	}
	return append(AppendString(dst, name), ':')
}

// AppendString appends text as a JSON string.
func AppendString(dst []byte, text string) []byte {
	// The only error is for invalid UTF-8, which has been replaced by then.
	dst, _ = jsontext.AppendQuote(dst, text)
	return dst
}

func appendFloat(dst []byte, n float64) ([]byte, error) {
	if math.IsNaN(n) || math.IsInf(n, 0) {
		return nil, fmt.Errorf("%v has no JSON form", n)
	}
	return append(dst, jsontext.Float(n).String()...), nil
}

// FromJSON returns the script's form of a JSON text. Objects become Records. A
// whole number becomes an int however it is spelt, so that a file saved again
// with 25 for 25.0 means the same.
func FromJSON(text []byte) (starlark.Value, error) {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(text))
	value, err := readValue(decoder)
	if err != nil {
		return nil, err
	}
	if _, err := decoder.ReadToken(); !errors.Is(err, io.EOF) {
		return nil, errors.New("more text follows the JSON value")
	}
	return value, nil
}

func readValue(decoder *jsontext.Decoder) (starlark.Value, error) {
	if decoder.StackDepth() > maxDepth {
		return nil, errTooDeep
	}
	token, err := decoder.ReadToken()
	if err != nil {
		return nil, err
	}
	switch token.Kind() {
	case 't', 'f':
		return starlark.Bool(token.Bool()), nil
	case '"':
		return starlark.String(token.String()), nil
	case '0':
		n, err := strconv.ParseFloat(token.String(), 64)
		if err != nil {
			return nil, errors.New("a number is too large")
		}
		return Number(n), nil
	case '[':
		var items []starlark.Value
		for decoder.PeekKind() != ']' {
			item, err := readValue(decoder)
			if err != nil {
				return nil, err
			}
			items = append(items, item)
		}
		_, err := decoder.ReadToken()
		return starlark.NewList(items), err
	case '{':
		return readRecord(decoder)
	}
	return starlark.None, nil
}

func readRecord(decoder *jsontext.Decoder) (starlark.Value, error) {
	record := &Record{}
	for {
		token, err := decoder.ReadToken()
		if err != nil || token.Kind() == '}' {
			return record, err
		}
		record.names = append(record.names, token.String())
		value, err := readValue(decoder)
		if err != nil {
			return nil, err
		}
		record.values = append(record.values, value)
	}
}

// Number returns n as an int if it is whole and exact, and otherwise as a float.
func Number(n float64) starlark.Value {
	if n == math.Trunc(n) && math.Abs(n) <= MaxExactInt {
		return starlark.MakeInt64(int64(n))
	}
	return starlark.Float(n)
}
