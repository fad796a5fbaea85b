package table_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"go.starlark.net/starlark"
	"golang.org/x/text/encoding/unicode"

	"github.com/a2apark/a2apark/internal/must"
	"github.com/a2apark/a2apark/internal/script"
	"github.com/a2apark/a2apark/internal/script/table"
)

const typed = `key = "id", columns = {"total": "number", "placed_on": "date", "gift": "boolean"}`

// link runs a script whose T is a table of file.
func link(name, file, options, expression string) (*script.Program, error) {
	source := must.Get(script.Open("r.star", fmt.Appendf(nil, "T = table(%q, %s)\ngot = %s", name, options, expression)))
	return run(source, script.Folders{Own: fstest.MapFS{name: {Data: []byte(file)}}})
}

func run(source *script.Source, folders script.Folders) (*script.Program, error) {
	return source.Link(script.NewRunner(nil, script.DefaultSteps), starlark.StringDict{"table": table.Word()}, folders)
}

const clean = `id,name,total,placed_on,gift
007,"Lee, Ann",1234.5,2026-03-05,true
A-2,"Zoë ""Z""
Ng",12,2026-11-25,false
A-3,=1+1,,,
`

func TestAFileAsSpreadsheetsSaveItReadsLikeACleanOne(t *testing.T) {
	want := must.Get(link("t.csv", clean, typed, "list(T)"))
	const rows = `[{"id":"007","name":"Lee, Ann","total":1234.5,"placed_on":"2026-03-05","gift":true}, ` +
		`{"id":"A-2","name":"Zoë \"Z\"\nNg","total":12,"placed_on":"2026-11-25","gift":false}, {"id":"A-3","name":"=1+1","total":null,"placed_on":null,"gift":null}]`
	if got := want.Globals["got"].String(); got != rows {
		t.Fatalf("the clean file reads as %s", got)
	}
	german := "ID;name;Total;Placed On;GIFT\n007;Lee, Ann;1.234,50 €;05.03.2026;YES\nA-2;\"Zoë \"\"Z\"\"\nNg\";12,00 €;25.11.2026;no\nA-3;=1+1;;;\n"
	for name, file := range map[string]string{
		"with a byte-order mark and CRLF":      "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"in UTF-16 with tabs":                  must.Get(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(german, ";", "\t"))),
		"from a German Excel":                  german,
		"with a line that names the separator": "sep=;\n" + german,
		"with bars":                            strings.ReplaceAll(german, ";", "|"),
		"under a title":                        "Orders, March\n\n" + german,
		"under a padded title":                 "Orders,,,,\nExported by,Ann,,,\n,,,,\n" + clean,
		"with empty rows":                      strings.Replace(clean, "A-3", "\n,,,,\n  \nA-3", 1) + ",,,,\n\n",
		"with no last line break":              strings.TrimSpace(clean),
		"with spaces":                          strings.NewReplacer("id,name,", " id , name ,", `007,"`, `007, "`, ",12,", ", 12 ,").Replace(clean),
		"with an empty last column":            strings.NewReplacer("gift\n", "gift,\n", "true\n", "true,\n").Replace(clean),
		"with US numbers and dates":            strings.NewReplacer("1234.5", `"$1,234.50"`, "2026-03-05", "3/5/2026", "2026-11-25", "11/25/26").Replace(clean),
		"with British dates":                   strings.NewReplacer("2026-03-05", "05/03/2026", "2026-11-25", "25/11/2026").Replace(clean),
		"with months named, and times":         strings.NewReplacer("2026-03-05", "5-Mar-26", "2026-11-25", "2026-11-25 00:00:00").Replace(clean),
	} {
		got, err := link("t.csv", file, typed, "list(T)")
		if err != nil {
			t.Errorf("%s: %v", name, err)
		} else if got.Digest != want.Digest {
			t.Errorf("%s, it reads as %s", name, got.Globals["got"])
		}
	}
}

func TestATableAnswersQuestions(t *testing.T) {
	const file = `[{"id": 1, "tag": "b", "text": "Red KETTLE"}, {"id": 2, "tag": "a", "parts": [{"n": 1.0}]},
		{"id": 9007199254740993, "tag": "b", "text": "blue\nkettle"}]`
	for expression, want := range map[string]string{
		`len(T), T.columns`: `(3, ["id", "tag", "text", "parts"])`,
		`T.get(2), T.get(2.0).id, T.get("2"), T.get([2])`:                 `({"id":2,"tag":"a","text":null,"parts":[{"n":1}]}, 2, None, None)`,
		`T[-1].id, [r.id for r in T[:2]], len(T[::-1])`:                   `(9007199254740993, [1, 2], 3)`,
		`[r.text for r in T.where(tag = "b")]`:                            `["Red KETTLE", "blue\nkettle"]`,
		`len(T.where(tag = "b", parts = None)), bool(T.where(tag = "c"))`: `(2, False)`,
		`T.where(tag = "a").get(1)`:                                       `None`,
		`len(T.search("kettle")), T.search("kettle RED")[0].id`:           `(2, 1)`,
		`len(T.search("b", columns = "text")), len(T.search("null"))`:     `(1, 0)`,
		`T.where(colour = 1)`:                                             `r.star:2: where: the table has no column "colour"; it has id, tag, text, parts`,
		`T[1].parts.append(1)`:                                            `r.star:2: append: cannot append to frozen list`,
	} {
		program, err := link("t.json", file, `key = "id"`, expression)
		got := fmt.Sprint(err)
		if err == nil {
			got = program.Globals["got"].String()
		}
		if got != want {
			t.Errorf("%s gives %s, want %s", expression, got, want)
		}
	}
}

func TestABadRowIsRefusedWithItsPlace(t *testing.T) {
	const header = "id,total,placed_on,gift\n"
	for _, c := range []struct{ name, file, want string }{
		{"t.csv", header + "a,1,,\nb,1,234,,no\n", `t.csv:3: cell 5 of the row, "no", has no name in the header`},
		{"t.csv", header + "a,1,,\n\nb,2\n", "t.csv:4: the row has 2 cells, and ends before the column placed_on"},
		{"t.csv", header + "a,\"1,,\nb,2,,\n", "t.csv:2: the row's quotes do not pair up"},
		{"t.csv", header + "a,n/a,,\n", `t.csv:2: the column total has "n/a", which is not a number`},
		{"t.csv", header + "a,1,,maybe\n", `t.csv:2: the column gift has "maybe", which is not true`},
		{"t.csv", header + "a,1,30 February 2026,\n", "t.csv:2: the column placed_on has \"30 February 2026\", which is not a date"},
		{"t.csv", header + "a,1,3/5/2026,\n", "t.csv:2: the column placed_on has \"3/5/2026\", in which the day or the month may come first"},
		{"t.csv", "id;total;placed_on;gift\na;1.234;;\n", `t.csv:2: the column total has "1.234", in which the mark may part thousands or decimals`},
		{"t.csv", header + "a,1,,\nb,1,,\na,1,,\n", `t.csv:4: the key "a" is on line 2 too`},
		{"t.csv", header + ",1,,\n", "t.csv:2: the row has no id, which is the table's key"},
		{"t.csv", header + "a,1,,\nZo\xeb,1,,\n", "t.csv:3: the file is not UTF-8"},
		{"t.csv", "id,id,total\n", `t.csv:1: the header names two columns "id"`},
		{"t.csv", "id,sum\n1,2\n", `t.csv: there is no column "total"; the columns are id, sum`},
		{"t.csv", "\n\n", "t.csv: the file is empty"},
		{"t.csv", strings.Repeat("x,", 2000), "t.csv:1: the table has more than the limit of 1000 columns"},
		{"t.csv", header + "a,1,,\nTotal,1,,\n", "t.csv:3: the last row looks like the totals"},
		{"t.json", " ", "t.json: the file is empty"},
		{"t.xlsx", "PK", "t.xlsx: a table is a .csv"},
		{"t.json", "[{\"id\": 1},\n 7]", "t.json:2: a row is an object"},
		{"t.json", "[{\"id\": 1},\n{\"id\": 2,}]", "t.json:2: this is not valid JSON"},
		{"t.jsonl", "{\"id\":1,\"total\":1,\"placed_on\":null,\"gift\":true}\n\n{\"id\":2,\"total\":[]}\n", `t.jsonl:3: the column total has "[]", which is not a number`},
	} {
		if _, err := link(c.name, c.file, typed, "1"); err == nil || !strings.HasPrefix(err.Error(), c.want) {
			t.Errorf("%.60q gives %v, want %s", c.file, err, c.want)
		}
	}
}

// Whatever a reader accepts must read the same from the linked text alone.
func FuzzReaders(f *testing.F) {
	f.Add(clean, uint8(0))
	f.Add("sep=;\nT\nid;total;placed_on;gift\n1;(1.234,5);5 Mar 2026;y", uint8(4))
	f.Add(`[{"id":"=a\r","total":1e3,"placed_on":"3/15/26","gift":0},{"id":[{}]}]`, uint8(5))
	f.Add("{\"a\":\"\\n\"}\n{\"b\":-0.0}", uint8(1))
	f.Fuzz(func(t *testing.T, file string, how uint8) {
		first, err := link([]string{"t.csv", "t.json"}[how%2], file, []string{"", typed}[how/4%2], `[list(T), len(T.search("a"))]`)
		if err != nil {
			if _, ok := errors.AsType[*script.Fault](err); !ok || strings.Contains(err.Error(), "internal error") || strings.Contains(err.Error(), "damaged") {
				t.Fatal(err)
			}
			return
		}
		again, err := run(must.Get(script.Open("r.star", []byte(first.Source))), script.Folders{})
		if err != nil || again.Digest != first.Digest || again.Globals["got"].String() != first.Globals["got"].String() {
			t.Fatalf("the linked text reads differently: %v\n%s", err, first.Source)
		}
	})
}
