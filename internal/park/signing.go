package park

import (
	"context"
	"maps"
	"slices"

	"github.com/a2apark/a2apark/internal/run/scorecard"
	"github.com/a2apark/a2apark/internal/sign"
)

// Key returns the key to sign with, once its public half is in the store, where
// it outlives a change of secret.
func (p *Park) Key(ctx context.Context) (*sign.Key, error) {
	if !p.keySaved.Load() {
		if err := p.store.SaveKeys(ctx, p.key.Public()); err != nil {
			return nil, p.unavailable(err)
		}
		p.keySaved.Store(true)
	}
	return p.key, nil
}

// Keys returns every public key that has signed here and is not revoked.
func (p *Park) Keys(ctx context.Context) (sign.KeySet, error) {
	keys, err := p.store.Keys(ctx)
	if err != nil {
		return nil, p.unavailable(err)
	}
	maps.Copy(keys, p.key.Public())
	for _, id := range p.revoked {
		delete(keys, id)
	}
	return keys, nil
}

// Verify returns a token's scorecard if this park issued it, or the original
// A2APark did under one of this park's secrets.
func (p *Park) Verify(ctx context.Context, text string) (*scorecard.Token, error) {
	token, err := scorecard.Parse(text)
	switch {
	case err != nil:
	case token.Classic():
		err = token.VerifyClassic(p.secrets)
	case slices.Contains(p.revoked, token.KeyID):
		return nil, Errorf(CodeBadToken, "the key that signed this token has been revoked")
	case token.KeyID == p.key.ID:
		err = token.VerifySigned(p.key.Public())
	default:
		var keys sign.KeySet
		if keys, err = p.Keys(ctx); err != nil {
			return nil, err
		}
		err = token.VerifySigned(keys)
	}
	if err != nil {
		return nil, Errorf(CodeBadToken, "%w", err)
	}
	return token, nil
}
