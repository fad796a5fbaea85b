package report

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/a2apark/a2apark/internal/lab/study"
)

// The frame of a line chart, in the units of its viewBox.
const (
	chartWidth, chartHeight = 520, 250
	chartLeft, chartRight   = 48, 508
	chartTop, chartBottom   = 12, 212
	// seriesColours is how many the style sheet has.
	seriesColours = 6
	// maxMarkedRounds is the longest path whose every point gets a mark.
	maxMarkedRounds = 24
)

// A scale maps values to a coordinate, and knows round values to label.
type scale struct {
	low, high, step float64
	from, to        float64
}

// newScale covers values with about five steps of 1, 2 or 5 times a power of ten.
func newScale(values []float64, from, to float64) scale {
	low, high := 0.0, 0.0
	if len(values) > 0 {
		low, high = slices.Min(values), slices.Max(values)
	}
	// Halves, since the span of two finite numbers may not be finite.
	margin := max((high/2-low/2)/10, math.Abs(high)*1e-6, 1e-9)
	if low == high {
		margin = max(math.Abs(high)/10, 0.5)
	}
	step := roundStep((high/2 - low/2 + margin) / 2.5)
	bottom := math.Floor((low-margin)/step) * step
	if low >= 0 {
		bottom = max(bottom, 0)
	}
	return scale{bottom, math.Ceil((high+margin)/step) * step, step, from, to}
}

func roundStep(least float64) float64 {
	power := math.Pow(10, math.Floor(math.Log10(least)))
	for _, factor := range []float64{1, 2, 5} {
		if factor*power >= least {
			return factor * power
		}
	}
	return 10 * power
}

func (s scale) at(value float64) float64 {
	return tenths(s.from + (value-s.low)/(s.high-s.low)*(s.to-s.from))
}

func tenths(n float64) float64 { return math.Round(n*10) / 10 }

// A tick is a label at a coordinate.
type tick struct {
	At    float64
	Label string
}

func (s scale) ticks() []tick {
	var ticks []tick
	for i := range 12 {
		if value := s.low + float64(i)*s.step; value <= s.high+s.step/2 {
			ticks = append(ticks, tick{s.at(value), number(math.Round(value/s.step) * s.step)})
		}
	}
	return ticks
}

// number shows four decimals at most, or three digits of something smaller.
func number(n float64) string {
	switch size := math.Abs(n); {
	case size < 1e-12:
		return "0"
	case size < 1e-3 || size >= 1e12:
		return strconv.FormatFloat(n, 'g', 3, 64)
	case size >= 100:
		return strconv.FormatFloat(math.Round(n*100)/100, 'f', -1, 64)
	}
	return strconv.FormatFloat(math.Round(n*1e4)/1e4, 'f', -1, 64)
}

// A lineChart is a study's chart, laid out.
type lineChart struct {
	Title          string
	Rounds, Levels []tick
	Lines          []tick
	Paths          []chartPath
	Summary        string
}

type chartPath struct {
	Name   string
	Colour int
	// Width falls from one path to the next, so that paths which coincide all show.
	Width  float64
	Points string
	Marks  []chartMark
}

type chartMark struct {
	X, Y, Radius float64
	Label        string
}

func chartValues(chart study.Chart) []float64 {
	var values []float64
	for _, series := range chart.Series {
		values = append(values, series.Values...)
	}
	for _, line := range chart.Lines {
		values = append(values, line.Value)
	}
	return values
}

// layOutChart takes the round of the series' first values.
func layOutChart(chart study.Chart, y scale, first int) lineChart {
	rounds := 1
	for _, series := range chart.Series {
		rounds = max(rounds, len(series.Values))
	}
	x := scale{low: 0.5, high: float64(rounds) + 0.5, from: chartLeft, to: chartRight}
	laid := lineChart{Title: chart.Title, Levels: y.ticks()}
	every := max(1, int(roundStep(float64(rounds)/8)))
	for round := (first + every - 1) / every * every; round < first+rounds; round += every {
		laid.Rounds = append(laid.Rounds, tick{x.at(float64(round - first + 1)), strconv.Itoa(round)})
	}
	var summary []string
	for i, series := range chart.Series {
		path := chartPath{Name: series.Name, Colour: i%seriesColours + 1, Width: 2}
		if rounds <= maxMarkedRounds {
			path.Width += tenths(float64(len(chart.Series)-1-i) * min(2, 5/float64(len(chart.Series))))
		}
		var points strings.Builder
		for at, value := range series.Values {
			mark := chartMark{X: x.at(float64(at + 1)), Y: y.at(value), Radius: path.Width + 1.5}
			fmt.Fprintf(&points, "%g,%g ", mark.X, mark.Y)
			if rounds <= maxMarkedRounds {
				mark.Label = fmt.Sprintf("%s, round %d: %s", series.Name, at+first, number(value))
				path.Marks = append(path.Marks, mark)
			}
		}
		path.Points = points.String()
		laid.Paths = append(laid.Paths, path)
		if n := len(series.Values); n > 0 {
			summary = append(summary, fmt.Sprintf("%s goes from %s to %s", series.Name, number(series.Values[0]), number(series.Values[n-1])))
		}
	}
	for _, line := range chart.Lines {
		laid.Lines = append(laid.Lines, tick{y.at(line.Value), line.Name + " " + number(line.Value)})
		summary = append(summary, line.Name+" is "+number(line.Value))
	}
	laid.Summary = chart.Title + " by round: " + strings.Join(summary, "; ")
	return laid
}
