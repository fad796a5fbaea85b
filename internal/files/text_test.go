package files

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestSavedFormsReadLikeTheCleanOne(t *testing.T) {
	for name, saved := range map[string]string{
		"clean":           "é\nb\n",
		"byte-order mark": "\ufeffé\nb\n",
		"CRLF":            "é\r\nb\r\n",
		"CR":              "é\rb\r",
		"UTF-16 LE":       "\xff\xfe\xe9\x00\r\x00\n\x00b\x00\n\x00",
		"UTF-16 BE":       "\xfe\xff\x00\xe9\x00\n\x00b\x00\n",
	} {
		if got := string(CleanText([]byte(saved))); got != "é\nb\n" {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestAFilePastTheLimitIsRefused(t *testing.T) {
	path := filepath.Join(t.TempDir(), "big")
	if err := os.WriteFile(path, []byte("12345"), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := ReadText(path, 5); err != nil {
		t.Errorf("at the limit: %v", err)
	}
	if _, err := ReadText(path, 4); err == nil || !strings.Contains(err.Error(), "limit of 4 bytes") {
		t.Errorf("past the limit: %v", err)
	}
}
