package park

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/subtle"
	"encoding/base64"
	"strings"

	"github.com/a2apark/a2apark/internal/sign"
)

const (
	sealedPrefix = "pub1_"
	nonceBytes   = 12
)

// capability can publish and withdraw one run or tour, and is good for nothing
// else: the id in it is encrypted. The nonce follows from the id, so that every
// replica gives the same link.
func capability(secret, id string) string {
	nonce := sign.MAC(secret, "publish-nonce:"+id)[:nonceBytes:nonceBytes]
	return sealedPrefix + base64.RawURLEncoding.EncodeToString(sealer(secret).Seal(nonce, nonce, []byte(id), nil))
}

func sealer(secret string) cipher.AEAD {
	block, _ := aes.NewCipher(sign.MAC(secret, "publish-key:")) // fails only for a key of the wrong size
	aead, _ := cipher.NewGCM(block)                             // fails only for another block size than AES has
	return aead
}

// openCapability returns the id in a token that secret made. Links of the first
// release, and of the original A2APark, hold a run's id and its MAC.
func openCapability(secret, token string) (id string, genuine bool) {
	if runID, mac, old := strings.Cut(token, "."); old {
		want := base64.RawURLEncoding.EncodeToString(sign.MAC(secret, "publish:"+runID))
		return runID, subtle.ConstantTimeCompare([]byte(want), []byte(mac)) == 1
	}
	encoded, ours := strings.CutPrefix(token, sealedPrefix)
	sealed, err := base64.RawURLEncoding.Strict().DecodeString(encoded)
	if !ours || err != nil || len(sealed) < nonceBytes {
		return "", false
	}
	opened, err := sealer(secret).Open(nil, sealed[:nonceBytes], sealed[nonceBytes:], nil)
	return string(opened), err == nil
}
