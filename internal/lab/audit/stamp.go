package audit

import (
	"bytes"
	"crypto"
	"crypto/sha256"
	"crypto/x509"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/digitorus/pkcs7"

	"github.com/a2apark/a2apark/internal/files"
	"github.com/a2apark/a2apark/internal/sign"
)

const maxRootsBytes = 4 << 20

// LoadRoots reads the PEM certificates of the time-stamping authorities that
// the reader trusts.
func LoadRoots(path string) ([]byte, error) {
	text, err := files.ReadText(path, maxRootsBytes)
	if err != nil {
		return nil, fmt.Errorf("read the time-stamping roots: %w", err)
	}
	if !x509.NewCertPool().AppendCertsFromPEM(text) {
		return nil, fmt.Errorf("%s holds no PEM certificate; a DER file converts with: openssl x509 -inform der -in FILE", path)
	}
	return text, nil
}

// readStamp returns the time that an RFC 3161 response gives to stamped. With
// nil roots it checks the imprint alone, and the time is not to be believed.
func readStamp(response, stamped []byte, roots *x509.CertPool) (at time.Time, err error) {
	// The BER reader beneath both libraries indexes past the end of some cut inputs.
	defer func() {
		if recover() != nil {
			err = errors.New("it is not an RFC 3161 response")
		}
	}()
	stamp, err := sign.ParseStamp(response)
	if err != nil {
		return at, fmt.Errorf("it is not a sound RFC 3161 response: %w", err)
	}
	if imprint := sha256.Sum256(stamped); stamp.HashAlgorithm != crypto.SHA256 || !bytes.Equal(stamp.HashedMessage, imprint[:]) {
		return at, errors.New("it stamps something else")
	}
	if roots == nil {
		return stamp.Time, nil
	}
	token, err := pkcs7.Parse(stamp.RawToken)
	if err != nil {
		return at, err
	}
	// A certificate that names no usage would pass for any, but RFC 3161 wants this one named.
	signer := token.GetOnlySigner()
	if signer == nil || !slices.Contains(signer.ExtKeyUsage, x509.ExtKeyUsageTimeStamping) {
		return at, errors.New("it carries no time-stamping certificate of its signer")
	}
	intermediates := x509.NewCertPool()
	for _, certificate := range token.Certificates {
		intermediates.AddCert(certificate)
	}
	return stamp.Time, token.VerifyWithOpts(x509.VerifyOptions{
		Roots: roots, Intermediates: intermediates, CurrentTime: stamp.Time,
		KeyUsages: []x509.ExtKeyUsage{x509.ExtKeyUsageTimeStamping},
	})
}
