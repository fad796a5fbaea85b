package trial

import (
	"bytes"
	"context"
	"crypto"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"math/big"
	"net/http"
	"net/url"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/digitorus/timestamp"

	"github.com/a2apark/a2apark/internal/sign"
)

const (
	stampTimeout  = 30 * time.Second
	stampTries    = 3
	maxStampBytes = 1 << 20
)

// fetchStamp returns an authority's RFC 3161 response over data. It checks that
// the response answers this request; whether to trust its signer is for a reader to say.
func fetchStamp(ctx context.Context, address string, data []byte) ([]byte, error) {
	digest := sha256.Sum256(data)
	nonce, err := rand.Int(rand.Reader, new(big.Int).Lsh(big.NewInt(1), 64))
	if err != nil {
		return nil, err
	}
	query, err := (&timestamp.Request{HashAlgorithm: crypto.SHA256, HashedMessage: digest[:], Certificates: true, Nonce: nonce}).Marshal()
	if err != nil {
		return nil, err
	}
	response, err := backoff.Retry(ctx, func() ([]byte, error) { return postQuery(ctx, address, query) }, backoff.WithMaxTries(stampTries))
	if err != nil {
		return nil, err
	}
	stamp, err := sign.ParseStamp(response)
	switch {
	case err != nil:
		return nil, fmt.Errorf("its reply is not a granted stamp: %.200w", err)
	case len(stamp.Certificates) == 0:
		return nil, errors.New("its stamp holds no certificate, so nobody could check it")
	case !bytes.Equal(stamp.HashedMessage, digest[:]) || stamp.Nonce == nil || stamp.Nonce.Cmp(nonce) != 0:
		return nil, errors.New("its stamp answers another request")
	}
	return response, nil
}

func postQuery(ctx context.Context, address string, query []byte) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, bytes.NewReader(query))
	if err != nil {
		return nil, backoff.Permanent(err)
	}
	request.Header.Set("Content-Type", "application/timestamp-query")
	client := http.Client{Timeout: stampTimeout, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.Do(request)
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		// The URL is left out, since it can hold a key.
		return nil, wrapped.Err
	} else if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if status := response.StatusCode; status != http.StatusOK {
		err := fmt.Errorf("it answered %s", response.Status)
		if status < 500 && status != http.StatusTooManyRequests {
			err = backoff.Permanent(err)
		}
		return nil, err
	}
	return io.ReadAll(io.LimitReader(response.Body, maxStampBytes))
}
