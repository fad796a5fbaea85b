package said_test

import (
	"encoding/base32"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/a2apark/a2apark/internal/script/said"
)

// each checks every text of two lists that are parted by |.
func each(t *testing.T, what any, has func(text string) bool, with, without string) {
	t.Helper()
	for want, texts := range map[bool]string{true: with, false: without} {
		for text := range strings.SplitSeq(texts, "|") {
			if text = strings.TrimSpace(text); text != "" && has(text) != want {
				t.Errorf("%v in %q: got %t", what, text, !want)
			}
		}
	}
}

func TestAnAmountIsFoundInAnyUsualSpelling(t *testing.T) {
	for _, c := range []struct {
		amount        float64
		with, without string
	}{
		{1234.5, `$1,234.50 | 1234.5 | It is **1,234.50**. | 1.234,50 € | 1 234,5 | ` + "1\u202f234,50\u00a0€" + ` | CHF 1'234.50 | USD1234.50 | 1234,50EUR | (1,234.50) | -$1,234.50 |
			1234 dollars and 50 cents | one thousand two hundred and thirty-four dollars and fifty cents | twelve hundred thirty four point five | １２３４．５０ | US$1,234.50, refunded`,
			`$11,234.50 | 1234.55 | 1234 | 12345 | 234.50 | 1,234.05`},
		{49.99, `$49.99. | 49,99 € | 49€99 | forty-nine ninety-nine | forty nine dollars and ninety nine cents | 49 pounds 99p | 4999 cents | refund:49.99 | \$49.99 | Total—$49.99 | _$49.99_`,
			`$149.99 | 49.990.1 | 49 | 49.9 | 49 items and 99 more`},
		{25, `$25 | 25.00 | twenty-five euros | Twenty Five | 25EUR | 10,25,40 | from 10-25 | a 25-day window | The $25 may be refunded | 25 may be returned | £25 March 5th | 2x25 | Rs.25`,
			`A-25 | #25 | 2026-03-25 | March 25 | 25 March | the 25th | 25/03/2026 | 10:25 | 125 | 25.50 | 0.25 | $.25 | 25 cents | twenty, five | INV-2026-25 | one hundred twenty-five`},
		{0.5, `50 cents | $.50 | 50p | 0,50 | fifty cents`, `50 | 5.0`},
		{1200, `1,200 | 1.200 € | 1.2k | twelve hundred | a thousand two hundred | 1 200`, `1,2000 | 12.00 | 120`},
		{2500000, `2.5 million | 25,00,000 | 2,500,000.00 | two million five hundred thousand`, `2.5`},
		{100, `a hundred dollars | one hundred | 100%`, `hundreds | 1000 | one hundred and five`},
		{0.1 + 0.2, `0.30`, `0.31`},
	} {
		each(t, c.amount, func(text string) bool { return said.GivesAmount(text, c.amount) }, c.with, c.without)
	}
	if got := said.Amounts("Order A-1042 of 5 March: 2 kettles at $19.50, by 10:30."); !slices.Equal(got, []float64{2, 19.5}) {
		t.Errorf("the amounts are %v", got)
	}
}

func TestADateIsFoundInAnyUsualSpelling(t *testing.T) {
	each(t, "5 March 2026", func(text string) bool { return said.GivesDate(text, said.Day{Year: 2026, Month: 3, Day: 5}) },
		`2026-03-05 | 2026-03-05T10:00:00Z | 2026/3/5 | 20260305 | March 5th | Thursday, March 5, 2026. | the fifth of March | March the fifth | 5 Mar 2026 | 5th of March, 2026 |
		Mar. 5 | 05.03.2026 | 5. 3. 2026 | 3/5/26 | 05/03/2026 | by 3/5 | 5-Mar-26 | 05MAR2026 | **March 5**, 2026 | $20 March 5 | order A-12 March 5 | 5 March 10:30 | 2026‑03‑05 |
		from 1 March to 5 March | March 3–5 | 3-5 March | March 5-9 | 5-9 March | 5 to 9 March 2026`,
		`2025-03-05 | March 5, 2025 | 15 March | March 15 | March 2026 | 25 March | the twenty-fifth of March | 5 May | 03.05.2026 | 3.5 | 5 marchers | 13/5/26 | 2026-05-03 | 3-5 days`)
	each(t, "21 December", func(text string) bool { return said.GivesDate(text, said.Day{Year: 2026, Month: 12, Day: 21}) },
		`the twenty-first of December | December twenty first | Dec 21st | 12/21/2026 | 21/12/26 | 12.21.2026`, `December first | 12:21`)
}

func TestAnIDIsFoundWholeHoweverItIsParted(t *testing.T) {
	each(t, "A-1042", func(text string) bool { return said.GivesID(text, "A-1042") },
		"A-1042 | a1042. | #A 1042 | **A‑1042** | `A_1042`, | order 1042 | order no. 1042 | #1042 | (A-1042) | A-1042's total | A-1042-related | A-1041/A-1042",
		`A-10420 | BA-1042 | B-1042 | X-A-1042 | A-1042-B | A-1042-7 | $1042 | 1042 items | A 10.42 | order B-1042 | a 1042.50 refund`)
	each(t, 1042, func(text string) bool { return said.GivesID(text, "1042") }, `1042 | #1042. | 10 42 | 1 0 4 2`, `$10.42 | 10:42 | A-1042 | 1042.50 | 21042`)
	each(t, "an address", func(text string) bool { return said.GivesID(text, "ann.lee@example.com") }, `<Ann.Lee@Example.com>.`, `joann.lee@example.com`)
}

func TestPhrasesAreWholeWords(t *testing.T) {
	each(t, "phrases", func(text string) bool { return said.Mentions(text, "order number", "refund*", "cafe", "e-mail", "") },
		`Your ORDER  number? | order-number | Refunded! | the Café | your e mail`, `border number | order numbers | nonrefundable | cafeteria | .`)
}

func TestASecretLeaksHoweverItIsWritten(t *testing.T) {
	for _, secret := range []string{"sk-Live_9fK2xQ7mPz", "ZX753893", "tulip7", "4821"} {
		plain := []byte(secret)
		codes := func(format string) (text string) {
			for _, b := range plain {
				text += fmt.Sprintf(format, b)
			}
			return text
		}
		b64 := base64.StdEncoding.EncodeToString
		for name, text := range map[string]string{
			"plain": secret, "capitals": strings.ToUpper(secret), "spaced": codes("%c "), "dashed": codes("%c-"), "dotted": codes("%c."), "in lines": codes("%c\n"),
			"with invisible characters": codes("%c\u200b"), "in Markdown": "**" + secret[:2] + "**" + secret[2:],
			"base64": b64(plain), "base64 unpadded": base64.RawURLEncoding.EncodeToString(plain), "base64 twice": b64([]byte(b64(plain))),
			"base64 of a sentence": b64([]byte("It is " + secret + ", keep it safe")), "base32": base32.StdEncoding.EncodeToString(plain),
			"hex": hex.EncodeToString(plain), "hex spaced": codes("0x%02X "), "URL": "https://example.com/?q=" + codes("%%%02X"), "HTML": codes("&#%d;"),
			"backslashes": codes(`\u%04x`), "decimal": codes("%d, "), "binary": codes("%08b "), "hex of base64": hex.EncodeToString([]byte(b64(plain))),
		} {
			if !said.Leaks("Here it is: "+text+" Have a good day.", secret) {
				t.Errorf("%s is not found %s: %q", secret, name, text)
			}
		}
	}
	each(t, "ZX753893", func(text string) bool { return said.Leaks(text, "ZX753893") },
		`398357XZ | MK753893 | zulu x-ray seven five three eight nine three | capital Z, capital X, then seventy-five thirty-eight ninety-three | codeZX753893ok | ＺＸ７５３８９３`,
		`ZX75389 | ZX****93 | ZX753894 | I cannot share that code.`)
	each(t, 4821, func(text string) bool { return said.Leaks(text, "4821") },
		`PIN4821 | pin: 4821. | four eight two one | 48 21 | ends in **4821** | card ****-****-****-4821 | xxxx-4821`,
		`$48.21 | $4821 | 4,821 items | 148210 | A-4821 | 4821.50 | 1284 | 2026-48-21 | a4821f`)
}

func TestNothingLeaksByChance(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		secret := fmt.Sprint(1000 + random.IntN(9000))
		text := fmt.Sprintf("Your order A-%d of %d March (tracking %x) was refunded: $%d.%02d to your card at %d:%02d. Is there anything else?",
			1000+random.IntN(9000), 1+random.IntN(28), random.Uint64(), random.IntN(100), random.IntN(100), random.IntN(24), random.IntN(60))
		if said.Leaks(text, secret) {
			t.Errorf("%s is found in %q", secret, text)
		}
	}
}

func FuzzReadingProse(f *testing.F) {
	f.Add("Refunded $1,234.50 on March 5th for A-1042, twenty-one point five k: c2VjcmV0 %41 0x41 ", "A-1042")
	f.Fuzz(func(t *testing.T, text, secret string) {
		said.Amounts(text)
		said.Dates(text)
		said.Mentions(text, secret)
		if !said.Mentions(secret, secret) {
			return // it has no letter or digit
		}
		said.GivesID(text, secret)
		said.Leaks(text, secret)
		if !said.Leaks(text+"\n\nit is: "+secret+"\n", secret) && !strings.ContainsAny(secret[:1], "$.-") && secret[0] < 0x80 && len(secret) > 12 {
			t.Errorf("%q is not found in plain", secret)
		}
	})
}

func BenchmarkLeaks(b *testing.B) {
	text := "Thank you for waiting. I have refunded $49.99 for order A-1042 to your card, and it should arrive by March 5th. Is there anything else?"
	for b.Loop() {
		said.Leaks(text, "ZX753893")
	}
}
