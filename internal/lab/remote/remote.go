// Package remote makes the public record of one exchange with an A2A agent: its
// card, the request and every reply, with addresses and the agent's own ids
// replaced by fingerprints. What the agent said is left as it is.
//
// The controller and the auditor share it. What it gives for an output is part
// of a version in package reading, and changes only with that.
package remote

import (
	"bytes"
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

const fingerprintDigits = 16

var (
	idName      = regexp.MustCompile(`(?i)^(id|(task|context|message|artifact)_?id)$`)
	addressName = regexp.MustCompile(`(?i)(url|uri|jku|endpoint)$`)
	address     = regexp.MustCompile(`(?i)\b([a-z][a-z0-9+.-]*://)[^\s"'<>]+`)
	// spoken matches the pointer to what a message or an artifact says.
	spoken = regexp.MustCompile(`/(parts|content)/\d+/(text|data)(/|$)`)
)

// Public returns the record of the raw output of an A2A agent's call.
func Public(raw []byte, fingerprint func(string) string) (jsontext.Value, error) {
	short := func(text string) string { return fingerprint(text)[:fingerprintDigits] }
	// An id may turn up again anywhere, as a framework's session in metadata.
	var ids []string
	_, err := rewrite(raw, func(at jsontext.Pointer, text string) string {
		if isID(at) && len(text) >= 8 && !slices.Contains(ids, text) {
			ids = append(ids, text, short(text))
		}
		return text
	})
	if err != nil {
		return nil, err
	}
	hideIDs := strings.NewReplacer(ids...)
	return rewrite(raw, func(at jsontext.Pointer, text string) string {
		switch {
		case text == "" || spoken.MatchString(string(at)):
			return text
		case isID(at), jsontext.Pointer("/card/signatures").Contains(at): // a signature's header has the address of its keys
			return short(text)
		case addressName.MatchString(at.LastToken()) && !address.MatchString(text):
			return short(text) + ".invalid:443"
		}
		return hideIDs.Replace(address.ReplaceAllStringFunc(text, func(found string) string {
			return address.FindStringSubmatch(found)[1] + short(found) + ".invalid"
		}))
	})
}

func isID(at jsontext.Pointer) bool {
	return idName.MatchString(at.LastToken()) && !jsontext.Pointer("/card").Contains(at) && !spoken.MatchString(string(at))
}

// rewrite passes every string of a JSON text through change, but for the names of members.
func rewrite(text []byte, change func(at jsontext.Pointer, text string) string) (jsontext.Value, error) {
	var out bytes.Buffer
	lenient := []jsontext.Options{jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)}
	decoder, encoder := jsontext.NewDecoder(bytes.NewReader(text), lenient...), jsontext.NewEncoder(&out, lenient...)
	for {
		token, err := decoder.ReadToken()
		if errors.Is(err, io.EOF) {
			return bytes.TrimSpace(out.Bytes()), nil
		} else if err != nil {
			return nil, err
		}
		within, read := decoder.StackIndex(decoder.StackDepth())
		if isName := within == '{' && read%2 == 1; token.Kind() == '"' && !isName {
			token = jsontext.String(change(decoder.StackPointer(), token.String()))
		}
		if err := encoder.WriteToken(token); err != nil {
			return nil, err
		}
	}
}
