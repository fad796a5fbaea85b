package script_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/a2apark/a2apark/internal/must"
	"github.com/a2apark/a2apark/internal/script"
	"github.com/a2apark/a2apark/internal/script/stdlib"
	"github.com/a2apark/a2apark/internal/script/table"
)

func link(text string, folders script.Folders) (*script.Program, error) {
	source, err := script.Open("shop/r.star", []byte(text))
	if err != nil {
		return nil, err
	}
	words := stdlib.Words()
	words["table"] = table.Word()
	return source.Link(script.NewRunner(nil, 10_000), words, folders)
}

// folders makes them of names and contents in turn.
func folders(files ...string) script.Folders {
	own := fstest.MapFS{}
	for i := 0; i < len(files); i += 2 {
		own[files[i]] = &fstest.MapFile{Data: []byte(files[i+1])}
	}
	return script.Folders{Own: own, Library: fstest.MapFS{"twice.star": {Data: []byte("def twice(n):\n    return 2 * n + 0\n")}}}
}

const (
	mainFile = "load(\"./sub/a.star\", \"a\")\nload(\"@lib/twice.star\", \"twice\")\ngot = twice(a) + table(\"t.csv\", columns = {\"n\": \"integer\"})[1].n\n"
	// linkedSample is the format as it was first released.
	linkedSample = "a2apark linked 1\nmain \"\" 124\n" + mainFile + `
load "sub/a.star" 62
load("@lib/twice.star", "twice")
a = twice(data("n.json")[0])

load "@lib/twice.star" 35
def twice(n):
    return 2 * n + 0

data "n.json" 4
[10]
table "t.csv" 44
{"columns":["name","n"],"rows":2}
x
y
=1
=2

`
)

func TestFilesAreLinkedIntoOneTextThatRunsAlone(t *testing.T) {
	first := must.Get(link(mainFile, folders(
		"sub/a.star", "\ufeffload(\"@lib/twice.star\", \"twice\")\r\na = twice(data(\"n.json\")[0])\r\n", "n.json", "[10]", "t.csv", "name;n\nx;1\ny;2", "unread.star", "")))
	if first.Source != linkedSample {
		t.Fatalf("the linked text is\n%s", first.Source)
	}
	// Neither the folder nor a later library has any say.
	again := must.Get(link(linkedSample, script.Folders{Library: fstest.MapFS{"twice.star": {Data: []byte("twice = 0")}}}))
	if got := again.Globals["got"].String(); got != "42" || again.Digest != first.Digest || first.Digest != script.Digest([]byte(linkedSample)) {
		t.Errorf("it gives %s, with the digest %s for %s", got, again.Digest, first.Digest)
	}
	if alone := must.Get(link("x = 1\r\n", folders())); alone.Source != "x = 1\n" {
		t.Errorf("a file that reads no other is linked as %q", alone.Source)
	}
}

func TestAPackedTextHasTheSameDigest(t *testing.T) {
	first := must.Get(link(`got = len(data("a.txt"))`, folders("a.txt", strings.Repeat("text\n", 300_000))))
	packed := script.Pack(first.Source)
	again := must.Get(link(packed, script.Folders{}))
	if len(packed) > 10_000 || again.Source != first.Source || script.LinkedDigest([]byte(packed)) != first.Digest {
		t.Errorf("%d bytes unpack to the digest %s, want %s", len(packed), again.Digest, first.Digest)
	}
	if _, err := link(packed[:len(packed)-8], script.Folders{}); err == nil || script.LinkedDigest([]byte(packed[:len(packed)-8])) != "" {
		t.Errorf("a packed text that is cut short gives %v", err)
	}
	if _, err := link(script.Pack(strings.Repeat("#", script.MaxLinkedBytes+1)), script.Folders{}); !strings.Contains(fmt.Sprint(err), "limit of 48 MB") {
		t.Errorf("a packed text that unpacks to too much gives %v", err)
	}
}

func TestWhatCannotBeLinkedIsRefusedWithItsPlace(t *testing.T) {
	files := folders(
		"a.star", `load("b.star", "b")`, "b.star", "\nload(\"a.star\", \"a\")", "big.star", strings.Repeat("#", 300<<10), "huge.star", strings.Repeat("#", 2<<20),
		"broken.star", "\n\nx = 1 // 0", "bad.json", "{\n\"a\": 1,\n}", "big.txt", strings.Repeat("x", 3<<20), ".env", "KEY=1", "sub/x", "")
	for text, want := range map[string]string{
		`load("a.star", "a")`:                                    "shop/b.star:2: cannot load a.star: the loads make a cycle: a.star loads b.star loads a.star",
		"\nload(\"../x.star\", \"x\")":                           "shop/r.star:2: cannot load ../x.star: the path leaves the folder",
		`data("sub/../../x")`:                                    "shop/r.star:1: cannot read sub/../../x: the path leaves the folder",
		`table("/etc/x.csv")`:                                    "shop/r.star:1: cannot read /etc/x.csv: the path leaves the folder",
		`data("C:/x")`:                                           "shop/r.star:1: cannot read C:/x: the path leaves the folder",
		`data("sub\\x")`:                                         `shop/r.star:1: cannot read sub\x: write a path with /`,
		`data(".env")`:                                           "shop/r.star:1: cannot read .env: hidden files are not read",
		`data("sub")`:                                            "shop/r.star:1: cannot read sub: it is not a plain file",
		`load("none.star", "x")`:                                 "shop/r.star:1: cannot load none.star: there is no file shop/none.star",
		`load("@lib/none.star", "x")`:                            "shop/r.star:1: cannot load @lib/none.star: the library has no such file; it has twice.star",
		`load("big.star", "x")`:                                  "shop/big.star: the file is larger than the limit of 256 KB",
		`load("huge.star", "x")`:                                 "shop/huge.star: the file is larger than the limit of 256 KB",
		`load("broken.star", "x")`:                               "shop/broken.star:3: floored division by zero",
		`data("bad.json")`:                                       "shop/bad.json:2: this is not valid JSON",
		"data('big.txt')\ndata('big.txt')":                       "shop/r.star:2: cannot read big.txt: with it the Starlark and data files are larger than the limit of 4 MB",
		"load('@lib/twice.star', 'twice')\ntwice('')":            "shop/r.star:2: unknown binary op: string + int (in @lib/twice.star:2)",
		linkedSample + "data \"x\" 0\n\n":                        `shop/r.star: the linked text holds "x", which is never read`,
		linkedSample[:len(linkedSample)-3]:                       "shop/r.star: the linked text is damaged",
		strings.Replace(linkedSample, `"rows":2`, `"rows":3`, 1): "shop/t.csv: the linked table is damaged",
	} {
		if _, err := link(text, files); !strings.HasPrefix(filepath.ToSlash(fmt.Sprint(err)), filepath.ToSlash(want)) {
			t.Errorf("%.60q gives %v, want %s", text, err, want)
		}
	}
}

func TestALinkMayNotLeadOutOfTheFolder(t *testing.T) {
	outer := t.TempDir()
	inner := filepath.Join(outer, "ride")
	must.OK(t, errors.Join(os.Mkdir(inner, 0o777), os.WriteFile(filepath.Join(outer, "private.txt"), nil, 0o666), os.WriteFile(filepath.Join(inner, "own.txt"), nil, 0o666)))
	for name, target := range map[string]string{"file": "../private.txt", "folder": outer, "inside": "own.txt"} {
		if err := os.Symlink(target, filepath.Join(inner, name)); err != nil {
			t.Skip(err)
		}
	}
	root := must.Get(os.OpenRoot(inner))
	defer root.Close()
	for path, leaves := range map[string]bool{"file": true, "folder/private.txt": true, "inside": false} {
		_, err := link(fmt.Sprintf("data(%q)", path), script.Folders{Own: root.FS()})
		if refused := strings.Contains(fmt.Sprint(err), "r.star:1: cannot read "+path); refused != leaves || !leaves && err != nil {
			t.Errorf("%s gives %v", path, err)
		}
	}
}

// Only the linking is fuzzed: the scripts stay as they are, since one of the fuzzer's own could fill memory.
func FuzzLinker(f *testing.F) {
	_, parts, _ := strings.Cut(linkedSample, "table \"t.csv\"")
	f.Add("./sub/a.txt", "text\r\nload \"x\" 3\n", "table \"t.csv\""+parts)
	f.Add("é \"\n", "", "table \"t.csv\" 26\n{\"columns\":[],\"rows\":99}\n\n\n")
	f.Fuzz(func(t *testing.T, path, content, tail string) {
		sound := func(program *script.Program, err error) {
			if err != nil {
				if _, ok := errors.AsType[*script.Fault](err); !ok || strings.Contains(err.Error(), "internal error") {
					t.Fatal(err)
				}
				return
			}
			again, err := link(program.Source, script.Folders{})
			if err != nil || again.Digest != script.LinkedDigest([]byte(program.Source)) || again.Globals["got"].String() != program.Globals["got"].String() {
				t.Fatalf("the linked text runs differently: %v\n%s", err, program.Source)
			}
		}
		sound(link(fmt.Sprintf("got = data(%q)", path), folders(strings.TrimPrefix(path, "./"), content)))
		sound(link("a2apark linked 1\nmain \"\" 26\ngot = list(table(\"t.csv\"))\n"+tail, script.Folders{}))
		_, _ = script.Open("r.star", []byte("a2apark packed 1\n"+tail))
	})
}
