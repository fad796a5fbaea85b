package sign_test

import (
	"crypto/ed25519"
	"encoding/base64"
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/a2apark/a2apark/internal/must"
	"github.com/a2apark/a2apark/internal/sign"
)

func TestATokenVerifiesOnlyWithItsKeyAndForItsPurpose(t *testing.T) {
	key := must.Get(sign.NewKey("one"))
	text := must.Get(key.Sign("a", []byte(`{"n":1}`)))
	parts := strings.Split(text, ".")
	if !ed25519.Verify(key.Public()[key.ID], []byte(parts[0]+"."+parts[1]), must.Get(base64.RawURLEncoding.DecodeString(parts[2]))) {
		t.Error("plain Ed25519 does not verify the token")
	}
	token := must.Get(sign.Parse("a", text))
	if err := key.Public().Verify(token); err != nil || string(token.Payload) != `{"n":1}` {
		t.Errorf("got %s, %v", token.Payload, err)
	}
	if err := must.Get(sign.NewKey("two")).Public().Verify(token); !errors.Is(err, sign.ErrUnknownKey) {
		t.Errorf("another key gives %v", err)
	}
	if _, err := sign.Parse("b", text); err == nil {
		t.Error("the token was taken for another purpose")
	}
	altered := parts[0] + "." + base64.RawURLEncoding.EncodeToString([]byte(`{"n":2}`)) + "." + parts[2]
	if err := key.Public().Verify(must.Get(sign.Parse("a", altered))); !errors.Is(err, sign.ErrBadSignature) {
		t.Errorf("an altered payload gives %v", err)
	}
	unsigned := base64.RawURLEncoding.EncodeToString([]byte(`{"alg":"none","typ":"a"}`)) + "." + parts[1] + "."
	if _, err := sign.Parse("a", unsigned); err == nil {
		t.Error("an unsigned token was taken")
	}
}

func TestNoCharacterOfATokenCanBeChanged(t *testing.T) {
	key := must.Get(sign.NewKey("one"))
	text := must.Get(key.Sign("a", []byte(`{"n":1}`)))
	for i := range len(text) {
		altered := text[:i] + string(text[i]+1) + text[i+1:]
		if token, err := sign.Parse("a", altered); err == nil && key.Public().Verify(token) == nil {
			t.Errorf("the token verifies with character %d of %d changed", i+1, len(text))
		}
	}
}

func TestASecretGivesTheSameKeyInEveryRelease(t *testing.T) {
	if got, want := must.Get(sign.NewKey("one")).ID, "lMvxISMRQlH2KVsfp_EJvZZ7DKMUZCWxVuR4Oo0C1Cc"; got != want {
		t.Errorf("the key is %s, want %s", got, want)
	}
}

func TestAKeyCannotClaimAnothersID(t *testing.T) {
	mine, theirs := must.Get(sign.NewKey("one")), must.Get(sign.NewKey("two"))
	forged := strings.ReplaceAll(string(must.Get(json.Marshal(theirs.Public()))), theirs.ID, mine.ID)
	if keys := must.Get(sign.ParseKeySet([]byte(forged))); keys[mine.ID] != nil || keys[theirs.ID] == nil {
		t.Errorf("got %v", keys)
	}
}

func TestKeysLoadFromAFileOrAPark(t *testing.T) {
	key := must.Get(sign.NewKey("one"))
	text := must.Get(json.Marshal(key.Public()))
	mux := http.NewServeMux()
	mux.HandleFunc(sign.KeySetPath, func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(text) })
	server := httptest.NewServer(mux)
	defer server.Close()
	file := filepath.Join(t.TempDir(), "jwks.json")
	if err := os.WriteFile(file, append([]byte("\ufeff"), text...), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, from := range []string{file, server.URL, server.URL + sign.KeySetPath} {
		if keys, err := sign.LoadKeySet(t.Context(), from); err != nil || keys[key.ID] == nil {
			t.Errorf("%s gives %v, %v", from, keys, err)
		}
	}
	if _, err := sign.LoadKeySet(t.Context(), server.URL+"/other"); err == nil || !strings.Contains(err.Error(), "404") {
		t.Errorf("a wrong address gives %v", err)
	}
}

func TestThoseWhoRaceToKeepASecretAllGetTheSame(t *testing.T) {
	dir, secrets := filepath.Join(t.TempDir(), "new"), make([]string, 8)
	var group sync.WaitGroup
	for i := range secrets {
		group.Go(func() { secrets[i] = must.Get(sign.KeptSecret(dir)) })
	}
	group.Wait()
	for _, secret := range secrets {
		if secret != secrets[0] || len(secret) < 32 {
			t.Fatalf("got %q", secrets)
		}
	}
}

func TestADigestIgnoresLayoutAndNothingElse(t *testing.T) {
	digest := func(text string) string { return must.Get(sign.DigestJSON([]byte(text))) }
	if digest(`{"b":25.0, "a":"\u00e9"}`) != digest(`{"a":"é","b":25}`) || digest(`[1,2]`) == digest(`[2,1]`) {
		t.Error("the digest is not that of the JSON value")
	}
	if _, err := sign.DigestJSON([]byte(`{"a":1,"a":2}`)); err == nil {
		t.Error("a repeated key was taken")
	}
}
