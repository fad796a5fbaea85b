package report

import (
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"github.com/a2apark/a2apark/internal/bench/result"
)

const none = "–"

// percent never rounds to all or nothing what is neither.
func percent(rate float64) string {
	if rate > 0 && rate < 0.005 {
		return "<1%"
	}
	if rate < 1 && rate >= 0.995 {
		return ">99%"
	}
	return fmt.Sprintf("%.0f%%", 100*rate)
}

func ratio(count, of int) string { return fmt.Sprintf("%d/%d", count, of) }

func fraction(r result.Rate) string { return ratio(r.Count, r.Of) }

// share returns count in percent of of.
func share(count, of int) float64 { return 100 * float64(count) / float64(max(of, 1)) }

func estimate(r result.Rate) string {
	if r.Rate == nil {
		return none
	}
	return fmt.Sprintf("%s (%.0f–%.0f)", percent(*r.Rate), 100*r.Interval.Low, 100*r.Interval.High)
}

func score(f result.Figures) string {
	if f.MeanScore == nil {
		return none
	}
	return fmt.Sprintf("%.1f", *f.MeanScore)
}

// grouped writes a number with commas between its thousands.
func grouped(n int) string { return message.NewPrinter(language.English).Sprint(n) }

// cell groups the digits of a whole number, which text leaves as a program would read it.
func cell(text string) string {
	if n, err := strconv.Atoi(text); err == nil {
		return grouped(n)
	}
	return text
}

// quantity writes a mean or a measure with at most two decimals.
func quantity(n float64) string {
	text := message.NewPrinter(language.English).Sprintf("%.2f", n)
	return strings.TrimSuffix(strings.TrimRight(text, "0"), ".")
}

// noticeable is the least time, in seconds, that duration does not round to nothing.
const noticeable = 0.05

func duration(seconds float64) string {
	if seconds < 60 {
		return fmt.Sprintf("%.1fs", seconds)
	}
	return (time.Duration(seconds) * time.Second).String()
}

// dated returns "" for a report that has no date.
func dated(date time.Time) string {
	if date.IsZero() {
		return ""
	}
	return date.UTC().Format("2006-01-02 15:04 UTC")
}

// clip cuts text to about limit bytes, and marks the cut.
func clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	for limit > 0 && !utf8.RuneStart(text[limit]) {
		limit--
	}
	return text[:limit] + "…"
}

// first returns at most n items, and how many it left out.
func first[T any](items []T, n int) (shown []T, more int) {
	n = min(n, len(items))
	return items[:n], len(items) - n
}
