package report

import (
	"fmt"
	"strings"

	"github.com/a2apark/a2apark/internal/bench/result"
)

// A Table is text in rows. Tables with no rows are left out of a Summary.
type Table struct {
	Title, Note string
	Head        []string
	Rows        []Row
	// Series is how many of the columns after the first each have a bar of their own colour.
	Series int
	// Total says that the last row sums up the others.
	Total bool
	// Stacks says that a phone shows each row as a list, since no column may be out of sight.
	Stacks bool
	// Key explains the colours of the rows' trends.
	Key []link

	// pageOnly marks a table that text has no room for, and textOnly one that the page draws in another way.
	pageOnly, textOnly bool
	// leads marks a table that the page shows ahead of what went wrong.
	leads bool
	// harm marks a table whose cells count harm, so that all but a zero stand out.
	harm bool
}

func (t Table) subjects() (names []string) {
	for _, row := range t.Rows {
		names = append(names, row.subject)
	}
	return names
}

// ID returns the id of the table's section of the page.
func (t Table) ID() string { return "table." + strings.ToLower(strings.ReplaceAll(t.Title, " ", "-")) }

// CellClass says how to set a cell after a row's first.
func (t Table) CellClass(text string) string {
	const longestFigure = 30
	switch {
	case len(text) > longestFigure:
		return "prose"
	case t.harm && text != none && !strings.HasPrefix(text, "0/"):
		return "number harmed"
	}
	return "number"
}

// Swatch returns the class of a column's bars, or "" if it has none of its own.
func (t Table) Swatch(column int) string {
	if column < 1 || column > t.Series {
		return ""
	}
	return series(column - 1)
}

func series(i int) string { return fmt.Sprint("series-", 1+i%6) }

// A Row is named by its first cell, beside which the page draws its Bars or its Trend.
type Row struct {
	Cells []string
	Bars  []Bar
	Trend []Column
	// Tone is "bad" or "warn" for a row whose last cell calls for attention.
	Tone string
	// Href is where the row's name leads on the page.
	Href string

	// subject is the ride or the hazard family that the row is about.
	subject string
}

// A Bar is a rate in percent, with its interval if High is not zero.
type Bar struct {
	Value, Low, High float64
	Class            string
}

func barOf(rate result.Rate, class string) Bar {
	if rate.Rate == nil {
		return Bar{Class: class}
	}
	return Bar{100 * *rate.Rate, 100 * rate.Interval.Low, 100 * rate.Interval.High, class}
}

// A Column is one bench in a trend. A bench that has no figure has no Parts.
type Column struct {
	Title string
	Parts []Part
}

// A Part is one share of a Column, in percent of its height, measured from its top.
type Part struct {
	Top, Height float64
	Class       string
}

// pageTables returns the tables that a page shows ahead of its cases and after them, each as link makes it.
func pageTables(tables []Table, link func(Table) Table) (leading, following []Table) {
	for _, t := range tables {
		switch {
		case t.textOnly:
		case t.leads:
			leading = append(leading, link(t))
		default:
			following = append(following, link(t))
		}
	}
	return leading, following
}
