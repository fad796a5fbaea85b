package sign

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/a2apark/a2apark/internal/files"
)

// SecretVariable is the environment variable that holds the operator's secret.
const SecretVariable = "PARK_SHARE_SECRET"

// PreviousSecrets returns the secrets that PARK_PREVIOUS_SECRETS lists, between commas.
func PreviousSecrets() []string {
	var secrets []string
	for secret := range strings.SplitSeq(os.Getenv("PARK_PREVIOUS_SECRETS"), ",") {
		secret = strings.TrimSpace(secret)
		if secret != "" {
			secrets = append(secrets, secret)
		}
	}
	return secrets
}

// UserSecret returns the secret that the bench and the lab sign with: the one
// in the environment, or else one kept in the user's configuration directory.
func UserSecret() (string, error) {
	if secret := os.Getenv(SecretVariable); secret != "" {
		return secret, nil
	}
	dir, err := os.UserConfigDir()
	if err != nil {
		return "", fmt.Errorf("there is no place to keep a signing secret (%w); set %s", err, SecretVariable)
	}
	return KeptSecret(filepath.Join(dir, "a2apark"))
}

// SecretPath is the file in which KeptSecret keeps it.
func SecretPath(dir string) string { return filepath.Join(dir, "secret") }

// KeptSecret returns the secret kept in dir, and generates it the first time.
// Processes that race to do so all end with the same secret.
func KeptSecret(dir string) (string, error) {
	path := SecretPath(dir)
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		if err := createSecret(path); err != nil {
			return "", fmt.Errorf("keep a signing secret in %s (or set %s): %w", dir, SecretVariable, err)
		}
	}
	text, err := files.ReadText(path, 4096)
	if err != nil {
		return "", fmt.Errorf("read the signing secret: %w", err)
	}
	secret := strings.TrimSpace(string(text))
	if secret == "" {
		return "", fmt.Errorf("the signing secret in %s is empty; restore the file, or delete it to get a new key", path)
	}
	return secret, nil
}

// createSecret leaves the secret of another process that was first.
func createSecret(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	secret := []byte(rand.Text() + rand.Text() + "\n")
	err := files.WriteFile(path, secret, files.Options{Private: true, Durable: true, KeepExisting: true})
	if errors.Is(err, fs.ErrExist) {
		return nil
	}
	return err
}

// MAC returns HMAC-SHA256(secret, text).
func MAC(secret, text string) []byte {
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write([]byte(text))
	return mac.Sum(nil)
}
