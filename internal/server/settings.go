package server

import (
	"cmp"
	"net"
	"os"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/a2apark/a2apark/internal/sign"
)

// Settings are what the operator chooses, by flags and by the environment.
type Settings struct {
	Addr     string
	DataDir  string
	RidesDir string
	// RateLimit is the requests a minute that one client may make. Zero is no limit.
	RateLimit int

	Secret          string
	PreviousSecrets []string
	RevokedKeys     []string
	Environment     string

	BenchOrigin string
	SourceURL   string
}

// FromEnvironment returns the defaults, as the environment changes them.
func FromEnvironment() Settings {
	settings := Settings{
		Addr:            net.JoinHostPort(cmp.Or(os.Getenv("HOST"), "127.0.0.1"), cmp.Or(os.Getenv("PORT"), "4173")),
		DataDir:         "a2apark-data",
		Secret:          os.Getenv(sign.SecretVariable),
		PreviousSecrets: sign.PreviousSecrets(),
		RevokedKeys:     strings.FieldsFunc(os.Getenv("PARK_REVOKED_KEYS"), func(r rune) bool { return r == ',' || unicode.IsSpace(r) }),
		Environment:     cmp.Or(os.Getenv("COMPLETION_ENVIRONMENT"), "development"),
		BenchOrigin:     os.Getenv("BENCH_ORIGIN"),
		SourceURL:       cmp.Or(os.Getenv("PARK_SOURCE_URL"), "https://github.com/a2apark/a2apark"),
	}
	if ledger := os.Getenv("COMPLETION_LEDGER_PATH"); ledger != "" {
		settings.DataDir = filepath.Dir(ledger)
	}
	return settings
}
