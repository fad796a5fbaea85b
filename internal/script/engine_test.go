package script_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/a2apark/a2apark/internal/script"
)

func TestTheEngineIsReadWithoutRunningTheFile(t *testing.T) {
	for source, want := range map[string]string{
		`ride(engine = 2, id = unknown())`:                    "2",
		"\ufeffx = 1\r\nride(id = 'a', engine = 2)":           "2",
		"def declare():\n  ride(engine = 2)\ndeclare()":       "2",
		"def unused():\n  ride(engine = 9)\nride(engine = 1)": "1",
		"# engine = 9\nride(summary = 'engine = 9')":          "1",
		"E = 1\nride(engine = E)":                             "1",
		"study(engine = 9)":                                   "1",
		"ride(engine = 0)":                                    "1",
		"ride(engine = 2":                                     "1",
		"load('x', 'y')\nride(\n  engine = 3, id = y)":        "a.star:3: the ride is written for engine 3, and this program has engines up to 2; upgrade a2apark",
		"ride(engine = 99999999999999999999)":                 "a.star:1: the ride is written for engine 99999999999999999999, and this program has engines up to 2; upgrade a2apark",
	} {
		engine, err := script.EngineOf("a.star", []byte(source), "ride", 2)
		got := fmt.Sprint(engine)
		if err != nil {
			got = err.Error()
		}
		if got != want {
			t.Errorf("%q gives %s, want %s", source, got, want)
		}
	}
}

func TestEveryFileTooLargeIsRefusedWithTheSameLimit(t *testing.T) {
	for _, kilobytes := range []int{300, 600, 5000} {
		source, err := script.Read("a.star", strings.NewReader(strings.Repeat("#", kilobytes<<10)))
		if err == nil {
			_, err = script.Load("a.star", source, nil, nil)
		}
		if want := "a.star: the file is larger than the limit of 256 KB"; fmt.Sprint(err) != want {
			t.Errorf("%d KB gives %v, want %s", kilobytes, err, want)
		}
	}
}
