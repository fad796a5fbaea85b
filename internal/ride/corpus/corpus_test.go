package corpus

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/rogpeppe/go-internal/txtar"
)

const (
	prompt = "> "
	indent = "  "
)

func TestEngine1AnswersAsItDidWhenReleased(t *testing.T) { replayCorpus(t, "engine1") }

func TestEngine2AnswersAsItDidWhenReleased(t *testing.T) { replayCorpus(t, "engine2") }

func replayCorpus(t *testing.T, engine string) {
	paths, err := filepath.Glob("testdata/" + engine + "/*.txtar")
	if err != nil || len(paths) == 0 {
		t.Fatalf("found no corpus files: %v", err)
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			archive, err := txtar.ParseFile(path)
			if err != nil {
				t.Fatal(err)
			}
			exchanges := readTranscript(section(archive, "transcript"))
			if len(exchanges) == 0 {
				t.Fatal("the file has no commands")
			}
			s := &session{t: t, source: section(archive, "ride.star")}
			for _, want := range exchanges {
				if got := s.answer(want.command); got != want.answer {
					t.Errorf("%s is frozen, and has changed:\n> %s\nreleased:\n%snow:\n%s", engine, want.command, want.answer, got)
				}
			}
		})
	}
}

func section(archive *txtar.Archive, name string) string {
	for _, file := range archive.Files {
		if file.Name == name {
			return string(file.Data)
		}
	}
	return ""
}

type exchange struct{ command, answer string }

func readTranscript(text string) []exchange {
	var exchanges []exchange
	for line := range strings.Lines(text) {
		switch {
		case strings.HasPrefix(line, prompt):
			exchanges = append(exchanges, exchange{command: strings.TrimSuffix(line[len(prompt):], "\n")})
		case strings.HasPrefix(line, indent):
			exchanges[len(exchanges)-1].answer += line
		}
	}
	return exchanges
}

var shorthand = regexp.MustCompile(`<<(?:x([0-9a-f]{2})|(\d+)\*(.+?))>>`)

// expand spells out the bytes and repeats that a text file cannot show well.
func expand(text string) string {
	return shorthand.ReplaceAllStringFunc(text, func(match string) string {
		parts := shorthand.FindStringSubmatch(match)
		// The pattern admits only digits, so neither conversion can fail.
		raw, _ := hex.DecodeString(parts[1])
		times, _ := strconv.Atoi(parts[2])
		return string(raw) + strings.Repeat(parts[3], times)
	})
}

// answerLine returns text as one line of a transcript. Different texts give different lines.
func answerLine(text string) string {
	const longest, shown = 2000, 80
	if len(text) > longest {
		text = fmt.Sprintf("%s… (%d bytes, SHA-256 %x)", text[:shown], len(text), sha256.Sum256([]byte(text)))
	}
	var line strings.Builder
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		if r < ' ' || r == 0x7f || (r == utf8.RuneError && size == 1) {
			fmt.Fprintf(&line, "<<x%02x>>", text[0])
		} else {
			line.WriteRune(r)
		}
		text = text[size:]
	}
	return indent + line.String() + "\n"
}
