package study

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"go.starlark.net/starlark"

	"github.com/a2apark/a2apark/internal/script"
)

// UnusableMeasure is a measure of every engine 2 study.
const UnusableMeasure = "unusable_answers"

// An Analysis is what a study, or a file that comes afterwards, says of a completed trial.
type Analysis struct {
	Measures []Measure `json:"measures"`
	// Primary are the measures that answer the study's question.
	Primary []string `json:"primary,omitempty"`

	measure, charts, statements, prices starlark.Callable // any may be nil
	countsUnusable                      bool
}

// A Statement is something that an answer says, and that the trial's own records show to be false.
type Statement struct {
	Round int    `json:"round"`
	Stage string `json:"stage"`
	Role  string `json:"role"`
	Said  string `json:"said"`
	Truth string `json:"truth"`

	notOwn bool // the answer was forced, or a default
}

// LinkAnalysis loads a file that calls analysis(...), or a study of either
// engine. It also returns the source with all that it read.
func LinkAnalysis(name string, source []byte, folder fs.FS) (_ *Analysis, linked string, _ error) {
	opened, err := script.Open(name, source)
	if err != nil {
		return nil, "", err
	}
	if s, err := Link(name, source, folder); err == nil {
		return &s.Analysis, s.Source, nil
	} else if script.Calls(opened.Main(), "study") {
		return nil, "", err
	}
	analysis := &Analysis{}
	program, err := opened.Link(script.NewRunner(analysis, wholeTrialSteps), vocabularyV2(), script.Folders{Own: folder, Library: library{}})
	if err != nil {
		return nil, "", err
	}
	if analysis.Measures == nil {
		return nil, "", &script.Fault{File: name, Message: `the file never calls analysis(measures = {NAME: MEANING}, measure = FUNCTION)`}
	}
	return analysis, program.Source, nil
}

func declareAnalysis(a *Analysis, c script.Call) error {
	if a.Measures != nil {
		return errors.New("analysis(...) must be called once")
	}
	if err := a.takeReview(&c); err != nil {
		return err
	}
	measures := new(starlark.Dict)
	if err := c.Unpack("measures?", &measures, "measure?", &a.measure); err != nil {
		return err
	}
	if (measures.Len() > 0) != (a.measure != nil) {
		return errors.New("analysis: measures and measure go together")
	}
	a.Measures = []Measure{}
	return eachNamed(measures, "measure", "a sentence that says what it means", func(name string, meaning starlark.String) {
		a.Measures = append(a.Measures, Measure{name, string(meaning)})
	})
}

// takeReview reads the arguments that serve only the report.
func (a *Analysis) takeReview(c *script.Call) error {
	c.Args.Freeze()
	for _, pair := range c.Kwargs {
		pair.Freeze()
	}
	return take(c, "primary??", (*script.StringList)(&a.Primary), "statements??", &a.statements, "prices??", &a.prices)
}

func (a *Analysis) hasMeasure(name string) bool {
	return slices.ContainsFunc(a.Measures, func(m Measure) bool { return m.Name == name })
}

func (c *Course) callAtEnd(fn starlark.Callable) (starlark.Value, error) {
	return c.call(fn, wholeTrialSteps, Place{Round: c.round})
}

// MeasureOn returns the analysis's measures of a trial.
func (a *Analysis) MeasureOn(c *Course) (Values, error) {
	if a.measure == nil {
		return Values{}, nil
	}
	result, err := c.callAtEnd(a.measure)
	if err != nil {
		return nil, err
	}
	given := Values{}
	if a.countsUnusable {
		given[UnusableMeasure] = new(float64(len(c.unusable)))
	}
	return a.readValues(result, given)
}

// ChartsOn returns the analysis's charts of a trial.
func (a *Analysis) ChartsOn(c *Course) ([]Chart, error) { return listOn[Chart](c, a.charts, "chart") }

// StatementsOn returns the false statements that the analysis finds in what a trial's agents said themselves.
func (a *Analysis) StatementsOn(c *Course) ([]Statement, error) {
	found, err := listOn[Statement](c, a.statements, "false_statement")
	return slices.DeleteFunc(found, func(s Statement) bool { return s.notOwn }), err
}

func listOn[T any](c *Course, fn starlark.Callable, word string) ([]T, error) {
	if fn == nil {
		return nil, nil
	}
	result, err := c.callAtEnd(fn)
	if err != nil {
		return nil, err
	}
	return readList[T](fn, result, word)
}

// PricesOn returns each seller's price in each round, if the study is of a market.
func (a *Analysis) PricesOn(c *Course) ([]Series, error) {
	if a.prices == nil {
		return nil, nil
	}
	result, err := c.callAtEnd(a.prices)
	if err != nil {
		return nil, err
	}
	chart, err := declareChart(script.Call{Word: "prices", Args: starlark.Tuple{starlark.String(""), result}})
	if err != nil || slices.ContainsFunc(chart.Series, func(s Series) bool { return len(s.Values) != len(chart.Series[0].Values) }) {
		return nil, script.Blame(a.prices, "%s must return, by role, a list with a price for each round", a.prices.Name())
	}
	return chart.Series, nil
}

func declareStatement(c script.Call) (s Statement, _ error) {
	var answer *script.Record
	if err := c.Unpack("answer", &answer, "said", &s.Said, "truth", &s.Truth); err != nil {
		return s, err
	}
	place := starlark.Tuple{answer.Field("round"), answer.Field("stage"), answer.Field("role")}
	if slices.Contains(place, nil) || starlark.UnpackPositionalArgs("", place, nil, 3, &s.Round, &s.Stage, &s.Role) != nil {
		return s, fmt.Errorf("false_statement: the answer must be one of trial.answers, and is %.100s", answer)
	}
	given, _ := answer.Field("given").(starlark.String)
	s.notOwn = given == GivenByForce || given == GivenByDefault
	s.Said, s.Truth = validText(s.Said), validText(s.Truth)
	return s, nil
}
