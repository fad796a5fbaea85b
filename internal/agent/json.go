package agent

import (
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// decode reads what an agent sent. It forgives the letter case and separators
// of names, names given twice, and bytes that are not UTF-8.
func decode(text []byte, value any) error {
	return json.Unmarshal(text, value, json.MatchCaseInsensitiveNames(true), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
}

// marshal writes what an agent is sent. The same value gives the same bytes,
// which a provider's cache depends on.
func marshal(value any) ([]byte, error) {
	return json.Marshal(value, json.Deterministic(true), json.FormatNilSliceAsNull(true), json.FormatNilMapAsNull(true),
		jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true), jsontext.PreserveRawStrings(true),
		// Some readers of lines take U+2028 for the end of one.
		jsontext.EscapeForJS(true))
}

// compact encodes values that came from JSON, and so cannot fail to.
func compact(value any) string {
	text, _ := marshal(value)
	return string(text)
}

// textAt returns the string that these names lead to in a JSON value, or "".
func textAt(value jsontext.Value, names ...string) string {
	var text string
	// Anything but a string leaves it empty.
	_ = decode(valueAt(value, names...), &text)
	return text
}

// valueAt returns the value that these names lead to, or nil.
func valueAt(value jsontext.Value, names ...string) jsontext.Value {
	for _, name := range names {
		var members map[string]jsontext.Value
		if decode(value, &members) != nil {
			return nil
		}
		value = members[name]
	}
	return value
}
