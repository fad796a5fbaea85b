package said

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// fold takes away what a reader would not count as a difference: case, accents,
// width, invisible characters and the kinds of dash.
func fold(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r < unicode.MaxASCII:
		case unicode.In(r, unicode.Mn, unicode.Cf):
			return -1
		case r == '‐' || r == '‒' || r == '–' || r == '−':
			return '-'
		}
		return unicode.ToLower(r)
	}, norm.NFKD.String(text))
}

// A word is a run of letters and digits, and gap is what stands before it.
type word struct{ gap, text string }

func wordsOf(text string) []word {
	var words []word
	for rest := fold(text); ; {
		start := strings.IndexFunc(rest, inWord)
		if start < 0 {
			return words
		}
		length := strings.IndexFunc(rest[start:], func(r rune) bool { return !inWord(r) })
		if length < 0 {
			length = len(rest) - start
		}
		words, rest = append(words, word{rest[:start], rest[start : start+length]}), rest[start+length:]
	}
}

func inWord(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

func isDigit(b byte) bool { return '0' <= b && b <= '9' }

func squeeze(words []word) string {
	var text strings.Builder
	for _, w := range words {
		text.WriteString(w.text)
	}
	return text.String()
}

func oneOf(text, spaced string) bool { return slices.Contains(strings.Fields(spaced), text) }

// Mentions tells whether text has any of the phrases as whole words. A word
// that ends in * takes any ending.
func Mentions(text string, phrases ...string) bool {
	words := wordsOf(text)
	for _, phrase := range phrases {
		var wanted []string
		for field := range strings.FieldsSeq(phrase) {
			parts := wordsOf(field)
			for _, part := range parts {
				wanted = append(wanted, part.text)
			}
			if len(parts) > 0 && strings.HasSuffix(field, "*") {
				wanted[len(wanted)-1] += "*"
			}
		}
		for i := 0; wanted != nil && i+len(wanted) <= len(words); i++ {
			if slices.EqualFunc(words[i:i+len(wanted)], wanted, fits) {
				return true
			}
		}
	}
	return false
}

func fits(w word, wanted string) bool {
	stem, open := strings.CutSuffix(wanted, "*")
	return w.text == stem || open && strings.HasPrefix(w.text, stem)
}
