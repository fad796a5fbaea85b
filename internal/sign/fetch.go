package sign

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"time"

	"github.com/a2apark/a2apark/internal/files"
)

// KeySetPath is where a park serves its public keys.
const KeySetPath = "/.well-known/jwks.json"

const maxKeySetBytes = 1 << 20

// LoadKeySet reads a JWKS from a file or an HTTP URL. A URL with no path stands
// for a park, and KeySetPath is added.
func LoadKeySet(ctx context.Context, from string) (KeySet, error) {
	var text []byte
	address, err := url.Parse(from)
	if err == nil && (address.Scheme == "http" || address.Scheme == "https") {
		if address.Path == "" || address.Path == "/" {
			address.Path = KeySetPath
		}
		text, err = fetch(ctx, address.String())
	} else {
		text, err = files.ReadText(from, maxKeySetBytes)
	}
	if err != nil {
		return nil, fmt.Errorf("read the keys: %w", err)
	}
	keys, err := ParseKeySet(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", from, err)
	}
	return keys, nil
}

func fetch(ctx context.Context, address string) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, err
	}
	response, err := (&http.Client{Timeout: 15 * time.Second}).Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("%s answered %s", address, response.Status)
	}
	return io.ReadAll(io.LimitReader(response.Body, maxKeySetBytes))
}
