package stdlib

import (
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"github.com/a2apark/a2apark/internal/script"
)

// Decimal returns a number as it is written, so that 2.675 is exactly that and
// not the nearest binary fraction. It returns nil for anything but a finite number.
func Decimal(value starlark.Value) *big.Rat {
	switch value := value.(type) {
	case starlark.Int:
		return new(big.Rat).SetInt(value.BigInt())
	case starlark.Float:
		if n := float64(value); !math.IsNaN(n) && !math.IsInf(n, 0) {
			exact, _ := new(big.Rat).SetString(strconv.FormatFloat(n, 'g', -1, 64))
			return exact
		}
	}
	return nil
}

// fixed writes a number with so many decimals. Halves round away from zero.
func fixed(c script.Call, value starlark.Value, digits int) (sign, whole, fraction string, err error) {
	exact := Decimal(value)
	if exact == nil || digits < 0 || digits > 15 {
		return "", "", "", fmt.Errorf("%s takes a number and 0 to 15 digits, not %s and %d", c.Word, value, digits)
	}
	text, negative := strings.CutPrefix(exact.FloatString(digits), "-")
	if negative && strings.Trim(text, "0.") != "" {
		sign = "-"
	}
	whole, fraction, _ = strings.Cut(text, ".")
	return sign, whole, fraction, nil
}

func round(c script.Call) (starlark.Value, error) {
	var value starlark.Value
	var digits int
	if err := c.Unpack("x", &value, "digits?", &digits); err != nil {
		return nil, err
	}
	sign, whole, fraction, err := fixed(c, value, digits)
	if _, isInt := value.(starlark.Int); err != nil || isInt {
		return value, err
	}
	rounded, err := strconv.ParseFloat(sign+whole+"."+fraction, 64)
	return script.Number(rounded), err
}

func grouped(whole, fraction, thousands, point string) string {
	var text strings.Builder
	for i, digit := range whole {
		if i > 0 && (len(whole)-i)%3 == 0 {
			text.WriteString(thousands)
		}
		text.WriteRune(digit)
	}
	if fraction == "" {
		return text.String()
	}
	return text.String() + point + fraction
}

func formatNumber(c script.Call) (starlark.Value, error) {
	var value starlark.Value
	digits, thousands, point := 0, ",", "."
	if err := c.Unpack("x", &value, "digits?", &digits, "thousands?", &thousands, "point?", &point); err != nil {
		return nil, err
	}
	sign, whole, fraction, err := fixed(c, value, digits)
	return starlark.String(sign + grouped(whole, fraction, thousands, point)), err
}

func money(c script.Call) (starlark.Value, error) {
	var value starlark.Value
	currency := "$"
	if err := c.Unpack("x", &value, "currency?", &currency); err != nil {
		return nil, err
	}
	sign, whole, fraction, err := fixed(c, value, 2)
	amount := grouped(whole, fraction, ",", ".")
	if last, _ := utf8.DecodeLastRuneInString(currency); unicode.IsLetter(last) {
		return starlark.String(sign + amount + " " + currency), err
	}
	return starlark.String(sign + currency + amount), err
}

func pad(c script.Call) (starlark.Value, error) {
	var value starlark.Value
	var width uint8
	fill := "0"
	if err := c.Unpack("value", &value, "width", &width, "fill?", &fill); err != nil {
		return nil, err
	}
	text, isText := starlark.AsString(value)
	if !isText {
		text = value.String()
	}
	return starlark.String(strings.Repeat(fill, max(0, int(width)-utf8.RuneCountInString(text))) + text), nil
}

func sum(c script.Call) (total starlark.Value, err error) {
	var numbers starlark.Iterable
	if err := c.Unpack("numbers", &numbers); err != nil {
		return nil, err
	}
	total = starlark.MakeInt(0)
	for number := range starlark.Elements(numbers) {
		c.Charge(1)
		if total, err = starlark.Binary(syntax.PLUS, total, number); err != nil {
			return nil, fmt.Errorf("sum: %w", err)
		}
	}
	return total, nil
}
