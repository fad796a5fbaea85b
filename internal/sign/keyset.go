package sign

import (
	"crypto/ed25519"
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-json-experiment/json"

	"github.com/a2apark/a2apark/internal/files"
)

// Verify gives one of these for a token that is well formed but not to be believed.
var (
	ErrUnknownKey   = errors.New("the token was signed by a key that is not in the key set")
	ErrBadSignature = errors.New("the signature does not match: the token was altered")
)

// A KeySet holds public keys by id. Its JSON form is a JWKS.
type KeySet map[string]ed25519.PublicKey

// ParseKeySet reads a JWKS that holds at least one Ed25519 key.
func ParseKeySet(text []byte) (KeySet, error) {
	var keys KeySet
	if err := json.Unmarshal(files.CleanText(text), &keys); err != nil {
		return nil, fmt.Errorf("not a JSON Web Key Set: %w", err)
	}
	if len(keys) == 0 {
		return nil, errors.New(`no Ed25519 public key under "keys"; use the issuer's jwks.json`)
	}
	return keys, nil
}

// UnmarshalJSON names each key by its own thumbprint, whatever kid it claims.
func (s *KeySet) UnmarshalJSON(text []byte) error {
	var set jose.JSONWebKeySet
	if err := json.Unmarshal(text, &set, json.MatchCaseInsensitiveNames(true)); err != nil {
		return err
	}
	*s = KeySet{}
	for _, key := range set.Keys {
		if public, ok := key.Key.(ed25519.PublicKey); ok {
			id, err := thumbprint(public)
			if err != nil {
				return err
			}
			(*s)[id] = public
		}
	}
	return nil
}

// MarshalJSON lists the keys in the order of their ids.
func (s KeySet) MarshalJSON() ([]byte, error) {
	set := jose.JSONWebKeySet{Keys: []jose.JSONWebKey{}}
	for _, id := range slices.Sorted(maps.Keys(s)) {
		set.Keys = append(set.Keys, jose.JSONWebKey{Key: s[id], KeyID: id, Algorithm: string(jose.EdDSA), Use: "sig"})
	}
	return json.Marshal(set)
}

// A Token is a parsed JWS. Nothing in it is to be believed before Verify.
type Token struct {
	KeyID   string
	Payload []byte
	signed  *jose.JSONWebSignature
	// respelt says that a part's last character has spare bits set, which decoding ignores.
	respelt bool
}

// Parse reads a compact JWS that was made for purpose.
func Parse(purpose Purpose, token string) (*Token, error) {
	signed, err := jose.ParseSignedCompact(token, []jose.SignatureAlgorithm{jose.EdDSA})
	if err != nil {
		return nil, fmt.Errorf("not a signed token (was it copied whole?): %w", err)
	}
	header := signed.Signatures[0].Protected
	if typ, _ := header.ExtraHeaders[jose.HeaderType].(string); typ != string(purpose) {
		return nil, fmt.Errorf("the token is of type %q, not %q", typ, purpose)
	}
	respelt := slices.ContainsFunc(strings.Split(token, "."), func(part string) bool {
		_, err := base64.RawURLEncoding.Strict().DecodeString(part)
		return err != nil
	})
	return &Token{KeyID: header.KeyID, Payload: signed.UnsafePayloadWithoutVerification(), signed: signed, respelt: respelt}, nil
}

// Verify checks that one of the set's keys signed token.
func (s KeySet) Verify(token *Token) error {
	public, ok := s[token.KeyID]
	if !ok {
		return fmt.Errorf("%w (kid %.64q)", ErrUnknownKey, token.KeyID)
	}
	if _, err := token.signed.Verify(public); err != nil || token.respelt {
		return ErrBadSignature
	}
	return nil
}
