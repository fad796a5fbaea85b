// Package sign owns keys and signatures, for scorecards and lab evidence alike.
//
// An operator keeps one secret. The Ed25519 key is derived from it, so replicas
// that share the secret sign alike. A token is a compact JWS whose header names
// the key (kid, an RFC 7638 thumbprint) and one purpose (typ); a token made for
// one purpose never verifies for another. The package does not know what a
// payload means.
package sign

import (
	"crypto"
	"crypto/ed25519"
	"crypto/hkdf"
	"crypto/sha256"
	"encoding/base64"
	"fmt"

	"github.com/go-jose/go-jose/v4"
)

// A Purpose is a token's typ header.
type Purpose string

// A Key signs tokens.
type Key struct {
	ID      string
	private ed25519.PrivateKey
}

// NewKey derives the signing key of a secret, by HKDF-SHA256 with no salt.
func NewKey(secret string) (*Key, error) {
	seed, err := hkdf.Key(sha256.New, []byte(secret), nil, "a2apark signing key v1", ed25519.SeedSize)
	if err != nil {
		return nil, fmt.Errorf("derive the signing key: %w", err)
	}
	private := ed25519.NewKeyFromSeed(seed)
	id, err := thumbprint(private.Public())
	if err != nil {
		return nil, err
	}
	return &Key{ID: id, private: private}, nil
}

func thumbprint(public crypto.PublicKey) (string, error) {
	sum, err := (&jose.JSONWebKey{Key: public}).Thumbprint(crypto.SHA256)
	if err != nil {
		return "", fmt.Errorf("name a key: %w", err)
	}
	return base64.RawURLEncoding.EncodeToString(sum), nil
}

// Public returns the set that holds only this key's public half.
func (k *Key) Public() KeySet {
	public, _ := k.private.Public().(ed25519.PublicKey)
	return KeySet{k.ID: public}
}

// Signer returns the private key, for a format that frames its own signatures.
func (k *Key) Signer() crypto.Signer { return k.private }

// Sign returns payload as a compact JWS. The same input gives the same token.
func (k *Key) Sign(purpose Purpose, payload []byte) (string, error) {
	options := (&jose.SignerOptions{}).WithType(jose.ContentType(purpose)).WithHeader("kid", k.ID)
	signer, err := jose.NewSigner(jose.SigningKey{Algorithm: jose.EdDSA, Key: k.private}, options)
	if err != nil {
		return "", fmt.Errorf("sign: %w", err)
	}
	signed, err := signer.Sign(payload)
	if err != nil {
		return "", fmt.Errorf("sign: %w", err)
	}
	return signed.CompactSerialize()
}
