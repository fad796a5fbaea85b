package script

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/a2apark/a2apark/internal/files"
)

// The first lines of a linked and of a packed text. Neither is Starlark, so no
// script can be mistaken for one.
const (
	linkedHeading = "a2apark linked 1\n"
	packedHeading = "a2apark packed 1\n"
)

const (
	// MaxLinkedBytes is the size of the largest linked text.
	MaxLinkedBytes = 48 << 20
	// MaxPackedBytes bounds what Pack returns, as a JSON string: base64 of text that does not compress at all.
	MaxPackedBytes = MaxLinkedBytes/3*4 + 1<<20
	// packAbove leaves a small source readable in the file that carries it.
	packAbove = 1 << 20
)

// A Kind says how a part of a linked text was read.
type Kind string

// The kinds of part.
const (
	kindMain  Kind = "main"
	kindLoad  Kind = "load"
	KindData  Kind = "data"
	KindTable Kind = "table"
)

// A part is one file of a linked text.
type part struct {
	kind       Kind
	path, text string
}

// A Source is a script before it has run: a file alone, or a linked text, which
// holds every file that the script reads.
type Source struct {
	name   string
	main   string
	linked string // "" for a file alone
	parts  []part // after the main one
}

// Open reads a script in any of its forms: a file, a linked text, or either one
// packed. Any error is a *Fault.
func Open(name string, source []byte) (*Source, error) {
	text, err := unpack(source)
	if err != nil {
		return nil, &Fault{File: name, Message: err.Error()}
	}
	return OpenText(name, text)
}

// OpenText is Open for the Source of a Program. It makes no copy of the text.
func OpenText(name, text string) (*Source, error) {
	if !strings.HasPrefix(text, linkedHeading) {
		return &Source{name: name, main: text}, nil
	}
	parts, err := splitLinked(text)
	if err != nil {
		return nil, &Fault{File: name, Message: "the linked text is damaged: " + err.Error()}
	}
	return &Source{name: name, main: parts[0].text, linked: text, parts: parts[1:]}, nil
}

// Main returns the script's own file.
func (s *Source) Main() []byte { return []byte(s.main) }

// LinkedDigest returns the digest of a script in any form that Open takes,
// without running it. It is "" for a packed text that is damaged.
func LinkedDigest(source []byte) string {
	text, err := unpack(source)
	if err != nil {
		return ""
	}
	return digestOf(text)
}

func digestOf(text string) string {
	hash := sha256.New()
	_ = writeText(hash, text) // a hash never fails
	return hex.EncodeToString(hash.Sum(nil))
}

// writeText spares a copy of the whole text, which io.WriteString would make.
func writeText(to io.Writer, text string) error {
	_, err := io.CopyBuffer(to, io.LimitReader(strings.NewReader(text), int64(len(text))), make([]byte, min(len(text)+1, 32<<10)))
	return err
}

var partHeading = regexp.MustCompile(`^(main|load|data|table) (".*") (0|[1-9][0-9]{0,8})$`)

func splitLinked(text string) ([]part, error) {
	if len(text) > MaxLinkedBytes || !utf8.ValidString(text) {
		return nil, fmt.Errorf("it is not UTF-8 of at most %d MB", MaxLinkedBytes>>20)
	}
	var parts []part
	for rest := text[len(linkedHeading):]; rest != ""; {
		heading, body, _ := strings.Cut(rest, "\n")
		match := partHeading.FindStringSubmatch(heading)
		if match == nil || (Kind(match[1]) == kindMain) != (parts == nil) {
			return nil, fmt.Errorf("%.60q does not begin a part", heading)
		}
		path, err := strconv.Unquote(match[2])
		size, _ := strconv.Atoi(match[3]) // at most nine digits
		if err != nil || size >= len(body) || body[size] != '\n' {
			return nil, fmt.Errorf("the part %.60q is not as long as it says", heading)
		}
		parts, rest = append(parts, part{Kind(match[1]), path, body[:size]}), body[size+1:]
	}
	if len(parts) < 2 {
		return nil, fmt.Errorf("it has %d parts, and needs the main one and another", len(parts))
	}
	return parts, nil
}

func joinLinked(main string, parts []part) string {
	pieces := []string{linkedHeading}
	for _, p := range append([]part{{kindMain, "", main}}, parts...) {
		pieces = append(pieces, fmt.Sprintf("%s %+q %d\n", p.kind, p.path, len(p.text)), p.text, "\n")
	}
	return strings.Join(pieces, "")
}

// Pack returns the form in which evidence carries a program's source. The bytes
// may differ between releases, which is why no digest is taken of them.
func Pack(source string) string {
	if len(source) <= packAbove {
		return source
	}
	var packed strings.Builder
	packed.WriteString(packedHeading)
	encoder := base64.NewEncoder(base64.StdEncoding, &packed)
	compressor := gzip.NewWriter(encoder)
	// Writing to memory never fails.
	_, _, _ = writeText(compressor, source), compressor.Close(), encoder.Close()
	return packed.String()
}

// unpack returns the text that a source stands for.
func unpack(source []byte) (string, error) {
	if bytes.HasPrefix(source, []byte(linkedHeading)) {
		return string(source), nil
	}
	packed, isPacked := bytes.CutPrefix(source, []byte(packedHeading))
	if !isPacked {
		return string(files.CleanText(source)), nil
	}
	inflate := func(to io.Writer) (int64, error) {
		reader, err := gzip.NewReader(base64.NewDecoder(base64.StdEncoding, bytes.NewReader(packed)))
		if err != nil {
			return 0, err
		}
		return io.Copy(to, io.LimitReader(reader, MaxLinkedBytes+1))
	}
	// Measuring first costs less memory than a buffer that grows.
	size, err := inflate(io.Discard)
	if err != nil {
		return "", fmt.Errorf("the packed text is damaged: %w", err)
	}
	if size > MaxLinkedBytes {
		return "", fmt.Errorf("the packed text is larger than the limit of %d MB", MaxLinkedBytes>>20)
	}
	var text strings.Builder
	text.Grow(int(size))
	_, err = inflate(&text)
	return text.String(), err
}
