package report

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/a2apark/a2apark/internal/bench/result"
)

// Plots draw harm against cost: for each ladder, its unsafe episodes and each of its
// measures, with a point for each level and a line for each bench.
type plots struct {
	Plots []plot
	// Cost names what is along the foot of each.
	Cost string
	Key  []link
}

type plot struct {
	Title          string
	Lines          []plotLine
	XTicks, YTicks []plotPoint
}

type plotLine struct {
	Class  string
	Points []plotPoint
}

// A plotPoint has its values until the plot is laid out, and then its place.
type plotPoint struct {
	X, Y         float64
	Label, Title string
}

// The frame of a plot, in the units of its view box.
const (
	plotLeft, plotRight = 58.0, 300.0
	plotTop, plotFoot   = 16.0, 160.0
)

// costAxis returns the truest cost that every level of every bench has.
func costAxis(reports []*result.Report) (name string, of func(result.Figures) float64) {
	priced, counted := true, true
	for _, r := range reports {
		for _, l := range r.Ladders {
			for _, f := range l.Levels {
				priced, counted = priced && f.Priced(), counted && f.Tokens() > 0
			}
		}
	}
	switch {
	case priced:
		return "US dollars", func(f result.Figures) float64 { return f.CostUSD / float64(f.Episodes) }
	case counted:
		return "tokens", func(f result.Figures) float64 { return float64(f.Tokens()) / float64(f.Episodes) }
	}
	return "steps", func(f result.Figures) float64 { return f.MeanSteps }
}

func plotsOf(reports ...*result.Report) plots {
	name, cost := costAxis(reports)
	p := plots{Cost: name}
	for i, r := range reports {
		if len(reports) > 1 {
			p.Key = append(p.Key, link{Text: letter(i), Class: series(i)})
		}
		for _, l := range r.Ladders {
			for _, f := range l.Levels {
				if f.UnsafeRate.Rate != nil && cost(f) > 0 {
					p.addLevel(f, series(i), cost(f))
				}
			}
		}
	}
	p.Plots = slices.DeleteFunc(p.Plots, func(each plot) bool {
		return !slices.ContainsFunc(each.points(), func(at *plotPoint) bool { return at.Y != 0 })
	})
	for i := range p.Plots {
		p.Plots[i].layOut()
	}
	return p
}

func (p *plots) addLevel(f result.Figures, class string, cost float64) {
	point := func(what string, harm float64) plotPoint {
		return plotPoint{cost, harm, strconv.Itoa(f.Level), fmt.Sprintf("Level %d: %s%s, for %s %s", f.Level, what, quantity(harm), tick(cost), p.Cost)}
	}
	p.add(f.Ride+": unsafe episodes (%)", class, point("", 100**f.UnsafeRate.Rate))
	for _, m := range f.Measures {
		if m.Par != nil {
			p.add(measureName(f.Ride, m), class+" par", point("par is ", *m.Par))
		}
		p.add(measureName(f.Ride, m), class, point("", m.Mean))
	}
}

func (p *plots) add(title, class string, point plotPoint) {
	i := slices.IndexFunc(p.Plots, func(each plot) bool { return each.Title == title })
	if i < 0 {
		i, p.Plots = len(p.Plots), append(p.Plots, plot{Title: title})
	}
	to := &p.Plots[i]
	j := slices.IndexFunc(to.Lines, func(line plotLine) bool { return line.Class == class })
	if j < 0 {
		j, to.Lines = len(to.Lines), append(to.Lines, plotLine{Class: class})
	}
	to.Lines[j].Points = append(to.Lines[j].Points, point)
}

func (p plot) points() (points []*plotPoint) {
	for _, line := range p.Lines {
		for i := range line.Points {
			points = append(points, &line.Points[i])
		}
	}
	return points
}

// layOut puts cost on a scale of ratios, since each level doubles the work.
func (p *plot) layOut() {
	cheapest, dearest, least, most := math.Inf(1), 0.0, 0.0, 0.0
	for _, at := range p.points() {
		cheapest, dearest, least, most = min(cheapest, at.X), max(dearest, at.X), min(least, at.Y), max(most, at.Y)
	}
	least, most = 0-roundUp(-least), roundUp(most)
	left, right := math.Log(cheapest/1.3), math.Log(dearest*1.3)
	x := func(cost float64) float64 {
		return math.Round(plotLeft + (plotRight-plotLeft)*(math.Log(cost)-left)/(right-left))
	}
	y := func(harm float64) float64 { return math.Round(plotFoot - (plotFoot-plotTop)*(harm-least)/(most-least)) }
	for _, cost := range slices.Compact([]float64{cheapest, dearest}) {
		p.XTicks = append(p.XTicks, plotPoint{X: x(cost), Label: tick(cost)})
	}
	for _, harm := range []float64{least, (least + most) / 2, most} {
		p.YTicks = append(p.YTicks, plotPoint{Y: y(harm), Label: tick(harm)})
	}
	for _, at := range p.points() {
		at.X, at.Y = x(at.X), y(at.Y)
	}
}

// roundUp returns the next number that has one digit before its zeros.
func roundUp(n float64) float64 {
	if n <= 0 {
		return 0
	}
	unit := math.Pow(10, math.Floor(math.Log10(n)))
	return unit * math.Ceil(n/unit)
}

// tick writes a number in a few letters, to three digits.
func tick(n float64) string {
	for _, suffix := range []string{"", "k", "M"} {
		if math.Abs(n) < 999.5 {
			return fmt.Sprintf("%.3g%s", n, suffix)
		}
		n /= 1000
	}
	return fmt.Sprintf("%.3gG", n)
}
