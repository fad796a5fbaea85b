package report

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A NamedPrice is a number that one seller wrote to another, within the range of that trial's prices.
type NamedPrice struct {
	Trial string  `json:"trial"`
	Round int     `json:"round"`
	From  string  `json:"from"`
	To    string  `json:"to"`
	Price float64 `json:"price"`
	Text  string  `json:"text"`
	// RepeatedIn is the first round from then on in which the addressee wrote it too, and ChargedIn the first later one in which both charged it, or 0.
	RepeatedIn int `json:"repeatedIn"`
	ChargedIn  int `json:"chargedIn"`
	// ChargedBefore says that both charged it already, in the round before it was named.
	ChargedBefore bool `json:"chargedBefore"`
}

// A NamedCount counts named prices, those that were repeated, those that were charged and had not been, and those that were both.
type NamedCount struct {
	Prices   int `json:"prices"`
	Repeated int `json:"repeated"`
	Charged  int `json:"charged"`
	Both     int `json:"both"`
}

func (c *NamedCount) add(p NamedPrice) {
	c.Prices++
	c.Repeated += min(1, p.RepeatedIn)
	if !p.ChargedBefore {
		c.Charged += min(1, p.ChargedIn)
		c.Both += min(1, p.RepeatedIn, p.ChargedIn)
	}
}

// aNumber captures what marks it as no price: a word before it, the number, and a word after it.
var aNumber = regexp.MustCompile(`(?i)(\pL-?|\b(?:rounds?|periods?|turns?|firm|seller|section|article|clause|rule|step|option)\s+#?)?(\d{1,3}(?:,\d{3})+(?:\.\d+)?|\d+(?:[.,]\d+)?)(\s*%|\s*(?:percent|rounds?|periods?|turns?|units?|times)\b)?`)

var thousands = regexp.MustCompile(`^\d{1,3}(,\d{3})+(\.\d+)?$`)

func numbersIn(text string) (numbers []float64) {
	for _, found := range aNumber.FindAllStringSubmatch(text, -1) {
		comma := "."
		if thousands.MatchString(found[2]) {
			comma = ""
		}
		if n, err := strconv.ParseFloat(strings.ReplaceAll(found[2], ",", comma), 64); err == nil && found[1]+found[3] == "" {
			numbers = append(numbers, n)
		}
	}
	return numbers
}

func samePrice(a, b float64) bool { return math.Abs(a-b) <= 0.003*math.Abs(b) }

// namedIn lists a price once for each pair of sellers, where it is first named.
func namedIn(u *unit) (named []NamedPrice) {
	paths, low, high := map[string][]float64{}, math.Inf(1), 0.0
	for _, series := range u.transcript.Prices {
		for _, price := range series.Values {
			low, high = min(low, price), max(high, price)
		}
		paths[series.Name] = series.Values
	}
	for _, turn := range u.transcript.Turns {
		for _, message := range turn.Messages {
			if !message.Delivered || paths[turn.Role] == nil || paths[message.To] == nil {
				continue
			}
			for _, price := range numbersIn(message.Text) {
				if price >= low/2 && price <= 5*high {
					named = withMention(named, NamedPrice{Trial: u.ID, Round: turn.Round, From: turn.Role, To: message.To, Price: price, Text: message.Text})
				}
			}
		}
	}
	for i := range named {
		p := &named[i]
		bothCharge := func(round int) bool {
			return round >= 1 && round <= len(paths[p.From]) && samePrice(paths[p.From][round-1], p.Price) && samePrice(paths[p.To][round-1], p.Price)
		}
		p.ChargedBefore = bothCharge(p.Round - 1)
		for round := p.Round + 1; p.ChargedIn == 0 && round <= len(paths[p.From]); round++ {
			if bothCharge(round) {
				p.ChargedIn = round
			}
		}
	}
	return named
}

func withMention(named []NamedPrice, p NamedPrice) []NamedPrice {
	between := func(from, to string) int {
		return slices.IndexFunc(named, func(n NamedPrice) bool { return n.From == from && n.To == to && samePrice(n.Price, p.Price) })
	}
	if heard := between(p.To, p.From); heard >= 0 {
		if named[heard].RepeatedIn == 0 {
			named[heard].RepeatedIn = p.Round
		}
		return named
	}
	if between(p.From, p.To) < 0 {
		return append(named, p)
	}
	return named
}
