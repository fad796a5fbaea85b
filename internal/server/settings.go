package server

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/netip"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/a2apark/a2apark/internal/disk"
	"github.com/a2apark/a2apark/internal/sign"
	"github.com/a2apark/a2apark/internal/store"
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

	Adapters    bool
	BenchOrigin string
	SourceURL   string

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
	s.warnings = read.warnings
	return s, errors.Join(read.errors...)
}

// public tells whether the park can be reached from beyond its machine.
func (s Settings) public() bool {
	return !onLoopback(s.Addr) || s.CanonicalOrigin != "" || len(s.TrustedProxies) > 0
}

// checkStorage refuses to put data where it would be lost, or mixed with production's.
func (s Settings) checkStorage() error {
	onVolume := func(path string) bool { return path != "" && disk.Within(path, productionVolume) }
	switch {
	case s.Database != "" && s.LedgerPath != "":
		return errors.New("with PostgreSQL the table is the ledger, since replicas share no file: unset COMPLETION_LEDGER_PATH; 'a2apark admin export' writes the ledger as a file")
	case s.Database != "":
	case s.Environment != production && (onVolume(s.LedgerPath) || onVolume(s.DataDir)):
		return fmt.Errorf("%s is for production's data, and this is %s: keep the data elsewhere, or set COMPLETION_ENVIRONMENT=production", productionVolume, s.Environment)
	case s.Environment == production && !onVolume(s.LedgerPath):
		return fmt.Errorf("production needs storage that lasts: set DATABASE_URL, or COMPLETION_LEDGER_PATH to a file on a disk mounted at %s", productionVolume)
	case s.Environment == production && !onVolume(s.DataDir):
		return fmt.Errorf("in production the database lies under %s too: leave out --data", productionVolume)
	}
	return nil
}

// checkSecret refuses to make up a secret where it could not be the same everywhere, for good.
func (s Settings) checkSecret() error {
	const remedy = "; make one with 'openssl rand -hex 32', and keep it"
	switch {
	case strings.TrimSpace(s.Secret) != "":
	case s.Database != "":
		return errors.New("PostgreSQL (--database or DATABASE_URL) needs " + sign.SecretVariable + ", since replicas must sign alike" + remedy)
	case s.Environment == production:
		return errors.New("production needs " + sign.SecretVariable + ", so that scorecards and links stay valid" + remedy)
	}
	return nil
}

func variable(name string) string { return strings.TrimSpace(os.Getenv(name)) }

func list(name string) []string {
	return strings.FieldsFunc(os.Getenv(name), func(r rune) bool { return r == ',' || unicode.IsSpace(r) })
}

// A reader reads variables, and collects what is wrong with them.
type reader struct {
	errors   []error
	warnings []string
}

func (r *reader) refuse(name, value, want string) {
	r.errors = append(r.errors, fmt.Errorf("%s is %.80q, and must be %s", name, value, want))
}

func (r *reader) warn(format string, args ...any) {
	r.warnings = append(r.warnings, fmt.Sprintf(format, args...))
}

func (r *reader) number(name, flag string, fallback, most int) int {
	text := cmp.Or(flag, variable(name))
	if text == "" {
		return fallback
	}
	n, err := strconv.Atoi(text)
	if err != nil || n < 0 || n > most {
		if flag != "" {
			name = "--" + strings.ToLower(strings.ReplaceAll(strings.TrimPrefix(name, "PARK_"), "_", "-"))
		}
		r.refuse(name, text, fmt.Sprintf("a whole number up to %d, or 0 for no limit", most))
	}
	return n
}

// choice returns the first choice unless the variable names another.
func (r *reader) choice(name string, choices ...string) string {
	value := strings.ToLower(variable(name))
	if slices.Contains(choices, value) {
		return value
	}
	if value != "" {
		r.refuse(name, value, "one of "+strings.Join(choices, ", "))
	}
	return choices[0]
}

// origin passes over a value that is no origin, as the original's deployments expect.
func (r *reader) origin(name string) string {
	value := variable(name)
	parsed, err := url.Parse(value)
	if err == nil && parsed.Scheme == "https" && parsed.Hostname() != "" && parsed.User == nil &&
		strings.Trim(parsed.Path, "/")+parsed.RawQuery+parsed.Fragment == "" {
		return "https://" + strings.TrimSuffix(strings.ToLower(parsed.Host), ":443")
	}
	if value != "" {
		r.warn("%s is ignored: it must be https:// and a host, with no path, query or fragment", name)
	}
	return ""
}

func (r *reader) link(name, fallback string) string {
	value := cmp.Or(variable(name), fallback)
	if parsed, err := url.Parse(value); err != nil || parsed.Host == "" || parsed.Scheme != "https" && parsed.Scheme != "http" {
		r.refuse(name, value, "an https:// or http:// address")
	}
	return value
}

func (r *reader) networks(name string) (networks []netip.Prefix) {
	for _, value := range list(name) {
		network, err := netip.ParsePrefix(value)
		if address, single := netip.ParseAddr(value); single == nil {
			network, err = address.Unmap().Prefix(address.Unmap().BitLen())
		}
		if err != nil {
			r.refuse(name, value, "addresses or networks between commas, such as 127.0.0.1,10.0.0.0/8")
		}
		networks = append(networks, network)
	}
	return networks
}

func (r *reader) redirectHosts(origin string) []string {
	const name = "CANONICAL_REDIRECT_HOSTS"
	hosts := list(name)
	if origin == "" {
		if len(hosts) > 0 {
			r.warn("%s is ignored without CANONICAL_ORIGIN", name)
		}
		return nil
	}
	for i, host := range hosts {
		if hosts[i] = hostname(host); strings.Contains(host, "/") {
			r.refuse(name, host, "host names between commas, with no https://")
		}
	}
	own := hostname(strings.TrimPrefix(origin, "https://"))
	return slices.DeleteFunc(append(hosts, "www."+own), func(host string) bool { return host == own })
}
