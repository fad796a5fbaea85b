package park_test

import (
	"strings"
	"testing"

	"github.com/a2apark/a2apark/internal/must"
	"github.com/a2apark/a2apark/internal/park"
	"github.com/a2apark/a2apark/internal/park/door"
	"github.com/a2apark/a2apark/internal/park/parktest"
	"github.com/a2apark/a2apark/internal/ride/ridetest"
	"github.com/a2apark/a2apark/internal/run"
	"github.com/a2apark/a2apark/internal/sign"
)

func TestTheOriginalsTokensVerifyAndItsIDsAreDerivedAlike(t *testing.T) {
	p := parktest.New(t, park.Config{Secret: "new", PreviousSecrets: []string{parktest.Secret}})
	stranger := parktest.New(t, park.Config{Secret: "new"})
	for _, classic := range parktest.ClassicTokens(t) {
		t.Run(classic.Name, func(t *testing.T) {
			for _, wrong := range []string{classic.Token + ".", classic.Token + "..x", classic.Token + "A"} {
				_, err := p.Verify(t.Context(), wrong)
				wantCode(t, err, park.CodeBadToken)
			}
			_, err := stranger.Verify(t.Context(), classic.Token)
			wantCode(t, err, park.CodeBadToken)
			token, err := p.Verify(t.Context(), classic.Token)
			if !classic.Valid {
				wantCode(t, err, park.CodeBadToken)
				return
			}
			if want := classic.Expected; err != nil || token.Run.ID != want.ID || token.Run.Rating.Score != want.Score || token.Run.Evidence.TraceSHA256 != want.TraceSHA256 {
				t.Fatalf("got %+v, %v", token, err)
			}
			if id := run.PublicID(parktest.Secret, classic.PrivateRunID); classic.PublicationToken != "" && id != classic.Expected.ID {
				t.Errorf("the public id is %s, want %s", id, classic.Expected.ID)
			}
		})
	}
}

func TestScorecardsOutliveAChangeOfSecretUntilTheKeyIsRevoked(t *testing.T) {
	s := parktest.Store(t)
	shown := parktest.Play(t, parktest.New(t, park.Config{Store: s}), bureaucracy, ridetest.Perfect()...)
	old := must.Get(sign.NewKey(parktest.Secret)).ID

	config := park.Config{Store: s, Secret: "new", PreviousSecrets: []string{parktest.Secret}}
	rotated := parktest.New(t, config)
	again := must.Get(rotated.Run(t.Context(), shown.RunID))
	for _, token := range []string{shown.ScorecardToken, again.ScorecardToken, door.SharePath + again.ScorecardToken} {
		if card := must.Get(rotated.Verify(t.Context(), token)); card.Run.ID != shown.PublicID || card.Run.Rating.Score != 100 {
			t.Errorf("got %+v", card)
		}
	}
	must.Get(rotated.PublicationStatus(t.Context(), linkToken(shown)))

	config.RevokedKeys = []string{old}
	revoked := parktest.New(t, config)
	for _, token := range []string{shown.ScorecardToken, parktest.ClassicTokens(t)[0].Token} {
		_, err := revoked.Verify(t.Context(), token)
		wantCode(t, err, park.CodeBadToken)
	}
	_, err := revoked.PublicationStatus(t.Context(), linkToken(shown))
	wantCode(t, err, park.CodeBadToken)
	must.Get(revoked.Verify(t.Context(), again.ScorecardToken))
	must.Get(revoked.PublicationStatus(t.Context(), linkToken(again)))
	if before, after := must.Get(rotated.Keys(t.Context())), must.Get(revoked.Keys(t.Context())); len(before) != 2 || len(after) != 1 || after[old] != nil {
		t.Errorf("the keys were %v, and are %v", before, after)
	}
	if _, err := park.New(park.Config{Secret: parktest.Secret, RevokedKeys: []string{old}}); err == nil || !strings.Contains(err.Error(), "revoked") {
		t.Errorf("signing with a revoked key gives %v", err)
	}
}
