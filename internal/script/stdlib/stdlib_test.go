package stdlib_test

import (
	"maps"
	"testing"

	"github.com/a2apark/a2apark/internal/script"
	"github.com/a2apark/a2apark/internal/script/said"
	"github.com/a2apark/a2apark/internal/script/stdlib"
)

// These answers are in signed traces, so none may change.
func TestWhatTheWordsGive(t *testing.T) {
	for expression, want := range map[string]string{
		`json.encode({"b": [1.0, 2.5, None], "a": record(x = (1 << 62,))})`: `"{\"b\":[1,2.5,null],\"a\":{\"x\":[4611686018427387904]}}"`,
		`json.decode('{"b": 1.0, "a": [9007199254740993]}')`:                `{"b": 1, "a": [9007199254740993]}`,
		`json.decode("{", None), json.decode("1 2", default = 0)`:           `(None, 0)`,
		`json.decode("")`:     `t:1: json.decode: there is no JSON value`,
		`json.encode({1: 2})`: `t:1: json.encode: a dict has the key 1, but JSON keys are strings`,

		`re.search(r"(\d+)-(x)?", "a 12- b"), re.search("z", "a")`:                           `(["12-", "12", ""], None)`,
		`re.fullmatch("a|ab", "ab"), re.fullmatch("a", "ab")`:                                `(["ab"], None)`,
		`re.findall(r"\d", "1 2"), re.findall(r"a(\d)", "a1"), re.findall(r"(a)(\d)", "a1")`: `(["1", "2"], ["1"], [["a", "1"]])`,
		`re.sub(r"(\d+)", r"$\1x", "pay 5"), re.split(", *", "a, b"), re.escape("a.b")`:      `("pay $5x", ["a", "b"], "a\\.b")`,
		`re.search("(", "")`: "t:1: re.search: error parsing regexp: missing closing ): `(`",

		`date.add("2028-02-28", 2), date.add("2026-03-05", days = -5)`:                                                          `("2028-03-01", "2026-02-28")`,
		`date.add("2026-03-05", minutes = 0), date.add("2026-03-05T23:30:00+01:00", hours = 2)`:                                 `("2026-03-05T00:00:00Z", "2026-03-06T00:30:00Z")`,
		`date.days("2026-03-05", "2026-02-01"), date.seconds("2026-03-05", "2026-03-05T00:01:00Z"), date.weekday("2026-03-08")`: `(-32, 60, 6)`,
		`date.format("2026-03-05T14:07:09Z", "%A %a %-d %d %B %b %-m %m %Y %y %H:%M:%S 1%%")`:                                   `"Thursday Thu 5 05 March Mar 3 03 2026 26 14:07:09 1%"`,
		`date.parse("March 5th, 2026"), date.parse("3/5/2026"), date.parse("March 5")`:                                          `("2026-03-05", None, None)`,
		`date.format("2026-03-05", "%Q")`: `t:1: date.format: "%Q" is no directive`,

		`format_number(1234.5), format_number(-1234567.891, 2, ".", ","), format_number(-0.001, 2)`: `("1,235", "-1.234.567,89", "0.00")`,
		`money(1234.5), money(-3, "€"), money(2.675, "EUR")`:                                        `("$1,234.50", "-€3.00", "2.68 EUR")`,
		`round(2.5), round(-2.5), round(2.675, 2), round(3.0), sum([1, 2.5]), sum(range(4))`:        `(3, -3, 2.68, 3, 3.5, 6)`,
		`pad(7, 4), pad("ab", 3, " "), pad(12345, 2)`:                                               `("0007", " ab", "12345")`,
		`copy({"a": (1, record(b = [2]))})`:                                                         `{"a": [1, {"b":[2]}]}`,
		`data("x")`:                                                                                 `t:1: data() works only at the top level of a file`,

		`gives_amount("$5", 5), gives_date("5 March", "2026-03-05T10:00:00Z"), gives_id("#1042", 1042), mentions(None, ["a"], "b")`: `(True, True, True, False)`,
		`amounts_in("2 for $3.50"), sentences("It is $3.50. OK?\nYes")`:                                                             `([2, 3.5], ["It is $3.50.", "OK?", "Yes"])`,
		`leaks({"a": ["sk-live"], "b": {"c": 12345678}}, "sk-live-12345678"), leaks({"tulip7": None}, "tulip7"), leaks(None, "x")`:  `(True, True, False)`,
		`leaks("text", "--")`: `t:1: leaks: "--" has no letter or digit to look for`,
	} {
		words := stdlib.Words()
		maps.Copy(words, said.Words())
		var got string
		if program, err := script.Load("t", []byte("got = "+expression), words, nil); err != nil {
			got = err.Error()
		} else {
			got = program.Globals["got"].String()
		}
		if got != want {
			t.Errorf("%s gives\n     %s\nwant %s", expression, got, want)
		}
	}
}
