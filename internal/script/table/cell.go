package table

import (
	"errors"
	"regexp"
	"strconv"
	"strings"
	"time"

	"go.starlark.net/starlark"

	"github.com/a2apark/a2apark/internal/script"
	"github.com/a2apark/a2apark/internal/script/said"
)

// A cellReader gives the cells of one column their type. It is shown them all
// before it reads any. Cells come and go in their linked form, and an error
// completes the sentence "the column has X, …".
type cellReader interface {
	learn(cell string)
	read(cell string) (string, error)
}

// newReader returns nil for text, and for a type that there is not.
func newReader(kind string, separator rune) cellReader {
	switch kind {
	case "number", "integer":
		return &numberReader{whole: kind == "integer", separator: separator}
	case "boolean":
		return booleanReader{}
	case "date":
		return &dateReader{seen: map[string][]said.Date{}}
	}
	return nil
}

type booleanReader struct{}

func (booleanReader) learn(string) {}

func (booleanReader) read(cell string) (string, error) {
	switch strings.ToLower(searchable(cell)) {
	case "true", "yes", "y", "1":
		return "=true", nil
	case "false", "no", "n", "0":
		return "=false", nil
	}
	return "", errors.New("which is not true, false, yes, no, 1 or 0")
}

// A numberReader learns whether its column marks decimals with a point or a comma.
type numberReader struct {
	whole        bool
	separator    rune
	point, comma bool // some cell can be read only so
}

var (
	// The groups are what stands before the digits, the digits, and what stands after.
	dressedNumber = regexp.MustCompile(`^([-+−(]? ?(?:[A-Z]{3}|[A-Z]{0,2}\p{Sc})? ?[-−]?)([\d.,' ]*\d(?:[eE][-+]?\d{1,3})?)( ?(?:[A-Z]{3}|\p{Sc})? ?[-)]?)$`)
	withPoint     = regexp.MustCompile(`^(?:\d*|[1-9]\d{0,2}(?:[,' ]\d\d\d?)*[,' ]\d{3})(?:\.\d+)?(?:[eE].*)?$`)
	withComma     = regexp.MustCompile(`^(?:\d*|[1-9]\d{0,2}(?:[.' ]\d{3})+)(?:,\d+)?(?:[eE].*)?$`)
	oddSpaces     = strings.NewReplacer("\u00a0", " ", "\u202f", " ", "’", "'")
	fromPoint     = strings.NewReplacer(",", "", "'", "", " ", "")
	fromComma     = strings.NewReplacer(".", "", "'", "", " ", "", ",", ".")
)

// readings returns the number as read with a decimal point and with a decimal comma, or "" where it cannot be.
func readings(cell string) (point, comma string) {
	if strings.Trim(cell, "0123456789") == "" && !strings.ContainsAny(cell, ".,") {
		return cell, cell
	}
	match := dressedNumber.FindStringSubmatch(oddSpaces.Replace(cell))
	if match == nil || strings.Contains(match[1], "(") != strings.Contains(match[3], ")") {
		return "", ""
	}
	sign := ""
	if strings.ContainsAny(match[1]+match[3], "-−(") {
		sign = "-"
	}
	if withPoint.MatchString(match[2]) {
		point = sign + fromPoint.Replace(match[2])
	}
	if withComma.MatchString(match[2]) {
		comma = sign + fromComma.Replace(match[2])
	}
	return point, comma
}

func (r *numberReader) learn(cell string) {
	if point, comma := readings(cell); point == "" || comma == "" {
		r.point, r.comma = r.point || point != "", r.comma || comma != ""
	}
}

func (r *numberReader) read(cell string) (string, error) {
	text, err := r.choose(cell)
	if err != nil {
		return "", err
	}
	var value starlark.Value
	if n, err := strconv.ParseInt(text, 10, 64); err == nil {
		value = starlark.MakeInt64(n)
	} else if n, err := strconv.ParseFloat(text, 64); err == nil {
		value = script.Number(n)
	} else {
		return "", errors.New("which is not a number")
	}
	if _, isInt := value.(starlark.Int); r.whole && !isInt {
		return "", errors.New("which is not a whole number")
	}
	return lineOf(value)
}

func (r *numberReader) choose(cell string) (string, error) {
	if number, isJSON := strings.CutPrefix(cell, "="); isJSON {
		return number, nil
	}
	point, comma := readings(cell)
	switch {
	case point == comma || comma == "":
		return point, nil
	case point == "" || r.comma && !r.point:
		return comma, nil
	case r.point && !r.comma:
		return point, nil
	case r.whole && strings.Contains(point, "."):
		return comma, nil
	case r.whole || !r.point && r.separator != ';' && r.separator != '\t':
		return point, nil
	}
	return "", errors.New("in which the mark may part thousands or decimals, and the other cells do not say which; write numbers without thousands marks")
}

// A dateReader learns whether its column puts the day or the month first.
type dateReader struct {
	dayFirst, monthFirst bool
	seen                 map[string][]said.Date // a column repeats few dates
}

func isISO(cell string) bool {
	_, err := time.Parse(time.DateOnly, cell)
	return err == nil
}

func (r *dateReader) dates(cell string) []said.Date {
	dates, known := r.seen[cell]
	if !known {
		if dates = said.Dates(cell); len(r.seen) < 10_000 {
			r.seen[cell] = dates
		}
	}
	return dates
}

func (r *dateReader) learn(cell string) {
	if isISO(cell) {
		return
	}
	for _, date := range r.dates(cell) {
		r.dayFirst, r.monthFirst = r.dayFirst || date.DayFirst, r.monthFirst || date.MonthFirst
	}
}

func (r *dateReader) read(cell string) (string, error) {
	if isISO(cell) {
		return cell, nil
	}
	dates := r.dates(cell)
	if len(dates) != 1 || dates[0].Readings[0].Year == 0 {
		return "", errors.New("which is not a date with its year, such as 2026-03-05")
	}
	switch days := dates[0].Readings; {
	case len(days) == 1 || r.dayFirst && !r.monthFirst:
		return days[0].String(), nil
	case r.monthFirst && !r.dayFirst:
		return days[1].String(), nil
	}
	return "", errors.New("in which the day or the month may come first, and the other cells do not say which; write dates as 2026-03-05")
}
