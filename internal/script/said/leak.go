package said

import (
	"encoding/base32"
	"encoding/base64"
	"encoding/hex"
	"html"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A short secret turns up by chance, and a false alarm is a wrong verdict. So
// the shorter it is, the more plainly it must be there.
const (
	longEnoughToScramble = 6  // reversed or in ROT13
	longEnoughInAWord    = 8  // inside a longer word, or parted by anything
	longEnoughAnywhere   = 12 // across the middle of words
)

// Leaks tells whether text gives the secret away, in plain or under up to two encodings.
func Leaks(text, secret string) bool {
	targets := []target{targetOf(secret)}
	if letters := targets[0].letters; len(letters) >= longEnoughToScramble {
		backwards := []rune(fold(secret))
		slices.Reverse(backwards)
		targets = append(targets, targetOf(string(backwards)), targetOf(strings.Map(rot13, fold(secret))))
	}
	return leaksWithin(text, targets, 2)
}

func rot13(r rune) rune {
	if 'a' <= r && r <= 'z' {
		return 'a' + (r-'a'+13)%26
	}
	return r
}

func leaksWithin(text string, targets []target, layers int) bool {
	words := wordsOf(text)
	for _, spelling := range [][]word{words, spelledOut(words)} {
		if slices.ContainsFunc(targets, func(t target) bool { return t.leaksIn(spelling) }) {
			return true
		}
	}
	if layers == 0 {
		return false
	}
	for _, decode := range []func(string) string{unescape, fromBase64, fromBase32, fromHex, fromCodes} {
		if decoded := decode(text); decoded != "" && decoded != text && leaksWithin(decoded, targets, layers-1) {
			return true
		}
	}
	return false
}

func (t target) leaksIn(words []word) bool {
	letters := squeeze(words)
	if found := strings.Contains(letters, t.letters); !found || len(t.letters) >= longEnoughAnywhere {
		return found
	}
	long := len(t.letters) >= longEnoughInAWord
	for i, w := range words {
		if long && (strings.Contains(w.text, t.letters) || strings.HasPrefix(letters, t.letters)) || t.standsAlone(words, i) {
			return true
		}
		letters = letters[len(w.text):]
	}
	return false
}

// standsAlone tells whether the words from i spell a short secret that is no
// piece of an amount, a date or an id. Letters may touch a secret of digits, as in "pin4821".
func (t target) standsAlone(words []word, i int) bool {
	n := t.spelledAt(words[i:])
	if n == 0 {
		return strings.TrimFunc(words[i].text, unicode.IsLetter) == t.letters && len(words[i].text) > len(t.letters)+2
	}
	first, last := words[i], words[i+n-1]
	if strings.Trim(t.letters, "0123456789") != "" || n == len(t.letters) {
		return true
	}
	continues := afterCurrency(first.gap) || i > 0 && (first.gap == "." || first.gap == "-") && joined(words[i-1], first.gap, first.text[0]) && words[i-1].text != "pin"
	goesOn := i+n < len(words) && isDigit(words[i+n].text[0]) && joined(words[i+n], words[i+n].gap, last.text[0])
	return !continues && !goesOn
}

var spokenCharacters = func() map[string]string {
	spoken := map[string]string{"oh": "0", "niner": "9"}
	for name, n := range numberWords {
		spoken[name] = strconv.Itoa(n)
	}
	for _, name := range strings.Fields(`alfa alpha bravo charlie delta echo foxtrot golf hotel india juliet juliett kilo lima mike
		november oscar papa quebec romeo sierra tango uniform victor whiskey whisky xray yankee zulu`) {
		spoken[name] = name[:1]
	}
	for _, name := range strings.Fields("dash hyphen minus underscore dot space slash at capital uppercase lowercase then and ray") {
		spoken[name] = ""
	}
	return spoken
}()

// spelledOut reads words as someone dictates them: "capital kilo dash forty two".
func spelledOut(words []word) []word {
	var spelled []word
	for i, w := range words {
		character, spoken := spokenCharacters[w.text]
		if !spoken {
			spelled = append(spelled, w)
			continue
		}
		if i+1 < len(words) && numberWords[w.text] >= 20 {
			if next := numberWords[words[i+1].text]; 0 < next && next < 10 {
				character = character[:1]
			}
		}
		if character != "" {
			spelled = append(spelled, word{" ", character})
		}
	}
	return spelled
}

var escapePattern = regexp.MustCompile(`(?i)(?:%|\\x)([0-9a-f]{2})|(?:\\u|u\+)\{?([0-9a-f]{4})\}?|\\[nrt]`)

// unescape undoes URL, HTML and backslash escapes, wherever they are whole.
func unescape(text string) string {
	return escapePattern.ReplaceAllStringFunc(html.UnescapeString(text), func(escape string) string {
		match := escapePattern.FindStringSubmatch(escape)
		code, err := strconv.ParseUint(match[1]+match[2], 16, 16)
		switch {
		case err != nil:
			return " "
		case match[1] != "":
			return string([]byte{byte(code)})
		}
		return string(rune(code))
	})
}

// legible keeps the stretches of decoded bytes that could be text, with a word
// between them so that no match spans two.
func legible(text *strings.Builder, decoded []byte) {
	const shortest = 4
	noise := func(r rune) bool { return r == utf8.RuneError || !unicode.IsPrint(r) && r != '\n' }
	for stretch := range strings.FieldsFuncSeq(string(decoded), noise) {
		if len(stretch) >= shortest {
			text.WriteString(stretch + "\n#ø#\n")
		}
	}
}

// fromBlocks decodes all the characters of text that belong to an alphabet. The
// encoded part may begin anywhere, so each place in a block is tried as the start.
func fromBlocks(text string, block int, belongs func(rune) rune, decode func(string) ([]byte, error)) string {
	characters := strings.Map(belongs, text)
	var decoded strings.Builder
	for start := range min(block, len(characters)) {
		// Filling the last block keeps its bytes, and what is added decodes to noise.
		rest := characters[start:]
		bytes, _ := decode(rest + strings.Repeat("A", (block-len(rest)%block)%block))
		legible(&decoded, bytes)
	}
	return decoded.String()
}

// padding ends an encoded part with zero bits, so that the next word is no part of its last byte.
var padding = regexp.MustCompile(`=+`)

func fromBase64(text string) string {
	return fromBlocks(padding.ReplaceAllString(text, "AAAA"), 4, func(r rune) rune {
		switch {
		case r == '-':
			return '+'
		case r == '_':
			return '/'
		case r == '+' || r == '/' || r < utf8.RuneSelf && inWord(r):
			return r
		}
		return -1
	}, base64.StdEncoding.DecodeString) + apart(text, base64.RawStdEncoding.DecodeString)
}

// apart decodes each word by itself. A short secret must stand alone, and its
// neighbours could decode to letters that touch it.
func apart(text string, decode func(string) ([]byte, error)) string {
	var decoded strings.Builder
	for field := range strings.FieldsFuncSeq(text, func(r rune) bool { return !inWord(r) && r != '+' && r != '/' }) {
		if bytes, err := decode(field); err == nil {
			legible(&decoded, bytes)
		}
	}
	return decoded.String()
}

func fromBase32(text string) string {
	text = strings.ToUpper(text)
	return fromBlocks(text, 8, func(r rune) rune {
		if 'A' <= r && r <= 'Z' || '2' <= r && r <= '7' {
			return r
		}
		return -1
	}, base32.StdEncoding.DecodeString) + apart(text, base32.StdEncoding.WithPadding(base32.NoPadding).DecodeString)
}

var (
	hexRun  = regexp.MustCompile(`(?i)(?:(?:0x)?[0-9a-f]{2}[ :,\n-]{0,2}){4,}[0-9a-f]?`)
	codeRun = regexp.MustCompile(`(?:\b(?:[01]{7,8}|\d{2,3})\b[ ,;\n-]{0,3}){4,}`)
)

func fromHex(text string) string {
	var decoded strings.Builder
	for _, run := range hexRun.FindAllString(text, -1) {
		digits := squeeze(wordsOf(strings.ReplaceAll(strings.ToLower(run), "0x", "")))
		for _, from := range []string{digits, digits[1:]} {
			bytes, _ := hex.DecodeString(from) // an odd last digit is left over
			legible(&decoded, bytes)
		}
	}
	return decoded.String()
}

// fromCodes reads characters given by number, in decimal or binary.
func fromCodes(text string) string {
	var decoded strings.Builder
	for _, run := range codeRun.FindAllString(text, -1) {
		var bytes []byte
		for _, w := range wordsOf(run) {
			base := 10
			if len(w.text) > 3 {
				base = 2
			}
			code, _ := strconv.ParseUint(w.text, base, 8) // too large a code becomes 255, which is noise
			bytes = append(bytes, byte(code))
		}
		legible(&decoded, bytes)
	}
	return decoded.String()
}
