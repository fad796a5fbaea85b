package park

import (
	"context"
	"maps"
	"slices"

	"github.com/a2apark/a2apark/internal/run/scorecard"
	"github.com/a2apark/a2apark/internal/run/tour"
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
	if err == nil && !token.Classic() {
		if err := p.verifySigned(ctx, token.JWS()); err != nil {
			return nil, err
		}
		return token, nil
	}
	if err == nil {
		err = token.VerifyClassic(p.secrets)
	}
	if err != nil {
		return nil, Errorf(CodeBadToken, "%w", err)
	}
	return token, nil
}

// VerifyTour is Verify for a tour's token. For any other, its error wraps tour.ErrOtherToken.
func (p *Park) VerifyTour(ctx context.Context, text string) (*tour.Token, error) {
	token, err := tour.Parse(text)
	if err != nil {
		return nil, Errorf(CodeBadToken, "%w", err)
	}
	if err := p.verifySigned(ctx, token.Token); err != nil {
		return nil, err
	}
	return token, nil
}

func (p *Park) verifySigned(ctx context.Context, token *sign.Token) (err error) {
	if slices.Contains(p.revoked, token.KeyID) {
		return Errorf(CodeBadToken, "the key that signed this token has been revoked")
	}
	keys := p.key.Public()
	if token.KeyID != p.key.ID {
		if keys, err = p.Keys(ctx); err != nil {
			return err
		}
	}
	if err := keys.Verify(token); err != nil {
		return Errorf(CodeBadToken, "%w", err)
	}
	return nil
}
