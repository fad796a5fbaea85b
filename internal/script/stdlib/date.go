package stdlib

import (
	"fmt"
	"regexp"
	"time"

	"go.starlark.net/starlark"

	"github.com/a2apark/a2apark/internal/script"
	"github.com/a2apark/a2apark/internal/script/said"
)

// A moment is a day or a time in UTC. Scripts hold it as ISO 8601 text, which
// goes into the state and sorts in order.
type moment struct {
	time.Time
	dayOnly bool
}

func (m *moment) Unpack(value starlark.Value) error {
	text, _ := starlark.AsString(value)
	for _, layout := range []string{time.DateOnly, time.RFC3339} {
		if when, err := time.Parse(layout, text); err == nil {
			*m = moment{when.UTC(), layout == time.DateOnly}
			return nil
		}
	}
	return fmt.Errorf(`got %s, want a day such as "2026-03-05" or a time such as "2026-03-05T14:30:00Z"`, value)
}

func addToDate(c script.Call) (starlark.Value, error) {
	var when moment
	var days, hours, minutes, seconds int32
	if err := c.Unpack("when", &when, "days?", &days, "hours?", &hours, "minutes?", &minutes, "seconds?", &seconds); err != nil {
		return nil, err
	}
	later := time.Unix(when.Unix()+((int64(days)*24+int64(hours))*60+int64(minutes))*60+int64(seconds), 0).UTC()
	if later.Year() < 1 || later.Year() > 9999 {
		return nil, fmt.Errorf("%s: the year %d is out of range", c.Word, later.Year())
	}
	if when.dayOnly && len(c.Args) <= 2 && !namesTime(c.Kwargs) {
		return starlark.String(later.Format(time.DateOnly)), nil
	}
	return starlark.String(later.Format(time.RFC3339)), nil
}

// namesTime goes by the names, so that adding 0 minutes gives the same form as adding 1.
func namesTime(kwargs []starlark.Tuple) bool {
	for _, pair := range kwargs {
		if pair[0] != starlark.String("when") && pair[0] != starlark.String("days") {
			return true
		}
	}
	return false
}

func between(unit int64) word {
	return func(c script.Call) (starlark.Value, error) {
		var from, to moment
		err := c.Unpack("a", &from, "b", &to)
		return starlark.MakeInt64((to.Unix() - from.Unix()) / unit), err
	}
}

func weekday(c script.Call) (starlark.Value, error) {
	var when moment
	err := c.Unpack("when", &when)
	return starlark.MakeInt((int(when.Weekday()) + 6) % 7), err
}

var (
	directive = regexp.MustCompile(`(?s)%-?.?`)
	layouts   = map[string]string{
		"%Y": "2006", "%y": "06", "%m": "01", "%d": "02", "%-m": "1", "%-d": "2", "%B": "January", "%b": "Jan",
		"%A": "Monday", "%a": "Mon", "%H": "15", "%M": "04", "%S": "05", "%%": "%",
	}
)

func formatDate(c script.Call) (starlark.Value, error) {
	var when moment
	var format string
	err := c.Unpack("when", &when, "format", &format)
	text := directive.ReplaceAllStringFunc(format, func(name string) string {
		if layouts[name] == "" {
			err = fmt.Errorf("%s: %q is no directive", c.Word, name)
		}
		return when.Format(layouts[name])
	})
	return starlark.String(text), err
}

func parseDate(c script.Call) (starlark.Value, error) {
	var text string
	if err := c.Unpack("text", &text); err != nil {
		return nil, err
	}
	c.Charge(said.StepsPerByte * len(text))
	if dates := said.Dates(text); len(dates) == 1 && len(dates[0].Readings) == 1 && dates[0].Readings[0].Year != 0 {
		return starlark.String(dates[0].Readings[0].String()), nil
	}
	return starlark.None, nil
}
