package stdlib

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"go.starlark.net/starlark"

	"github.com/a2apark/a2apark/internal/script"
)

// maxDepth also stops a value that holds itself.
const maxDepth = 100

var errTooDeep = fmt.Errorf("a value is nested more than %d levels deep, or holds itself", maxDepth)

// ErrTooLarge is the error of an Encoder that has reached its limit.
var ErrTooLarge = errors.New("the value is too large")

// An Encoder writes compact JSON, with keys in the script's order. Unlike
// script.AppendJSON it takes any mapping or sequence, keeps 64-bit integers
// exact, and gives up as soon as the text is too long.
type Encoder struct {
	Limit int // bytes
	// Replace, if set, is asked about each mapping and sequence, and returns what to write for it.
	Replace func(starlark.Value) (starlark.Value, error)
}

// Append appends the JSON of value.
func (e Encoder) Append(dst []byte, value starlark.Value) ([]byte, error) {
	return e.append(dst, value, 0)
}

func (e Encoder) append(dst []byte, value starlark.Value, depth int) (_ []byte, err error) {
	if depth > maxDepth {
		return nil, errTooDeep
	}
	if _, holdsOthers := value.(starlark.Iterable); holdsOthers && e.Replace != nil {
		if value, err = e.Replace(value); err != nil {
			return nil, err
		}
	}
	switch value := value.(type) {
	case starlark.String, starlark.Bytes:
		dst, err = script.AppendJSON(dst, value)
	case starlark.Int:
		dst, err = appendInt(dst, value)
	case starlark.IterableMapping:
		dst, err = e.appendObject(dst, value, depth)
	case starlark.Indexable:
		dst = append(dst, '[')
		for i := 0; i < value.Len() && err == nil; i++ {
			if i > 0 {
				dst = append(dst, ',')
			}
			dst, err = e.append(dst, value.Index(i), depth+1)
		}
		dst = append(dst, ']')
	default:
		dst, err = script.AppendJSON(dst, value)
	}
	if err == nil && len(dst) > e.Limit {
		err = ErrTooLarge
	}
	return dst, err
}

func appendInt(dst []byte, value starlark.Int) ([]byte, error) {
	if n, ok := value.Int64(); ok {
		return strconv.AppendInt(dst, n, 10), nil
	}
	if n, ok := value.Uint64(); ok {
		return strconv.AppendUint(dst, n, 10), nil
	}
	return script.AppendJSON(dst, value)
}

func (e Encoder) appendObject(dst []byte, object starlark.IterableMapping, depth int) (_ []byte, err error) {
	dst = append(dst, '{')
	for i, item := range object.Items() {
		name, ok := item[0].(starlark.String)
		if !ok {
			return nil, fmt.Errorf("a dict has the key %s, but JSON keys are strings", item[0])
		}
		if i > 0 {
			dst = append(dst, ',')
		}
		if dst, err = e.append(append(script.AppendString(dst, string(name)), ':'), item[1], depth+1); err != nil {
			return nil, err
		}
	}
	return append(dst, '}'), nil
}

// Decode returns the value of a JSON text, with objects as dicts. A whole number
// becomes an int however it is spelt.
func Decode(text []byte) (starlark.Value, error) {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(text))
	value, err := decodeValue(decoder)
	if errors.Is(err, io.EOF) {
		return nil, errors.New("there is no JSON value")
	} else if err != nil {
		return nil, err
	}
	if _, err := decoder.ReadToken(); !errors.Is(err, io.EOF) {
		return nil, &jsontext.SyntacticError{ByteOffset: decoder.InputOffset(), Err: errors.New("more text follows the JSON value")}
	}
	return value, nil
}

func decodeValue(decoder *jsontext.Decoder) (starlark.Value, error) {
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
		return decodeNumber(token.String())
	case '[':
		var items []starlark.Value
		for decoder.PeekKind() != ']' {
			item, err := decodeValue(decoder)
			if err != nil {
				return nil, err
			}
			items = append(items, item)
		}
		_, err := decoder.ReadToken()
		return starlark.NewList(items), err
	case '{':
		return decodeObject(decoder)
	}
	return starlark.None, nil
}

func decodeNumber(text string) (starlark.Value, error) {
	if n, err := strconv.ParseInt(text, 10, 64); err == nil {
		return starlark.MakeInt64(n), nil
	}
	if n, err := strconv.ParseUint(text, 10, 64); err == nil {
		return starlark.MakeUint64(n), nil
	}
	n, err := strconv.ParseFloat(text, 64)
	if err != nil {
		return nil, errors.New("a number is too large")
	}
	return script.Number(n), nil
}

func decodeObject(decoder *jsontext.Decoder) (starlark.Value, error) {
	dict := new(starlark.Dict)
	for {
		token, err := decoder.ReadToken()
		if err != nil || token.Kind() == '}' {
			return dict, err
		}
		name := starlark.String(token.String())
		value, err := decodeValue(decoder)
		if err != nil {
			return nil, err
		}
		if err := dict.SetKey(name, value); err != nil {
			return nil, err
		}
	}
}

// JSONFault places an error in reading the JSON text of a file.
func JSONFault(file string, text []byte, err error) *script.Fault {
	fault := &script.Fault{File: file}
	if syntactic, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		fault.Line = 1 + bytes.Count(text[:min(int(syntactic.ByteOffset), len(text))], []byte("\n"))
		err = syntactic.Err
	}
	fault.Message = "this is not valid JSON: " + strings.TrimPrefix(err.Error(), "jsontext: ")
	return fault
}

func encodeJSON(c script.Call) (starlark.Value, error) {
	var value starlark.Value
	if err := c.Unpack("value", &value); err != nil {
		return nil, err
	}
	text, err := Encoder{Limit: script.MaxTextBytes}.Append(nil, value)
	if err != nil {
		return nil, fmt.Errorf("json.encode: %w", err)
	}
	c.Charge(len(text) / BytesPerStep)
	return starlark.String(text), nil
}

func decodeJSON(c script.Call) (starlark.Value, error) {
	var text string
	var fallback starlark.Value
	if err := c.Unpack("text", &text, "default?", &fallback); err != nil {
		return nil, err
	}
	c.Charge(len(text))
	value, err := Decode([]byte(text))
	switch {
	case err == nil:
		return value, nil
	case fallback != nil:
		return fallback, nil
	}
	return nil, fmt.Errorf("json.decode: %w", err)
}
