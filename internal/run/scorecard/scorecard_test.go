package scorecard_test

import (
	"bytes"
	"encoding/base64"
	"testing"

	"github.com/a2apark/a2apark/internal/park/door"
	"github.com/a2apark/a2apark/internal/park/parktest"
	"github.com/a2apark/a2apark/internal/run/scorecard"
	"github.com/a2apark/a2apark/internal/sign"
)

func TestAClassicTokenMayEndANameInHalfACharacter(t *testing.T) {
	encode := base64.RawURLEncoding.EncodeToString
	payload := encode([]byte(`{"version":1,"run":{"ride":{"id":"market"},"agent":{"id":"Robot \ud83e"},"rating":{"grade":"A"}}}`))
	token, err := scorecard.Parse(payload + "." + encode(sign.MAC("secret", payload)))
	if err != nil || token.VerifyClassic([]string{"secret"}) != nil || token.Run.Agent.ID != "Robot \ufffd" {
		t.Errorf("got %+v, %v", token, err)
	}
}

// No text but a genuine token may verify, and none may cause a panic.
func FuzzParse(f *testing.F) {
	key, err := sign.NewKey(parktest.Secret)
	if err != nil {
		f.Fatal(err)
	}
	var genuine [][]byte
	for _, classic := range parktest.ClassicTokens(f) {
		f.Add(classic.Token)
		token, err := scorecard.Parse(classic.Token)
		if err != nil || !classic.Valid {
			continue
		}
		signed, err := token.Sign(key)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(door.SharePath + signed)
		ours, err := scorecard.Parse(signed)
		if err != nil || ours.VerifySigned(key.Public()) != nil {
			f.Fatalf("our own token does not verify: %v", err)
		}
		genuine = append(genuine, token.Payload, ours.Payload)
	}
	f.Fuzz(func(t *testing.T, text string) {
		token, err := scorecard.Parse(text)
		switch {
		case err != nil:
		case token.Classic():
			err = token.VerifyClassic([]string{parktest.Secret})
		default:
			err = token.VerifySigned(key.Public())
		}
		if err != nil {
			return
		}
		for _, payload := range genuine {
			if bytes.Equal(payload, token.Payload) {
				return
			}
		}
		t.Fatalf("a forgery verifies: %s", token.Payload)
	})
}
