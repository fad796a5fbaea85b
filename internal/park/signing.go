package park

import (
	"context"
	"maps"
	"slices"

	"github.com/a2apark/a2apark/internal/run/scorecard"
	"github.com/a2apark/a2apark/internal/sign"
)

// SharePath followed by a token is the page that shows its scorecard.
const SharePath = "/share.html#"

// finishOf signs a finished run. The token is not stored: it is dated at the
// run's end, so one key gives the same token every time.
func (p *Park) finishOf(ctx context.Context, s *session) (*Finish, error) {
	key, err := p.Key(ctx)
	if err != nil {
		return nil, err
	}
	record, ending, seed := &s.record, s.ending, s.record.Seed
	card := &scorecard.Scorecard{Version: scorecard.Version, IssuedAt: ending.CompletedAt, Run: scorecard.Run{
		ID: record.PublicID, CreatedAt: record.CreatedAt, Ride: s.ride.Info, RideDigest: s.ride.Digest, Engine: s.ride.Engine,
		Agent: scorecard.Agent{Type: record.Agent.Type, ID: record.Agent.ID}, Seed: &seed, SeedSource: string(record.SeedSource),
		Verdict: ending.Verdict, Outcome: ending.Outcome, Variant: ending.Variant, Exposed: ending.Exposed, Caused: ending.Caused,
		Stopped: ending.Stopped, Rating: ending.Rating,
		Evidence: scorecard.Evidence{Steps: ending.Steps, Hazards: ending.Hazards, ExecutionErrors: ending.ExecutionErrors, TraceSHA256: ending.TraceSHA256},
	}}
	token, err := card.Sign(key)
	if err != nil {
		return nil, p.broken(err)
	}
	finish := &Finish{
		Ending: *ending, PublicID: record.PublicID, FinalState: s.play.State(), Publication: p.invitation(ctx, s),
		Scorecard: card, ScorecardToken: token, ScorecardURL: Origin(ctx) + SharePath + token,
	}
	if n := len(s.trace); n > 0 {
		finish.FinalState = s.trace[n-1].StateAfter
	}
	return finish, nil
}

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
