//go:build !race

package corpus

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/a2apark/a2apark/internal/must"
)

// An exchange is a command of a transcript, with the answer that it must get.
type exchange struct {
	command string
	want    []string
}

func readCorpus(path string) (source string, exchanges []exchange) {
	archive := must.Get(txtar.ParseFile(path))
	for line := range strings.Lines(string(archive.Files[1].Data)) {
		line = strings.TrimSuffix(line, "\n")
		if command, ok := strings.CutPrefix(line, "> "); ok {
			exchanges = append(exchanges, exchange{command: command})
		} else if answer, ok := strings.CutPrefix(line, "  "); ok {
			last := &exchanges[len(exchanges)-1]
			last.want = append(last.want, answer)
		}
	}
	return string(archive.Files[0].Data), exchanges
}

// It stays out of -race builds, where the cases that reach a limit would only be slow.
func TestEngine1AnswersAsItWasReleased(t *testing.T) {
	paths := must.Get(filepath.Glob("testdata/engine1/*.txtar"))
	if len(paths) == 0 {
		t.Fatal("the corpus is missing")
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			source, exchanges := readCorpus(path)
			s := &session{t: t, source: source}
			for _, e := range exchanges {
				if diff := cmp.Diff(e.want, s.do(e.command)); diff != "" {
					t.Errorf("> %s\n(-released +now)\n%s", e.command, diff)
				}
			}
		})
	}
}
