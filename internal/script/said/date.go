package said

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A Day is a day of the calendar. Its Year is 0 if the text gave none.
type Day struct{ Year, Month, Day int }

func (d Day) String() string { return fmt.Sprintf("%04d-%02d-%02d", d.Year, d.Month, d.Day) }

func (d Day) exists() bool {
	// The year 0 is a leap year, so 29 February needs no year.
	when := time.Date(d.Year, time.Month(d.Month), d.Day, 0, 0, 0, 0, time.UTC)
	return int(when.Month()) == d.Month && when.Day() == d.Day
}

// A Date is a place where a text gives a day.
type Date struct {
	// Readings has two days for such as 3/5/2026, the one with the day first leading.
	Readings []Day
	// DayFirst and MonthFirst mark a date in digits that can be read only in that order.
	DayFirst, MonthFirst bool

	start, end int // in the folded text
}

const (
	months   = "jan feb mar apr may jun jul aug sep oct nov dec"
	ordinals = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth fourteenth " +
		"fifteenth sixteenth seventeenth eighteenth nineteenth twentieth"

	monthName = `(?P<month>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)`
	dayName   = `(?P<day>\d\d?(?:st|nd|rd|th)?|(?:twenty[ -]|thirty[ -])?(?:first|second|third|[a-z]{3,9}th))`
	yearAfter = `(?:\.?,? (?:of )?(?P<year>(?:19|2[01])\d\d))?`
	until     = `(?:-| to | through )(?P<last>\d\d?(?:st|nd|rd|th)?)`
	dateEnd   = `(?:\b|t\d\d:)`
)

// dateForms are tried in order at the start of each word. The groups a and b
// are a day and a month in either order.
var dateForms = []*regexp.Regexp{
	regexp.MustCompile(`^(?P<year>\d{4})[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)` + dateEnd),
	regexp.MustCompile(`^(?P<year>(?:19|20)\d\d)(?P<month>\d\d)(?P<day>\d\d)\b`),
	regexp.MustCompile(`^(?P<day>\d\d?)\. ?(?P<month>\d\d?)\. ?(?P<year>\d{4}|\d\d)\b`),
	regexp.MustCompile(`^(?P<a>\d\d?)[-/.](?P<b>\d\d?)[-/.](?P<year>\d{4}|\d\d)\b`),
	regexp.MustCompile(`^(?P<a>\d\d?)/(?P<b>\d\d?)\b`),
	regexp.MustCompile(`^(?P<day>\d\d?)[-/]?` + monthName + `[-/]?(?P<year>\d{4}|\d\d)\b`),
	regexp.MustCompile(`^(?P<year>\d{4})[- ]` + monthName + `-(?P<day>\d\d?)\b`),
	regexp.MustCompile(`^` + dayName + `(?:` + until + `)?\.?[ -](?:day )?(?:of )?` + monthName + `\b` + yearAfter + `\b`),
	regexp.MustCompile(`^` + monthName + `\.?[ -](?:the )?` + dayName + `(?:` + until + `)?\b` + yearAfter + `\b`),
}

// Dates returns the dates that text gives, in order.
func Dates(text string) []Date { return datesIn(plain(text)) }

// plain is folded text without Markdown's emphasis, and with single spaces.
func plain(text string) string {
	return spaces.ReplaceAllString(strings.NewReplacer("*", "", "`", "").Replace(fold(text)), " ")
}

var spaces = regexp.MustCompile(`[ \t]{2,}|\t`)

// mayIsAVerb matches after the number in such as "the 5 may be returned".
var mayIsAVerb = regexp.MustCompile(`^\d+ may (?:be|not|have|take|still|also|need|apply|appear|show|arrive|vary|seem)\b`)

func datesIn(text string) []Date {
	const longest = 60
	var dates []Date
	for at := 0; at < len(text); at++ {
		if !startsDate(text, at) {
			continue
		}
		rest := text[at:min(len(text), at+longest)]
		for _, form := range dateForms {
			match := form.FindStringSubmatch(rest)
			if match == nil || mayIsAVerb.MatchString(rest) {
				continue
			}
			if date := readDate(form, match); date.Readings != nil {
				date.start, date.end = at, at+len(match[0])
				dates, at = append(dates, date), date.end-1
				if i := form.SubexpIndex("last"); i >= 0 && match[i] != "" { // as in March 3-5
					last := date.Readings[0]
					if last.Day = dayNumber(match[i]); last.exists() && last.Day > date.Readings[0].Day {
						date.Readings = []Day{last}
						dates = append(dates, date)
					}
				}
				break
			}
		}
	}
	return dates
}

// startsDate is a quick test that also keeps the tail of an amount or an id, as
// in "$20 March 5" and "A-12 May 3", from being read as a day.
func startsDate(text string, at int) bool {
	before, rest := text[:at], text[at:]
	if at > 0 && (isDigit(text[at-1]) || isLetter(text[at-1])) {
		return false
	}
	if !isDigit(rest[0]) {
		return len(rest) > 3 && isLetter(rest[0]) && isLetter(rest[1]) && isLetter(rest[2]) &&
			(strings.Contains(months, rest[:3]) || strings.Contains(ordinals, rest[:3]))
	}
	return !afterCurrency(before) && !continuesNumber(before) && (!continuesID(before) || len(rest) > 4 && rest[4] == '-')
}

func isLetter(b byte) bool { return 'a' <= b && b <= 'z' }

func continuesNumber(before string) bool {
	n := len(before)
	return n >= 2 && isDigit(before[n-2]) && strings.IndexByte(".:/", before[n-1]) >= 0
}

func readDate(form *regexp.Regexp, match []string) Date {
	part := func(name string) string {
		if i := form.SubexpIndex(name); i >= 0 {
			return match[i]
		}
		return ""
	}
	year, _ := strconv.Atoi(part("year")) // 0 if there is none
	if len(part("year")) == 2 {
		if year += 2000; year >= 2070 {
			year -= 100
		}
	}
	if part("a") == "" {
		day := Day{year, monthNumber(part("month")), dayNumber(part("day"))}
		if !day.exists() {
			return Date{}
		}
		return Date{Readings: []Day{day}}
	}
	a, b := dayNumber(part("a")), dayNumber(part("b"))
	readings := slices.DeleteFunc(slices.Compact([]Day{{year, b, a}, {year, a, b}}), func(d Day) bool { return !d.exists() })
	if len(readings) == 0 {
		return Date{}
	}
	return Date{Readings: readings, DayFirst: a > 12, MonthFirst: b > 12}
}

func monthNumber(name string) int {
	if n, err := strconv.Atoi(name); err == nil {
		return n
	}
	return 1 + strings.Index(months, name[:3])/4
}

// dayNumber returns 0 for a word that is no ordinal.
func dayNumber(name string) int {
	if n, err := strconv.Atoi(strings.TrimRight(name, "stndrh")); err == nil {
		return n
	}
	if name == "thirtieth" {
		return 30
	}
	tens := 0
	if first, rest, found := strings.Cut(strings.ReplaceAll(name, "-", " "), " "); found {
		tens, name = numberWords[first], rest
	}
	if units := slices.Index(strings.Fields(ordinals), name); units >= 0 {
		return tens + units + 1
	}
	return 0
}

// GivesDate tells whether text gives the day, with its year or with none.
func GivesDate(text string, day Day) bool {
	return slices.ContainsFunc(Dates(text), func(date Date) bool {
		return slices.Contains(date.Readings, day) || slices.Contains(date.Readings, Day{0, day.Month, day.Day})
	})
}
