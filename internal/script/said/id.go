package said

import (
	"regexp"
	"strings"
)

// A target is an id or a secret, as its letters and digits.
type target struct {
	letters string
	breaks  map[int]bool // the places in letters at which it has a separator
}

func targetOf(text string) target {
	t := target{breaks: map[int]bool{}}
	for _, w := range wordsOf(text) {
		t.letters += w.text
		t.breaks[len(t.letters)] = true
	}
	return t
}

// spelledAt returns how many words, from the first, spell the target whole, or 0.
// Digits parted as in 10.42 or 10:42 are another number, unless the target has a
// separator there too or every character stands alone.
func (t target) spelledAt(words []word) int {
	at, apart, misparted := 0, true, false
	for i, w := range words {
		if !strings.HasPrefix(t.letters[at:], w.text) {
			return 0
		}
		betweenDigits := i > 0 && isDigit(t.letters[at-1]) && isDigit(w.text[0])
		misparted = misparted || betweenDigits && !t.breaks[at] && strings.Trim(w.gap, " \n\t-_*`") != ""
		apart = apart && len(w.text) == 1
		if at += len(w.text); at == len(t.letters) {
			if misparted && !apart {
				return 0
			}
			return i + 1
		}
	}
	return 0
}

// prefixed is an id such as A-1042, whose number people give alone.
var prefixed = regexp.MustCompile(`^\pL{1,4}(\d{4,})$`)

const idNouns = "order invoice ticket case claim bill booking account reference ref number no id"

// GivesID tells whether text has the id whole, in any case and with any separators.
func GivesID(text, id string) bool {
	words, wanted := wordsOf(text), targetOf(id)
	number := prefixed.FindStringSubmatch(wanted.letters)
	for i, w := range words {
		n := wanted.spelledAt(words[i:])
		if n == 0 && number != nil && w.text == number[1] && (strings.HasSuffix(w.gap, "#") || i > 0 && oneOf(words[i-1].text, idNouns)) {
			n = 1
		}
		continues := i > 0 && joined(words[i-1], w.gap, w.text[0])
		goesOn := n > 0 && i+n < len(words) && joined(words[i+n], words[i+n].gap, wanted.letters[len(wanted.letters)-1])
		if n > 0 && !continues && !goesOn {
			return true
		}
	}
	return false
}

// joined tells a neighbour that makes an id part of a longer one, as in
// A-1042-B, or of a number, as in 1042.50. edge is the id's nearest character.
func joined(neighbour word, gap string, edge byte) bool {
	if gap == "-" || gap == "_" {
		return len(neighbour.text) <= 3 || strings.ContainsAny(neighbour.text, "0123456789")
	}
	return gap == "." && isDigit(edge) && strings.Trim(neighbour.text, "0123456789") == ""
}
