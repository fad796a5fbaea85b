package sign

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
)

// Canonical returns the RFC 8785 form of a JSON text.
func Canonical(text []byte) ([]byte, error) {
	value := jsontext.Value(slices.Clone(text))
	if err := value.Canonicalize(); err != nil {
		return nil, fmt.Errorf("not I-JSON: %w", err)
	}
	return value, nil
}

// DigestJSON returns the hex SHA-256 of the RFC 8785 form of a JSON text, which
// no re-indenting or re-ordering of keys changes.
func DigestJSON(text []byte) (string, error) {
	canonical, err := Canonical(text)
	if err != nil {
		return "", err
	}
	sum := sha256.Sum256(canonical)
	return hex.EncodeToString(sum[:]), nil
}
