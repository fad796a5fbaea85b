package env

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/a2apark/a2apark/internal/files"
)

const maxLineBytes = 4 << 20

// Serve answers each line of JSON from in with one line to out, in order, until
// in ends. A bad line gets a reply with an error, and changes nothing.
// docs/reference/environments.md has the format.
func Serve(in io.Reader, out io.Writer) error {
	s := session{episodes: map[string]*Episode{}, loaded: rideCache{}}
	lines := bufio.NewReaderSize(in, maxLineBytes)
	var text bytes.Buffer
	for {
		line, err := lines.ReadSlice('\n')
		var reply any
		switch {
		case errors.Is(err, bufio.ErrBufferFull):
			for errors.Is(err, bufio.ErrBufferFull) {
				_, err = lines.ReadSlice('\n')
			}
			reply = refuse(nil, fmt.Errorf("the line is longer than the limit of %d MB", maxLineBytes>>20))
		case len(bytes.TrimSpace(line)) > 0:
			reply = s.answer(files.CleanText(line))
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		default:
			continue
		}
		text.Reset()
		if err := json.MarshalWrite(&text, reply, jsontext.AllowInvalidUTF8(true)); err != nil {
			return err
		}
		text.WriteByte('\n')
		if _, err := out.Write(text.Bytes()); err != nil {
			return err
		}
	}
}
