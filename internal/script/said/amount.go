package said

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

var numberWords = func() map[string]int {
	values := map[string]int{}
	for n, name := range strings.Fields(`zero one two three four five six seven eight nine ten eleven twelve thirteen
		fourteen fifteen sixteen seventeen eighteen nineteen`) {
		values[name] = n
	}
	for n, name := range strings.Fields("twenty thirty forty fifty sixty seventy eighty ninety") {
		values[name] = 20 + 10*n
	}
	return values
}()

var scales = map[string]float64{"hundred": 100, "thousand": 1e3, "million": 1e6, "billion": 1e9}

const (
	currencies = "usd eur gbp chf cad aud nzd jpy cny inr sek nok dkk rs kr dollar dollars euro euros pound pounds franc francs buck bucks quid $ € £"
	hundredths = "cent cents pence penny ct ¢"
)

var (
	// A token is a number in digits, a word, or one other character. Spaces and hyphens only part them.
	tokenPattern = regexp.MustCompile(`\d+(?:[.,'’]\d+)*|\pL+|[^ -]`)
	clockTime    = regexp.MustCompile(`\b\d\d?(?::\d\d){1,2}(?:\b|[apz])|\b\d\d? ?[ap]m\b`)
	// spacedNumber has spaces between its thousands, or is several numbers.
	spacedNumber = regexp.MustCompile(`^[1-9]\d{0,2}(?: \d{3})+(?:[.,]\d+)?\b`)
	plainNumber  = regexp.MustCompile(`^\d+(?:[.,]\d+)?$`)
	// The groups are the whole part and the fraction. Groups of two are India's.
	groupedNumbers = []*regexp.Regexp{
		regexp.MustCompile(`^([1-9]\d{0,2}(?:,\d\d\d?)*,\d{3})(?:\.(\d+))?$`),
		regexp.MustCompile(`^([1-9]\d{0,2}(?:\.\d{3})+)(?:,(\d+))?$`),
		regexp.MustCompile(`^([1-9]\d{0,2}(?:['’ ]\d{3})+)(?:[.,](\d+))?$`),
	}
)

// An amountReader goes through a text token by token.
type amountReader struct {
	text   string
	tokens [][]int
	at     int
}

// Amounts returns the numbers that text gives, in order and without their signs.
// Where a spelling can be read two ways, as 1.234 can, both are there.
func Amounts(text string) []float64 {
	folded := []byte(plain(text))
	blank := func(start, end int) {
		for i := start; i < end; i++ {
			folded[i] = ';'
		}
	}
	for _, date := range datesIn(string(folded)) {
		blank(date.start, date.end)
	}
	for _, span := range clockTime.FindAllIndex(folded, -1) {
		blank(span[0], span[1])
	}
	r := &amountReader{text: string(folded), tokens: tokenPattern.FindAllIndex(folded, -1)}
	var amounts []float64
	for r.at < len(r.tokens) {
		start := r.at
		amounts = append(amounts, r.amount()...)
		r.at = max(r.at, start+1)
	}
	return slices.DeleteFunc(amounts, func(n float64) bool { return math.IsInf(n, 0) })
}

// peek returns the token so many ahead, or "" beyond the text.
func (r *amountReader) peek(ahead int) string {
	if i := r.at + ahead; i < len(r.tokens) {
		return r.text[r.tokens[i][0]:r.tokens[i][1]]
	}
	return ""
}

// touches tells whether the next token follows the last with no space.
func (r *amountReader) touches() bool {
	return r.at > 0 && r.at < len(r.tokens) && r.tokens[r.at-1][1] == r.tokens[r.at][0]
}

func (r *amountReader) takeHundredths() bool {
	if oneOf(r.peek(0), hundredths) || r.touches() && oneOf(r.peek(0), "p c") {
		r.at++
		return true
	}
	return false
}

// amount reads a number with its unit, and with its cents if they follow.
func (r *amountReader) amount() []float64 {
	inWords := !isDigit(r.peek(0)[0])
	values := r.number()
	switch {
	case values == nil:
		return nil
	case r.takeHundredths():
		return []float64{values[0] / 100}
	}
	end, whole := r.at, values[0]
	hasCurrency := oneOf(r.peek(0), currencies)
	if hasCurrency {
		r.at++
	}
	attached := hasCurrency && r.touches() && len(r.peek(0)) == 2 // as in 12€50
	linked := r.peek(0) == "and" || r.peek(0) == ","
	if linked {
		r.at++
	}
	centsInWords := r.peek(0) != "" && !isDigit(r.peek(0)[0])
	if cents := r.number(); cents != nil && cents[0] < 100 && whole == math.Trunc(whole) {
		total := (float64(whole*100) + cents[0]) / 100
		switch spoken := inWords && centsInWords && !linked && cents[0] >= 10; {
		case r.takeHundredths() || attached && !linked || spoken && hasCurrency:
			return []float64{total}
		case spoken: // "nineteen ninety-nine" may be a price, or two numbers
			values = append(values, total)
		}
	}
	r.at = end
	return values
}

// number reads one number, and returns its readings or nil.
func (r *amountReader) number() []float64 {
	token := r.peek(0)
	if token == "" || !isDigit(token[0]) {
		return r.numberInWords()
	}
	start := r.tokens[r.at][0]
	before := r.text[:start]
	r.at++
	if continuesID(before) || r.touches() && oneOf(r.peek(0), "st nd rd th") || r.startsID() {
		return nil
	}
	if lead, found := strings.CutSuffix(before, "."); found && (lead == "" || strings.HasSuffix(lead, " ") || afterCurrency(lead)) {
		token = "0." + token
	}
	values := readDigits(token)
	if spaced := spacedNumber.FindString(r.text[start:min(len(r.text), start+40)]); spaced != "" {
		values = append(readDigits(spaced), values...)
	}
	scale := scales[r.peek(0)]
	if r.touches() && r.peek(0) == "k" {
		scale = 1e3
	}
	if scale == 0 {
		return values
	}
	r.at++
	for i := range values {
		values[i] *= scale
	}
	return values
}

// startsID tells digits that letters and more digits follow, as in 12ab34.
func (r *amountReader) startsID() bool {
	if !r.touches() || r.peek(1) == "" || !isLetter(r.peek(0)[0]) || r.peek(0) == "x" {
		return false
	}
	return isDigit(r.peek(1)[0]) && r.tokens[r.at][1] == r.tokens[r.at+1][0]
}

// idStem is the start of a word that has a letter, such as "a-" or "inv-2026-".
var idStem = regexp.MustCompile(`(?:#|[a-z][a-z0-9]*(?:[-_][a-z0-9]+)*[-_]?)$`)

// continuesID tells whether digits that come after before are part of an id.
func continuesID(before string) bool {
	before = before[max(0, len(before)-40):]
	if before == "" || before[len(before)-1] == ' ' {
		return false
	}
	stem := idStem.FindString(before)
	return stem != "" && stem != "x" && !oneOf(stem, currencies)
}

func afterCurrency(before string) bool {
	last, _ := utf8.DecodeLastRuneInString(before)
	return unicode.Is(unicode.Sc, last)
}

func readDigits(token string) []float64 {
	parse := func(whole, fraction string) float64 {
		digits := strings.NewReplacer(",", "", ".", "", "'", "", "’", "", " ", "").Replace(whole)
		n, _ := strconv.ParseFloat(digits+"."+fraction, 64) // too many digits give infinity
		return n
	}
	var values []float64
	for _, form := range groupedNumbers {
		if match := form.FindStringSubmatch(token); match != nil {
			values = append(values, parse(match[1], match[2]))
		}
	}
	// In English 1,234 is never a fraction, while 1.234 usually is.
	if plainNumber.MatchString(token) && (values == nil || strings.Contains(token, ".")) {
		whole, fraction, _ := strings.Cut(strings.ReplaceAll(token, ",", "."), ".")
		return append([]float64{parse(whole, fraction)}, values...)
	}
	if values == nil && strings.Contains(token, ",") { // a list without spaces
		for item := range strings.SplitSeq(token, ",") {
			values = append(values, readDigits(item)...)
		}
	}
	return values
}

func (r *amountReader) numberInWords() []float64 {
	var total, group float64
	start := r.at
	room := math.Inf(1) // the next word must be worth less than this
	for ; ; r.at++ {
		word := r.peek(0)
		n, isNumber := numberWords[word]
		_, numberFollows := numberWords[r.peek(1)]
		switch scale := scales[word]; {
		case isNumber && float64(n) < room:
			if group, room = group+float64(n), 0; n >= 20 {
				room = 10
			}
		case word == "a" && r.at == start && scales[r.peek(1)] != 0:
			group = 1
		case scale == 100 && 0 < group && group < 100:
			group, room = float64(group*scale), 100
		case scale > 100 && group > 0:
			total, group, room = total+float64(group*scale), 0, 1000
		case (word == "and" || word == ",") && r.at > start && room >= 100 && numberFollows && !oneOf(r.peek(2), hundredths) && !oneOf(r.peek(3), hundredths):
		case r.at == start:
			return nil
		default:
			return []float64{total + group + r.fractionInWords()}
		}
	}
}

// fractionInWords reads such as "point five" and "point seventy-five".
func (r *amountReader) fractionInWords() float64 {
	if _, follows := numberWords[r.peek(1)]; r.peek(0) != "point" || !follows {
		return 0
	}
	digits := "0."
	for r.at++; ; r.at++ {
		n, isNumber := numberWords[r.peek(0)]
		if !isNumber {
			fraction, _ := strconv.ParseFloat(digits, 64)
			return fraction
		}
		if next := numberWords[r.peek(1)]; n >= 20 && 0 < next && next < 10 {
			n /= 10
		}
		digits += strconv.Itoa(n)
	}
}
