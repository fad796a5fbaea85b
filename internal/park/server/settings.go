package server

import (
	"cmp"
	"errors"
	"log/slog"
	"net"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/a2apark/a2apark/internal/park/store"
	"github.com/a2apark/a2apark/internal/sign"
)

const (
	// DefaultDataDir is used where neither a flag nor a ledger's path gives another.
	DefaultDataDir = "a2apark-data"
	// DefaultRateLimit is fifty requests a second, enough for the users of a
	// hosted connector, who all come from a few addresses.
	DefaultRateLimit = 3000

	production       = "production"
	productionVolume = "/var/data/a2apark"
	day              = 24 * time.Hour
)

// Flags are the settings given on the command line, where they win over the
// environment. An empty one was not given.
type Flags struct {
	Addr, MetricsAddr string
	DataDir, Database string
	RidesDir          string
	RateLimit         string
}

// Settings are all that the operator has chosen.
type Settings struct {
	Addr, MetricsAddr string
	RidesDir          string

	// Database is the URL of PostgreSQL. If it is empty, SQLite is used, in DataDir.
	Database   string
	DataDir    string
	LedgerPath string
	Retention  store.Retention

	Environment     string
	Secret          string
	PreviousSecrets []string
	RevokedKeys     []string

	CanonicalOrigin string
	RedirectHosts   []string
	TrustedProxies  []netip.Prefix
	// RateLimit is the requests a minute that one client may make, and
	// TotalRateLimit those of all clients together. Zero is no limit.
	RateLimit, TotalRateLimit int

	// ShareBytes is what one client may store in a day. Zero is no limit.
	ShareBytes int64

	Adapters    bool
	BenchOrigin string
	SourceURL   string
	Contact     string

	LogJSON  bool
	LogLevel slog.Level

	// warnings are about settings that were ignored, or are unwise.
	warnings []string
}

// Configure reads the flags and the environment. Its error names every setting
// that it could not read.
func Configure(flags Flags) (Settings, error) {
	var read reader
	s := Settings{
		Addr:        cmp.Or(flags.Addr, net.JoinHostPort(cmp.Or(strings.Trim(variable("HOST"), "[]"), "127.0.0.1"), cmp.Or(variable("PORT"), "4173"))),
		MetricsAddr: cmp.Or(flags.MetricsAddr, variable("PARK_METRICS_ADDR")),
		RidesDir:    flags.RidesDir,

		Database:   flags.Database,
		DataDir:    cmp.Or(flags.DataDir, DefaultDataDir),
		LedgerPath: variable("COMPLETION_LEDGER_PATH"),
		Retention: store.Retention{
			Age:   time.Duration(read.number("PARK_RETENTION_DAYS", "", 30, 36_500)) * day,
			Bytes: int64(read.number("PARK_RETENTION_MB", "", 2000, 1e9)) * 1e6,
		},

		Environment:     read.choice("COMPLETION_ENVIRONMENT", "development", "test", production),
		Secret:          os.Getenv(sign.SecretVariable),
		PreviousSecrets: sign.PreviousSecrets(),
		RevokedKeys:     list("PARK_REVOKED_KEYS"),

		CanonicalOrigin: read.origin("CANONICAL_ORIGIN"),
		TrustedProxies:  read.networks("PARK_TRUSTED_PROXIES"),
		RateLimit:       read.number("PARK_RATE_LIMIT", flags.RateLimit, DefaultRateLimit, 1e8),

		BenchOrigin: read.origin("BENCH_ORIGIN"),
		SourceURL:   read.link("PARK_SOURCE_URL", "https://github.com/a2apark/a2apark"),
		Contact:     read.contact("PARK_CONTACT"),
	}
	if flags.DataDir == "" {
		s.Database = cmp.Or(s.Database, variable("DATABASE_URL"))
		if s.LedgerPath != "" {
			s.DataDir = filepath.Dir(s.LedgerPath)
		}
	}
	if s.Database != "" {
		read.errors = append(read.errors, store.CheckPostgresURL(s.Database))
	}
	if s.RateLimit > 0 {
		s.TotalRateLimit = read.number("PARK_TOTAL_RATE_LIMIT", "", 20*s.RateLimit, 2e9)
		s.ShareBytes = s.Retention.Bytes / 100 * int64(read.number("PARK_STORAGE_SHARE", "", 5, 100))
	}
	s.RedirectHosts = read.redirectHosts(s.CanonicalOrigin)

	deployed := s.public() || s.Environment == production || strings.EqualFold(variable("NODE_ENV"), production)
	s.Adapters = read.choice("ALLOW_LOCAL_ADAPTERS", strconv.FormatBool(!deployed), strconv.FormatBool(deployed)) == "true"
	formats := []string{"text", "json"}
	if s.Environment == production {
		slices.Reverse(formats)
	}
	s.LogJSON = read.choice("PARK_LOG_FORMAT", formats...) == "json"
	read.errors = append(read.errors, s.LogLevel.UnmarshalText([]byte(read.choice("PARK_LOG_LEVEL", "info", "debug", "warn", "error"))))
	if deployed && s.Secret != "" && len(s.Secret) < 24 {
		read.warn("%s is short, and anyone can test guesses against the public key; use 32 random characters", sign.SecretVariable)
	}
	if s.Environment == production && s.Contact == "" {
		read.warn("PARK_CONTACT is not set, so visitors have no way to ask you to delete a run")
	}
	s.warnings = read.warnings
	return s, errors.Join(read.errors...)
}

// public tells whether the park can be reached from beyond its machine.
func (s Settings) public() bool {
	return !onLoopback(s.Addr) || s.CanonicalOrigin != "" || len(s.TrustedProxies) > 0
}
