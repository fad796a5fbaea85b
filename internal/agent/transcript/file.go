package transcript

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// MaxBytes is the size of the largest transcript that is read.
const MaxBytes = 128 << 20

var errTooLarge = fmt.Errorf("the transcript is larger than the limit of %d MiB", MaxBytes>>20)

// An agent's text may be anything, and is recorded all the same.
var lenient = json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))

// Read reads an ATIF file of any 1.x version, ours or another program's.
func Read(data []byte) (*Transcript, error) {
	if len(data) > MaxBytes {
		return nil, errTooLarge
	}
	var t Transcript
	if err := json.Unmarshal(data, &t, lenient); err != nil {
		return nil, fmt.Errorf("the transcript is not ATIF: %w", err)
	}
	if !strings.HasPrefix(t.Version, "ATIF-v1.") {
		return nil, fmt.Errorf("the transcript's schema_version is %.40q, and not one such as %q", t.Version, Version)
	}
	for i, turn := range t.Turns {
		if turn.Source != FromSystem && turn.Source != FromUser && turn.Source != FromAgent {
			return nil, fmt.Errorf("step %d of the transcript has the source %.40q; ATIF has system, user and agent", i+1, turn.Source)
		}
	}
	return &t, nil
}

// encode writes the file. Every string in it goes through hide once it has been
// unescaped, so that no field and no spelling can carry a secret past.
func (t *Transcript) encode(hide func(string) string) ([]byte, error) {
	plain, err := json.Marshal(t, lenient)
	if err != nil {
		return nil, err
	}
	out := bytes.NewBuffer(make([]byte, 0, len(plain)+len(plain)/2))
	decoder := jsontext.NewDecoder(bytes.NewBuffer(plain), lenient)
	encoder := jsontext.NewEncoder(out, lenient, jsontext.WithIndent(" "))
	for {
		token, err := decoder.ReadToken()
		if errors.Is(err, io.EOF) {
			return out.Bytes(), nil
		} else if err != nil {
			return nil, err
		}
		if token.Kind() == '"' {
			token = jsontext.String(hide(token.String()))
		}
		if err := encoder.WriteToken(token); err != nil {
			return nil, err
		}
	}
}
