package study

import (
	"errors"
	"fmt"
	"math"
	"strconv"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"github.com/a2apark/a2apark/internal/script"
)

// math.Exp and math.Log differ in the last bit between CPUs, and the compiler
// may fuse a*b+c into one instruction on some. The functions here use only
// operations that IEEE 754 fixes, and each float64(...) around a product forbids
// that fusion, so that a stranger re-derives the same bits.

// ln 2 in two parts, the first with enough trailing zeros that k*ln2High is exact.
const (
	ln2High = 0x1.62e42feep-1
	ln2Low  = math.Ln2 - ln2High
)

func exp(x float64) float64 {
	switch {
	case x < -700:
		return 0
	case !(x <= 700):
		return math.NaN()
	}
	k := math.Round(x / math.Ln2)
	r := x - float64(k*ln2High) - float64(k*ln2Low)
	series := 1.0
	for n := 16.0; n > 0; n-- {
		series = 1 + float64(r*series)/n
	}
	return math.Ldexp(series, int(k))
}

func log(x float64) float64 {
	if !(x > 0) || math.IsInf(x, 0) {
		return math.NaN()
	}
	m, k := math.Frexp(x)
	if m < math.Sqrt2/2 {
		m, k = math.Ldexp(m, 1), k-1
	}
	z := (m - 1) / (m + 1)
	series := 0.0
	for n := 25.0; n > 0; n -= 2 {
		series = 2/n + float64(float64(z*z)*series)
	}
	return float64(float64(k)*ln2High) + (float64(z*series) + float64(float64(k)*ln2Low))
}

func unary(name string, f func(float64) float64) *starlark.Builtin {
	return script.Expression(name, func(c script.Call) (starlark.Value, error) {
		var value starlark.Value
		if err := starlark.UnpackPositionalArgs(c.Word, c.Args, c.Kwargs, 1, &value); err != nil {
			return nil, err
		}
		x, ok := starlark.AsFloat(value)
		if y := f(x); ok && !math.IsNaN(y) {
			return starlark.Float(y), nil
		}
		return nil, fmt.Errorf("%s(%s) has no value", name, value)
	})
}

// round gives the nearest number with so many decimals, and the even one at a tie.
func round(c script.Call) (starlark.Value, error) {
	var value starlark.Value
	var digits int
	if err := c.Unpack("number", &value, "digits?", &digits); err != nil {
		return nil, err
	}
	x, ok := starlark.AsFloat(value)
	if !ok || digits < 0 || digits > 15 {
		return nil, errors.New("round: it takes a number, and 0 to 15 digits")
	}
	rounded, err := strconv.ParseFloat(strconv.FormatFloat(x, 'f', digits, 64), 64)
	return script.Number(rounded), err
}

func sum(c script.Call) (total starlark.Value, err error) {
	var numbers *starlark.List
	if err := starlark.UnpackPositionalArgs(c.Word, c.Args, c.Kwargs, 1, &numbers); err != nil {
		return nil, err
	}
	total = starlark.MakeInt(0)
	for number := range numbers.Elements() {
		if total, err = starlark.Binary(syntax.PLUS, total, number); err != nil {
			return nil, fmt.Errorf("sum: %w", err)
		}
	}
	return total, nil
}
