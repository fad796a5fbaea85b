package files

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode"

	utf "golang.org/x/text/encoding/unicode"
)

// CleanText returns text as UTF-8 with no byte-order mark and LF line ends, so
// that a file saved on Windows, or by a PowerShell redirect, reads like a clean one.
func CleanText(text []byte) []byte {
	if bytes.HasPrefix(text, []byte{0xff, 0xfe}) || bytes.HasPrefix(text, []byte{0xfe, 0xff}) {
		decoder := utf.UTF16(utf.LittleEndian, utf.ExpectBOM).NewDecoder()
		if decoded, err := decoder.Bytes(text); err == nil {
			text = decoded
		}
	}
	text = bytes.TrimPrefix(text, []byte("\ufeff"))
	if bytes.IndexByte(text, '\r') < 0 {
		return text
	}
	text = bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))
	return bytes.ReplaceAll(text, []byte("\r"), []byte("\n"))
}

// ReadText returns the cleaned content of a file of at most limit bytes.
func ReadText(path string, limit int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, limit+1))
	if err != nil {
		return nil, err
	}
	if int64(len(text)) > limit {
		return nil, fmt.Errorf("%s is larger than the limit of %d bytes", path, limit)
	}
	return CleanText(text), nil
}

// Printable returns a stranger's text as one line that cannot steer a terminal.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case unicode.IsSpace(r):
			return ' '
		case !unicode.IsGraphic(r):
			return unicode.ReplacementChar
		}
		return r
	}, text)
}
